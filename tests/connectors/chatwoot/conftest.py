import pytest

from tests.support.chatwoot import Chatwoot


@pytest.fixture
def chatwoot(hotel):
    return Chatwoot(hotel)


@pytest.fixture
def old_chatwoot(hotel):
    return Chatwoot(hotel, is_old=True)


@pytest.fixture(params=["4.11", "later"])
def any_chatwoot(hotel, request):
    return Chatwoot(hotel, is_old=request.param == "4.11")
