"""Fills in an address such as https://example.com/orders/{number}. No value can alter its host or climb its path."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit, urlunsplit

from django.utils.translation import gettext

from plumbing.ip_addresses import is_link_local
from scenarios.tools.http.parameters import NAME, Location, Parameter

_PLACEHOLDER = re.compile(rf"\{{({NAME})\}}")
_MOST_DECODINGS = 4


class UnsafeValue(ValueError):
    """The message is for the agent."""


def build_url(template: str, *, placed: Mapping[str, Any], query: Mapping[str, Any]) -> str:
    parts = urlsplit(template)
    path = _PLACEHOLDER.sub(lambda found: _in_path(found[1], _text(placed[found[1]])), parts.path)
    own_query = _PLACEHOLDER.sub(lambda found: quote(_text(placed[found[1]]), safe=""), parts.query)
    added = urlencode({name: _text(value) for name, value in query.items()}, quote_via=quote)
    return urlunsplit((parts.scheme, parts.netloc, path, "&".join(filter(None, [own_query, added])), ""))


def url_problems(template: str, parameters: list[Parameter]) -> Iterator[str]:
    """Of an address that `validate_http_url` has passed."""
    parts = urlsplit(template)
    if "{" in parts.netloc or "}" in parts.netloc:
        yield gettext("The host must be fixed. A placeholder can only come after it.")
        return
    if is_link_local(parts.hostname or ""):
        yield gettext("Link-local addresses are never called, since cloud hosts keep their credentials there.")
    if re.search(r"[{}#]|%(?![0-9A-Fa-f]{2})", _PLACEHOLDER.sub("_", template)):
        yield gettext("The address has a stray brace, percent sign or #. Write a placeholder as {name}.")
    fixed_keys = [key for key, _value in parse_qsl(parts.query, keep_blank_values=True)]
    if any(_PLACEHOLDER.search(key) for key in fixed_keys):
        yield gettext("After the “?”, a placeholder can only be a value, as in ?day={day}.")
    placeholders = _PLACEHOLDER.findall(template)
    placed = [parameter.name for parameter in parameters if parameter.location == Location.URL]
    for name in dict.fromkeys([*placeholders, *placed]):
        if name not in placed:
            yield gettext("{%(name)s} needs a parameter of that name which goes in the address.") % {"name": name}
        elif name not in placeholders:
            yield gettext("Write {%(name)s} where that parameter goes in the address.") % {"name": name}
    for parameter in parameters:
        if parameter.location == Location.QUERY and parameter.name in fixed_keys:
            yield gettext("The address already sets “%(name)s”, which is also a parameter.") % {"name": parameter.name}


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _in_path(name: str, value: str) -> str:
    """Escaping is not enough: a proxy may undo it, once or twice, before the server reads the path."""
    plain = value
    for _ in range(_MOST_DECODINGS):
        previous, plain = plain, unicodedata.normalize("NFKC", unquote(plain))
    is_only_dots = not plain.partition(";")[0].replace(".", "").strip()  # Some servers drop what follows a ";".
    if plain != previous or is_only_dots or re.search(r"[/\\?#\x00-\x1f]", plain):
        raise UnsafeValue(f"arguments.{name}: must not be empty or only dots, nor hold / \\ ? # or a line break.")
    return quote(value, safe="")
