import re
from html import unescape

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from guardrails.models import Policy
from plumbing import http
from plumbing.jobs.workers import announce_worker
from plumbing.models import Worker
from tests.conversations.agents.conftest import fallback, model  # noqa: F401
from tests.support.peers import Answer, running_peer


class Findings(list):
    """(level, words) for each line of the page."""

    @property
    def levels(self):
        return [level for level, _words in self]

    def words(self, level):
        return " ".join(words for found, words in self if found == level)


@pytest.fixture
def front(settings):
    """What answers at ROTEIRO_PUBLIC_URL."""
    with running_peer() as peer:
        peer.otherwise = Answer(200, {"status": "ok"})
        settings.PUBLIC_URL = peer.url
        yield peer


@pytest.fixture
def run_test(hotel, boss, front):
    """Posts each step as the page does. `meanwhile` runs before each look at a trial."""
    announce_worker(now=timezone.now())
    hotel.configure(policy=Policy.objects.create(slug="no-examination", modes={"meaning": "off"}))

    def run_test(row, *, client=boss, meanwhile=lambda: None, seconds=0):
        url = reverse(f"workbench:test-{row._meta.model_name}", args=[row.pk])
        html, of_trial, fields = "", "", {"step": 0}
        for _request in range(12):
            if "trial" in fields:
                hotel.wait(seconds)
                Worker.objects.update(seen_at=timezone.now())
                meanwhile()
                step = post_step(client, url, fields)
                of_trial = step["html"]
            else:
                step = post_outside_a_transaction(client, url, fields)
                html += step["html"]
            if not (fields := step["next"]):
                lines = re.findall(r'data-level="(\w+)">.*?<div>(.*?)</div>', html + of_trial, re.DOTALL)
                return Findings((level, " ".join(unescape(strip_tags(text)).split())) for level, text in lines)
            assert step["doing"]
        raise AssertionError("The test never ended.")

    return run_test


def post_step(client, url, fields):
    response = client.post(url, fields)
    posted_next = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', response.text))
    return {
        "html": response.text,
        "doing": response.context["doing"],
        "next": posted_next.keys() - {"warned"} and posted_next,
    }


def post_outside_a_transaction(client, url, fields):
    tests_own, depths = len(connection.atomic_blocks), set()
    hooks = http.client().event_hooks["request"]
    hooks.append(lambda request: depths.add(len(connection.atomic_blocks)))
    try:
        step = post_step(client, url, fields)
    finally:
        hooks.pop()
    assert depths <= {0, tests_own}  # Another thread has no transaction at all.
    return step
