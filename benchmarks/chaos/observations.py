"""What the far ends did and saw. Nothing here comes from Roteiro's own records."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto


class Purpose(StrEnum):
    QUESTION = auto()
    BOOKING = auto()  # The agent calls the tool that changes something.
    PRICE = auto()  # The agent may invent one.
    CHATTER = auto()  # Said in a group, and not to the bot.
    STAFF_REPLY = auto()


@dataclass
class Posted:
    """A message to Roteiro."""

    mark: str  # Its id too.
    conversation: str
    purpose: Purpose
    text: str
    is_acknowledged: bool = False
    at: float = field(default_factory=time.monotonic)

    @property
    def awaits_answer(self) -> bool:
        return self.purpose not in (Purpose.CHATTER, Purpose.STAFF_REPLY)


@dataclass(frozen=True)
class Paragraph:
    """Part of a reply that an agent wrote."""

    mark: str
    place: tuple[int, int]  # Which reply of the run, and which paragraph of that reply.
    answers: list[str]  # Messages that are sure to be in the turn's batch.
    must_be_held: bool = False


@dataclass(frozen=True)
class Arrival:
    """A delivery that the channel took, whether or not it said so."""

    id: str
    conversation: str
    kind: str  # "handoff", or the author of a message.
    text: str = ""
    reply_to: str = ""
    at: float = field(default_factory=time.monotonic, compare=False)


@dataclass(frozen=True)
class Booking:
    request: str  # The message that asked for it.
    conversation: str  # As Roteiro named it to the tool.


@dataclass
class Observations:
    """Each collection is in the order in which things happened. Threads only add to them."""

    posted: dict[str, Posted] = field(default_factory=dict)
    paragraphs: dict[str, Paragraph] = field(default_factory=dict)
    approved_at: dict[str, float] = field(default_factory=dict)  # By paragraph, when the checker last passed it.
    arrivals: list[Arrival] = field(default_factory=list)
    refusals: list[Arrival] = field(default_factory=list)  # What the channel would never take.
    bookings: list[Booking] = field(default_factory=list)
    given_back_at: dict[str, float] = field(default_factory=dict)  # By conversation, the latest time.
    surprises: list[str] = field(default_factory=list)  # Such as a process that ended by itself.
    names: dict[str, str] = field(default_factory=dict)  # Of conversations and messages, by WhatsApp's ids for them.
    threads: list[threading.Thread] = field(default_factory=list, repr=False)  # Of people and webhooks.

    def name_of(self, channel_id: str) -> str:
        return self.names.get(channel_id, channel_id)

    def start(self, act: Callable[[], object]) -> None:
        """Does it meanwhile. The run waits for it."""
        thread = threading.Thread(target=act, daemon=True)
        thread.start()
        self.threads.append(thread)

    def snapshot(self) -> "Observations":
        """For the checks to read: in a run that timed out, threads are still adding to this one."""
        return Observations(**{name: collection.copy() for name, collection in vars(self).items()})

    def has_ended(self) -> bool:
        return not any(thread.is_alive() for thread in self.threads)

    def first_arrivals(self) -> list[Arrival]:
        """What customers got, from a channel that drops an id that it has seen."""
        first: dict[str, Arrival] = {}
        for arrival in self.arrivals:
            first.setdefault(arrival.id, arrival)
        return list(first.values())
