"""Lists the files and places of some knowledge bases for an agent, and finds the one that it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.text import Truncator
from rapidfuzz import fuzz, process

from plumbing.prepared import prepared
from plumbing.text import json_line
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import KnowledgeFile, Place

LISTING_CHARACTERS = 4000
_DESCRIPTION_LENGTHS = (500, 120, 0)  # The first at which everything fits is used.
_MOST_LISTED = 400  # More than can fit, and so the most that a turn reads.
_MOST_SUGGESTED = 8


class Entry(NamedTuple):
    id: int
    title: str
    description: str

    def as_line(self) -> str:
        return json_line({self.title: self.description} if self.description else self.title)


@dataclass(frozen=True)
class Listing:
    """It changes only when staff change something, so a provider can cache it."""

    entries: Sequence[Entry] = ()
    is_complete: bool = True


def list_files(inbox_id: int) -> Listing:
    return _fit([Entry(*row) for row in _file_rows(inbox_id)])


def list_places(inbox_id: int) -> Listing:
    return _fit([Entry(pk, title, f"{address} {about}".strip()) for pk, title, address, about in _place_rows(inbox_id)])


def read_entries(model: type[KnowledgeFile | Place], inbox_id: int) -> list[Entry]:
    rows = model.objects.filter(knowledge_base__inboxes=inbox_id).values_list("pk", "title", "description")
    return _without_namesakes([Entry(*row) for row in rows])


def find_entry(entries: Sequence[Entry], title: str) -> Entry | None:
    """Never a near match: "Room 11" must not send the photo of room 12. The title may have a file's ending."""
    by_title = {normalize_name(entry.title): entry for entry in entries}
    stem, _dot, ending = title.rpartition(".")
    return by_title.get(normalize_name(title)) or (
        by_title.get(normalize_name(stem)) if ending.isalnum() and not ending.isdigit() else None
    )


def suggest_entries(entries: Sequence[Entry], wanted: str) -> list[Entry]:
    texts = [normalize_name(f"{entry.title} {entry.description}") for entry in entries]
    nearest = process.extract(normalize_name(wanted), texts, scorer=fuzz.token_set_ratio, limit=_MOST_SUGGESTED)
    return [_shortened(entries[index], _DESCRIPTION_LENGTHS[1]) for _text, _score, index in nearest]


def _fit(rows: list[Entry]) -> Listing:
    entries = _without_namesakes(rows)
    for length in _DESCRIPTION_LENGTHS:
        shortened = [_shortened(entry, length) for entry in entries]
        fitting = sum(size <= LISTING_CHARACTERS for size in accumulate(len(one.as_line()) + 1 for one in shortened))
        if fitting == len(entries):
            break
    return Listing(shortened[:fitting], is_complete=fitting == len(entries) and len(rows) < _MOST_LISTED)


def _shortened(entry: Entry, length: int) -> Entry:
    if len(entry.description) <= length:
        return entry
    return entry._replace(description=Truncator(entry.description).chars(length) if length else "")


def _without_namesakes(entries: list[Entry]) -> list[Entry]:
    """Of two with one title, in different bases, the older counts."""
    oldest: dict[str, Entry] = {}
    for entry in entries:
        oldest.setdefault(normalize_name(entry.title), entry)
    return list(oldest.values())


@prepared
def _file_rows(inbox_id: int) -> QuerySet[KnowledgeFile, tuple[int, str, str]]:
    files = KnowledgeFile.objects.filter(knowledge_base__inboxes=inbox_id)
    return files.values_list("pk", "title", "description")[:_MOST_LISTED]


@prepared
def _place_rows(inbox_id: int) -> QuerySet[Place, tuple[int, str, str, str]]:
    places = Place.objects.filter(knowledge_base__inboxes=inbox_id)
    return places.values_list("pk", "title", "address", "description")[:_MOST_LISTED]
