"""Reads the starter scenarios: `data/kinds.toml` has their tools, and each language's file their words."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from scenarios.routing.choices import Candidate
from scenarios.routing.keywords import clean_keywords
from scenarios.routing.router import Router

BUSINESS_KINDS = {
    "lodging": _("Hotel or guesthouse"),
    "clinic": _("Clinic or practice"),
    "restaurant": _("Restaurant or café"),
    "shop": _("Shop"),
    "services": _("Services"),
    "other": _("Another kind of business"),
}
_DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Starter:
    key: str
    name: str
    description: str
    instructions: str
    keywords: list[str]
    exclusions: list[str]
    examples: list[str]
    tools: list[str]
    priority: int

    def content(self) -> dict[str, Any]:
        """By the fields of a scenario."""
        return {
            name: value.copy() if isinstance(value, list) else value
            for name, value in vars(self).items()
            if name != "key"
        }


def starters_for(kind: str, language: str) -> list[Starter]:
    """The first is meant as the inbox's default. Each ends with what holds throughout that kind of business."""
    shared, texts = _read("kinds"), _read(language)
    care = [texts["care"][kind]] if kind in texts["care"] else []
    return [
        Starter(
            key=key,
            name=texts[key]["name"],
            description=texts[key]["description"],
            instructions="\n\n".join(part.strip() for part in [texts[key]["instructions"], *care, texts["closing"]]),
            keywords=clean_keywords(texts[key].get("keywords", "")),
            exclusions=clean_keywords(texts[key].get("exclusions", "")),
            examples=texts[key]["examples"],
            tools=shared["tools"].get(key, shared["tools"]["usual"]),
            priority=shared["priorities"].get(key, 0),
        )
        for key in shared["kinds"][kind]
    ]


def all_starters(language: str) -> dict[str, Starter]:
    """Each once, by key. Those that every kind has come first, with nothing of any one kind."""
    kinds = ["other", *BUSINESS_KINDS]
    starters: dict[str, Starter] = {}
    for starter in (starter for kind in kinds for starter in starters_for(kind, language)):
        starters.setdefault(starter.key, starter)
    return starters


def starter_choices(language: str) -> list[tuple[Any, list[Starter]]]:
    """For a list to choose from: each kind's title, with the starters that are its own."""
    shared = starters_for("other", language)
    own = {
        kind: [one for one in starters_for(kind, language) if one.key not in _read("kinds")["kinds"]["other"]]
        for kind in BUSINESS_KINDS
    }
    return [(_("Any business"), shared), *((BUSINESS_KINDS[kind], listed) for kind, listed in own.items() if listed)]


def find_nearest_starter(text: str, language: str) -> Starter | None:
    """The one about the same subject as a description by staff, if any is."""
    starters = all_starters(language)
    candidates = [
        Candidate(key, keywords=tuple(one.keywords), examples=(one.name, one.description, *one.examples, *one.keywords))
        for key, one in starters.items()
    ]
    router = Router(candidates, language)
    named = {match.key for match in router.keywords_in(text)}
    # Several kinds of business share a keyword such as "cancel", so the other words decide.
    alike = (one.key for one in router.explain(text).likenesses if one.is_sure or one.key in named)
    return starters.get(next(alike, min(named, default="")))


def ui_language() -> str:
    """The language of the page, as an inbox would have it."""
    language = (get_language() or "")[:2]
    return language if language in Inbox.Language.values else Inbox.Language.ENGLISH


def business_line(language: str) -> tuple[str, str]:
    """The name of the variable that holds the business's name, and the line of instructions that uses it."""
    texts = _read(language)
    return texts["business_variable"], texts["business_line"]


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / f"{name}.toml").read_text(encoding="utf-8"))
