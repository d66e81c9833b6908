"""Decide which rows of which tables a query asks for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from plumbing.text import fold
from scenarios.periods import Period
from scenarios.search.query import parse_query
from scenarios.search.reading import Reading, reader_for
from scenarios.search.spelling import Speller
from scenarios.table_rows import Row, naming_width, same_name
from scenarios.words import words

_LONGEST_NAME = 6  # In words. A longer cell is a remark.
_AMOUNT = re.compile(r"[\d.,]+")
_MOST = 0.6


@dataclass(frozen=True, eq=False)
class Listing:
    id: int
    name: str
    description: str
    columns: Sequence[str]
    rows: Sequence[Row]


@dataclass(frozen=True, eq=False)
class IndexedRow:
    table: Listing
    row: Row
    name: tuple[str, ...]
    rivals: Sequence[Period]  # Of the rows with its name, which are about the same thing on other dates.
    labels: Sequence[frozenset[str]]  # The terms of each cell of its name.
    terms: frozenset[str]  # Its own, and its table's.
    aspects: frozenset[str]

    @property
    def text(self) -> str:
        """What stands for the row when it is embedded."""
        return f"{self.table.name}: {', '.join(self.row.cells[: len(self.name)])}"[:300]


@dataclass(frozen=True)
class Match:
    rows: list[IndexedRow]
    is_partial: bool = False  # The query also asks about something that these rows do not mention.


class TableIndex:
    """Never changes once built, so threads may share it."""

    def __init__(self, tables: Iterable[Listing], language: str) -> None:
        self.tables = list(tables)
        self._reader = reader_for(language)
        self.rows = [row for table in self.tables for row in self._read_table(table)]
        texts = [text for table in self.tables for text in (table.name, table.description, *table.columns)]
        self._speller = Speller([*texts, *{cell for found in self.rows for cell in found.row.cells}], self._reader)

    def rank(self, query: str, limit: int, similarities: Mapping[str, float] | None = None) -> list[IndexedRow]:
        """The rows most like the query, best first, whether or not they answer it."""
        return self.search(query, similarities=similarities).rows[:limit]

    def search(
        self, query: str, *, within: Sequence[Listing] = (), similarities: Mapping[str, float] | None = None
    ) -> Match:
        """In the tables' own order. Given `within`, a blank query lists those tables."""
        rows = [row for row in self.rows if row.table in within] if within else self.rows
        if not (wanted := same_name(query)):
            return Match(rows if within else [])
        questions = parse_query(query, self._reader, self._speller).questions
        answers = [self._answering(question, rows) for question in questions]
        found = {row for answer in answers for row in answer}
        # A code, or a name made of common words, is found only by its spelling.
        if (exact := [row for row in rows if wanted in row.name]) and found.isdisjoint(exact):
            return Match(exact)
        covered = {term for answer in answers for share in answer.values() for term in share}
        is_partial = bool(found) and any(question.topics - covered for question in questions)
        return Match([row for row in rows if row in found], is_partial)

    def _answering(self, question: Reading, rows: Sequence[IndexedRow]) -> dict[IndexedRow, frozenset[str]]:
        """The rows that account for the most of the question, and how much that is."""
        strict = question.aspects & self._reader.strict_aspects
        if question.is_complaint:
            return {}
        fitting = {
            row: question.terms & row.terms
            for row in rows
            if (not strict or strict & row.aspects) and self._fits(row, question, bool(strict))
        }
        shares = set(fitting.values())
        best = {share for share in shares if not any(share < other for other in shares)}
        return {row: share for row, share in fitting.items() if share in best}

    def _fits(self, row: IndexedRow, question: Reading, asks_for_a_value: bool) -> bool:
        if not question.topics:
            return asks_for_a_value or bool(question.details and question.details <= row.terms)
        found = question.topics & row.terms
        if found == question.topics:
            return True
        if not found or (question.topics - found) & self._reader.reversals:
            return False
        # "The presidential suite" is not "Family suite", but "a bicycle for my niece" is "Bicycle".
        is_named = any(label <= question.terms for label in row.labels)
        return is_named or (len(found) > 1 and len(found) / len(question.topics) >= _MOST)

    def _read_table(self, table: Listing) -> Iterable[IndexedRow]:
        headings = [self._read(text) for text in (table.name, table.description, *table.columns)]
        shared_terms = frozenset(term for heading in headings for term in heading.terms)
        shared_aspects = frozenset(aspect for heading in headings[2:] for aspect in heading.aspects)
        cells = {cell: self._read_cell(cell) for cell in {cell for row in table.rows for cell in row.cells}}
        width = naming_width(table.rows)
        periods: dict[tuple[str, ...], list[Period]] = defaultdict(list)
        for row in table.rows:
            name = row.name(width)
            periods[name].append(row.period)
            readings = [cells[cell] for cell in row.cells]
            # A number alone is an amount, unless it is what the row is called.
            names = [cells[cell] for cell in row.cells[1:] if not _AMOUNT.fullmatch(cell)]
            terms = frozenset(term for reading in (readings[0], *names) for term in reading.terms)
            yield IndexedRow(
                table,
                row,
                name=name,
                rivals=periods[name],
                labels=[reading.terms for reading in readings[:width] if reading.topics],
                terms=self._reader.widened(terms) | shared_terms,
                aspects=shared_aspects.union(*(reading.aspects for reading in readings)),
            )

    def _read_cell(self, cell: str) -> Reading:
        reading, folded = self._read(cell), fold(cell)
        shown = {name for name, aspect in self._reader.language.aspects.items() if aspect.is_shown_in(folded)}
        is_a_name = len(folded.split()) <= _LONGEST_NAME and "price" not in shown
        aspects = reading.aspects | shown | ({"price"} if _AMOUNT.fullmatch(cell) else set())
        return Reading(reading.topics, reading.details if is_a_name else frozenset(), aspects, is_complaint=False)

    def _read(self, text: str) -> Reading:
        return self._reader.read(self._reader.language.spell_out(words(text)))
