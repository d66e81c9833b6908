"""The types of file that may be stored, and their detection from the bytes."""

from pathlib import PurePosixPath

import filetype
from filetype.types.audio import Mp3

# Each type's endings, the usual one first. A browser runs none of these types, so HTML and SVG must never be added.
ENDINGS = {
    "image/jpeg": ("jpg", "jpeg"),
    "image/png": ("png",),
    "image/gif": ("gif",),
    "image/webp": ("webp",),
    "image/heic": ("heic", "heif"),
    "audio/ogg": ("ogg", "oga", "opus"),
    "audio/mpeg": ("mp3",),
    "audio/mp4": ("m4a",),
    "audio/aac": ("aac",),
    "audio/amr": ("amr",),
    "audio/wav": ("wav",),
    "audio/flac": ("flac",),
    "video/mp4": ("mp4", "m4a", "3gp"),
    "video/webm": ("webm",),
    "video/quicktime": ("mov",),
    "video/3gpp": ("3gp",),
    "application/pdf": ("pdf",),
    "application/msword": ("doc",),
    "application/vnd.ms-excel": ("xls",),
    "application/vnd.ms-powerpoint": ("ppt",),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ("docx",),
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ("xlsx",),
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ("pptx",),
    "application/vnd.oasis.opendocument.text": ("odt",),
    "application/vnd.oasis.opendocument.spreadsheet": ("ods",),
    "application/vnd.oasis.opendocument.presentation": ("odp",),
    "text/plain": ("txt", "csv", "vcf"),
}
UNKNOWN = "application/octet-stream"
# What models take, and every browser shows.
COMMON_IMAGES = frozenset({"image/jpeg", "image/png", "image/gif", "image/webp"})

_STANDARD_NAMES = {"audio/x-wav": "audio/wav", "audio/x-flac": "audio/flac"}


class _Mp3Frame(Mp3):
    """The library misses an untagged MP3 with a checksum or a telephone's sample rate."""

    def match(self, buf: bytes) -> bool:
        return buf[:2] in (b"\xff\xe2", b"\xff\xe3", b"\xff\xfa")


def detect_media_type(content: bytes, name: str = "") -> str:
    """One of `ENDINGS`, or `UNKNOWN`. Text has no signature, so it must also be named as text."""
    match = filetype.match(content, [*filetype.types, _Mp3Frame()])
    if match and (media_type := _STANDARD_NAMES.get(match.mime, match.mime)) in ENDINGS:
        return media_type
    return "text/plain" if _ending_of(name) in ENDINGS["text/plain"] and b"\0" not in content else UNKNOWN


def with_true_ending(name: str, media_type: str) -> str:
    """A computer opens a download by its ending, so that must not claim another type."""
    return name if _ending_of(name) in ENDINGS[media_type] else f"{name}.{ENDINGS[media_type][0]}"


def _ending_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower().removeprefix(".")
