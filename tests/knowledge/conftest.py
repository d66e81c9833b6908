import pytest

from scenarios.knowledge import lookup
from tests.admin.conftest import boss, sign_in

__all__ = ["boss", "sign_in"]


@pytest.fixture
def base(desk):
    # Each test's rows get the same ids and, with the clock stopped, the same time of editing.
    caches = (lookup._article_index, lookup._table_index)
    for cache in caches:
        cache.cache_clear()
    yield desk.inbox.knowledge.get()
    for cache in caches:
        cache.cache_clear()
