"""Suggestions in the admin: waiting for them, who sees what, and ticking."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from conversations.models import Alarm, Inbox
from conversations.models.inbox_limit import InboxLimit
from plumbing import http
from plumbing.jobs.workers import announce_worker
from scenarios.models import Scenario
from tests.conversations.agents.conftest import API_KEY
from tests.support.hotel import make_scenario
from tests.support.peers import Answer
from tests.workbench.admin.pages import words
from tests.workbench.triggers.conftest import history, ideas
from workbench.models.suggestion import SuggestionRequest

pytestmark = pytest.mark.one_database


def url(scenario, view="suggest"):
    return reverse(f"workbench:{view}", args=[scenario.pk])


def suggested(hotel, client, scenario, **fields):
    client.post(url(scenario), fields)
    hotel.wait()
    return words(client.get(url(scenario)))


@pytest.mark.django_db(transaction=True)
def test_the_page_shows_progress_and_the_model_is_asked_once_outside_any_transaction(
    hotel, model, parking, sign_in, monkeypatch
):
    editor = sign_in("change_scenario")
    assert "data-starts-itself" in editor.get(url(parking)).text
    assert not SuggestionRequest.objects.exists()
    assert "the suggestions have to wait" in words(editor.post(url(parking), follow=True))
    announce_worker(now=timezone.now())
    assert "Getting started" in words(editor.post(url(parking), follow=True))

    during = []
    monkeypatch.setattr(
        http,
        "release_connection",
        lambda: during.append((connection.in_atomic_block, editor.get(url(parking, "suggest-progress")).context)),
    )
    model.script = [ideas(["<b>manobrista</b>"], ["Cabe uma van?"])]
    hotel.wait()
    assert [(held, progress["status"]) for held, progress in during] == [(False, "Reading the scenario…")]
    page = editor.get(url(parking))
    assert "<b>manobrista</b>" in words(page)
    assert "data-starts-itself" not in page.text

    Scenario.objects.filter(pk=parking.pk).update(instructions="Outro assunto.")
    assert "data-starts-itself" in editor.get(url(parking)).text


def test_ticking_adds_to_the_draft_as_a_colleague_left_it_and_changes_nothing_live(hotel, model, parking, boss):
    model.script = [ideas(["manobrista", "garagem", "pátio"], ["Cabe uma van?", "Cabe um ônibus?"])]
    suggested(hotel, boss, parking)
    assert "Nothing was ticked" in words(boss.post(url(parking, "suggest-add"), follow=True))
    Scenario.objects.filter(pk=parking.pk).update(keywords=["Garagens"], instructions="De um colega.")
    ticked = {"keywords": ["manobrista", "garagem"], "examples": ["Cabe uma van?"]}
    assert "2 suggestions were added" in words(boss.post(url(parking, "suggest-add"), ticked, follow=True))
    assert "already has everything" in words(boss.post(url(parking, "suggest-add"), ticked, follow=True))
    draft = Scenario.objects.get(pk=parking.pk)
    assert (draft.keywords, draft.instructions) == (["Garagens", "manobrista"], "De um colega.")
    assert draft.examples == [*parking.examples, "Cabe uma van?"]
    assert draft.live_version.keywords == parking.keywords
    assert draft.changes.get(kind="edited").by.username == "boss"


def test_people_see_only_the_messages_that_they_may_read(hotel, model, parking, sign_in, boss):
    north = Inbox.objects.create(
        slug="north", channel="webchat", language="es", agent=hotel.inbox.agent, default_scenario=make_scenario("norte")
    )
    history(hotel.inbox, "manobrista do sul")
    history(north, "manobrista do norte")
    limited = sign_in("change_scenario", "view_conversation", name="limited")
    InboxLimit.objects.create(user=User.objects.get(username="limited")).inboxes.add(hotel.inbox)
    model.otherwise = ideas(["manobrista"])

    unused = make_scenario("unused")
    page = suggested(hotel, limited, unused, inbox=north.pk)
    assert "Would catch 1 message. “general” would lose 1. manobrista do sul" in page
    assert "norte" not in page
    assert "Spanish" not in str(model.requests[-1].json)
    assert "manobrista do norte" in suggested(hotel, boss, unused, inbox=north.pk)
    assert "Spanish" in str(model.requests[-1].json)
    page = suggested(hotel, sign_in("change_scenario"), unused)
    assert "Would catch 2 messages." in page
    assert "manobrista do" not in page

    for client, scenario, status in [(sign_in("view_scenario"), parking, 403), (limited, north.default_scenario, 404)]:
        answers = [client.get(url(scenario, view)) for view in ("suggest", "suggest-progress")]
        answers += [client.post(url(scenario, view), {"keywords": "x"}) for view in ("suggest", "suggest-add")]
        assert {answer.status_code for answer in answers} == {status}


def test_only_administrators_read_the_provider_s_own_words(hotel, model, parking, sign_in, boss):
    model.otherwise = Answer(401, {"error": f"{API_KEY} expired, see https://inside.example"})
    for_editor, for_boss = (suggested(hotel, client, parking) for client in (sign_in("change_scenario"), boss))
    assert all(part in for_editor for part in ["refused our key", "example messages instead", "coberta"])
    assert ("inside.example" in for_editor, "inside.example" in for_boss) == (False, True)
    assert API_KEY not in for_boss


def test_with_no_provider_the_page_says_so_and_a_bug_leaves_nobody_waiting(hotel, parking, boss, monkeypatch):
    assert "No AI model is set up. The words below were taken" in suggested(hotel, boss, parking)
    assert "Add a few things that customers write" in suggested(hotel, boss, hotel.inbox.default_scenario)
    monkeypatch.setattr("workbench.triggers.suggestions.preview_triggers", None)
    assert "Something went wrong" in suggested(hotel, boss, parking)
    assert Alarm.objects.get().kind == "bug"


def test_suggestions_count_towards_the_daily_budget_and_stop_at_it(hotel, boss, model, parking):
    hotel.configure(daily_token_budget=1)
    model.script = [ideas(["manobrista"])]
    assert "used up today" not in suggested(hotel, boss, parking)
    assert "used up today" in suggested(hotel, boss, parking)
    assert len(model.requests) == 1
