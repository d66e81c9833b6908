import zlib

import pytest
from django.utils import translation

from benchmarks.pdf_files import text, write_pdf
from plumbing.documents import isolation
from plumbing.documents.blocks import DocumentError, Paragraph
from plumbing.documents.isolation import parse_isolated
from plumbing.documents.reader import read_document

pytestmark = pytest.mark.one_database


def test_a_pdf_is_read_with_progress():
    progress = []
    content = write_pdf([text(50, 300, "Open on Monday."), text(50, 400, "Closed on Sunday.")])

    document = read_document(content, language="en", on_progress=lambda *counts: progress.append(counts))

    assert document.blocks == [Paragraph("Open on Monday.", 1), Paragraph("Closed on Sunday.", 2)]
    assert progress == [(1, 2), (2, 2)]


def test_a_refusal_comes_back_in_the_callers_language():
    with translation.override("pt-br"), pytest.raises(DocumentError, match="O PDF não tem texto"):
        read_document(write_pdf([""]), language="pt-br")


def test_a_file_that_was_cut_short_is_called_damaged():
    with pytest.raises(DocumentError, match="damaged"):
        read_document(write_pdf([text(50, 300, "Hello")])[:90], language="en")


def test_a_decompression_bomb_is_stopped(monkeypatch):
    monkeypatch.setattr(isolation, "MOST_MEMORY", 200 * 1024**2)
    packer = zlib.compressobj()
    first, megabyte = (packer.compress(b" " * 1024**2) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))

    with pytest.raises(DocumentError, match="too much memory"):
        read_document(write_pdf([first + megabyte * 400]), language="en")


def test_a_parser_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(isolation, "MOST_SECONDS", 0.1)
    with pytest.raises(DocumentError, match="too long"):
        parse_isolated("tests.support.parsers:wait_for_ever", b"")


def test_a_crash_ends_only_the_child():
    with pytest.raises(DocumentError, match="damaged"):
        parse_isolated("tests.support.parsers:crash", b"")


def test_a_result_that_is_too_large_is_not_taken_in(monkeypatch):
    monkeypatch.setattr(isolation, "LARGEST_RESULT", 1000)
    with pytest.raises(DocumentError, match="too much memory"):
        parse_isolated("tests.support.parsers:list_environment", b"", title="x" * 1000)


def test_the_child_inherits_no_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")

    document = parse_isolated("tests.support.parsers:list_environment", b"", title="Names")

    names = [block.text for block in document.blocks]
    assert document.title == "Names"
    assert "PYTHONPATH" in names
    assert "OPENAI_API_KEY" not in names
