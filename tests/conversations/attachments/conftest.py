import pytest

from scenarios.models import Provider
from tests.conversations.agents.conftest import fallback, model  # noqa: F401
from tests.support.peers import running_peer, unexpected


@pytest.fixture
def ears(hotel):
    """A scripted transcription endpoint that allows no surplus call."""
    with running_peer() as peer:
        peer.otherwise = unexpected
        Provider.objects.create(slug="ears", name="Ears", base_url=peer.url, model="m", transcription_model="whisper")
        yield peer
