"""What the database holds, read with plain SQL."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from benchmarks.stage.installation import Installation


class Conversation(NamedTuple):
    state: str
    triage_reason: str = ""
    is_in_the_queue: bool = False  # Staff's list shows that its customer is waiting.


class Message(NamedTuple):
    conversation: str
    id: str  # The channel's, so empty for Roteiro's own.
    text: str
    turn: int | None = None  # None unless it is in a turn of its own conversation.


@dataclass
class Stored:
    conversations: dict[str, Conversation] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)  # Oldest first.
    outbox: list[str] = field(default_factory=list)  # The ids of all deliveries, oldest first.
    times_in_triage: Counter[str] = field(default_factory=Counter)
    turns_that_acted: set[int] = field(default_factory=set)
    held_replies: list[str] = field(default_factory=list)
    undelivered: list[str] = field(default_factory=list)  # The texts that staff are shown as not delivered.
    groups: set[str] = field(default_factory=set)
    stored_twice: list[str] = field(default_factory=list)  # Who has more than one conversation.
    unfinished: list[tuple[str, str]] = field(default_factory=list)  # A conversation, and what is left in it.
    bugs: list[str] = field(default_factory=list)
    alarmed_channels: list[str] = field(default_factory=list)  # Inboxes, whether or not the alarm still stands.
    resumed_attempts: int = 0


_UNFINISHED = {
    "a message that waits for the bot": ("message", "x.status = 'waiting' AND c.state IN ('bot', 'resolved')"),
    "an open turn": ("turn", "x.status = 'open'"),
    "a tool call with no end": ("toolcall", "x.status = 'started'"),
    "an unsent delivery": ("delivery", "x.status = 'queued'"),
}
_OF_CONVERSATION = "JOIN conversations_conversation c ON c.id = x.conversation_id"


def read_unfinished(installation: Installation) -> list[tuple[str, str]]:
    """One statement, so that work cannot slip from one kind to another between two looks."""
    selects = [
        f"SELECT c.external_id, '{what}' FROM conversations_{table} x {_OF_CONVERSATION} WHERE {condition}"
        for what, (table, condition) in _UNFINISHED.items()
    ]
    return installation.query(" UNION ".join(selects))


def read_stored(installation: Installation, name_of: Callable[[str], str]) -> Stored:
    """`name_of` turns a channel's id into the run's name for that conversation or message."""

    def column(sql: str) -> list[Any]:
        return [value for (value,) in installation.query(sql)]

    conversations = (
        "SELECT external_id, state, triage_reason, waiting_since IS NOT NULL FROM conversations_conversation"
    )
    messages = f"""
        SELECT c.external_id, x.external_id, x.text, t.id FROM conversations_message x {_OF_CONVERSATION}
        LEFT JOIN conversations_turn t ON t.id = x.turn_id AND t.conversation_id = c.id ORDER BY x.id"""
    acted = """
        SELECT a.turn_id FROM conversations_toolcall x JOIN conversations_attempt a ON a.id = x.attempt_id
        WHERE x.status <> 'refused'"""
    handoffs = f"SELECT c.external_id FROM conversations_statechange x {_OF_CONVERSATION} WHERE x.state = 'triage'"
    outbox = installation.query("SELECT external_id, uid FROM conversations_delivery ORDER BY id")
    rows = [(name_of(name), Conversation(*row)) for name, *row in installation.query(conversations)]
    return Stored(
        conversations=dict(rows),
        messages=[Message(name_of(chat), name_of(id_), *rest) for chat, id_, *rest in installation.query(messages)],
        outbox=[external_id or str(UUID(str(uid))) for external_id, uid in outbox],
        times_in_triage=Counter(map(name_of, column(handoffs))),
        undelivered=column("SELECT text FROM conversations_delivery WHERE status = 'failed'"),
        groups=set(map(name_of, column("SELECT external_id FROM conversations_conversation WHERE kind = 'group'"))),
        stored_twice=[name for name, times in Counter(name for name, _row in rows).items() if times > 1],
        turns_that_acted=set(column(acted)),
        held_replies=column("SELECT reply_text FROM conversations_attempt WHERE status = 'held'"),
        unfinished=[(name_of(name), what) for name, what in read_unfinished(installation)],
        bugs=column("SELECT subject || ': ' || detail FROM conversations_alarm WHERE kind = 'bug'"),
        alarmed_channels=column("SELECT subject FROM conversations_alarm WHERE kind = 'channel'"),
        resumed_attempts=column("SELECT COUNT(*) FROM conversations_attempt WHERE resumes > 0")[0],
    )
