"""An index that follows edits must equal one built afresh, and leave nothing stale behind."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from plumbing.build_cache import BuildCache
from scenarios.knowledge.indexes import articles_in
from scenarios.knowledge.search import Entry, SearchIndex
from scenarios.knowledge.search import index as article_search
from scenarios.knowledge.search.tables import IndexedTable, TableIndex
from scenarios.knowledge.table_rows import Row
from scenarios.models import Article

WORDS = ["piscina", "pisicna", "garagem", "guarda-sol", "guardasol", "toalha", "quanto custa", "R$ 30", "das 8h às 9h"]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)


@given(st.lists(st.tuples(st.integers(1, 5), st.none() | st.tuples(TEXTS, TEXTS)), max_size=10), TEXTS)
def test_articles_are_found_after_any_edits_as_in_a_new_index(edits, query):
    entries, index = {}, None
    for pk, texts in edits:
        entries.pop(pk, None)
        entries |= {pk: Entry(pk, *texts)} if texts else {}
        index, fresh = SearchIndex(entries.values(), "pt", index), SearchIndex(entries.values(), "pt")
        assert (index.search(query), index.rank(query, 5)) == (fresh.search(query), fresh.rank(query, 5))


ROWS = st.lists(st.tuples(TEXTS, TEXTS).map(Row), max_size=4)


@given(st.lists(st.tuples(st.integers(1, 2), st.sampled_from(["Preço", "Piscina"]), ROWS), max_size=6), TEXTS)
def test_rows_are_found_after_any_edits_as_in_a_new_index(edits, query):
    def found(index):
        return [
            [(row.table.id, row.position) for row in rows] for rows in (index.search(query).rows, index.rank(query, 5))
        ]

    tables, index = {}, None
    for pk, heading, rows in edits:
        kept = tables[pk].rows[1:] if pk in tables else []
        tables[pk] = IndexedTable(pk, f"Lista {pk}", "", ["Item", heading], [*kept, *rows])
        index = TableIndex(tables.values(), "pt", index)
        assert found(index) == found(TableIndex(tables.values(), "pt"))


def test_an_edit_reads_one_article_and_frees_the_index_before_it(hotel, monkeypatch):
    bases, read, read_article = hotel.inbox.knowledge_ids(), [], article_search.read_article
    before = weakref.ref(articles_in(bases, "pt").index)
    monkeypatch.setattr(article_search, "read_article", lambda one, by: read.append(one.id) or read_article(one, by))
    hotel.skip(1)
    article = Article.objects.get(question="Tem garagem?")
    article.answer = "Temos manobrista."
    article.save()
    assert [entry.id for entry in articles_in(bases, "pt").index.search("manobrista")] == read == [article.pk]
    gc.collect()
    assert before() is None


def test_an_edition_is_built_once_however_many_ask_at_once():
    editions, everyone, builds = BuildCache(capacity=10, weigh=len), threading.Barrier(10), []

    def build(earlier):
        builds.append(earlier)
        threading.Event().wait(0.05)
        return "index"

    def ask(_):
        everyone.wait()
        return editions.get("hotel", 1, build)

    with ThreadPoolExecutor(10) as threads:
        assert (set(threads.map(ask, range(10))), builds) == ({"index"}, [None])


def test_what_was_used_longest_ago_goes_when_there_is_no_room():
    editions, builds = BuildCache(capacity=10, weigh=len), []
    for key in "abacab":
        editions.get(key, 1, lambda earlier, key=key: builds.append(key) or "four")
    assert builds == [*"abcb"]
