"""What a message may hold besides its text. Each part has a plain text, for a channel that cannot carry it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar, Self, TypeAlias

from plumbing.file_storage import FileMissing, StorageError
from plumbing.files import file_link, read_file
from plumbing.http import OutboundError
from plumbing.models import StoredFile


@dataclass(frozen=True)
class FilePart:
    type: ClassVar[str] = "file"

    uid: str  # Of a `StoredFile`.
    name: str
    media_type: str
    size: int
    caption: str = ""

    @classmethod
    def from_file(cls, file: StoredFile, caption: str = "") -> Self:
        return cls(str(file.uid), file.name, file.media_type, file.size, caption)

    @property
    def kind(self) -> str:
        """One of image, audio, video and document."""
        family = self.media_type.partition("/")[0]
        return family if family in ("image", "audio", "video") else "document"

    @property
    def url(self) -> str:
        return file_link(self.uid)

    @property
    def plain_text(self) -> str:
        return _join_lines(self.caption or self.name, self.url)

    def to_attachment(self) -> dict[str, Any]:
        """As `Message.attachments` holds it."""
        described = {"file": self.uid, "name": self.name, "media_type": self.media_type, "size": self.size}
        return {"type": self.kind, **described, **({"caption": self.caption} if self.caption else {})}


@dataclass(frozen=True)
class LocationPart:
    type: ClassVar[str] = "location"

    latitude: float
    longitude: float
    name: str = ""
    address: str = ""

    @property
    def url(self) -> str:
        return f"https://maps.google.com/?q={self.latitude:.6f},{self.longitude:.6f}"

    @property
    def plain_text(self) -> str:
        return _join_lines(self.name, self.address, self.url)


@dataclass(frozen=True)
class ChoicesPart:
    type: ClassVar[str] = "choices"

    text: str  # The question. If it is empty, the outbox puts the text that comes just before it here.
    options: tuple[str, ...]

    @property
    def plain_text(self) -> str:
        numbered = _join_lines(*(f"{number}. {option}" for number, option in enumerate(self.options, 1)))
        return f"{self.text}\n\n{numbered}" if self.text else numbered


@dataclass(frozen=True)
class TemplatePart:
    """A message that the channel approved beforehand."""

    type: ClassVar[str] = "template"

    name: str
    language: str
    parameters: Mapping[str, str]  # By the template's names for them, in its order: "1", "2" if it numbers them.
    text: str  # As the customer reads it, with the parameters filled in.

    @property
    def plain_text(self) -> str:
        return self.text


Part: TypeAlias = FilePart | LocationPart | ChoicesPart | TemplatePart

_CLASSES: dict[str, Any] = {one.type: one for one in (FilePart, LocationPart, ChoicesPart, TemplatePart)}


def part_to_json(part: Part) -> dict[str, Any]:
    stored = {"type": part.type, **asdict(part)}
    if isinstance(part, ChoicesPart):
        stored["options"] = list(part.options)
    elif isinstance(part, TemplatePart):  # PostgreSQL does not keep the order of an object's keys.
        stored["parameters"] = [list(pair) for pair in part.parameters.items()]
    return stored


def part_from_json(stored: Mapping[str, Any]) -> Part:
    """Reads what `part_to_json` wrote. It is not for input from outside."""
    part_class = _CLASSES[stored["type"]]
    values = {field.name: stored[field.name] for field in fields(part_class)}
    if part_class is ChoicesPart:
        values["options"] = tuple(values["options"])
    elif part_class is TemplatePart:
        values["parameters"] = dict(values["parameters"])
    return part_class(**values)


def describe_part(part: Part) -> dict[str, Any]:
    """As outside programs are given it."""
    described = part_to_json(part)
    if isinstance(part, FilePart):
        del described["uid"]
    elif isinstance(part, TemplatePart):
        described["parameters"] = dict(part.parameters)
    return described | ({"url": part.url} if isinstance(part, FilePart | LocationPart) else {})


def join_wording(text: str, parts: Iterable[Part]) -> str:
    """All that a message's author worded: its text, its captions and its choices, without links or numbering."""
    pieces = [text]
    for part in parts:
        if isinstance(part, FilePart):
            pieces.append(part.caption)
        elif isinstance(part, ChoicesPart):
            pieces += [part.text, _join_lines(*(f"- {option}" for option in part.options))]
        elif isinstance(part, TemplatePart):
            pieces.append(part.text)
    return "\n\n".join(filter(None, pieces))


def join_plain_text(text: str, parts: Iterable[Part]) -> str:
    """A whole message, for a reader that knows only text."""
    return "\n\n".join(filter(None, [text, *(part.plain_text for part in parts)]))


def _join_lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def read_part_file(part: FilePart) -> bytes:
    """For a channel's `send`. Raises `OutboundError`, which is permanent only if the file is gone."""
    try:
        return read_file(part.uid)
    except StorageError as error:
        is_gone = isinstance(error, FileMissing)
        raise OutboundError(str(error), is_permanent=is_gone, is_about_one_message=is_gone) from None
