"""The demo's files: a sketch of the way to the hotel, which the bot can send, and a handbook that it learns from."""

from datetime import datetime
from pathlib import Path

from config.demo.content import Hotel
from conversations.models import Inbox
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


def import_handbook(hotel: Hotel, *, now: datetime) -> None:
    inbox, name = Inbox.objects.get(slug=hotel.inbox_slug), hotel.handbook.name
    base = inbox.knowledge.get()
    document = read_document(hotel.handbook.read_bytes(), language=inbox.language, name=name)
    import_source(base, KnowledgeSource(knowledge_base=base, name=name), [Page("", document)], author=None, now=now)
