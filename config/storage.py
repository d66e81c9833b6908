"""Where stored files are kept, and which are accepted."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from plumbing.file_types import ENDINGS

_BAD_URL = (
    "ROTEIRO_STORAGE_URL must look like s3://key:secret@bucket/folder?region=us-east-1&endpoint=https://host. "
    "Only the bucket is required. Percent-encode any / or @ in the secret. One machine needs none."
)


def storage_settings(env: environ.Env, data_folder: Path) -> dict[str, Any]:
    """Django imports a backend when it is first used, so S3's library costs nothing at start-up."""
    url = env.str("ROTEIRO_STORAGE_URL", "").strip()
    return {
        "default": _bucket(url) if url else _folder(data_folder / "files"),
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }


def file_types(env: environ.Env) -> list[str]:
    """The accepted media types. The setting names families and endings, such as "image, pdf"."""
    names = {media_type: {media_type.partition("/")[0], *endings} for media_type, endings in ENDINGS.items()}
    wanted = set(env.str("ROTEIRO_FILE_TYPES", "").lower().replace(",", " ").split())
    if unknown := wanted.difference(*names.values()):
        known = ", ".join(endings[0] for endings in ENDINGS.values())
        raise ImproperlyConfigured(f"ROTEIRO_FILE_TYPES cannot have {min(unknown)}. Use image, audio, video, {known}.")
    return [media_type for media_type in ENDINGS if not wanted or wanted & names[media_type]]


def _folder(path: Path) -> dict[str, Any]:
    private = {"file_permissions_mode": 0o600, "directory_permissions_mode": 0o700}
    return {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": path, "allow_overwrite": True, **private},
    }


def _bucket(url: str) -> dict[str, Any]:
    try:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        is_valid = parts.scheme == "s3" and parts.hostname and parts.port is None and "@" not in parts.path
    except ValueError:
        is_valid = False
    if not is_valid or query.keys() - {"region", "endpoint"} or bool(parts.username) != bool(parts.password):
        raise ImproperlyConfigured(_BAD_URL)
    if not query.get("endpoint", "https://").startswith(("http://", "https://")):
        raise ImproperlyConfigured(_BAD_URL)
    options = {
        "bucket_name": parts.hostname,
        "location": unquote(parts.path).strip("/"),
        "access_key": unquote(parts.username or ""),
        "secret_key": unquote(parts.password or ""),
        "region_name": query.get("region"),
        "endpoint_url": query.get("endpoint"),
    }
    return {"BACKEND": "plumbing.s3.BucketStorage", "OPTIONS": {key: value for key, value in options.items() if value}}
