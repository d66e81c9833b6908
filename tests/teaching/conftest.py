import pytest

from scenarios.knowledge import lookup
from tests.admin.conftest import sign_in

__all__ = ["sign_in"]


@pytest.fixture(autouse=True)
def forget_indexes():
    """With the clock stopped and ids reused, two tests' different edits can have the same cache key."""
    indexes = (lookup._article_index, lookup._table_index)
    for index in indexes:
        index.cache_clear()
    yield
    for index in indexes:
        index.cache_clear()


@pytest.fixture
def publisher(sign_in):
    return sign_in(roles=["Publisher"])


@pytest.fixture
def asked(desk):
    """A new customer's question, which the agent with no model answers or hands off."""

    def asked(text, **fields):
        desk.configure_agent(kind="faq")
        chat = desk.chat()
        chat.say(text, **fields)
        return chat

    return asked
