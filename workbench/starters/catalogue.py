"""Reads the starter scenarios: `data/kinds.toml` has their tools, and each language's file their words."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.utils.translation import gettext_lazy as _

from scenarios.routing.keywords import clean_keywords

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
            examples=texts[key]["examples"],
            tools=shared["tools"],
            priority=shared["priorities"].get(key, 0),
        )
        for key in shared["kinds"][kind]
    ]


def business_line(language: str) -> tuple[str, str]:
    """The name of the variable that holds the business's name, and the line of instructions that uses it."""
    texts = _read(language)
    return texts["business_variable"], texts["business_line"]


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / f"{name}.toml").read_text(encoding="utf-8"))
