"""The guards' output: findings against a reply, and the sources of its values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Origin = Literal["tool", "knowledge", "instructions", "event", "staff", "customer", "calendar", "arithmetic", "general"]
# What became of the meaning check. Empty if it was off, or had no model.
Meaning = Literal["", "checked", "failed", "not_needed", "already_held"]


class Effect(StrEnum):
    """What a finding does to its reply."""

    NOTE = "note"  # Sent; the finding is only recorded.
    HAND_OFF = "hand_off"  # Sent, and a person is called.
    RETRY = "retry"  # Held, and the agent may correct it.
    ESCALATE = "escalate"  # Held, and a person is called at once.
    DROP = "drop"  # Not an answer at all, but a status line: it is not sent, and the answer is still awaited.


@dataclass(frozen=True, slots=True)
class Finding:
    """One guard's objection to `reply[start:end]`.

    The reason is kept as a code with details, so that each reader gets it in their own language.
    """

    guard: str
    code: str
    effect: Effect
    start: int
    end: int
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Source:
    """Where the value at `reply[start:end]` came from."""

    start: int
    end: int
    origin: Origin
    origin_id: str = ""  # The `id` of the tool result or message.
    excerpt: str = ""
    is_claim: bool = False  # It is for a whole claim, from the meaning check.


@dataclass(frozen=True, slots=True)
class Verdict:
    findings: tuple[Finding, ...] = ()
    sources: tuple[Source, ...] = ()
    meaning: Meaning = ""

    def has(self, effect: Effect) -> bool:
        return any(finding.effect == effect for finding in self.findings)

    @property
    def holding(self) -> list[Finding]:
        """The findings that keep the reply from the customer."""
        return [finding for finding in self.findings if finding.effect not in (Effect.NOTE, Effect.HAND_OFF)]

    @property
    def is_held(self) -> bool:
        return bool(self.holding)

    @property
    def calls_a_person(self) -> bool:
        return self.has(Effect.HAND_OFF) or self.has(Effect.ESCALATE)

    @property
    def ran_meaning_check(self) -> bool:
        """Whether its model was asked, even if no usable answer came."""
        return self.meaning in ("checked", "failed")
