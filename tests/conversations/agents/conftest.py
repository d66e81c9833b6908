import pytest
from django.core.cache import cache

from scenarios.llm import client
from scenarios.models import Provider
from tests.support.peers import running_peer, unexpected

API_KEY = "sk-test-0123456789"


@pytest.fixture
def model(hotel):
    """Makes the hotel's agent the `llm` one, on a scripted model that allows no surplus call."""
    client.known_workarounds.clear()  # Ports are reused.
    cache.clear()
    with running_peer() as peer:
        peer.otherwise = unexpected
        Provider.objects.create(slug="main", name="Main", base_url=f"{peer.url}/v1", model="big", api_key=API_KEY)
        hotel.configure_agent(kind="llm")
        yield peer


@pytest.fixture
def fallback(hotel, model):
    with running_peer() as peer:
        peer.otherwise = unexpected
        spare = Provider.objects.create(slug="spare", name="Spare", base_url=f"{peer.url}/v1", model="small")
        hotel.configure_agent(fallback_provider=spare)
        yield peer
