"""Chooses what a model is shown of the knowledge before it is called, and reads back what is still true of that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache
from itertools import chain, groupby
from typing import Any, TypeVar

from plumbing.text import json_line
from scenarios.knowledge.asked_days import asked_days
from scenarios.knowledge.excerpts import Excerpt, article_line, best_passage, row_line, table_line
from scenarios.knowledge.lookup import (
    Editions,
    Scope,
    article_index,
    article_similarities,
    editions_in,
    row_similarities,
    table_index,
)
from scenarios.models import Article, Table
from scenarios.periods import Period
from scenarios.search import Entry
from scenarios.search.tables import IndexedRow

Item = TypeVar("Item")

CHARACTERS_PER_TOKEN = 3.5

# Of knowledge that does not fit. The passages for the message get the rest, which is at least a quarter.
_SHARE_FOR_WHOLE_PARTS = 0.5
_SHARE_FOR_TITLES = 0.25
_MOST_ARTICLES, _MOST_ROWS = 12, 30  # No provider can cache these, so they are kept few.
_FOR_EARLIER_MESSAGES = 3  # "And how much is it?" is about what was said before.
_CANDIDATES = 100  # Enough that entries for other dates cannot crowd out the ones that hold.
_LONGEST_QUERY = 2000
_MOST_CHANGING = 30


@dataclass(frozen=True)
class Overview:
    """What every customer's turn is shown today, which a provider can therefore cache."""

    whole: Excerpt
    is_everything: bool
    titles: Sequence[str] = ()  # As many as fit of the other articles' titles and tables' headings, each as a line.
    changing: Sequence[str] = ()  # What says something else on a later day.

    @cached_property
    def text(self) -> str:
        return self.whole.as_text()


@dataclass(frozen=True)
class View:
    overview: Overview
    chosen: Excerpt  # For this message.


class Catalogue:
    """The knowledge that one scenario may look up in one inbox, as it stands now. Sizes are in characters."""

    def __init__(self, scope: Scope, *, has_articles: bool, has_tables: bool, now: datetime) -> None:
        self._scope, self._read_at = scope, now
        self._article_editions = editions_in(scope.bases, Article) if has_articles else ()
        self._table_editions = editions_in(scope.bases, Table) if has_tables else ()
        self._contents = read_contents(scope.language, self._article_editions, self._table_editions, scope.today)

    def __bool__(self) -> bool:
        return bool(self._article_editions or self._table_editions)

    @property
    def size(self) -> int:
        return self._contents.size

    def overview(self, size: int) -> Overview:
        return self._contents.overview(size)

    def view(self, query: str, size: int, *, earlier: str = "") -> View:
        overview = self.overview(size)
        room = max(size - len(overview.text) - sum(map(len, overview.titles)), size // 4)
        return View(overview, self.nearest(query, room, besides=overview, earlier=earlier))

    def nearest(self, query: str, size: int, *, besides: Overview, earlier: str = "") -> Excerpt:
        """What is most like the query, of all that holds today or on the days that it names."""
        query, scope, contents = query[-_LONGEST_QUERY:], self._scope, self._contents
        asked = asked_days(query, "", language=scope.language, today=scope.today) if besides.changing else None
        if not size or (besides.is_everything and not asked):
            return Excerpt()
        left = contents.today + (contents.holding(asked) - contents.today) if asked else contents.today
        left -= besides.whole
        if not besides.is_everything or len(left.as_text()) > size:
            left = self._best_of(left, query, earlier[-_LONGEST_QUERY:])
        passages = [best_passage(entry, query, scope.language, size // 3) for entry in left.articles]
        rows = _within(left.rows, map(row_line, left.rows), size // 2 if passages else size)
        return Excerpt(_within(passages, map(article_line, passages), size - len(Excerpt((), rows).as_text())), rows)

    def record_of(self, shown: Excerpt) -> dict[str, Any]:
        """Only where each thing is: while it has not been edited, that is enough to read it again."""
        rows: dict[str, list[int]] = {}
        for row in dict.fromkeys(shown.rows):
            rows.setdefault(str(row.table.id), []).append(self._contents.positions[row])
        articles = list(dict.fromkeys(entry.id for entry in shown.articles))
        return {"at": self._read_at.isoformat(), "day": str(self._scope.today), "articles": articles, "rows": rows}

    def still_holding(self, record: Mapping[str, Any]) -> Excerpt:
        """What was shown, less whatever has since been edited, deleted, outdated or taken from the inbox."""
        shown_at, contents, today = datetime.fromisoformat(record["at"]), self._contents, self._scope.today
        articles, tables = (
            {pk for pk, edited_at in editions if edited_at <= shown_at}
            for editions in (self._article_editions, self._table_editions)
        )
        unedited = Excerpt(
            [contents.articles[pk] for pk in record["articles"] if pk in articles and pk in contents.articles],
            [contents.rows[int(pk)][at] for pk, places in record["rows"].items() if int(pk) in tables for at in places],
        )
        if record["day"] == str(today):
            return unedited
        doubtful = unedited - contents.today
        return unedited - Excerpt(
            [entry for entry in doubtful.articles if entry.period.first <= today],
            [found for found in doubtful.rows if found.row.period.first <= today],
        )

    def _best_of(self, left: Excerpt, query: str, earlier: str) -> Excerpt:
        scope, contents = self._scope, self._contents
        articles: list[Entry] = []
        rows: list[IndexedRow] = []
        if left.articles:
            index, by_question = contents.article_index
            ranked = index.rank(query, _CANDIDATES, article_similarities(query, scope, index, by_question))
            ids = {entry.id for entry in left.articles}
            rankings = (ranked, index.rank(earlier, _CANDIDATES) if earlier else [])
            articles = _merged([[entry for entry in each if entry.id in ids] for each in rankings], _MOST_ARTICLES)
        if left.rows:
            tables, allowed = contents.table_index, set(left.rows)
            ranked_rows = tables.rank(query, _CANDIDATES, row_similarities(query, scope, tables))
            row_rankings = (ranked_rows, tables.rank(earlier, _CANDIDATES) if earlier else [])
            rows = _merged([[row for row in each if row in allowed] for each in row_rankings], _MOST_ROWS)
        return Excerpt(articles, rows)


class _Contents:
    """Everything in one edition of the knowledge, and what holds of it today. Threads may share it."""

    def __init__(self, language: str, articles: Editions, tables: Editions, today: date) -> None:
        self.article_index, self.table_index = article_index(language, articles), table_index(language, tables)
        entries = sorted(chain.from_iterable(self.article_index[1].values()), key=lambda entry: entry.id)
        self.articles = {entry.id: entry for entry in entries}
        self.rows = {table.id: list(rows) for table, rows in groupby(self.table_index.rows, lambda row: row.table)}
        self.positions = {row: at for rows in self.rows.values() for at, row in enumerate(rows)}
        self._day = today
        self.today = self.holding(Period(today, today))
        self.size = len(self.today.as_text())
        self._overviews: dict[int, Overview] = {}

    def holding(self, days: Period) -> Excerpt:
        namesakes = self.article_index[1].values()
        ids = {one.id for same in namesakes for one in same if one.period.applies(days, (r.period for r in same))}
        rows = [found for found in self.table_index.rows if found.row.period.applies(days, found.rivals)]
        return Excerpt([entry for entry in self.articles.values() if entry.id in ids], rows)

    def overview(self, size: int) -> Overview:
        if size not in self._overviews:
            self._overviews[size] = self._make_overview(size)
        return self._overviews[size]

    def _make_overview(self, size: int) -> Overview:
        if self.size <= size:
            return Overview(self.today, is_everything=True, changing=self._changing())
        # A long price list must not push a short list of articles out, nor the other way round.
        tables = (Excerpt(rows=list(rows)) for _table, rows in groupby(self.today.rows, lambda row: row.table))
        parts = sorted([Excerpt(self.today.articles), *tables], key=lambda part: len(part.as_text()))
        whole = sum(_within(parts, (part.as_text() for part in parts), int(size * _SHARE_FOR_WHOLE_PARTS)), Excerpt())
        rest = self.today - whole
        titles = [
            *map(table_line, dict.fromkeys(row.table for row in rest.rows)),
            *dict.fromkeys(json_line(entry.question) for entry in rest.articles),
        ]
        return Overview(whole, False, _within(titles, titles, int(size * _SHARE_FOR_TITLES)), self._changing())

    def _changing(self) -> list[str]:
        later = self.holding(Period(valid_from=self._day)) - self.today
        names = [*(row.table.name for row in later.rows), *(entry.question for entry in later.articles)]
        return list(dict.fromkeys(names))[:_MOST_CHANGING]


read_contents = lru_cache(maxsize=32)(_Contents)


def _merged(rankings: list[list[Item]], most: int) -> list[Item]:
    """The query's best come first, since the end of the list may not fit."""
    for_the_query, for_earlier = rankings
    first, then = for_the_query[: most // 3], for_the_query[most // 3 : most]
    extra = [item for item in for_earlier[:_FOR_EARLIER_MESSAGES] if item not in first]
    return [*first, *extra, *(item for item in then if item not in extra)]


def _within(items: Iterable[Item], lines: Iterable[str], size: int) -> list[Item]:
    kept = []
    for item, line in zip(items, lines, strict=True):
        if len(line) < size:
            size -= len(line) + 1
            kept.append(item)
    return kept
