"""The guards' input: one reply, and everything that could support it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from typing import Any, Literal

# "event" is a trusted business event; "system" is a notice that Roteiro itself sent.
Role = Literal["customer", "agent", "staff", "event", "system"]

SHOWN_KNOWLEDGE = "knowledge"  # The id of a result that is knowledge which the model was shown, and made no call for.


@dataclass(frozen=True, slots=True)
class Sender:
    """A member of a group. Namesakes have different ids."""

    id: str
    name: str  # As the agent was given it, such as "Ana Souza", "Ana (4)" for a second Ana, or "Person 3".
    former_names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class HistoryMessage:
    """One message of the conversation. Held replies and private notes are never passed in."""

    role: Role
    text: str
    id: str = ""
    data: Any = None  # An event's fields, which are read like a tool's result.
    sender: Sender | None = None  # Only in a group, and never for the bot.
    reply_to: str = ""  # The id of the message that it answers.
    stance: str = ""  # In a group, "agreed" or "disagreed" if it takes a side.
    attached: tuple[str, ...] = ()  # As `Case.attached`.


@dataclass(frozen=True, slots=True)
class ToolResult:
    """A finished tool call that is still fresh."""

    tool: str
    arguments: Any
    result: Any
    is_current: bool = True
    changes_something: bool | None = None  # None when the tool's definition is not at hand.
    echoes_input: bool = False  # Such a result repeats what the agent or customer said, so it proves nothing.
    id: str = ""


@dataclass(frozen=True, slots=True)
class Case:
    language: str
    reply: str
    instructions: str = ""
    history: Sequence[HistoryMessage] = ()  # Oldest first, ending with the messages being answered.
    tool_results: Sequence[ToolResult] = ()
    today: date | None = None
    clock: str = ""  # What the agent was told of the time and the opening hours. It counts as instructions do.
    names: Sequence[str] = ()  # The customer's and the inbox's, which a reply may use. They prove nothing else.
    details: Sequence[HistoryMessage] = ()  # Saved from the customer's messages, and worth what those are.
    loops_from: int = 0  # Replies before this index of `history` count towards no loop.
    attached: tuple[str, ...] = ()  # "file" or "location", for each that leaves with the reply.
    has_new_attachment: bool = False  # One of them has not been sent in the history.

    @property
    def is_group(self) -> bool:
        return any(message.sender for message in self.history)

    @property
    def asked(self) -> list[HistoryMessage]:
        """The messages being answered: the customer's last ones, and in a group only one member's."""
        latest = list(takewhile(lambda message: message.role == "customer", reversed(self.history)))
        return list(takewhile(lambda message: message.sender == latest[0].sender, latest))[::-1]
