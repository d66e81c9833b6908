"""Tells by its content which reader a file needs, or why there is none."""

import io
import zipfile
from enum import Enum, auto

import filetype

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MOST_MEMBERS = 20_000  # Listing a zip takes memory for each.


class Format(Enum):
    TEXT = auto()  # Or anything that has no signature.
    PDF = auto()
    WORD = auto()
    WORKBOOK = auto()
    OTHER_DOCUMENT = auto()
    APPLE = auto()
    SLIDES = auto()
    LOCKED = auto()
    PICTURE = auto()
    ARCHIVE = auto()
    DAMAGED = auto()


# The names of streams in the container of Office before 2007, in which later versions keep what has a password.
_STREAMS = {
    "EncryptedPackage": Format.LOCKED,
    "WordDocument": Format.OTHER_DOCUMENT,
    "PowerPoint Document": Format.SLIDES,
}
_FOLDERS = {"word/": Format.WORD, "xl/": Format.WORKBOOK, "ppt/": Format.SLIDES}


def detect_format(content: bytes) -> Format:
    if content.startswith(_ZIP):
        return _zip_format(content)
    if content.startswith(_OLD_OFFICE):
        streams = (found for name, found in _STREAMS.items() if f"{name}\0".encode("utf-16-le") in content)
        return next(streams, Format.WORKBOOK)
    if b"%PDF-" in content[:1024]:
        return Format.PDF
    if content.startswith(b"{\\rtf"):
        return Format.OTHER_DOCUMENT
    is_binary = b"\0" in content[:1024]  # Text may begin as a signature does: "BMW…".
    return Format.PICTURE if is_binary and filetype.is_image(content[:8192]) else Format.TEXT


def _zip_format(content: bytes) -> Format:
    if content.count(b"PK\x01\x02") > _MOST_MEMBERS:
        return Format.ARCHIVE
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [name.lower().replace("\\", "/").lstrip("/") for name in archive.namelist()]
            if "content.xml" in names:
                return _open_document_format(archive)
    except Exception:  # A damaged file makes the parser raise almost anything.
        return Format.DAMAGED
    if "[content_types].xml" not in names and "_rels/.rels" not in names:
        return Format.APPLE if any(name.endswith((".iwa", "index.zip")) for name in names) else Format.ARCHIVE
    folders = (found for folder, found in _FOLDERS.items() if any(name.startswith(folder) for name in names))
    return next(folders, Format.WORKBOOK)


def _open_document_format(archive: zipfile.ZipFile) -> Format:
    def start_of(name: str) -> bytes:
        return archive.open(name).read(8192) if name in archive.namelist() else b""

    if b"encryption-data" in start_of("META-INF/manifest.xml"):
        return Format.LOCKED
    kind = start_of("mimetype")
    return Format.OTHER_DOCUMENT if b".text" in kind else Format.SLIDES if b".pres" in kind else Format.WORKBOOK
