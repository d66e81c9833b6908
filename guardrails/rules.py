"""A policy's settings as plain data, which is how the guards get them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Mode(StrEnum):
    OFF = "off"
    WATCH = "watch"  # Findings are recorded and change nothing.
    ENFORCE = "enforce"


@dataclass(frozen=True, slots=True)
class Rules:
    modes: Mapping[str, Mode] = field(default_factory=dict)  # By guard name. A guard left out enforces.
    strict: bool = False  # Only this turn's tool results are evidence.
    forbidden_phrases: tuple[str, ...] = ()
    factual_patterns: tuple[str, ...] = ()  # RE2 expressions. What one matches must also stand in the evidence.
    loop_calls_a_person: bool = False  # The first repeat is sent, and a person is called.
    loop_count: int = 2  # This many repeats in a row go to a person.
    loop_threshold: float = 0.5  # The share of a reply's words, already said, that makes it a repeat.

    def mode_of(self, guard: str) -> Mode:
        return Mode(self.modes[guard]) if guard in self.modes else Mode.ENFORCE


DEFAULT_RULES = Rules()
