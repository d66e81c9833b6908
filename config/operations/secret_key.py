"""The installation's secret keys, one to a line in a file: the one in use, then any that it has replaced."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured


def find_secret_keys(env: environ.Env, path: Path) -> tuple[str, list[str], Path | None]:
    """The key in use, the others that are accepted, and their file unless the environment gives the key."""
    given = env.str("ROTEIRO_SECRET_KEY", "")
    key, *replaced = [given] if given else read_or_create_keys(path)
    fallbacks = filter(None, map(str.strip, env.str("ROTEIRO_SECRET_KEY_FALLBACKS", "").split(",")))
    return key, [*replaced, *fallbacks], None if given else path


def new_key() -> str:
    return secrets.token_urlsafe(48)


def read_or_create_keys(path: Path) -> list[str]:
    if not path.exists():
        # Linking a finished file into place means that processes starting together agree on one key.
        with _draft(path, [new_key()]) as draft, contextlib.suppress(FileExistsError):
            os.link(draft, path)
    if not (keys := [line.strip() for line in path.read_text().splitlines() if line.strip()]):
        raise ImproperlyConfigured(f"{path} is empty. Restore it from a backup, or delete it if nothing is stored yet.")
    return keys


def replace_keys(path: Path, keys: Sequence[str]) -> None:
    """Whatever happens, the file holds either all of its old keys or all of the new."""
    with _draft(path, keys) as draft:
        if os.name == "posix" and os.geteuid() == 0:  # Or after `sudo` the server could not read it.
            os.chown(draft, path.stat().st_uid, path.stat().st_gid)
        draft.replace(path)


@contextlib.contextmanager
def _draft(path: Path, keys: Sequence[str]) -> Iterator[Path]:
    """A finished file beside `path`. The name that it is given is on the disk before anything relies on it."""
    handle, name = tempfile.mkstemp(dir=path.parent)  # Readable by its owner alone.
    try:
        with os.fdopen(handle, "w") as file:
            file.write("\n".join(keys))
            file.flush()
            os.fsync(file.fileno())
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Windows cannot open a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
