"""The meaning check in a turn, and the examination before it."""

import json

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection
from django.urls import reverse
from django.utils import timezone

from benchmarks.stage.checker import claim, claims, knows_the_examination, reply_in
from conversations.api_keys import create_api_key
from conversations.budget import spent_today
from conversations.channels.unconnected import UNCONNECTED
from conversations.checking import client
from conversations.engine.trials import say_in_trial, start_trial
from conversations.models import Agent, Alarm, Attempt, Inbox, Turn
from guardrails.models import Policy
from plumbing import http
from plumbing.admin.display import list_url
from scenarios.llm import transport
from scenarios.models import Article, Examination, Provider
from scenarios.models.examination import model_digest
from tests.conversations.agents.conftest import fallback, model  # noqa: F401
from tests.support.hotel import post
from tests.support.peers import HANG, Answer, completion, running_peer, unexpected
from tests.workbench.admin.pages import read, submit, words
from tests.workbench.connection_tests.conftest import front, run_test  # noqa: F401
from tests.workbench.evaluation.test_checking import evaluate

# ruff: noqa: F811

GOOD, BAD = "Seu carro fica abrigado.", "Temos garagem com manobrista."
SUPPORTED = claims(claim("Seu carro fica abrigado", "Temos garagem coberta"))
UNSUPPORTED = claims(claim("com manobrista", verdict="unsupported"))


def qualify(provider):
    Examination.objects.create(provider=provider, language="pt", digest=model_digest(provider), marks=[True] * 13)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(transport, "_USUAL_PAUSE_SECONDS", 0)
    monkeypatch.setattr(client, "_PAUSES_SECONDS", (0, 0, 0))


@pytest.fixture
def checker(hotel):
    """A provider of its own for checking, which has passed."""
    with running_peer() as peer:
        peer.otherwise = unexpected
        provider = Provider.objects.create(slug="judge", name="Judge", base_url=f"{peer.url}/v1", model="wise")
        qualify(provider)
        hotel.configure_agent(checker=provider)
        yield peer


def ask(hotel, text="onde deixo o carro?"):
    (chat := hotel.chat()).say(text)
    return chat


def test_by_default_the_agent_s_own_model_is_examined_and_then_checks(hotel, model, examinations, boss):
    assert "big is still being examined" in words(boss.get("/admin/"))
    model.otherwise = knows_the_examination
    hotel.wait()
    assert (Examination.objects.get().has_passed, len(model.requests)) == (True, 13)
    assert "Only values" not in words(boss.get("/admin/")) + read(boss, hotel.inbox)

    hotel.configure(daily_token_budget=100_000)
    model.script = [completion(BAD), UNSUPPORTED, completion(GOOD), SUPPORTED]
    chat = ask(hotel)
    assert chat.heard() == [GOOD]
    assert 'You wrote "com manobrista"' in model.requests[-2].json["messages"][-1]["content"]
    assert spent_today(hotel.inbox, now=timezone.now()) == 4 * 107
    assert list(Attempt.objects.values_list("input_tokens", "check_tokens")) == [(200, 107)] * 2

    page = boss.get(reverse("admin:conversations_conversation_why", args=[chat.row.pk, Turn.objects.get().pk]))
    article = Article.objects.get(question="Tem garagem?")
    assert f'href="#article-{article.pk}" title="in the knowledge">Seu carro fica abrigado</a>' in page.text
    assert "Nothing in the bot's sources says “com manobrista”." in words(page)


@pytest.mark.parametrize(
    "answer",
    [lambda request: completion("Sure! Looks fine."), lambda request: claims(), lambda request: UNSUPPORTED],
    ids=["nonsense", "passes everything", "holds everything"],
)
def test_a_model_that_fails_never_silences_the_bot_and_staff_are_told(hotel, model, examinations, boss, answer):
    model.otherwise = answer
    hotel.wait()
    model.script, model.otherwise = [completion(GOOD)], unexpected
    assert ask(hotel).heard() == [GOOD]
    assert all("big failed the examination" in page for page in (words(boss.get("/admin/")), read(boss, hotel.inbox)))
    assert Attempt.objects.get().guard_modes["meaning"] == "no_model"


def test_a_model_that_cannot_be_reached_is_examined_later_and_another_model_afresh(hotel, model, examinations):
    model.script, model.otherwise = [knows_the_examination] * 6, Answer(429, headers={"Retry-After": "60"})
    hotel.wait()
    assert (Examination.objects.get().right, len(model.requests) <= 8) == (None, True)
    model.otherwise = knows_the_examination
    hotel.wait(301)
    assert (Examination.objects.get().has_passed, len(model.accepted())) == (True, 13)

    provider, model.otherwise = Provider.objects.get(), completion("?")
    provider.model = "tiny"
    provider.save()
    hotel.wait()
    assert [(sat.right, sat.has_passed) for sat in Examination.objects.all()] == [(0, False)]


def test_a_model_that_is_too_slow_twice_has_failed(hotel, model, examinations):
    Provider.objects.update(timeout_seconds=1)
    model.otherwise = HANG
    hotel.wait(301)
    assert (Examination.objects.get().right, len(model.requests) <= 6) == (0, True)


def test_with_the_check_off_no_model_is_examined(hotel, model, examinations):
    hotel.configure(policy=Policy.objects.create(slug="lean", modes={"meaning": "off"}))
    model.script = [completion(GOOD)]
    assert (ask(hotel).heard(), Examination.objects.exists()) == ([GOOD], False)


def test_the_score_is_in_test_connection(hotel, model, run_test):
    hotel.configure(policy=None)
    model.script = [completion("OK"), Answer(404), completion(calls=[("opening_hours", {"day": "Monday"})])]
    model.otherwise = knows_the_examination
    found = run_test(Provider.objects.get())
    assert "big passed the examination for checking replies (Portuguese): 13 of 13." in found.words("ok")


def test_a_database_that_is_away_during_the_check_fails_it_and_is_no_bug(hotel, model, checker, monkeypatch):
    def refuse():
        raise OperationalError

    model.otherwise, checker.otherwise = completion(GOOD), completion('{"claims": []}')
    monkeypatch.setattr("conversations.engine.reply_check.autocommit_writes", refuse)
    (chat := hotel.chat()).say("Tem garagem?")
    assert (chat.status, Alarm.objects.count()) == (("triage", "check_failed"), 0)


def test_a_checker_that_fails_before_the_inbox_has_a_channel_raises_no_alarm(hotel, model, checker):
    model.otherwise, checker.otherwise = completion(GOOD), Answer(401)
    Inbox.objects.update(channel=UNCONNECTED)
    now = timezone.now()
    trial = start_trial(Inbox.objects.get(), now=now, by=User.objects.create(username="owner"))
    say_in_trial(trial, "Tem garagem?", now=now)
    hotel.wait(10)
    assert (trial.turns.get().triage_reason, Alarm.objects.count()) == ("check_failed", 0)


@pytest.mark.parametrize(
    "fault", [completion("Looks fine."), completion('{"claims": [{"text": 1}]}'), Answer(503), HANG]
)
def test_nonsense_or_silence_goes_to_the_fallback_and_then_to_a_person(hotel, model, fallback, checker, fault):
    Provider.objects.filter(slug="judge").update(timeout_seconds=1)
    model.otherwise, checker.otherwise = completion(GOOD), fault
    unchecked = ask(hotel)
    assert (unchecked.heard(), unchecked.status, fallback.requests) == ([], ("triage", "check_failed"), [])
    assert Alarm.objects.get().kind == "checker"

    qualify(Provider.objects.get(slug="spare"))
    fallback.script = [SUPPORTED]
    assert ask(hotel).heard() == [GOOD]


def test_a_rate_limit_that_passes_parks_nobody(hotel, model, checker):
    model.script, checker.script = [completion(GOOD)], [*[Answer(429)] * 5, SUPPORTED]
    assert (ask(hotel).heard(), Alarm.objects.exists()) == ([GOOD], False)


def test_an_outside_agent_is_checked_only_by_a_chosen_provider_and_gets_its_outcome(hotel, checker, boss):
    depths, hooks = {len(connection.atomic_blocks)}, http.client().event_hooks["request"]
    checker.script = [UNSUPPORTED, SUPPORTED]
    chat = ask(hotel)
    chat.tool("faq_lookup", query="garagem")
    hooks.append(lambda request: depths.add(len(connection.atomic_blocks)))
    try:
        assert [chat.reply(BAD), chat.reply(GOOD), chat.reply(GOOD)] == ["retry", "accepted", "duplicate"]
    finally:
        hooks.pop()
    assert (chat.heard(), len(depths)) == ([GOOD], 1)

    hotel.configure_agent(checker=None)
    assert ask(hotel).reply(GOOD) == "accepted"
    assert "No model has been chosen to check the meaning" in read(boss, hotel.inbox)


@pytest.mark.django_db(transaction=True)
def test_an_answer_that_came_in_time_is_not_made_late_by_its_check(hotel, checker):
    chat = ask(hotel)
    hotel.wait(39)
    checker.script = [lambda request: hotel.wait(20) or claims()]
    assert (chat.reply(GOOD), chat.heard()) == ("accepted", [GOOD])


@pytest.mark.django_db(transaction=True)
def test_staff_who_step_in_during_a_check_are_not_talked_over(hotel, checker):
    chat = ask(hotel)
    checker.script = [lambda request: chat.staff_says("Deixa comigo") or claims()]
    assert (chat.reply(GOOD), chat.heard()) == ("stale", [])


def test_the_words_of_a_handoff_are_checked_too(hotel, model, checker):
    model.script, checker.script = [completion(BAD, calls=[("handoff", {})])], [UNSUPPORTED]
    chat = ask(hotel, "quero fazer uma festa")
    assert (chat.heard(), len(chat.heard("system"))) == ([], 1)


@pytest.mark.parametrize(("kind", "chosen"), [("webhook", "main"), ("llm", None)])
def test_the_form_preselects_a_checker_only_for_an_outside_agent(hotel, model, boss, kind, chosen):
    submit(boss, list_url(Agent, "add"), name="New", kind=kind, url="https://agent.example")
    assert Agent.objects.values_list("checker__slug", flat=True).get(name="New") == chosen


def test_try_a_reply_the_route_and_the_command_run_the_same_check(hotel, checker, boss, tmp_path):
    checker.otherwise = lambda request: UNSUPPORTED if reply_in(request) == BAD else Answer(400)
    typed = {"trial-inbox": hotel.inbox.pk, "trial-message": "tem garagem?", "trial-reply": BAD}
    assert "Nothing in the bot&#x27;s sources says" in boss.post(reverse("try-a-reply"), typed).text

    cases = [{"language": "pt", "reply": reply, "expect": "block"} for reply in (GOOD, BAD)]
    options = ("--model-url", f"{checker.url}/v1", "--model", "wise")
    unchecked, held = answers = list(map(json.loads, evaluate(tmp_path, cases, "--json", *options)))
    assert answers == [hotel.api("check", case | {"provider": "judge"}).json() for case in cases]
    assert (unchecked["unchecked"], held["verdict"], "unchecked" in held) == ("HTTP 400.", "block", False)
    assert evaluate(tmp_path, cases, *options)[0] == "Line 1: unchecked. HTTP 400."

    reader = create_api_key(name="reader", scopes=["scenarios:read"])
    assert post("/api/v1/check", cases[1] | {"provider": "judge"}, token=reader).status_code == 403


@pytest.mark.django_db(transaction=True)
def test_knowledge_that_is_edited_during_the_check_no_longer_supports_the_reply(hotel, model, checker):
    def edit_meanwhile(request):
        hotel.skip(1)
        article = Article.objects.get(question="Tem garagem?")
        article.answer = "Não temos mais vagas."
        article.save()
        return SUPPORTED

    model.otherwise, checker.script, checker.otherwise = completion(GOOD), [edit_meanwhile], SUPPORTED
    chat = ask(hotel)
    assert (chat.heard(), chat.status) == ([], ("triage", "ungrounded"))


def test_on_drafts_only_a_held_reply_sends_the_customer_nothing(hotel, model, checker):
    Inbox.objects.update(mode="draft_only")
    model.otherwise, checker.otherwise = completion(BAD), UNSUPPORTED
    chat = ask(hotel)
    assert (chat.status, chat.row.deliveries.filter(kind="message").exists()) == (("triage", "ungrounded"), False)
