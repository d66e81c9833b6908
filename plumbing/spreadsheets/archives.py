"""The zip of XML files that `.xlsx` and `.ods` both are."""

import io
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from defusedxml import ElementTree as SafeElementTree

from plumbing.spreadsheets.sheet import too_large

_LARGEST_UNPACKED = 32 * 1024 * 1024


class Archive:
    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in self._zip.infolist()) > _LARGEST_UNPACKED:
            raise too_large()
        # Programs disagree about case and slashes.
        self._names = {name.lower().replace("\\", "/").lstrip("/"): name for name in self._zip.namelist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def read(self, name: str) -> bytes:
        return self._zip.read(self._names[name.lower()])

    def root(self, name: str) -> Element:
        """An empty element if there is no such file."""
        return ElementTree.fromstring(_without_entities(self.read(name))) if name in self else Element("missing")


def stream_elements(xml: bytes) -> Iterator[Element]:
    """Each element once it is complete."""
    return (element for _event, element in ElementTree.iterparse(io.BytesIO(_without_entities(xml))))


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def _without_entities(xml: bytes) -> bytes:
    """Entities can be declared only before the root, so the slow, safe parser need read no further."""
    next(SafeElementTree.iterparse(io.BytesIO(xml), events=("start",)))
    return xml
