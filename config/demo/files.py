"""The one file that the demo's bot can send: a sketch of the way to the hotel."""

from datetime import datetime
from pathlib import Path

from config.demo.content import Hotel
from conversations.models import Inbox
from plumbing.files import save_file
from plumbing.models import StoredFile

_MAP = Path(__file__).parent / "map.png"


def store_map(*, now: datetime) -> StoredFile:
    """Call this outside a transaction."""
    return save_file(_MAP.read_bytes(), name=_MAP.name, now=now)


def add_map(hotel: Hotel, file: StoredFile) -> None:
    Inbox.objects.get(slug=hotel.inbox_slug).knowledge.get().files.create(file=file, **hotel.map)
