"""Evidence, cut into passages: a few lines of a text, or one field of a tool result."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from guardrails.languages import Language, guess_language, words_of_all_languages
from guardrails.text import Text, fold_in_place
from guardrails.values.value import Label, Value, ValueKind
from guardrails.verdict import Origin, Source

PASSAGE_LENGTH = 200  # A long text is cut at the first end of a line or sentence after this many characters.
HEADING_REACH = 600
LONGEST_NAME = 80

_BARE_NUMBER = re.compile(r"-?\d[\d.,]{0,19}")
_CUT = re.compile(r"[\n.!?](?:(?<=\n)|(?<=[a-z\d]{3}.) (?=[A-Z]))")
# The "R" of "R$ 90" is no word: such a price would name its own row wherever it was quoted.
_NAME = re.compile(r"(?![A-Z]{1,3}\$?\s\d[\d.,]*[.,]\d\d$|[A-Z]{1,2}\$).{0,5}[^\W\d_].{0,74}")

# Instructions and articles come back on every turn, and then their values have already been read.
_shared_text = lru_cache(maxsize=2048)(Text)


@dataclass(slots=True, eq=False)
class Row:
    """One record among others like it: a room in a price list, a flight in a timetable."""

    record: Mapping[Any, Any]
    siblings: "list[Row]"  # Every row of its table, itself included.
    parent: "Row | None" = None
    key: str = ""  # In a table that names its rows by key.
    _names: list[str] | None = None

    @property
    def outermost(self) -> "Row":
        return self.parent.outermost if self.parent else self

    @property
    def is_article(self) -> bool:
        return not words_of_all_languages("fields.article").isdisjoint(self.record)

    @property
    def names(self) -> list[str]:
        """The row's names: texts that start with a word, unlike a date, and are neither a sentence nor a body."""
        if self._names is None:
            article_keys = words_of_all_languages("fields.article")
            self._names = [
                name
                for key, name in (("", self.key), *self.record.items())
                if type(name) is str
                and key not in article_keys
                and 0 < len(name) <= LONGEST_NAME
                and not (name[-1] == "." and name.count(" ") > 6)
                and _NAME.fullmatch(name)
            ]
        return self._names


@dataclass(slots=True, eq=False)
class Passage:
    content: str
    language: Language
    origin: Origin
    origin_id: str = ""
    label: Label | None = None
    row: Row | None = None
    above: str = ""
    _text: Text | None = None

    @property
    def text(self) -> Text:
        if self._text is None:
            make = _shared_text if len(self.content) <= 10 * PASSAGE_LENGTH else Text
            self._text = make(self.content, self.language, self.above)
        return self._text

    @property
    def is_field(self) -> bool:
        """Whether it is a value under a key, as opposed to prose."""
        return self.label is not None and self.content.count(" ") < 3

    @property
    def is_in_article(self) -> bool:
        return self.row is not None and self.row.outermost.is_article

    def values(self, kind: ValueKind) -> Sequence[Value]:
        if self.label and _BARE_NUMBER.fullmatch(self.content):
            value = kind.parse_field(self.content, self.label) if kind.parse_field else None
            if value or self.content.count(".") < 2:  # "10.03.2027" is no number.
                return [value] if value else []
        return self.text.extract(kind.find)

    def pieces(self) -> Iterator["Passage"]:
        """Cut a long passage, so that finding one value does not mean reading all the others."""
        content, start = self.content, 0
        if len(content) <= 2 * PASSAGE_LENGTH:
            yield self
            return
        language = guess_language(fold_in_place(content[:400]), self.language)
        while start < len(content):
            cut = _CUT.search(content, start + PASSAGE_LENGTH)
            end = cut.end() if cut else len(content)
            above = content[max(0, start - HEADING_REACH) : start] or self.above
            yield Passage(content[start:end], language, self.origin, self.origin_id, self.label, self.row, above)
            start = end


@dataclass(slots=True, eq=False)
class Chunk:
    """A row or a long text, whose passages are not made until a search matches its `content`."""

    content: str
    make: Callable[[], Iterable[Passage]]
    row: Row | None = None
    key: str = ""  # Of the table or field that it stands under.
    _passages: list[Passage] | None = None

    @property
    def passages(self) -> list[Passage]:
        if self._passages is None:
            self._passages = list(self.make())
        return self._passages


@dataclass(frozen=True, slots=True)
class Mismatch:
    owner: str  # The row that has the value.
    subject: str  # The row that is being talked about.


@dataclass(slots=True, eq=False)
class Fact:
    """A value that the evidence states."""

    value: Value
    passage: Passage

    def as_source_of(self, claim: Value) -> Source:
        passage = self.passage
        excerpt = passage.content if _BARE_NUMBER.fullmatch(passage.content) else passage.text.excerpt(self.value.start)
        if passage.label and passage.label.key not in ("", "answer") and excerpt == passage.content:
            excerpt = f"{passage.label.key}: {excerpt}"
        names = passage.row.names if passage.row else []
        if names and names[0] not in excerpt:
            excerpt = f"{names[0]} · {excerpt}"
        return Source(claim.start, claim.end, passage.origin, passage.origin_id, excerpt)


def facts_in(passages: Iterable[Passage], kind: ValueKind) -> Iterator[Fact]:
    return (Fact(value, passage) for passage in passages for value in passage.values(kind))
