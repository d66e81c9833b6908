"""The errors in a configuration file, and their places. No message quotes a value that could be a secret."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError

_KEY_START = re.compile(r"[\w -]{0,30}")


class ConfigurationError(Exception):
    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class BadValue(Exception):
    """One value cannot be used. Whoever catches this knows its place."""


@dataclass(frozen=True)
class Place:
    """A place in the file. Every place in one file reports to the same list."""

    path: tuple[str, ...] = ()
    problems: list[str] = field(default_factory=list)

    def at(self, step: str) -> "Place":
        return Place((*self.path, step), self.problems)

    def item(self, index: int, name: str = "") -> "Place":
        step = f"{self.path[-1]}[{index}]" + (f' "{name}"' if name else "")
        return Place((*self.path[:-1], step), self.problems)

    def report(self, problem: str) -> None:
        self.problems.append(": ".join((*self.path, problem)))

    def report_invalid(self, error: ValidationError, *, ignoring: Iterable[str] = ()) -> None:
        for name, messages in error.message_dict.items():
            if name not in ignoring:
                (self if name == NON_FIELD_ERRORS else self.at(name)).report(" ".join(messages))


def shown_key(key: str) -> str:
    """The key for an error message. A missing space makes one key of `api_key:the-secret`, so an odd one is cut."""
    start = _KEY_START.findall(key)[0]
    return key if start == key else f"{start}…"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{near[0]}"?' if near else ""
