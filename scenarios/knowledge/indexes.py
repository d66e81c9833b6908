"""The search indexes of stored articles and tables, brought up to date by reading only what was edited."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from plumbing.build_cache import BuildCache
from plumbing.prepared import prepared
from scenarios.embeddings import VectorCache
from scenarios.knowledge.search import Entry, SearchIndex
from scenarios.knowledge.search.tables import IndexedTable, TableIndex
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, Table

# When each was last edited, by id. The latest edit alone would not do: clocks differ, so the next may look older.
Stamps = dict[int, str]

UNSAVED_ID = 2**31 - 1  # Of a new article that only a trial sees. The older article wins a tie, as it would once saved.


@dataclass(frozen=True, eq=False)
class Articles:
    index: SearchIndex
    entries: Mapping[int, Entry] = field(default_factory=dict)  # By id, oldest first.
    names: Mapping[int, str] = field(default_factory=dict)  # Each one's question, as `normalize_name` spells it.
    by_name: Mapping[str, Sequence[Entry]] = field(default_factory=dict)
    stamps: Stamps = field(default_factory=dict)
    edited_at: Mapping[int, datetime] = field(default_factory=dict)
    vectors: VectorCache = field(default_factory=VectorCache)

    def namesakes(self, entry: Entry) -> Sequence[Entry]:
        """The articles with its question, itself among them. They are the same answer on other dates."""
        return self.by_name[self.names[entry.id]]


@dataclass(frozen=True, eq=False)
class Tables:
    index: TableIndex
    stamps: Stamps = field(default_factory=dict)
    edited_at: Mapping[int, datetime] = field(default_factory=dict)
    vectors: VectorCache = field(default_factory=VectorCache)


# An article takes about 10 kB and a row 2 kB, so each cache stays within some 200 MB.
_articles = BuildCache[Articles](capacity=20_000, weigh=lambda built: len(built.entries))
_tables = BuildCache[Tables](capacity=100_000, weigh=lambda built: len(built.index.rows))
# Only the last two, and apart, so that trials never push out an index that customers use.
_trial_articles = BuildCache[Articles](capacity=2, weigh=lambda built: 0)


def articles_in(bases: Sequence[int], language: str, unsaved: Entry | None = None) -> Articles:
    """`unsaved` is an article that a trial sees in place of the stored one with its id, or beside them all."""
    key, stamps = (language, *bases), {pk: stamp for base in bases for pk, stamp in _article_stamps(base)}
    stored = _articles.get(key, stamps, partial(_read_articles, stamps, language))
    if unsaved is None:
        return stored
    return _trial_articles.get(key, (stamps, unsaved), lambda _earlier: _with_unsaved(stored, unsaved, language))


def tables_in(bases: Sequence[int], language: str) -> Tables:
    stamps = {pk: stamp for base in bases for pk, stamp in _table_stamps(base)}
    return _tables.get((language, *bases), stamps, partial(_read_tables, stamps, language))


def _read_articles(stamps: Stamps, language: str, earlier: Articles | None) -> Articles:
    earlier = earlier or Articles(SearchIndex([], language))
    unedited = _unedited(stamps, earlier.stamps, earlier.entries)
    rows = Article.objects.in_bulk(stamps.keys() - unedited).values()
    read = {row.pk: Entry(row.pk, row.question, row.answer, row.phrasings, row.period) for row in rows}
    entries = {pk: read.get(pk) or earlier.entries[pk] for pk in sorted([*unedited, *read])}
    names = {pk: normalize_name(entry.question) if pk in read else earlier.names[pk] for pk, entry in entries.items()}
    edited_at = {pk: earlier.edited_at[pk] for pk in unedited} | {row.pk: row.updated_at for row in rows}
    index = SearchIndex(entries.values(), language, earlier.index)
    return Articles(index, entries, names, _by_name(entries, names), stamps, edited_at, earlier.vectors)


def _with_unsaved(stored: Articles, unsaved: Entry, language: str) -> Articles:
    entries = {**stored.entries, unsaved.id: unsaved}
    names = {**stored.names, unsaved.id: normalize_name(unsaved.question)}
    edited_at = {**stored.edited_at, unsaved.id: datetime.min.replace(tzinfo=UTC)}
    index = SearchIndex(entries.values(), language, stored.index)
    return Articles(index, entries, names, _by_name(entries, names), stored.stamps, edited_at)


def _by_name(entries: Mapping[int, Entry], names: Mapping[int, str]) -> dict[str, list[Entry]]:
    by_name: dict[str, list[Entry]] = {}
    for pk, name in names.items():
        by_name.setdefault(name, []).append(entries[pk])
    return by_name


def _read_tables(stamps: Stamps, language: str, earlier: Tables | None) -> Tables:
    earlier = earlier or Tables(TableIndex([], language))
    unedited = _unedited(stamps, earlier.stamps, earlier.edited_at)
    rows = Table.objects.in_bulk(stamps.keys() - unedited).values()
    listings = [listing for listing in earlier.index.tables if listing.id in unedited]
    listings += [IndexedTable(row.pk, row.name, row.description, row.columns, row.read_rows()) for row in rows]
    edited_at = {pk: earlier.edited_at[pk] for pk in unedited} | {row.pk: row.updated_at for row in rows}
    index = TableIndex(sorted(listings, key=lambda listing: listing.id), language, earlier.index)
    return Tables(index, stamps, edited_at, earlier.vectors)


def _unedited(stamps: Stamps, earlier: Stamps, held: Iterable[int]) -> set[int]:
    return {pk for pk in held if stamps.get(pk) == earlier[pk]}


# As text, since parsing thousands of times on each turn would cost more than the rest of it.
@prepared
def _article_stamps(base: int) -> QuerySet[Article, tuple[int, str]]:
    return Article.objects.filter(knowledge_base=base).order_by().values_list("pk", Cast("updated_at", TextField()))


@prepared
def _table_stamps(base: int) -> QuerySet[Table, tuple[int, str]]:
    return Table.objects.filter(knowledge_base=base).order_by().values_list("pk", Cast("updated_at", TextField()))
