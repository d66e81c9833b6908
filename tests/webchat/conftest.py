import pytest
from django.core.cache import cache

from tests.webchat.visitor import Visitor


@pytest.fixture
def desk(desk):
    cache.clear()  # Holds the rate limits' counts.
    desk.configure(channel="webchat", language="en", debounce_seconds=None)
    return desk


@pytest.fixture
def visitor(desk):
    return Visitor(desk)
