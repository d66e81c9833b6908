"""An imported tool's result is held to the same rules as that of a call to the business's own API."""

from tests.scenarios.tools.mcp.test_upstream import outcome_of, peer, server, text

__all__ = ["peer", "server"]


def test_the_key_is_taken_out_without_its_scheme_and_when_escaped(hotel, peer, server):
    server.key_header, server.api_key = "Authorization", "Token hush/91"
    server.save()
    answer = {"content": [text(r'{"bare": "hush/91", "escaped": "Token hush\/91"}')]}
    assert outcome_of(hotel, peer, server, answer)["result"] == {"bare": "…", "escaped": "…"}


def test_a_change_with_nothing_to_say_still_shows_that_it_was_made(hotel, peer, server):
    assert outcome_of(hotel, peer, server, {"content": []}, changes_something=True)["result"] == {"ok": True}


def test_a_search_that_finds_nothing_stays_empty(hotel, peer, server):
    assert outcome_of(hotel, peer, server, {"content": []}, changes_something=False)["result"] == []
