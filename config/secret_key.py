"""The installation's secret key, made on first use and kept in the data folder."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path


def read_or_create_secret_key(path: Path) -> str:
    if not path.exists():
        # Linking a finished file into place means that processes starting together agree on one key.
        handle, draft = tempfile.mkstemp(dir=path.parent)  # Readable by its owner alone.
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(48))
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
        Path(draft).unlink()
    return path.read_text().strip()
