"""A verdict as staff read it: its findings and sources marked in the reply, and its sources listed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

ORIGINS = {
    "tool": _("looked up"),
    "knowledge": _("in the knowledge"),
    "instructions": _("in the instructions"),
    "event": _("reported by your system"),
    "staff": _("written by staff"),
    "customer": _("the customer's own words"),
    "calendar": _("by today's date"),
    "general": _("not about the business, so it needs no source"),
    "arithmetic": _("worked out"),
}


@dataclass(frozen=True)
class Mark:
    """A stretch of a reply, by Python's offsets: a fault, or with `href` a value that links to its source."""

    start: int
    end: int
    title: str
    href: str = ""


def marked(text: str, marks: Iterable[Mark]) -> SafeString:
    """The text as HTML with its marks. They may overlap, so it is cut wherever one starts or ends."""
    starting = defaultdict(list)
    cuts = {0, len(text)}
    for mark in marks:
        if mark.start < (end := min(mark.end, len(text))):
            starting[mark.start].append(mark)
            cuts |= {mark.start, end}
    pieces = []
    covering: list[Mark] = []
    for start, end in pairwise(sorted(cuts)):
        covering = [mark for mark in covering if mark.end > start] + starting[start]
        pieces.append([_piece(text[start:end], covering)])
    return format_html_join("", "{}", pieces)


def _piece(text: str, marks: list[Mark]) -> str:
    if links := [mark for mark in marks if mark.href]:
        link = min(links, key=lambda mark: mark.end - mark.start)  # A price, rather than the rule that it stands in.
        text = format_html('<a class="r-sourced" href="{}" title="{}">{}</a>', link.href, link.title, text)
    if faults := dict.fromkeys(mark.title for mark in marks if not mark.href):
        style = "r-fault r-faults" if len(faults) > 1 else "r-fault"
        text = format_html('<mark class="{}" title="{}">{}</mark>', style, "\n".join(faults), text)
    return text


def fault_marks(findings: Iterable[Any]) -> list[Mark]:
    """A mark for each stored finding, titled with its reason."""
    return [Mark(finding.start, finding.end, str(finding)) for finding in findings]


def source_list(sources: Iterable[Mapping[str, Any]], reply: str) -> SafeString:
    rows = (
        (reply[source["start"] : source["end"]], ORIGINS.get(source["origin"], source["origin"]), source["excerpt"])
        for source in sources
    )
    items = format_html_join("", '<li><b dir="auto">{}</b> · {}<br><q dir="auto">{}</q></li>', rows)
    return format_html('<ul class="r-data r-sources">{}</ul>', items)
