"""The rows of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from plumbing.text import fold
from scenarios.knowledge.periods import ALWAYS, Period


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[str, ...]  # Text as staff wrote it, one for each column.
    period: Period = ALWAYS

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Row":
        return cls(tuple(record["cells"]), Period.from_json(record) if len(record) > 1 else ALWAYS)

    def as_json(self) -> dict[str, Any]:
        return {"cells": list(self.cells), **self.period.as_json()}


def normalize_name(text: str) -> str:
    """The text, less what people would not call a difference."""
    return " ".join(fold(text).split()).strip("¿?:*. ")
