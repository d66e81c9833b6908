"""The zip of XML files that `.xlsx`, `.ods` and `.docx` all are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from defusedxml import ElementTree as SafeElementTree

from plumbing.spreadsheets.sheet import too_large

_LARGEST_UNPACKED = 32 * 1024 * 1024


class Archive:
    def __init__(self, content: bytes, *, largest_unpacked: int = _LARGEST_UNPACKED) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in self._zip.infolist()) > largest_unpacked:
            raise too_large()
        # Programs disagree about case and slashes.
        self._names = {name.lower().replace("\\", "/").lstrip("/"): name for name in self._zip.namelist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def read(self, name: str) -> bytes:
        return self._zip.read(self._names[name.lower()])

    def root(self, name: str) -> Element:
        """An empty element if there is no such file."""
        return ElementTree.fromstring(without_entities(self.read(name))) if name in self else Element("missing")

    def relations(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and the target of each, by its id."""
        folder, name = posixpath.split(path)
        relations = {}
        for relation in self.root(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, unquote(target).replace("\\", "/"))).lstrip("/")
            relations[relation.attrib["Id"]] = posixpath.basename(relation.attrib["Type"]), target
        return relations

    def main_part(self) -> str:
        """The path of an Office file's workbook or document."""
        return next(target for kind, target in self.relations("").values() if kind == "officeDocument")


def stream_elements(xml: bytes) -> Iterator[Element]:
    """Each element once it is complete."""
    return (element for _event, element in ElementTree.iterparse(io.BytesIO(without_entities(xml))))


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def without_entities(xml: bytes) -> bytes:
    """Entities can be declared only before the root, so the slow, safe parser need read no further."""
    next(SafeElementTree.iterparse(io.BytesIO(xml), events=("start",)))
    return xml
