"""Selects the knowledge that goes in a model's prompt, and reads back how much of a selection still holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from plumbing.build_cache import BuildCache
from plumbing.text import json_line
from scenarios.knowledge.asked_days import asked_days
from scenarios.knowledge.excerpts import Excerpt, article_line, best_passage, row_line, table_line
from scenarios.knowledge.indexes import Articles, Tables, articles_in, tables_in
from scenarios.knowledge.lookup import Scope, article_similarities, row_similarities
from scenarios.knowledge.periods import Period
from scenarios.knowledge.search import Entry
from scenarios.knowledge.search.tables import IndexedRow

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
_SHORTEST_TITLE = 8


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
class Selection:
    overview: Overview
    chosen: Excerpt  # For this message.


class Catalogue:
    """The knowledge that one scenario may look up in one inbox, as it stands now. Sizes are in characters."""

    def __init__(self, scope: Scope, *, has_articles: bool, has_tables: bool, now: datetime) -> None:
        self._scope, self._read_at = scope, now
        keys = [scope.bases if has else () for has in (has_articles, has_tables)]
        unsaved = scope.unsaved if has_articles else None
        edition = articles_in(keys[0], scope.language, unsaved), tables_in(keys[1], scope.language), scope.today
        self._contents = (_trial_contents if unsaved else _contents).get(
            (scope.language, *map(tuple, keys)), edition, lambda _earlier: _Contents(*edition)
        )

    def __bool__(self) -> bool:
        return bool(self._contents.articles.entries or self._contents.tables.index.tables)

    def size_up_to(self, limit: int) -> int:
        overview = self.overview(limit)
        return len(overview.text) if overview.is_everything else limit

    def overview(self, size: int) -> Overview:
        return self._contents.overview(size)

    def view(self, query: str, size: int, *, earlier: str = "") -> Selection:
        overview = self.overview(size)
        room = max(size - len(overview.text) - sum(map(len, overview.titles)), size // 4)
        return Selection(overview, self.nearest(query, room, besides=overview, earlier=earlier))

    def nearest(self, query: str, size: int, *, besides: Overview, earlier: str = "") -> Excerpt:
        """What is most like the query, of all that holds today or on the days that it names."""
        query, scope, contents = query[-_LONGEST_QUERY:], self._scope, self._contents
        asked = asked_days(query, "", language=scope.language, today=scope.today) if besides.changing else None
        if not size or (besides.is_everything and not asked):
            return Excerpt()
        left = contents.today + (contents.holding(asked) - contents.today) if asked else contents.today
        left -= besides.whole
        if not besides.is_everything or left.size_up_to(size) > size:
            left = self._best_of(left, query, earlier[-_LONGEST_QUERY:])
        passages = [best_passage(entry, query, scope.language, size // 3) for entry in left.articles]
        rows = _within(left.rows, map(row_line, left.rows), size // 2 if passages else size)
        return Excerpt(_within(passages, map(article_line, passages), size - len(Excerpt((), rows).as_text())), rows)

    def record_of(self, shown: Excerpt) -> dict[str, Any]:
        """Only where each thing is: while it has not been edited, that is enough to read it again."""
        rows: dict[str, list[int]] = {}
        for row in dict.fromkeys(shown.rows):
            rows.setdefault(str(row.table.id), []).append(row.position)
        articles = list(dict.fromkeys(entry.id for entry in shown.articles))
        return {"at": self._read_at.isoformat(), "day": str(self._scope.today), "articles": articles, "rows": rows}

    def still_holding(self, record: Mapping[str, Any]) -> Excerpt:
        """What was shown, less whatever has since been edited, deleted, outdated or taken from the inbox."""
        shown_at, contents, today = datetime.fromisoformat(record["at"]), self._contents, self._scope.today
        articles, tables = contents.articles, contents.tables

        def is_unedited(edited_at: datetime | None) -> bool:
            return edited_at is not None and edited_at <= shown_at

        unedited = Excerpt(
            [articles.entries[pk] for pk in record["articles"] if is_unedited(articles.edited_at.get(pk))],
            [
                contents.rows[int(pk)][at]
                for pk, places in record["rows"].items()
                if is_unedited(tables.edited_at.get(int(pk)))
                for at in places
            ],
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
            index = contents.articles.index
            ranked = index.rank(query, _CANDIDATES, article_similarities(query, scope, contents.articles))
            ids = {entry.id for entry in left.articles}
            rankings = (ranked, index.rank(earlier, _CANDIDATES) if earlier else [])
            articles = _merged([[entry for entry in each if entry.id in ids] for each in rankings], _MOST_ARTICLES)
        if left.rows:
            tables, allowed = contents.tables.index, set(left.rows)
            ranked_rows = tables.rank(query, _CANDIDATES, row_similarities(query, scope, contents.tables))
            row_rankings = (ranked_rows, tables.rank(earlier, _CANDIDATES) if earlier else [])
            rows = _merged([[row for row in each if row in allowed] for each in row_rankings], _MOST_ROWS)
        return Excerpt(articles, rows)


class _Contents:
    """Everything in one edition of the knowledge, and what holds of it today. Threads may share it."""

    def __init__(self, articles: Articles, tables: Tables, today: date) -> None:
        self.articles, self.tables, self._day = articles, tables, today
        self.rows = {table.id: list(rows) for table, rows in groupby(tables.index.rows, lambda row: row.table)}
        self.today = self.holding(Period(today, today))
        self._overviews: dict[int, Overview] = {}

    def holding(self, days: Period) -> Excerpt:
        def is_current(entry: Entry) -> bool:
            return entry.period.applies(days, (rival.period for rival in self.articles.namesakes(entry)))

        rows = [found for found in self.tables.index.rows if found.row.period.applies(days, found.rivals)]
        return Excerpt([*filter(is_current, self.articles.entries.values())], rows)

    def overview(self, size: int) -> Overview:
        if size not in self._overviews:
            self._overviews[size] = self._make_overview(size)
        return self._overviews[size]

    def _make_overview(self, size: int) -> Overview:
        if self.today.size_up_to(size) <= size:
            return Overview(self.today, is_everything=True, changing=self._changing())
        # A long price list must not push a short list of articles out, nor the other way round.
        tables = (Excerpt(rows=list(rows)) for _table, rows in groupby(self.today.rows, lambda row: row.table))
        whole, room = Excerpt(), int(size * _SHARE_FOR_WHOLE_PARTS)
        parts = [(part.size_up_to(room), part) for part in (Excerpt(self.today.articles), *tables)]
        for part_size, part in sorted(parts, key=lambda sized: sized[0]):
            if part_size < room:
                whole, room = whole + part, room - part_size - 1
        rest = self.today - whole
        lines = chain(
            map(table_line, dict.fromkeys(row.table for row in rest.rows)),
            map(json_line, dict.fromkeys(entry.question for entry in rest.articles)),
        )
        room = int(size * _SHARE_FOR_TITLES)
        titles = list(islice(lines, room // _SHORTEST_TITLE))
        return Overview(whole, False, _within(titles, titles, room), self._changing())

    def _changing(self) -> list[str]:
        later = self.holding(Period(valid_from=self._day)) - self.today
        names = [*(row.table.name for row in later.rows), *(entry.question for entry in later.articles)]
        return list(dict.fromkeys(names))[:_MOST_CHANGING]


# It keeps its indexes alive, so it is weighed as they are.
_contents = BuildCache[_Contents](
    capacity=200_000, weigh=lambda built: 5 * len(built.articles.entries) + len(built.tables.index.rows)
)
_trial_contents = BuildCache[_Contents](capacity=2, weigh=lambda built: 0)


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
