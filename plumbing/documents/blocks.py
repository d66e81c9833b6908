"""What every format is read into: headings, paragraphs and tables, in the order in which a person reads them."""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, TypeAdapter

from plumbing.spreadsheets.sheet import Sheet


class DocumentError(Exception):
    """The message is for whoever sent the file."""


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    level: int  # 1 is the highest. Levels may be skipped.
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Paragraph:
    __pydantic_config__ = ConfigDict(extra="forbid")  # So that a heading's JSON is never taken for a paragraph's.

    text: str  # With its line breaks, and its list items on lines of their own.
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Grid:
    sheet: Sheet
    page: int | None = None


Block = Heading | Paragraph | Grid


@dataclass(frozen=True)
class Document:
    title: str = ""  # Empty if the document gives itself none.
    blocks: list[Annotated[Block, Field(union_mode="left_to_right")]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # What was left out, for whoever sent the file.

    def to_json(self) -> dict[str, Any]:
        """Plain data, for `json.dumps` or a `JSONField`."""
        return _adapter().dump_python(self, mode="json", exclude_defaults=True)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return _adapter().validate_python(data)


@cache
def _adapter() -> TypeAdapter[Any]:
    return TypeAdapter(Document)
