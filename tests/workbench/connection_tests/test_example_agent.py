"""Runs integrations/webhook_agent.py, as it stands, against the product."""

import os
import subprocess
import sys
import threading
from datetime import UTC

import pytest
import time_machine
from django.conf import settings as django_settings

from guardrails.models import Policy
from plumbing.signatures import new_secret

pytestmark = pytest.mark.one_database

EXAMPLE = django_settings.BASE_DIR / "integrations" / "webhook_agent.py"


@pytest.fixture
def clock(clock):
    """The example checks each signature's age by the real clock."""
    clock.move_to(time_machine.escape_hatch.datetime.datetime.now(UTC))
    return clock


@pytest.fixture
def next_outcome(hotel, live_server, settings):
    settings.PUBLIC_URL = live_server.url
    environment = os.environ | {"AGENT_SECRET": hotel.inbox.agent.secret, "AGENT_PORT": "0", "NO_PROXY": "*"}
    with subprocess.Popen([sys.executable, EXAMPLE], env=environment, stdout=subprocess.PIPE, text=True) as example:
        watchdog = threading.Timer(60, example.kill)
        watchdog.start()

        def last_word():
            return example.stdout.readline().split()[-1]

        try:
            hotel.configure_agent(url=f"http://127.0.0.1:{last_word()}")
            yield last_word
        finally:
            watchdog.cancel()
            example.kill()


@pytest.mark.django_db(transaction=True)
def test_it_looks_up_replies_takes_a_correction_and_refuses_another_secret(hotel, next_outcome):
    chat = hotel.chat()
    chat.say("Quanto custa a diária?")
    assert next_outcome() == "accepted"
    hotel.wait()
    assert chat.heard() == ["A diária custa R$ 240,00."]
    assert [call["tool"] for call in chat.record["tool_calls"]] == ["faq_lookup"]

    hotel.configure(policy=Policy.objects.create(slug="strict", name="Strict", forbidden_phrases=["garagem coberta"]))
    chat.say("Tem garagem?")
    first = next_outcome()
    hotel.wait()
    assert {first, next_outcome()} == {"retry", "escalated"}
    assert chat.status == ("triage", "agent_handoff")
    assert len(chat.heard()) == 1

    hotel.configure_agent(secret=new_secret())
    other = hotel.chat()
    other.say("Quanto custa a diária?")
    assert other.row.turns.get().attempts.get().error == "HTTP 401."


def test_it_is_short_enough_to_copy():
    assert len(EXAMPLE.read_text().splitlines()) < 60
