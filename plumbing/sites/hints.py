"""What a site tells programs about its pages: the canonical address of one, and the addresses in a sitemap."""

import re
from html import unescape
from html.parser import HTMLParser
from urllib.parse import urljoin

_HEAD_BYTES = 200_000
_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<>\]\s]{1,2000})")


def canonical_address(content: bytes, url: str) -> str:
    """Empty if the page names none."""
    finder = _CanonicalFinder()
    for tag in re.findall(rb"<link\s[^<>]{1,2000}>", content[:_HEAD_BYTES], re.IGNORECASE):
        finder.feed(tag.decode(errors="replace"))
    try:
        return finder.address and urljoin(url, finder.address)
    except ValueError:
        return ""


def sitemap_addresses(content: bytes) -> list[str]:
    """Those of pages or, in an index, of other sitemaps. No XML parser is given a stranger's file for so little."""
    return [unescape(address) for address in _LOCATION.findall(content.decode(errors="replace"))]


class _CanonicalFinder(HTMLParser):
    address = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if (values.get("rel") or "").lower() == "canonical":
            self.address = (values.get("href") or "").strip()
