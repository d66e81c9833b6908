"""Finds the parts of a URL that may be a token. Nothing marks one, so whatever is not plainly harmless counts."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

MASK = "***"

_SHORTEST_TOKEN = 12
_SHORTEST_NAMED_TOKEN = 4
_PARTS = re.compile(r"(?P<origin>(?:https?://)?[^/?#]*)(?P<path>[^?#]*)(?P<query>.*)", re.DOTALL | re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\${0,2}\{\w+\}")  # A tool's parameter, or a configuration file's variable.
_PLAIN_WORD = re.compile(r"(?!.*[^aeiouy]{5})[a-z]{0,15}|v?\d{1,4}(?:(?:alpha|beta)\d?)?")
_NAMES_A_SECRET = re.compile("token|secret|segredo|key|chave|passw|senha|auth|sig", re.IGNORECASE)
_PLAIN_PARAMETERS = ("api-version",)


def mask_url(url: str, *, whole_path: bool = False) -> str:
    """The host stays, since every look-up of it is public."""
    for start, end, _is_named in reversed(list(_secret_spans(url, whole_path))):
        url = url[:start] + MASK + url[end:]
    return url


def is_masked_form(masked: str, url: str) -> bool:
    """Whether the two differ only where the first has masks."""
    return bool(re.fullmatch(_pattern_of(masked), url))


def tokens_in(url: str) -> list[str]:
    """The parts that are worth cutting from a server's answer. One that could be an ordinary value is not."""
    found = []
    for start, end, is_named in _secret_spans(url, whole_path=False):
        part = url[start:end]
        looks_random = len(part) >= _SHORTEST_TOKEN and re.search(r"\d|[A-Z]{2}", unquote(part))
        if looks_random or (is_named and len(part) >= _SHORTEST_NAMED_TOKEN):
            found += [part, unquote(part)]
    return found


def _secret_spans(url: str, whole_path: bool) -> Iterator[tuple[int, int, bool]]:
    """Each with whether the URL calls it a secret."""
    parts = _PARTS.match(url)
    assert parts is not None
    is_named = False
    for segment in re.compile("[^/]+").finditer(url, *parts.span("path")):
        words = re.split("[-_.]", _PLACEHOLDER.sub("", segment[0]))
        names_a_secret = bool(_NAMES_A_SECRET.search("".join(words)))
        if any(words) and (whole_path or is_named or names_a_secret or not all(map(_PLAIN_WORD.fullmatch, words))):
            yield *segment.span(), is_named
        is_named = names_a_secret
    for pair in re.compile("[?&#](?:([^=&#]*)=(?=[^=&#]))?([^&#]+)").finditer(url, parts.start("query")):
        if pair[1] not in _PLAIN_PARAMETERS and not _PLACEHOLDER.fullmatch(pair[2]):
            yield *pair.span(2), bool(_NAMES_A_SECRET.search(pair[1] or ""))


def _pattern_of(masked: str) -> str:
    parts = _PARTS.match(masked)
    assert parts is not None
    in_path = "[^/?#]+".join(map(re.escape, parts["path"].split(MASK)))
    return re.escape(parts["origin"]) + in_path + "[^&#]+".join(map(re.escape, parts["query"].split(MASK)))
