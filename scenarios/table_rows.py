"""The rows of a table, and what makes two of them be about the same thing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plumbing.text import fold
from scenarios.periods import ALWAYS, Period


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[str, ...]  # Text as staff wrote it, one for each column.
    period: Period = ALWAYS

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Row":
        return cls(tuple(record["cells"]), Period.from_json(record))

    def as_json(self) -> dict[str, Any]:
        return {"cells": list(self.cells), **self.period.as_json()}

    def name(self, width: int) -> tuple[str, ...]:
        return tuple(map(same_name, self.cells[:width]))


def same_name(text: str) -> str:
    """The text, less what people would not call a difference."""
    return " ".join(fold(text).split()).strip("¿?:*. ")


def naming_width(*tables: Sequence[Row]) -> int:
    """How many columns, from the left, tell apart rows with the same dates: "Double", or "Double, 2 guests"."""
    distinct = [{(row.name(len(row.cells)), row.period) for row in rows} for rows in tables]
    width = 1
    while any(len({(name[:width], period) for name, period in rows}) < len(rows) for rows in distinct):
        width += 1
    return width
