"""`make chaos` proves something only if its checks can fail. Each test spoils a clean run in one way."""

import time
from dataclasses import replace

import pytest

from benchmarks.chaos import invariants as checks
from benchmarks.chaos.database import Conversation, Message, Stored
from benchmarks.chaos.marks import message_mark, paragraph_mark
from benchmarks.chaos.observations import Arrival, Booking, Observations, Paragraph, Posted, Purpose
from benchmarks.chaos.report import report


class Run:
    """Ana books and gets a reply in two parts, then asks a question and is answered. Bia is in triage."""

    def __init__(self):
        self.observed = Observations()
        self.stored = Stored({"ana": Conversation("bot"), "bia": Conversation("triage", "timeout", True)})
        self.stored.alarmed_channels.append("hanging")
        self.booking, self.question = self.post("ana", turn=1), self.post("ana", turn=2)
        self.observed.bookings.append(Booking(self.booking, "ana"))
        self.reply(self.booking, parts=2)
        self.reply(self.question)
        self.post("bia", turn=None)
        self.stored.times_in_triage["bia"] = 1
        self.deliver("bia", "system")
        self.deliver("bia", "handoff")

    def post(self, conversation, *, turn, purpose=Purpose.QUESTION):
        mark = message_mark(0, len(self.observed.posted))
        self.observed.posted[mark] = Posted(mark, conversation, purpose, mark, is_acknowledged=True, at=1)
        self.stored.messages.append(Message(conversation, mark, mark, turn))
        return mark

    def reply(self, to, *, parts=1, **fields):
        number = len(self.observed.paragraphs)
        for part in range(parts):
            mark = paragraph_mark(number + part)
            self.observed.paragraphs[mark] = Paragraph(mark, (number, part), [to], **fields)
            self.observed.approved_at[mark] = time.monotonic()
            self.deliver("ana", "agent", mark if part else f"{mark} {to}")

    def deliver(self, conversation, kind, text=""):
        self.stored.outbox.append(f"delivery-{len(self.stored.outbox)}")
        self.observed.arrivals.append(Arrival(self.stored.outbox[-1], conversation, kind, text))

    def swap(self, first, second, *, in_outbox_too=False):
        for row in [self.observed.arrivals, *[self.stored.outbox] * in_outbox_too]:
            row[first], row[second] = row[second], row[first]

    def failing(self):
        return {check for check in checks.INVARIANTS.values() if list(check(self.observed, self.stored))}


def change(rows, index, **fields):
    row = rows[index]
    rows[index] = row._replace(**fields) if isinstance(row, tuple) else replace(row, **fields)


FAULTS = {
    checks.lost_messages: {
        "not stored": lambda run: run.stored.messages.pop(0),
        "stored twice": lambda run: run.stored.messages.append(run.stored.messages[0]),
        "stored elsewhere": lambda run: change(run.stored.messages, 0, conversation="bia"),
        "in no turn": lambda run: change(run.stored.messages, 0, turn=None),
        "in triage but not in the queue": lambda run: change(run.stored.conversations, "bia", is_in_the_queue=False),
    },
    checks.misdirected: {
        "a later part": lambda run: change(run.observed.arrivals, 1, conversation="bia"),
        "a quote": lambda run: change(run.observed.arrivals, 3, reply_to=run.question),
        "a booking": lambda run: change(run.observed.bookings, 0, conversation="bia"),
    },
    checks.out_of_order: {
        "replies, though as the outbox has them": lambda run: run.swap(0, 2, in_outbox_too=True),
        "a notice and its hand-off": lambda run: run.swap(3, 4),
        "an end with no beginning": lambda run: run.observed.arrivals.pop(0),
    },
    checks.repeated: {
        "one text under two ids": lambda run: run.deliver("ana", "agent", run.observed.arrivals[2].text),
        "two texts under one id": lambda run: run.observed.arrivals.append(replace(run.observed.arrivals[3], text="!")),
        "two replies to one message": lambda run: run.reply(run.question),
        "two notices": lambda run: run.deliver("bia", "system"),
        "two hand-offs, and then given back": lambda run: (
            run.deliver("bia", "handoff"),
            run.observed.given_back_at.update(bia=2),
        ),
    },
    checks.second_persons: {"two ids": lambda run: run.stored.stored_twice.append("ana")},
    checks.unsettled_sends: {
        "delivered, and shown as failed": lambda run: (
            change(run.observed.arrivals, 2, conversation="cloud-2"),
            run.stored.undelivered.append(run.observed.arrivals[2].text),
        )
    },
    checks.held_text_sent: {
        "that the guards missed": lambda run: run.reply(run.post("ana", turn=3), must_be_held=True),
        "that the guards held": lambda run: run.stored.held_replies.append(run.observed.arrivals[2].text),
    },
    checks.unchecked_text_sent: {"a later part": lambda run: run.observed.approved_at.pop(paragraph_mark(1))},
    checks.held_up_by_the_hanging_inbox: {
        "slow replies": lambda run: run.observed.approved_at.update(dict.fromkeys(run.observed.approved_at, -60)),
        "no alarm": lambda run: run.stored.alarmed_channels.clear(),
    },
    checks.repeated_bookings: {"twice": lambda run: run.observed.bookings.append(Booking(run.booking, "ana"))},
    checks.still_waiting: {
        "unfinished work": lambda run: run.stored.unfinished.append(("ana", "an open turn")),
        "a reply that never came": lambda run: run.observed.arrivals.pop(2),
        "a hand-off that never came": lambda run: run.observed.arrivals.pop(4),
        "never acknowledged": lambda run: change(run.observed.posted, run.question, is_acknowledged=False),
        "written after staff's answer": lambda run: (
            run.post("ana", turn=None, purpose=Purpose.STAFF_REPLY),
            run.post("ana", turn=3),
        ),
        "given back and forgotten": lambda run: (run.post("ana", turn=3), run.observed.given_back_at.update(ana=2)),
    },
    checks.surprises: {
        "a crash": lambda run: run.observed.surprises.append("worker-0 ended by itself"),
        "a bug": lambda run: run.stored.bugs.append("deliver: KeyError"),
    },
}


@pytest.mark.parametrize(
    ("check", "spoil"),
    [
        pytest.param(check, spoil, id=f"{check.__name__}: {name}")
        for check in checks.INVARIANTS.values()
        for name, spoil in FAULTS[check].items()
    ],
)
def test_a_planted_violation_is_found(check, spoil):
    run = Run()
    spoil(run)
    assert check in run.failing()


def test_what_roteiro_may_do_is_no_violation():
    run = Run()
    run.observed.arrivals.append(run.observed.arrivals[0])  # Late, and under the same id.
    run.post("ana", turn=None)
    run.post("ana", turn=None, purpose=Purpose.STAFF_REPLY)
    run.post("ana", turn=None, purpose=Purpose.CHATTER)
    run.post("ana", turn=3)
    run.stored.turns_that_acted.add(3)
    run.observed.given_back_at["ana"] = 2
    assert run.failing() == set()


def test_a_run_fails_if_a_fault_never_happened_or_few_were_answered(capsys):
    run = Run()
    assert report({"Redis is flushed": 1}, run.observed, run.stored)
    assert not report({"Redis is flushed": 0}, run.observed, run.stored)
    run.post("caio", turn=None, purpose=Purpose.CHATTER)
    assert not report({"Redis is flushed": 1}, run.observed, run.stored)
    assert "FAILED  The bot replied in at least half" in capsys.readouterr().out
