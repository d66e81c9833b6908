"""The sidebar and the tabs above a page, made from `sections.MENU` with only what this person may open."""

from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from conversations.models import Conversation
from plumbing.admin.display import list_url
from workbench.admin.sections import CONVERSATIONS, MENU, Section, Tab
from workbench.desk.queue import WAITING, conversations_of


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    groups = ([entry for section in group if (entry := _entry(request, section))] for group in MENU)
    return [{"items": entries, "separator": index > 0} for index, entries in enumerate(groups) if entries]


def section_tabs(request: HttpRequest) -> list[dict[str, Any]]:
    """The tabs of the section that this page is in, or none if there is nothing to choose between."""
    section, current = _place_of(request)
    tabs = _open_tabs(request, section) if section else []
    if len(tabs) < 2:
        return []
    return [
        {"title": tab.title, "link": _link(tab), "is_current": tab is current, "badge": _badge(request, tab)}
        for tab in tabs
    ]


def waiting_count(request: HttpRequest) -> int:
    """Counted once a request, though the theme builds the menu several times."""
    if "waiting_count" not in vars(request):
        vars(request)["waiting_count"] = conversations_of(request.user).filter(WAITING).count()
    return vars(request)["waiting_count"]


@cache
def find_tab(url_name: str) -> tuple[Section, Tab] | tuple[None, None]:
    """The section and tab that a page belongs to."""
    places = {
        start: (section, tab)
        for group in MENU
        for section in group
        for tab in section.tabs
        for start in (tab.url_name, *tab.pages)
        if url_name.startswith(start)
    }
    return places[max(places, key=len)] if places else (None, None)


def _place_of(request: HttpRequest) -> tuple[Section, Tab] | tuple[None, None]:
    return find_tab(request.resolver_match.view_name if request.resolver_match else "")


def _entry(request: HttpRequest, section: Section) -> dict[str, Any] | None:
    if not (tabs := _open_tabs(request, section)):
        return None
    entry = {
        "title": section.title,
        "icon": section.icon,
        "link": _link(tabs[0]),
        "active": _place_of(request)[0] is section,
        "badge": sum(_badge(request, tab) for tab in tabs),
    }
    if section is CONVERSATIONS:
        entry |= {"count": waiting_count(request), "count_url": list_url(Conversation, "count")}
    return entry


def _open_tabs(request: HttpRequest, section: Section) -> list[Tab]:
    return [tab for tab in section.tabs if tab.may_open(request)]


def _link(tab: Tab) -> str:
    return reverse(tab.url_name) + tab.query


def _badge(request: HttpRequest, tab: Tab) -> int:
    return tab.badge(request) if tab.badge else 0
