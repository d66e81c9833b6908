"""Real threads on a real database."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connections
from django.utils import timezone

from conversations.engine.ownership import escalate
from conversations.engine.timer_job import fire_timer
from conversations.models import Contact, Label, TriageReason
from plumbing.jobs import queue
from plumbing.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*actions):
    barrier = threading.Barrier(len(actions))

    def run(action):
        barrier.wait()
        try:
            return action()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def test_the_same_first_message_at_once_is_stored_once(hotel):
    chat = hotel.chat()
    responses = at_once(*[partial(chat.post, "oi", id="m1")] * 6)
    assert sorted(response.status_code for response in responses) == [200] * 5 + [202]
    assert (len(chat.record["messages"]), Contact.objects.count()) == (1, 1)


def test_a_new_group_keeps_all_that_its_new_members_say_at_once(hotel):
    for number in range(3):
        chat = hotel.chat(kind="group")
        posts = [partial(chat.post, "oi", sender={"id": f"{name}{number}"}) for name in "aabbccdd"]
        assert [response.status_code for response in at_once(*posts)] == [202] * 8


def test_many_timers_start_one_turn(hotel):
    chat = hotel.chat()
    chat.post("oi")
    at_once(*[partial(fire_timer, chat.row.pk, now=timezone.now())] * 6)
    assert len(chat.record["turns"]) == 1


def test_of_many_replies_at_once_one_is_accepted(hotel):
    chat = hotel.chat()
    chat.say("oi")
    assert sorted(at_once(*[partial(chat.answer, "Olá!")] * 6)) == ["accepted"] + ["duplicate"] * 5
    hotel.wait()
    assert chat.heard() == ["Olá!"]


def test_the_same_error_twice_at_once_makes_one_item_one_note_and_one_notice(hotel):
    chat = hotel.chat()
    chat.say("oi")
    from_the_timer = partial(escalate, chat.row.pk, TriageReason.TIMEOUT, now=timezone.now())
    at_once(partial(chat.answer, type="error"), partial(chat.answer, type="error"), from_the_timer)
    hotel.wait()
    assert (len(chat.record["notes"]), len(chat.heard("system")), len(chat.deliveries("handoff"))) == (1, 1, 1)


def test_conversations_escalating_at_once_share_one_label(hotel):
    chats = [hotel.chat() for _ in range(4)]
    for chat in chats:
        chat.say("oi")
    at_once(*[partial(chat.answer, type="handoff") for chat in chats])
    assert Label.objects.get().labellings.count() == 4


def test_one_worker_wins_a_job(hotel):
    hotel.chat().post("oi")
    leases = at_once(*[partial(queue.claim, Job.objects.get(), now=timezone.now())] * 6)
    assert len([lease for lease in leases if lease]) == 1


def test_a_takeover_racing_a_reply_never_lets_the_bot_speak(hotel):
    for _ in range(5):
        chat = hotel.chat()
        chat.say("oi")
        at_once(partial(chat.answer, "Olá!"), partial(chat.post, "Oi, Ana", role="staff", sender={"id": "staff"}))
        hotel.wait()
        assert (chat.heard(), chat.status[0]) == ([], "human")


def test_no_transaction_is_open_while_an_agent_or_a_channel_is_called(hotel):
    caller, was_in_transaction = connections["default"], []
    hotel.agent.otherwise = hotel.channel.otherwise = lambda request: was_in_transaction.append(caller.in_atomic_block)
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    assert was_in_transaction == [False, False]
