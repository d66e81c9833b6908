"""Parsers that misbehave, to be run in the child process."""

import os
import threading

from plumbing.documents.blocks import Document, Paragraph


def wait_for_ever(content, *, on_progress):
    threading.Event().wait()


def crash(content, *, on_progress):
    os.abort()


def list_environment(content, *, on_progress, title):
    print("Libraries print things.")
    return Document(title, [Paragraph(name) for name in os.environ])
