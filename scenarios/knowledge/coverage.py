"""Tests whether the knowledge answers each of many questions, loading it only once."""

from collections.abc import Sequence
from datetime import date

from scenarios.knowledge.asked_days import asked_days
from scenarios.knowledge.indexes import articles_in, tables_in
from scenarios.knowledge.lookup import CANDIDATES
from scenarios.knowledge.periods import ALWAYS, Period
from scenarios.tools.definitions import ToolError


class Coverage:
    """Uses the indexes that lookups keep."""

    def __init__(self, bases: Sequence[int], *, language: str, today: date) -> None:
        self._language, self._today = language, today
        self._articles, self._tables = articles_in(bases, language).index, tables_in(bases, language).index

    def answers(self, query: str, day: str = "") -> bool:
        """`day` is as a lookup's `date`. Rows that cover only a part of the question are no answer."""
        if self._holds([entry.period for entry in self._articles.search(query, CANDIDATES)], query, day):
            return True
        if not self._tables.tables:
            return False
        match = self._tables.search(query, within=[])
        return not match.is_partial and self._holds([found.row.period for found in match.rows], query, day)

    def mentions(self, term: str) -> bool:
        return self._articles.mentions(term)

    def _holds(self, periods: Sequence[Period], query: str, day: str) -> bool:
        if not periods or ALWAYS in periods:
            return bool(periods)
        try:
            asked = asked_days(query, day, language=self._language, today=self._today)
        except ToolError:
            asked = None
        return any(period.overlaps(asked or Period(self._today, self._today)) for period in periods)
