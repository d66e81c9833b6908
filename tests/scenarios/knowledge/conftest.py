import pytest


@pytest.fixture
def base(hotel):
    return hotel.inbox.knowledge.get()
