"""The search indexes of stored articles and tables, brought up to date by reading only what was edited."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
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


def articles_in(bases: Sequence[int], language: str) -> Articles:
    stamps = {pk: stamp for base in bases for pk, stamp in _article_stamps(base)}
    return _articles.get((language, *bases), stamps, partial(_read_articles, stamps, language))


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
    by_name: dict[str, list[Entry]] = {}
    for pk, name in names.items():
        by_name.setdefault(name, []).append(entries[pk])
    edited_at = {pk: earlier.edited_at[pk] for pk in unedited} | {row.pk: row.updated_at for row in rows}
    index = SearchIndex(entries.values(), language, earlier.index)
    return Articles(index, entries, names, by_name, stamps, edited_at, earlier.vectors)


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
