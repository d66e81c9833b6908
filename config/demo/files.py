"""The demo's files: a sketch of the way to the hotel, which the bot can send, and a handbook that it learns from."""

from datetime import datetime
from functools import cache
from pathlib import Path

from config.demo.content import Hotel
from conversations.models import Inbox
from plumbing.documents.blocks import Document
from plumbing.documents.reader import read_document
from plumbing.files import save_file
from plumbing.models import StoredFile
from plumbing.sites.pages import Page
from scenarios.knowledge.importing.sources import import_source
from scenarios.models import KnowledgeSource

_MAP = Path(__file__).parent / "map.png"


def store_map(*, now: datetime) -> StoredFile:
    """Call this outside a transaction."""
    return save_file(_MAP.read_bytes(), name=_MAP.name, now=now)


def add_map(hotel: Hotel, file: StoredFile) -> None:
    Inbox.objects.get(slug=hotel.inbox_slug).knowledge.get().files.create(file=file, **hotel.map)


@cache
def read_handbook(path: Path) -> Document:
    """Call this outside a transaction, since it may start a process."""
    return read_document(path.read_bytes(), language=path.parent.name, name=path.name)


def import_handbook(hotel: Hotel, document: Document, *, now: datetime) -> None:
    base, name = Inbox.objects.get(slug=hotel.inbox_slug).knowledge.get(), hotel.handbook.name
    import_source(base, KnowledgeSource(knowledge_base=base, name=name), [Page("", document)], author=None, now=now)
