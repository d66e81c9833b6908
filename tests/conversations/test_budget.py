# ruff: noqa: F811
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations.budget import OverBudget, reserve_for_recording, spent_today
from conversations.engine.trials import say_in_trial, start_trial
from conversations.models import Alarm, Conversation, Inbox, Message, TokenCount
from tests.conversations.agents.conftest import model  # noqa: F401
from tests.conversations.attachments.conftest import ears  # noqa: F401
from tests.conversations.attachments.helpers import PNG, heard, photo, voice
from tests.support.peers import completion
from tests.workbench.admin.pages import page_url, submit


def spent(hotel):
    return spent_today(hotel.inbox, now=timezone.now())


def ask(hotel, text="Oi", **fields):
    (chat := hotel.chat()).say(text, **fields)
    return chat


def is_over_budget(chat):
    return (chat.row.state, chat.row.triage_reason) == ("triage", "over_budget")


def alarm_stands():
    return Alarm.objects.filter(kind="budget", subject="hotel", cleared_at=None).exists()


def without_usage(answer):
    del answer.body["usage"]
    return answer


@pytest.mark.parametrize(
    ("channel", "setting", "budget"),
    [("webchat", None, 20_000_000), ("webchat", 0, None), ("webhook", None, None), ("chatwoot", 9, 9)],
)
def test_only_a_web_chat_has_a_budget_by_default(channel, setting, budget):
    assert Inbox(channel=channel, daily_token_budget=setting).token_budget == budget


def test_over_the_budget_no_model_is_called_until_the_inboxs_own_midnight(hotel, model):
    hotel.configure(daily_token_budget=200, time_zone="America/Sao_Paulo")  # Where it is noon.
    model.script = [completion("Olá!"), completion("Olá!")]
    ask(hotel)
    ask(hotel)
    assert (spent(hotel), alarm_stands()) == (214, False)
    refused = ask(hotel)
    assert is_over_budget(refused)
    assert alarm_stands()
    assert "equipe" in refused.row.messages.get(role="system", status="sent").text
    assert "limite diário" in refused.row.messages.get(role="note").text
    hotel.skip(11.9 * 3600)
    assert is_over_budget(ask(hotel))
    hotel.skip(0.2 * 3600)
    model.script = [completion("Bom dia!")]
    ask(hotel)
    assert (spent(hotel), alarm_stands()) == (107, False)


def test_cached_tokens_count_a_tenth(hotel, model):
    hotel.configure(daily_token_budget=100_000)
    model.script = [answer := completion("Olá!")]
    answer.body["usage"] = {"prompt_tokens": 5000, "prompt_tokens_details": {"cached_tokens": 4000}}
    ask(hotel)
    assert spent(hotel) == 1400


def test_a_turn_costs_one_query_to_check_and_one_to_count_and_none_without_a_budget(hotel, model):
    model.otherwise = completion("Olá!")
    for budget, expected in [(None, 0), (100_000, 2)]:
        hotel.configure(daily_token_budget=budget)
        ask(hotel)
        with CaptureQueriesContext(connection) as queries:
            ask(hotel)
        assert sum("tokencount" in query["sql"] for query in queries) == expected


def test_a_provider_that_reports_nothing_is_counted_by_an_estimate_of_each_call(hotel, model):
    hotel.configure(daily_token_budget=100_000)
    lookup = completion(calls=[("faq_lookup", {"query": "garagem"})])
    model.script = [without_usage(lookup), without_usage(completion("Temos garagem coberta."))]
    ask(hotel, "Tem garagem? " * 300)
    sent = sum(len(request.raw) for request in model.requests)
    assert sent / 4 < spent(hotel) < sent / 2


def test_turns_that_have_not_finished_count_and_so_do_outside_agents(hotel):
    hotel.configure(daily_token_budget=3000)
    chats = [ask(hotel, "Tem garagem? " * 300) for _ in range(4)]
    assert [len(chat.dispatches) for chat in chats] == [1, 1, 0, 0]
    assert chats[0].reply("Olá!") == "accepted"


@pytest.mark.django_db(transaction=True)
def test_threads_that_begin_a_day_together_share_one_budget(hotel):
    hotel.configure(daily_token_budget=1000)

    def is_granted(_):
        try:
            reserve_for_recording(hotel.inbox, 0, now=timezone.now())
        except OverBudget:
            return False
        finally:
            connection.close()
        return True

    for _day in range(2):
        with ThreadPoolExecutor(8) as threads:
            assert sum(threads.map(is_granted, range(8))) == 4
        hotel.skip(24 * 3600)


def test_a_picture_is_not_counted_as_text(hotel):
    hotel.configure(daily_token_budget=100_000)
    ask(hotel, attachments=[photo(PNG * 5000)])
    assert 1000 < spent(hotel) < 3000


def test_the_agent_with_no_model_and_trials_are_neither_counted_nor_stopped(hotel):
    hotel.configure(daily_token_budget=1)
    TokenCount.objects.create(inbox=hotel.inbox, day=timezone.now().date(), tokens=5)
    say_in_trial(start_trial(hotel.inbox, now=timezone.now()), "Oi", now=timezone.now())
    hotel.wait()
    assert len(hotel.agent.requests) == 1
    hotel.configure_agent(kind="faq")
    assert ask(hotel, "Tem garagem?").row.state == Conversation.State.BOT
    assert (spent(hotel), alarm_stands()) == (5, False)


def test_voice_notes_count_and_are_not_transcribed_over_the_budget(hotel, ears):
    hotel.configure(daily_token_budget=1)
    hotel.configure_agent(kind="faq")
    ears.script = [heard("Tem garagem?")]
    for _ in range(2):
        ask(hotel, None, attachments=[voice()])
    first, second = (message.attachments[0] for message in Message.objects.filter(role="customer").order_by("pk"))
    assert (first["transcript"], second["transcript_error"]) == ("Tem garagem?", "over_budget")


def test_raising_the_budget_in_the_admin_clears_the_alarm_and_the_bot_answers_again(hotel, boss):
    hotel.configure(daily_token_budget=1)
    ask(hotel)
    assert is_over_budget(ask(hotel))
    assert f"Used today: {spent(hotel):,} of 1." in boss.get(page_url(hotel.inbox)).text
    submit(boss, page_url(hotel.inbox), daily_token_budget=50_000)
    assert not alarm_stands()
    assert ask(hotel).dispatches
