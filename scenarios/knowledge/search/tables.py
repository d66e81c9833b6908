"""Decide which rows of which tables a query asks for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, groupby, islice, zip_longest
from typing import NamedTuple

from plumbing.text import fold
from scenarios.knowledge.periods import Period
from scenarios.knowledge.row_names import RowName, name_rows
from scenarios.knowledge.search.mentions import Mention, agrees, mentions_in
from scenarios.knowledge.search.postings import Postings, update_counts, update_postings
from scenarios.knowledge.search.query import Query, parse_query
from scenarios.knowledge.search.ranking import Ranking, ranked_terms
from scenarios.knowledge.search.similarity import find_clear_nearest
from scenarios.knowledge.search.spelling import Speller
from scenarios.knowledge.table_columns import classify_columns
from scenarios.knowledge.table_rows import Row, normalize_name
from scenarios.text.analysis import Analysis, analyzer_for
from scenarios.text.words import words

_LONGEST_NAME = 6  # In words. A longer cell is a remark.
_AMOUNT = re.compile(r"[\d.,]+")
_PRICE = re.compile(r"^[\d.,]+$|[$€£] ?\d|\d ?[$€£]")
_MOST = 0.6
_A_FEW_NAMES = 5  # A word in the names of more items is their kind, and does not tell which is meant.
_LONGEST_TEXT = 300  # In characters.


@dataclass(frozen=True, eq=False)
class IndexedTable:
    id: int
    name: str
    description: str
    columns: Sequence[str]
    rows: Sequence[Row]

    @property
    def headings(self) -> tuple[str, ...]:
        return self.name, self.description, *self.columns


class RowAnalysis(NamedTuple):
    """The parts of a row's index entry that are costly to compute. It outlives an edit of the rows around it."""

    name_cells: Sequence[str]  # Its name as staff wrote it.
    labels: Sequence[frozenset[str]]  # The terms of each cell of its name.
    terms: frozenset[str]  # Its own, and its table's.
    aspects: frozenset[str]
    ranked: Sequence[str]
    text: str  # What stands for the row when it is embedded: its name, so that a new price needs no new vector.


@dataclass(eq=False, slots=True)
class IndexedRow:
    table: IndexedTable
    position: int
    row: Row
    name: RowName
    rivals: Sequence[Period]  # Of the rows with its name, which are about the same thing on other dates.
    analysis: RowAnalysis

    def is_named(self, mention: Mention) -> bool:
        return any(mention.topic in label for label in self.analysis.labels)


@dataclass(frozen=True)
class Match:
    rows: list[IndexedRow]
    is_partial: bool = False  # The query also asks about something that these rows do not mention.


class TableIndex:
    """Never changes once built, so threads may share it."""

    def __init__(self, tables: Iterable[IndexedTable], language: str, earlier: "TableIndex | None" = None) -> None:
        """Only the rows that an `earlier` index lacks are read. They are known by their place in `rows`."""
        self.tables = list(tables)
        self._analyzer = analyzer = analyzer_for(language)
        before = earlier.rows if earlier else []
        known = {table.id: list(rows) for table, rows in groupby(before, lambda row: row.table)}
        self.rows: list[IndexedRow] = [
            row for table in self.tables for row in self._read_table(table, known.get(table.id, []))
        ]
        gone: dict[int, IndexedRow] = {}
        new: dict[int, IndexedRow] = {}
        for number, (old, row) in enumerate(zip_longest(before, self.rows)):
            if not (old and row and old.analysis is row.analysis):
                gone.update({number: old} if old else {})
                new.update({number: row} if row else {})

        def changes(terms_of: Callable[[IndexedRow], Sequence[str]]) -> list[dict[int, Sequence[str]]]:
            return [{number: terms_of(row) for number, row in each.items()} for each in (gone, new)]

        terms = changes(lambda row: [*row.analysis.terms])
        self._with_term: Postings = update_postings(earlier._with_term if earlier else {}, *terms)
        names = changes(lambda row: [*set(row.name.labels) - {""}])
        self._with_name: Postings = update_postings(earlier._with_name if earlier else {}, *names)
        removed, added = ([*chain(*cells.values())] for cells in changes(lambda row: row.row.cells))
        removed.extend(text for table in (earlier.tables if earlier else ()) for text in table.headings)
        added.extend(text for table in self.tables for text in table.headings)
        self._cells: dict[str, int]
        self._cells, unsaid, said = update_counts(earlier._cells if earlier else {}, removed, added)
        self._speller: Speller = Speller(said, analyzer, earlier._speller if earlier else None, unsaid)
        unranked, ranked = changes(lambda row: row.analysis.ranked)
        self._ranking: Ranking = Ranking(ranked, analyzer, earlier._ranking if earlier else None, unranked)

    def search(
        self, query: str, *, within: Sequence[IndexedTable] = (), similarities: Mapping[str, float] | None = None
    ) -> Match:
        """In the tables' own order. Given `within`, a blank query lists those tables.

        `similarities` holds the cosine between the query's embedding and that of each row's `text`.
        """
        if not normalize_name(query):
            return Match([row for row in self.rows if row.table in within])
        parsed = parse_query(query, self._analyzer, self._speller)
        numbers, is_partial = self._matching(query, parsed, within or self.tables, self._by_number(similarities))
        return Match([self.rows[number] for number in numbers], is_partial)

    def rank(self, query: str, limit: int, similarities: Mapping[str, float] | None = None) -> list[IndexedRow]:
        """The rows most like the query, best first, whether or not they answer it. What `search` finds leads."""
        parsed, cosines = parse_query(query, self._analyzer, self._speller), self._by_number(similarities)
        found, _is_partial = self._matching(query, parsed, self.tables, cosines)
        alike = self._ranking.best(parsed.said, limit, cosines)
        both = set(alike).intersection(found)
        numbers = dict.fromkeys([*filter(both.__contains__, alike), *found, *alike])
        return [self.rows[number] for number in islice(numbers, max(limit, 0))]

    @cached_property
    def texts(self) -> list[str]:
        return [row.analysis.text for row in self.rows]

    def _by_number(self, similarities: Mapping[str, float] | None) -> dict[int, float]:
        if not similarities:
            return {}
        return {number: similarities[text] for number, text in enumerate(self.texts) if text in similarities}

    def _matching(
        self, text: str, query: Query, tables: Sequence[IndexedTable], cosines: Mapping[int, float]
    ) -> tuple[list[int], bool]:
        """The rows, and whether they are only a partial match."""
        answers = [self._answering(question, tables) for question in query.questions]
        found = {number for answer in answers for number in answer}
        # A code, or a name made of common words, is found only by its spelling.
        exact = self._among(sorted(self._with_name.get(normalize_name(text), ())), tables)
        if exact and found.isdisjoint(exact):
            return exact, False
        if found:
            covered = {term for answer in answers for share in answer.values() for term in share}
            return sorted(found), any(question.topics - covered for question in query.questions)
        if told := self._by_distinctive_word(query, tables):
            return told, True
        meant = self._by_meaning(query, tables, cosines)
        # Rows that have some of the query's own words lack the rest. In wholly other words, nothing shows that.
        return meant, any(query.whole.topics & self.rows[number].analysis.terms for number in meant)

    def _among(self, numbers: Iterable[int], tables: Sequence[IndexedTable]) -> list[int]:
        return [number for number in numbers if self.rows[number].table in tables]

    def _answering(self, question: Analysis, tables: Sequence[IndexedTable]) -> dict[int, frozenset[str]]:
        """The rows that account for the most of the question, and how much that is."""
        strict = question.aspects & self._analyzer.strict_aspects
        terms = question.topics or question.details
        candidates: Iterable[int] = {number for term in terms for number in self._with_term.get(term, ())}
        if strict and not question.topics:
            candidates = range(len(self.rows))
        fitting = {
            number: question.terms & row.analysis.terms
            for number in self._among(candidates, tables)
            if self._fits(row := self.rows[number], question, bool(strict)) and self._can_answer(row, question)
        }
        shares = set(fitting.values())
        best = {share for share in shares if not any(share < other for other in shares)}
        return {number: share for number, share in fitting.items() if share in best}

    def _by_distinctive_word(self, query: Query, tables: Sequence[IndexedTable]) -> list[int]:
        """The few rows named by what is asked for, though they lack one more word: "teeth whitening"."""
        found: set[int] = set()
        for said in query.asking:
            question = self._analyzer.analyze(said)
            for mention in mentions_in(said, self._analyzer):
                missing = question.topics - {mention.topic}
                if mention.is_circumstance or len(missing) != 1 or missing & self._analyzer.reversals:
                    continue
                rows = {number: self.rows[number] for number in self._with_term.get(mention.topic, ())}
                named = {number: row for number, row in rows.items() if row.table in tables and row.is_named(mention)}
                names = {cell for row in named.values() for cell in row.name.labels if cell}
                is_distinctive = len({row.name.labels[:1] for row in named.values()}) <= _A_FEW_NAMES
                if is_distinctive and agrees(mention, map(self._words, names), self._analyzer):
                    found.update(number for number, row in named.items() if self._can_answer(row, question))
        return sorted(found)

    def _by_meaning(self, query: Query, tables: Sequence[IndexedTable], cosines: Mapping[int, float]) -> list[int]:
        if not cosines or not query.whole.topics or query.whole.topics & self._analyzer.reversals:
            return []
        allowed = {number: cosines[number] for number in self._among(cosines, tables)}
        nearest, _lead = find_clear_nearest(
            allowed, lambda number: (self.rows[number].table, self.rows[number].name.labels[:1])
        )
        return sorted(number for number in nearest if self._can_answer(self.rows[number], query.whole))

    def _can_answer(self, row: IndexedRow, question: Analysis) -> bool:
        """Not if the message reports a fault, or wants a price or a time that the row lacks."""
        strict = question.aspects & self._analyzer.strict_aspects
        return not question.is_complaint and (not strict or not strict.isdisjoint(row.analysis.aspects))

    def _fits(self, row: IndexedRow, question: Analysis, asks_for_a_value: bool) -> bool:
        if not question.topics:
            return asks_for_a_value or bool(question.details and question.details <= row.analysis.terms)
        found = question.topics & row.analysis.terms
        if found == question.topics:
            return True
        if not found or (question.topics - found) & self._analyzer.reversals:
            return False
        # "The presidential suite" is not "Family suite", but "a bicycle for my niece" is "Bicycle".
        is_named = any(label <= question.terms for label in row.analysis.labels)
        return is_named or (len(found) > 1 and len(found) / len(question.topics) >= _MOST)

    def _read_table(self, table: IndexedTable, known: Sequence[IndexedRow]) -> Sequence[IndexedRow]:
        if known and known[0].table is table:
            return known
        kinds = classify_columns(table.columns, table.rows)
        is_alike = (
            known
            and known[0].table.headings == table.headings
            and classify_columns(table.columns, known[0].table.rows) == kinds
        )
        analyses = {(old.row.cells, old.name): old.analysis for old in known} if is_alike else {}
        headings = [self._read(text) for text in table.headings]
        shared_terms = frozenset(term for heading in headings for term in heading.terms)
        shared_aspects = frozenset(aspect for heading in headings[2:] for aspect in heading.aspects)
        read_cell = cache(self._read_cell)

        def read(row: Row, name_cells: list[str]) -> RowAnalysis:
            # A number alone is an amount, unless it is what the row is called.
            names = [row.cells[0], *(cell for cell in row.cells[1:] if not _AMOUNT.fullmatch(cell))]
            terms = frozenset(term for cell in names for term in read_cell(cell).terms)
            labels = (read_cell(cell) if cell in row.cells else self._read(cell) for cell in name_cells)
            rest = [cell for cell in row.cells if cell not in name_cells and not _PRICE.search(cell)]
            title, body = self._words(" ".join(name_cells)), self._words(" ".join([table.name, *rest]))
            return RowAnalysis(
                name_cells,
                labels=[label.terms for label in labels if label.topics],
                terms=self._analyzer.widened(terms) | shared_terms,
                aspects=shared_aspects.union(*(read_cell(cell).aspects for cell in row.cells)),
                ranked=ranked_terms(title, body, self._analyzer),
                text=f"{table.name}: {', '.join(name_cells)}"[:_LONGEST_TEXT],
            )

        rows = []
        periods: dict[RowName, list[Period]] = defaultdict(list)
        for position, (row, name) in enumerate(zip(table.rows, name_rows(kinds, table.rows)[0], strict=True)):
            (rivals := periods[name]).append(row.period)
            analysis = analyses.get((row.cells, name)) or read(row, name.cells_of(row, kinds))
            rows.append(IndexedRow(table, position, row, name, rivals, analysis))
        return rows

    def _read_cell(self, cell: str) -> Analysis:
        analysis, folded = self._read(cell), fold(cell)
        shown = {name for name, aspect in self._analyzer.language.aspects.items() if aspect.is_shown_in(folded)}
        is_a_name = len(folded.split()) <= _LONGEST_NAME and "price" not in shown
        aspects = analysis.aspects | shown | ({"price"} if _AMOUNT.fullmatch(cell) else set())
        return Analysis(analysis.topics, analysis.details if is_a_name else frozenset(), aspects, is_complaint=False)

    def _read(self, text: str) -> Analysis:
        return self._analyzer.analyze(self._words(text))

    def _words(self, text: str) -> list[str]:
        return self._analyzer.language.spell_out(words(text))
