"""Asks SearXNG's JSON API."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.text import Truncator

from plumbing import http
from plumbing.fields import validate_http_url
from plumbing.json_input import read_json_or_raw
from scenarios.tools.definitions import ToolError

MOST_PAGES = 5

_TIMEOUT_SECONDS = 10
_LONGEST_TITLE = 200
_LONGEST_SNIPPET = 500
_LONGEST_URL = 500
_MODERATE = 1
_NOT_SEARXNG = "The answer is not SearXNG's JSON. ROTEIRO_SEARXNG_URL must be the address of its front page."
_CAUSES: dict[int | None, str] = {
    403: "SearXNG refused it (HTTP 403). Add json to search.formats in its settings.yml.",
    404: f"HTTP 404. {_NOT_SEARXNG}",
    429: "SearXNG's limiter refused it (HTTP 429). Switch server.limiter off, or add Roteiro's address to pass_ip.",
}


def search(query: str, *, language: str) -> list[dict[str, str]]:
    """The best pages, each with a `title`, a `url` and a `snippet`. Raises `ToolError`."""
    answer = _ask({"q": query, "format": "json", "language": language, "safesearch": _MODERATE})
    pages: dict[str, dict[str, str]] = {}
    for found in answer["results"]:
        if isinstance(found, dict) and _is_a_link(url := found.get("url")) and len(pages) < MOST_PAGES:
            title, snippet = _line(found.get("title"), _LONGEST_TITLE), _line(found.get("content"), _LONGEST_SNIPPET)
            pages.setdefault(str(url), {"title": title, "url": str(url), "snippet": snippet})
    # With every engine down SearXNG still answers 200, which must not pass for "there is nothing".
    if not pages and answer.get("unresponsive_engines"):
        raise _failure("SearXNG found nothing, and some of its search engines did not answer.")
    return list(pages.values())


def _ask(parameters: dict[str, Any]) -> dict[str, Any]:
    if not settings.SEARXNG_URL:
        raise _failure("No search service is set up. An administrator must set ROTEIRO_SEARXNG_URL.")
    url = f"{settings.SEARXNG_URL}/search?{urlencode(parameters)}"
    try:
        body = http.request("GET", url, headers={"Accept": "application/json"}, timeout=_TIMEOUT_SECONDS).body
    except http.OutboundError as error:
        raise _failure(_CAUSES.get(error.status, str(error))) from None
    answer = read_json_or_raw(body.decode(errors="replace"))
    if not isinstance(answer, dict) or not isinstance(answer.get("results"), list):
        raise _failure(_NOT_SEARXNG)
    return answer


def _failure(cause: str) -> ToolError:
    return ToolError(
        f"The web cannot be searched now. Tell the customer so, and do not guess. For staff: {cause}", is_down=True
    )


def _is_a_link(url: Any) -> bool:
    if not isinstance(url, str) or len(url) > _LONGEST_URL:
        return False
    try:
        validate_http_url(url)
    except ValidationError:
        return False
    return True


def _line(text: Any, longest: int) -> str:
    return Truncator(" ".join(text.split())).chars(longest) if isinstance(text, str) else ""
