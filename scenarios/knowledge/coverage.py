"""Tests whether the knowledge answers each of many questions, loading it only once."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from scenarios.knowledge.asked_days import asked_days
from scenarios.knowledge.indexes import articles_in, tables_in
from scenarios.knowledge.lookup import CANDIDATES
from scenarios.knowledge.periods import ALWAYS, Period
from scenarios.knowledge.search import Entry
from scenarios.knowledge.search.tables import IndexedRow
from scenarios.tools.definitions import ToolError

_NEAREST = 3


class Passage(NamedTuple):
    """An article, or a row of a table."""

    text: str
    edited_at: datetime


class Coverage:
    """Uses the indexes that lookups keep."""

    def __init__(self, bases: Sequence[int], *, language: str, today: date) -> None:
        self._language, self._today = language, today
        self._articles, self._tables = articles_in(bases, language), tables_in(bases, language)

    @property
    def edition(self) -> object:
        """Equal for two that give the same results."""
        return self._articles, self._tables, self._today

    def find_answer(self, query: str, day: str = "") -> Passage | None:
        """`day` is as a lookup's `date`. Rows that cover only a part of the question are no answer."""
        entries = self._articles.index.search(query, CANDIDATES)
        if self._holds([entry.period for entry in entries], query, day):
            return self._article_passage(entries[0])
        if not self._tables.index.tables:
            return None
        match = self._tables.index.search(query, within=[])
        is_answer = not match.is_partial and self._holds([found.row.period for found in match.rows], query, day)
        return self._row_passage(match.rows[0]) if is_answer else None

    def find_nearest(self, text: str) -> list[Passage]:
        """The articles and rows that are most like the text, whether or not they answer it."""
        rows = self._tables.index.rank(text, _NEAREST) if self._tables.index.tables else []
        return [*map(self._article_passage, self._articles.index.rank(text, _NEAREST)), *map(self._row_passage, rows)]

    def mentions(self, term: str) -> bool:
        return self._articles.index.mentions(term)

    def _article_passage(self, entry: Entry) -> Passage:
        return Passage(f"{entry.question}\n{entry.answer}", self._articles.edited_at[entry.id])

    def _row_passage(self, found: IndexedRow) -> Passage:
        return Passage("\n".join([*found.table.headings, *found.row.cells]), self._tables.edited_at[found.table.id])

    def _holds(self, periods: Sequence[Period], query: str, day: str) -> bool:
        if not periods or ALWAYS in periods:
            return bool(periods)
        try:
            asked = asked_days(query, day, language=self._language, today=self._today)
        except ToolError:
            asked = None
        return any(period.overlaps(asked or Period(self._today, self._today)) for period in periods)
