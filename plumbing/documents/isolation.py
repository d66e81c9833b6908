"""Runs a parser in a child process, so that a hostile file costs a bounded amount of memory and time."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import IO, Any

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from plumbing.database import release_connection
from plumbing.documents.blocks import Document, DocumentError

MOST_MEMORY = 400 * 1024**2
MOST_SECONDS = 180
LARGEST_RESULT = 16 * 1024**2

_INHERITED_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")
_slots = threading.BoundedSemaphore(2)  # So that many files at once cannot add up either.


def parse_isolated(
    parser: str, content: bytes, *, on_progress: Callable[[int, int], None] | None = None, **options: Any
) -> Document:
    """Calls `parser`, given as "module:function", with `content`, `on_progress` and `options`, which must be JSON.

    The parser can translate, and has none of the project's settings, apps or secrets.
    """
    request = {
        "parser": parser,
        "options": options,
        "language": get_language() or settings.LANGUAGE_CODE,
        "locale_paths": [str(path) for path in settings.LOCALE_PATHS],
        "memory": MOST_MEMORY,
        "seconds": MOST_SECONDS,
    }
    release_connection()
    # A file, since writing to a pipe would block for as long as the child does not read.
    with _slots, tempfile.TemporaryFile() as source:
        source.write(json.dumps(request).encode() + b"\n" + content)
        source.seek(0)
        match _run_child(source, on_progress):
            case {"document": document}:
                return Document.from_json(document)
            case {"error": message}:
                raise DocumentError(message)
            case {"limit": "time"}:
                raise DocumentError(_("The file takes too long to read. Split it into smaller files."))
            case {"limit": "memory"}:
                raise DocumentError(_("The file needs too much memory to read. Split it into smaller files."))
    raise DocumentError(_("The file is damaged. Save or export it again from the program that made it."))


def _run_child(source: IO[bytes], on_progress: Callable[[int, int], None] | None) -> dict[str, Any]:
    """The child's last message, which is empty if it crashed."""
    environment = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    command = [sys.executable, "-P", "-m", "plumbing.documents.parser_process"]
    is_late = threading.Event()
    with subprocess.Popen(
        command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as child:

        def stop_child() -> None:
            is_late.set()
            child.kill()

        timer = threading.Timer(MOST_SECONDS, stop_child)
        timer.daemon = True
        timer.start()
        try:
            assert child.stdout
            while (line := child.stdout.readline(LARGEST_RESULT)).endswith(b"\n"):
                message = json.loads(line)
                if "progress" not in message:
                    return message
                if on_progress:
                    on_progress(*message["progress"])
                    release_connection()
        finally:
            timer.cancel()
            child.kill()
    if is_late.is_set():
        return {"limit": "time"}
    return {"limit": "memory"} if len(line) == LARGEST_RESULT else {}
