"""Some articles and rows: as a model reads them, as the guards do, and as an attempt records them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from rapidfuzz import fuzz, process

from guardrails.case import SHOWN_KNOWLEDGE, ToolResult
from plumbing.text import json_line
from scenarios.knowledge.lookup import article_as_json, rows_as_json
from scenarios.knowledge.search import Entry
from scenarios.knowledge.search.tables import IndexedRow, IndexedTable
from scenarios.text.analysis import analyzer_for
from scenarios.text.words import words

_SENTENCE = re.compile(r".+?(?:[.!?]\s+|\n+|$)", re.DOTALL)
_CUT = "[…]"


@dataclass(frozen=True)
class Excerpt:
    articles: Sequence[Entry] = ()
    rows: Sequence[IndexedRow] = ()

    def __bool__(self) -> bool:
        return bool(self.articles or self.rows)

    def __add__(self, other: "Excerpt") -> "Excerpt":
        return Excerpt([*self.articles, *other.articles], [*self.rows, *other.rows])

    def __sub__(self, other: "Excerpt") -> "Excerpt":
        ids, rows = {entry.id for entry in other.articles}, set(other.rows)
        return Excerpt([one for one in self.articles if one.id not in ids], [r for r in self.rows if r not in rows])

    def as_text(self) -> str:
        """One line of JSON for each article, table and row, so that nothing in one can pass for another."""
        return "\n".join(self._lines())

    def size_up_to(self, limit: int) -> int:
        """The length of `as_text`, or one more than the limit, which is quick to find however much there is."""
        size = -1
        for line in self._lines():
            if (size := size + len(line) + 1) > limit:
                return limit + 1
        return max(size, 0)

    def _lines(self) -> Iterator[str]:
        yield from map(article_line, self.articles)
        for table, rows in groupby(sorted(self.rows, key=lambda row: row.table.id), lambda row: row.table):
            yield table_line(table)
            yield from map(row_line, rows)

    def as_tool_results(self, *, is_current: bool) -> list[ToolResult]:
        """The guards take it exactly as they would the lookups that could have found it."""
        results: dict[str, Any] = {"faq_lookup": list(map(article_as_json, self.articles))} if self.articles else {}
        results |= {"table_lookup": {"rows": rows_as_json(self.rows)}} if self.rows else {}
        return [
            ToolResult(tool, {}, result, is_current=is_current, changes_something=False, id=SHOWN_KNOWLEDGE)
            for tool, result in results.items()
        ]

    def origin_of(self, quotation: str) -> str:
        """The article or table that a guard's excerpt is from, such as "article-12". It may have a title in front."""
        texts = {f"article-{entry.id}": f"{entry.question} · {entry.answer}" for entry in self.articles}
        for table, rows in groupby(self.rows, lambda row: row.table):
            lines = (f"{row.row.cells[0]} · {' '.join(row.row.cells[1:])}" for row in rows)
            key = f"table-{table.id}"
            texts[key] = "\n".join([texts.get(key, ""), *table.columns, *lines])
        title, _dot, quoted = quotation.rpartition(" · ")
        exact = {key: text for key, text in texts.items() if title in text and quoted.rpartition(": ")[2] in text}
        best = process.extractOne(quotation, exact or texts, scorer=fuzz.partial_ratio)
        return best[2] if best else ""


def article_line(entry: Entry) -> str:
    return json_line(article_as_json(entry))


def table_line(table: IndexedTable) -> str:
    about = {"table": table.name, "description": table.description, "columns": table.columns}
    return json_line({key: value for key, value in about.items() if value})


def row_line(found: IndexedRow) -> str:
    return json_line([*found.row.cells, *filter(None, [found.row.period.as_json()])])


def best_passage(entry: Entry, query: str, language: str, characters: int) -> Entry:
    """The article, or if it is longer the sentences around the one that shares most with the query."""
    if len(entry.answer) <= characters:
        return entry
    stem = analyzer_for(language).stem
    wanted = set(map(stem, words(query))) - set(map(stem, analyzer_for(language).language.function_words))
    sentences = _SENTENCE.findall(entry.answer)
    start = max(range(len(sentences)), key=lambda at: len(wanted.intersection(map(stem, words(sentences[at])))))
    end, room = start + 1, characters - len(sentences[start])
    for at in _outwards(start, len(sentences)):
        if (room := room - len(sentences[at])) < 0:
            break
        start, end = min(start, at), max(end, at + 1)
    passage = "".join(sentences[start:end]).strip()
    return replace(entry, answer=" ".join([*[_CUT] * bool(start), passage, *[_CUT] * (end < len(sentences))]))


def _outwards(centre: int, count: int) -> Iterable[int]:
    return sorted((at for at in range(count) if at != centre), key=lambda at: (abs(at - centre), -at))
