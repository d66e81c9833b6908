"""E-mail addresses and links. Only what cannot change the destination is ignored: scheme, "www" and the host's case."""

import re
from collections.abc import Hashable, Iterator
from datetime import date

from guardrails.text import Text
from guardrails.values.codes import is_example
from guardrails.values.value import Value, ValueKind

_HOST = r"(?:[^\W_][\w-]{0,62}\.){1,8}"
_EMAIL = re.compile(rf"(?<![\w.+%-])_{{0,2}}([^\W_][\w.+%-]{{0,63}}@{_HOST}[a-zA-Z]{{2,24}})(?![^\W_])")
_LINK = re.compile(
    r"(?<![^\W_])(?<![@./-])(?:(?P<scheme>https?://)(?P<any>[\w.@:%-]{1,253})"
    rf"|(?P<host>{_HOST}(?P<domain>[a-z]{{2,24}}))(?![^\W_]|[\w.+-]{{0,64}}@))"
    r"""(?P<path>[/?#][^\s<>"“”*`|\]]{0,2000})?""",
    re.IGNORECASE,
)
_INNER_DOT = re.compile(r"\.[a-z]{2}|://")
_HOST_END = re.compile("[/?#]")
_TRAILING = ".,;:!?'’_~…»"


def find_emails(text: Text) -> Iterator[Value]:
    for found in _EMAIL.finditer(text.raw) if "@" in text.raw else ():
        is_in_link = text.raw.endswith("://", 0, found.start())
        yield Value(*found.span(1), (found[1].lower(),), is_tentative=is_in_link or is_example(text, found.start()))


def find_links(text: Text) -> Iterator[Value]:
    for found in _LINK.finditer(text.raw) if _INNER_DOT.search(text.folded) else ():
        host = (found["any"] or found["host"]).lower()
        # "Thanks.Me too" is a missing space, and "menu.pdf" a file.
        is_domain = found["domain"] in text.language.words("contacts.domains")
        if found["scheme"] or is_domain or host.startswith("www."):
            path = _trimmed(found["path"] or "")
            host = host if path else host.rstrip(_TRAILING)
            end = found.start("any" if found["scheme"] else "host") + len(host) + len(path)
            yield Value(found.start(), min(end, found.end()), (host.removeprefix("www.") + path.rstrip("/"),))


def _trimmed(path: str) -> str:
    """The path without the punctuation, bracket or emoji that the sentence puts after a link."""
    end, unopened = len(path), path.count(")") - path.count("(")
    while end and (path[end - 1] in _TRAILING or path[end - 1] > "\u2000" or (path[end - 1] == ")" and unopened > 0)):
        unopened -= path[end - 1] == ")"
        end -= 1
    return path[:end]


def _host(value: Value) -> tuple[str, ...]:
    return (_HOST_END.split(str(value.readings[0]), maxsplit=1)[0],)


def _fact_keys(fact: Value, today: date | None) -> Iterator[Hashable]:
    """The link and its host, since a page also supports its site's front page."""
    yield from (*fact.readings, *_host(fact))


EMAIL = ValueKind("email", find_emails, lambda value: ("@",))
LINK = ValueKind("link", find_links, _host, fact_keys=_fact_keys)
