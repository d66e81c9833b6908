"""Evidence, cut into passages: one text, or one field of a tool result."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from guardrails.language import Language
from guardrails.text import Text
from guardrails.values.value import Kind, Label, Value
from guardrails.verdict import Origin, Source

_BARE_NUMBER = re.compile(r"-?\d[\d.,]{0,19}")
LONG_TEXT = 500


@dataclass(slots=True, eq=False)
class Row:
    """One record among others like it: a room in a price list, a flight in a timetable."""

    names: Sequence[str]
    siblings: "list[Row]"  # Every row of its table, itself included.
    parent: "Row | None" = None
    columns: set[str] = field(default_factory=set)


@dataclass(slots=True, eq=False)
class Passage:
    content: str
    language: Language
    origin: Origin
    origin_id: str = ""
    label: Label | None = None
    row: Row | None = None
    _text: Text | None = None

    @property
    def text(self) -> Text:
        if self._text is None:
            # Instructions and articles come back on every turn, with their values already read.
            make = _shared_text if len(self.content) > LONG_TEXT else Text
            self._text = make(self.content, self.language)
        return self._text

    def values(self, kind: Kind) -> Sequence[Value]:
        if self.label and _BARE_NUMBER.fullmatch(self.content):
            value = kind.read_field(self.content, self.label) if kind.read_field else None
            return [value] if value else []
        return self.text.read(kind.find)

    def locate(self, kind: Kind, claim: Value) -> Iterable[Value]:
        """For the kinds that are compared letter by letter."""
        if kind.locate is None or str(claim.readings[0]) not in self.content:
            return ()
        return kind.locate(claim, self.text)


@dataclass(slots=True, eq=False)
class Fact:
    """A value that the evidence states."""

    value: Value
    passage: Passage

    def as_source_of(self, claim: Value) -> Source:
        passage = self.passage
        excerpt = passage.text.excerpt(self.value.start)
        if passage.label and passage.label.key:
            excerpt = f"{passage.label.key}: {excerpt}"
        if passage.row and passage.row.names and passage.row.names[0] not in excerpt:
            excerpt = f"{passage.row.names[0]} · {excerpt}"
        return Source(claim.start, claim.end, passage.origin, passage.origin_id, excerpt)


_shared_text = lru_cache(maxsize=128)(Text)
