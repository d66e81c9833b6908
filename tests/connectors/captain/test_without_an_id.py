import random
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from connectors.captain.classification import RESEND_PREFIX
from conversations.models import Alarm
from workbench.privacy.erasure import erase_conversation

LINE = 'thread_id: "{attempt_id}"'
DAY = 24 * 3600


def erase(chat):
    erase_conversation(chat.row, now=timezone.now(), by=User.objects.get_or_create(username="admin")[0])


def test_two_conversations_get_409_with_the_line_and_an_alarm_until_an_id_comes(plugin):
    (ana, _), (rui, for_rui) = plugin.ask(), plugin.ask()
    refusal = plugin.post(plugin.body("Olá!"))
    assert refusal.status_code == 409
    assert LINE in refusal.json()["error"]["message"]
    assert "{attempt_id}" in refusal.text[:200]  # As much as the plugin logs.
    assert plugin.send(f"{RESEND_PREFIX}\n\nOlá!") == 409
    assert (ana.heard(), rui.heard()) == ([], [])
    assert LINE in Alarm.objects.get(kind="unnamed_turn", cleared_at=None).detail
    plugin.send("Olá!", for_rui)
    assert not Alarm.objects.filter(cleared_at=None)


@pytest.mark.parametrize(
    ("first_hears", "seconds", "outcome"),
    [
        ("Olá!", 295, 409),
        ("Olá!", 301, "accepted"),
        (None, DAY - 5, 409),
        (None, DAY + 1, "accepted"),
        ("⏳ Retrying in 2.0s (attempt 1/3)...", 301, 409),
        ("HTTP 500: down", 301, 409),
    ],
)
def test_an_answered_dispatch_counts_for_five_minutes_and_any_other_for_a_day(
    hotel, plugin, first_hears, seconds, outcome
):
    plugin.ask()
    if first_hears:
        plugin.send(first_hears)
    hotel.wait(seconds)
    chat, _ = plugin.ask()
    assert plugin.send("Bom dia!") == outcome
    assert chat.heard() == ([] if outcome == 409 else ["Bom dia!"])


def test_one_conversation_is_corrected_and_a_resend_does_not_answer_the_correction(plugin):
    chat, _ = plugin.ask("Quanto custa?")
    assert plugin.send("Custa R$ 199,00.") == "retry"
    assert plugin.send(f"{RESEND_PREFIX}\n\nCusta R$ 199,00.") == "duplicate"
    assert plugin.send("Para qual data?") == "accepted"
    assert chat.heard() == ["Para qual data?"]


def test_one_answer_settles_only_one_of_a_conversations_dispatches(hotel, plugin):
    chat, _ = plugin.ask()
    hotel.wait(60)
    chat.act("release")
    assert len(plugin.dispatches) == 2
    assert plugin.send("Olá!") == "accepted"
    hotel.wait(301)
    plugin.ask()
    assert plugin.send("Estou aqui.") == 409


def test_the_reply_to_someone_who_was_erased_goes_to_nobody(plugin):
    erase(plugin.ask()[0])
    assert plugin.send("Olá, Ana!") == "unmatched"
    other, _ = plugin.ask()
    assert plugin.send("Olá, Ana!") == 409
    assert other.heard() == []


@pytest.mark.one_database
def test_no_interleaving_sends_a_reply_to_the_wrong_conversation(hotel, plugin):
    """Hermes answers each run at most once, within a day, in any order. Each reply names whom it is for."""
    hotel.configure_agent(timeout_seconds=900)
    dice, outcomes = random.Random(7), []
    for _round in range(8):
        chats = {name: hotel.chat() for name in ("Ana", "Rui", "Eva")}
        names = {chat.id: name for name, chat in chats.items()}
        seen, running, start = len(plugin.dispatches), [], timezone.now()
        for _step in range(14):
            step = dice.choice(
                ["write", "answer", "answer", "wait", "other"] if running else ["write", "write", "wait"]
            )
            chat = dice.choice(list(chats.values()))
            exists = hotel.inbox.conversations.filter(external_id=chat.id).exists()
            if step == "write":
                if exists and chat.row.state != "bot":
                    chat.act("release")
                chat.say("Oi")
            elif step == "wait":
                hotel.wait(dice.choice([20, 290, 310, 310, 1000]))
            elif step == "answer":
                text = f"Olá, {running.pop(dice.randrange(len(running)))}!"
                outcomes.append(plugin.send(text))
                if outcomes[-1] == 409 or dice.random() < 0.3:
                    plugin.send(f"{RESEND_PREFIX}\n\n{text}")
            elif dice.random() < 0.4:
                plugin.send("⏳ Retrying in 2.0s (attempt 1/3)...")
            elif dice.random() < 0.5:
                running.pop()
                (
                    plugin.send("❌ API failed after 3 retries — down"),
                    plugin.send("API call failed after 3 retries: down"),
                )
            elif exists:
                erase(chat)
            running += [names[sent["conversation_id"]] for sent in plugin.dispatches[seen:]]
            seen = len(plugin.dispatches)
        assert timezone.now() - start < timedelta(days=1)
        for name, chat in chats.items():
            assert set(chat.heard()) <= {f"Olá, {name}!"}
        hotel.wait(2 * DAY)
    assert min(outcomes.count("accepted"), outcomes.count(409)) >= 5
