"""The demo's files: a folder for each language, with the hotel's configuration and the demo's own words."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_FOLDER = Path(__file__).parent
AGENTS_FILE = _FOLDER / "agents.yaml"


@dataclass(frozen=True)
class Hotel:
    language_name: str
    file: Path
    handbook: Path
    inbox_slug: str
    welcome_text: str
    no_model_notice: str
    label: str
    note: str
    map: dict[str, str]
    experiment: dict[str, str]
    samples: list[dict[str, Any]]


@cache
def read_hotels() -> list[Hotel]:
    return [_read_hotel("English", _FOLDER / "en"), _read_hotel("Portuguese", _FOLDER / "pt")]


def _read_hotel(language_name: str, folder: Path) -> Hotel:
    file = folder / "hotel.yaml"
    [inbox] = yaml.safe_load(file.read_bytes())["inboxes"]
    script = yaml.safe_load((folder / "script.yaml").read_bytes())
    [handbook] = folder.glob("*.md")
    return Hotel(language_name, file, handbook, inbox["slug"], inbox["welcome_text"], **script)
