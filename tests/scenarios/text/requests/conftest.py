import pytest

from tests.conversations.groups.conftest import group  # noqa: F401
from tests.support.hotel import make_scenario
from tests.support.peers import Answer, running_peer

LINK = "https://festa.example.org/programa?dia=2"
PAGE = {
    "url": LINK,
    "title": "Festa do Pinhão",
    "content": "De 12 a 15 de junho, às 18h. Diária a R$ 99, com 30% de desconto. Ligue (11) 98888-7777. "
    "O cancelamento é gratuito.",
    "engine": "duckduckgo",
}


def found(*pages, **more):
    return Answer(200, {"query": "q", "results": list(pages), "answers": [], "unresponsive_engines": [], **more})


@pytest.fixture
def searxng(hotel, settings):
    """A scripted SearXNG, and a default scenario that may search it."""
    hotel.configure(default_scenario=make_scenario("town", tools=["web_search", "faq_lookup"]))
    with running_peer() as peer:
        settings.SEARXNG_URL, peer.otherwise = peer.url, found(PAGE)
        yield peer
