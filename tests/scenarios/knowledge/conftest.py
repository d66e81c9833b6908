from pkgutil import resolve_name

import pytest

from plumbing.documents import reader
from plumbing.documents.blocks import DocumentError
from plumbing.spreadsheets.sheet import SpreadsheetError


@pytest.fixture
def base(hotel):
    return hotel.inbox.knowledge.get()


@pytest.fixture(autouse=True)
def parsers_in_this_process(monkeypatch):
    """These tests read some hundred files, and a child process for each would triple their time."""

    def parse(parser, content, *, on_progress=None, **options):
        try:
            return resolve_name(parser)(content, on_progress=on_progress, **options)
        except SpreadsheetError as error:
            raise DocumentError(str(error)) from error

    monkeypatch.setattr(reader, "parse_isolated", parse)
