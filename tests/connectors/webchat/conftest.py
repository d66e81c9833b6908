import pytest
from django.core.cache import cache

from tests.connectors.webchat.visitor import Visitor


@pytest.fixture
def hotel(hotel):
    cache.clear()  # Holds the rate limits' counts.
    hotel.configure(channel="webchat", language="en", debounce_seconds=None)
    return hotel


@pytest.fixture
def visitor(hotel):
    return Visitor(hotel)
