"""A killed process is not an escalation. Here a job dies by raising SystemExit, which nothing catches."""

import pytest
from django.utils import timezone

from conversations.engine import attempts, delivery
from conversations.models import ToolCall
from plumbing.jobs import queue
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job
from tests.support.peers import Answer


def die(*args, **kwargs):
    raise SystemExit


@pytest.fixture
def killed_at(hotel, monkeypatch):
    def run_until(module, function, *, after=0):
        with monkeypatch.context() as patch:
            patch.setattr(module, function, die)
            with pytest.raises(SystemExit):
                hotel.wait(after)

    return run_until


def test_an_interrupted_attempt_resumes_with_the_same_id_and_token_even_past_its_deadline(hotel, killed_at):
    hotel.configure_agent(timeout_seconds=5)
    chat = hotel.chat()
    chat.post("oi")
    killed_at(attempts, "clear_alarm")  # The agent has the dispatch, and we have not recorded that.
    hotel.wait(31)
    first, second = chat.dispatches
    assert (first["id"], first["token"], first["attempt"]) == (second["id"], second["token"], second["attempt"])
    assert chat.reply("Olá!") == "accepted"


def test_an_attempt_resumes_after_a_long_outage_whichever_job_runs_first(hotel, killed_at):
    chat = hotel.chat()
    chat.post("oi")
    killed_at(attempts, "build_briefing")
    hotel.skip(600)
    hotel.wait()
    assert (len(chat.dispatches), chat.reply("Olá!")) == (1, "accepted")


def test_an_attempt_resumes_at_most_twice(hotel, killed_at):
    chat = hotel.chat()
    chat.post("oi")
    for _ in range(3):
        killed_at(attempts, "build_briefing", after=31)
    hotel.wait(31)
    assert (chat.status, chat.dispatches, len(chat.heard("system"))) == (("triage", "internal_error"), [], 1)


def test_an_agent_whose_callback_found_us_down_is_asked_again(hotel):
    chat = hotel.chat()
    chat.say("oi")
    hotel.skip(10)
    announce_worker(now=timezone.now())
    hotel.wait(31)
    assert [turn["id"] for turn in chat.dispatches] == [chat.turn["id"]] * 2
    hotel.wait(41)
    assert chat.status == ("triage", "timeout")


@pytest.mark.parametrize(
    ("changes_something", "status"), [(True, ("triage", "tool_interrupted")), (False, ("bot", None))]
)
def test_a_call_left_started_stops_the_resume_only_if_it_changes_something(hotel, killed_at, changes_something, status):
    chat = hotel.chat()
    chat.post("oi")
    killed_at(attempts, "build_briefing")
    attempt = chat.row.turns.get().attempts.get()
    attempt.tool_calls.create(
        conversation=chat.row, tool="book", changes_something=changes_something, started_at=timezone.now()
    )
    hotel.wait(31)
    assert (chat.status, ToolCall.objects.get().status) == (status, "failed")


def test_a_worker_that_dies_after_the_channel_accepted_resends_under_the_same_id(hotel, killed_at):
    chat = hotel.chat()
    chat.say("oi")
    chat.answer("Olá!")
    killed_at(delivery, "_record_success")
    hotel.wait(31)
    first, second = chat.deliveries()
    assert first == second
    assert [(message["role"], message["status"]) for message in chat.record["messages"][1:]] == [("agent", "sent")]


@pytest.mark.django_db(transaction=True)
def test_a_run_that_lost_its_lease_cannot_answer(hotel):
    chat = hotel.chat()

    def outlive_the_lease(request):
        hotel.skip(31)
        queue.run_due_jobs()
        return Answer(200, {"type": "reply", "text": "Da execução antiga"})

    hotel.agent.script = [outlive_the_lease, Answer()]
    chat.say("oi")
    assert (chat.heard(), chat.reply("Da nova")) == ([], "accepted")


def test_a_run_that_hangs_while_its_process_lives_is_timed_out(hotel, killed_at):
    chat = hotel.chat()
    chat.post("oi")
    killed_at(attempts, "build_briefing")
    for _ in range(8):
        Job.objects.exclude(lease_token=None).update(leased_until=timezone.now() + queue.LEASE)
        hotel.wait(10)
    assert chat.status == ("triage", "timeout")


def test_a_message_that_is_too_old_after_an_outage_goes_to_a_person(hotel):
    chat = hotel.chat()
    chat.post("oi")
    hotel.skip(2 * 3600)
    hotel.wait()
    assert (chat.status, chat.dispatches, len(chat.heard("system"))) == (("triage", "too_old"), [], 1)
