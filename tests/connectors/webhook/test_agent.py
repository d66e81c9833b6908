"""Dispatch to someone else's agent."""

import pytest

from conversations.models import Alarm, Attempt
from plumbing.signatures import verify
from tests.support.peers import HANG, Answer


def test_the_dispatch_is_signed_and_its_token_is_never_stored(hotel):
    chat = hotel.chat()
    chat.say("quero reservar", id="m1")
    (request,) = hotel.agent.requests
    verify(secret=hotel.inbox.agent.secret, body=request.raw, headers=request.headers)
    turn = request.json
    assert (turn["type"], turn["attempt"], turn["correction"]) == ("turn", 1, None)
    assert (turn["conversation"], turn["scenario"]) == (
        {"id": chat.id, "kind": "direct"},
        {"slug": "booking", "version": 1},
    )
    assert (turn["messages"][0]["id"], turn["messages"][0]["sender"]) == ("m1", {"id": chat.id, "name": "Ana"})
    assert "\n\nO sinal é de R$ 90.\n\n" in turn["instructions"]
    assert turn["token"] not in str(Attempt.objects.values().get())


def test_the_reply_may_come_in_the_body_of_the_200(hotel):
    hotel.agent.script = [
        Answer(200, {"type": "reply", "text": "Custa R$ 5."}),
        Answer(200, {"type": "reply", "text": "Olá!"}),
    ]
    chat = hotel.chat()
    chat.say("oi")
    assert chat.heard() == ["Olá!"]


@pytest.mark.parametrize("body", [b"OK", {"message": "Workflow was started"}, {"type": ["x"]}, {"type": "progress"}])
def test_any_other_200_leaves_the_attempt_open(hotel, body):
    hotel.agent.script = [Answer(200, body)]
    chat = hotel.chat()
    chat.say("oi")
    assert chat.reply("Olá!") == "accepted"


@pytest.mark.parametrize("status", [202, 500])
@pytest.mark.django_db(transaction=True)
def test_the_callback_may_arrive_before_the_dispatch_is_answered(hotel, status):
    chat = hotel.chat()

    def call_back_first(request):
        assert chat.answer("Olá!", turn=request.json) == "accepted"
        return Answer(status)

    hotel.agent.script = [call_back_first]
    chat.say("oi")
    hotel.wait(120)
    assert (chat.heard(), chat.status, len(hotel.agent.requests)) == (["Olá!"], ("bot", None), 1)


def test_a_passing_fault_is_dispatched_again_under_the_same_id(hotel):
    hotel.agent.script = [Answer(503)]
    chat = hotel.chat()
    chat.say("oi")
    hotel.wait(2)
    assert len({request.headers["webhook-id"] for request in hotel.agent.requests}) == 1
    assert chat.reply("Olá!") == "accepted"


@pytest.mark.parametrize("script", [[Answer(503)] * 3, [Answer(401)], [Answer(200, {"type": "reply"})]])
def test_an_agent_that_cannot_be_reached_ends_in_triage_with_an_alarm(hotel, script):
    hotel.agent.script = list(script)
    chat = hotel.chat()
    chat.say("oi")
    hotel.wait(10)
    assert (chat.status, Alarm.objects.get().subject) == (("triage", "agent_error"), "outside")


def test_a_correction_that_cannot_be_sent_ends_in_triage(hotel):
    hotel.agent.script = [Answer(), Answer(404)]
    chat = hotel.chat()
    chat.say("quanto é?")
    assert chat.reply("Custa R$ 5.") == "retry"
    assert (chat.status[0], chat.heard()) == ("triage", [])


def test_an_agent_that_holds_the_request_open_times_out(hotel):
    hotel.configure_agent(timeout_seconds=1)
    hotel.agent.script = [HANG]
    chat = hotel.chat()
    chat.say("oi")
    assert chat.status == ("triage", "timeout")
