"""Lines of text with their appearance, which Word files, pages and text are read into before headings are found."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from plumbing.documents.blocks import Grid
from plumbing.spreadsheets.sheet import normalize_text

PRICE = re.compile(r"[$€£]\s*\d|\d\s*(?:€|reais\b|euros?\b)", re.IGNORECASE)

_SPACES = re.compile("[ \xa0\u2000-\u200a\u202f]+")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ue000-\uf8ff]")  # The private range holds icons.
_TYPED_MARKER = re.compile(r"[ \t]*(?:[-*–•·▪◦●○■►➢✓✔]|\d{1,3}(?:\.\d{1,2})*[.)]|[a-z]\))[ \t\xa0]+(?=\S)")
_LINK = re.compile(r"(?:https?://|mailto:|tel:)(\S+?)/?", re.IGNORECASE)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_WHOLE_PRICE = re.compile(r"(R\$|€|[$£])\s*[\d.,]*\d$")


class Span(NamedTuple):
    text: str
    is_bold: bool = False
    size: float = 0  # In points. 0 if it is not known.
    is_underlined: bool = False
    is_aside: bool = False  # A link's address or a footnote, shown in brackets.


@dataclass(slots=True)
class Passage:
    """One line."""

    text: str
    asides: tuple[str, ...] = ()  # Each is also in `text`, in brackets.
    marker: str = ""  # A list item's indentation and bullet or number.
    level: int | None = None  # Where the file itself calls it a heading. 0 is the document's title.
    is_label: bool = False  # Of a folded panel, which lasts until its `Scope.END`.
    is_asked: bool = False  # It followed "Q:", so it is a question even with no question mark.
    bold_length: int = 0  # How many characters at its start are bold.
    size: float = 0
    is_underlined: bool = False
    starts_paragraph: bool = True

    @property
    def words(self) -> str:
        """The text without its asides."""
        text = self.text
        for aside in self.asides:
            text = text.replace(f" ({aside})", "", 1)
        return text.strip()

    @property
    def is_bold(self) -> bool:
        return self.bold_length > 0 and not any(map(str.isalnum, self.words[self.bold_length :]))


class Scope(Enum):
    """Around a panel, card or box, whose headings do not cover what comes after it."""

    START = 1
    END = 2


Item = Passage | Grid | Scope


def join_spans(spans: Iterable[Span], *, marker: str = "", level: int | None = None) -> list[Passage]:
    """The lines of one paragraph. An empty line inside it starts another."""
    lines: list[list[Span]] = [[]]
    for span in spans:
        for index, text in enumerate(span.text.split("\n")):
            if index:
                lines.append([])
            lines[-1].append(span._replace(text=text))
    passages: list[Passage] = []
    starts_paragraph = True
    for line in lines:
        if passage := _join_line(line):
            passage.starts_paragraph = starts_paragraph
            passages.append(passage)
        starts_paragraph = passage is None
    if passages:
        first = passages[0]
        first.marker, first.level = marker or first.marker, level
        if marker and (typed := _TYPED_MARKER.match("".join(span.text for span in lines[0]))):
            first.marker += f"{typed[0].strip()} "
    return passages


def link_spans(spans: list[Span], target: str) -> list[Span]:
    """The link's address, to follow its text, unless the text says it or it leads nowhere outside the document."""
    text = "".join(span.text for span in spans)
    found = _LINK.fullmatch(target := target.strip().replace(" ", "%20"))
    if not found or not text.strip():
        return []
    address = target if target.lower().startswith("http") else found[1].partition("?")[0]
    if target.lower().startswith("tel:") and re.sub(r"\D", "", address)[-8:] in re.sub(r"\D", "", text):
        return []
    return [] if found[1].partition("?subject")[0].removeprefix("www.") in text else [Span(address, is_aside=True)]


def raised_text(text: str, before: str) -> str:
    """Raised digits must not run into the number before them: they are its cents, a power, or a note's number."""
    if not text.strip().isdecimal() or not before[-1:].isalnum():
        return text
    if (
        len(text.strip()) == 2
        and (price := _WHOLE_PRICE.search(before[-30:]))
        and not re.search(r"[.,]\d\d$", price[0])
    ):
        return ("," if price[1] in ("R$", "€") else ".") + text
    return text.translate(_RAISED)


def _join_line(spans: list[Span]) -> Passage | None:
    raw = "".join(f" ({_tidy(span.text)})" if span.is_aside else span.text for span in spans)
    typed = _TYPED_MARKER.match(raw)
    body = raw[typed.end() :] if typed else raw
    if not (text := _tidy(body)):
        return None
    if "\t" in text:  # Empty cells at either end keep the others in their columns.
        text = "\t" * (len(body) - len(body.lstrip("\t"))) + text + "\t" * (len(body) - len(body.rstrip("\t")))
    bold, position, start = "", 0, typed.end() if typed else 0
    for span in spans:
        piece, position = span.text[max(start - position, 0) :], position + len(span.text)
        if not span.is_aside:
            if not span.is_bold and any(map(str.isalnum, piece)):
                break
            bold += piece
    worded = [span for span in spans if not span.is_aside and any(map(str.isalnum, span.text))]
    return Passage(
        text,
        asides=tuple(_tidy(span.text) for span in spans if span.is_aside),
        marker=f"{typed[0].rstrip().expandtabs(2)} " if typed else "",
        bold_length=len(_tidy(bold)) if any(map(str.isalnum, bold)) else 0,
        size=min((span.size for span in worded), default=0),
        is_underlined=bool(worded) and all(span.is_underlined for span in worded),
    )


def _tidy(text: str) -> str:
    return normalize_text(_SPACES.sub(" ", _INVISIBLE.sub("", text)))
