"""The child process of `isolation.py`. It reads a request and a file, and writes one JSON message to a line."""

import json
import os
import pkgutil
import sys
import threading
import time
from typing import Any

from django.apps import apps
from django.conf import settings

from plumbing.documents.blocks import DocumentError
from plumbing.spreadsheets.sheet import SpreadsheetError

_OUT_OF_MEMORY = b'{"limit": "memory"}\n'  # Made beforehand, since there may be no room to make it.


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    sys.stdout = sys.stderr  # What a library prints is not a message.
    settings.configure(LANGUAGE_CODE=request["language"], LOCALE_PATHS=request["locale_paths"])
    apps.populate([])
    parser = pkgutil.resolve_name(request["parser"])
    _limit_resources(request["memory"], request["seconds"])
    try:
        document = parser(sys.stdin.buffer.read(), on_progress=_send_progress, **request["options"])
        _send({"document": document.to_json()})
    except MemoryError:
        os.write(1, _OUT_OF_MEMORY)
    except (DocumentError, SpreadsheetError) as error:
        _send({"error": str(error)})


def _send_progress(done: int, total: int) -> None:
    _send({"progress": [done, total]})


def _send(message: dict[str, Any]) -> None:
    with open(1, "wb", closefd=False) as output:
        output.write(json.dumps(message).encode() + b"\n")


def _limit_resources(memory: int, seconds: float) -> None:
    """Windows has no such limits. There, only the parent's deadline applies."""
    if sys.platform == "win32":
        return
    import resource

    def lower(kind: int, value: int) -> None:
        present = resource.getrlimit(kind)[0]
        if present == resource.RLIM_INFINITY or value < present:
            resource.setrlimit(kind, (value, value))

    def watch_memory() -> None:
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < memory:
            time.sleep(0.02)
        os.write(1, _OUT_OF_MEMORY)
        os._exit(1)

    os.nice(5)  # Customers' turns come first.
    lower(resource.RLIMIT_CORE, 0)
    lower(resource.RLIMIT_CPU, int(seconds) + 5)  # In case the parent dies.
    if sys.platform == "darwin":  # It does not enforce RLIMIT_AS.
        threading.Thread(target=watch_memory, daemon=True).start()
    else:
        lower(resource.RLIMIT_AS, memory)


if __name__ == "__main__":
    main()
