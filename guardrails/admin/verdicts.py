"""A verdict's sources, as staff read them."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

ORIGINS = {
    "tool": _("looked up"),
    "instructions": _("in the instructions"),
    "event": _("reported by your system"),
    "staff": _("written by staff"),
    "customer": _("the customer's own words"),
    "calendar": _("by today's date"),
    "arithmetic": _("worked out"),
}


def source_list(sources: Iterable[Mapping[str, Any]], reply: str) -> SafeString:
    rows = (
        (reply[source["start"] : source["end"]], ORIGINS.get(source["origin"], source["origin"]), source["excerpt"])
        for source in sources
    )
    items = format_html_join("", '<li><b dir="auto">{}</b> · {}<br><q dir="auto">{}</q></li>', rows)
    return format_html('<ul class="r-data r-sources">{}</ul>', items)
