"""Divides a source's documents into titled passages and grids, so that every word lands in one of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from django.utils.text import Truncator

from plumbing.documents.blocks import Document, Grid, Heading, Paragraph
from plumbing.spreadsheets.sheet import Sheet, normalize_text
from scenarios.knowledge.table_rows import normalize_name
from scenarios.text.analysis import analyzer_for
from scenarios.text.languages import is_title_of_questions
from scenarios.text.words import words

LONGEST_PASSAGE = 4000  # An article may be sent word for word, and this is what one chat message holds.

_LONGEST_HEADING = 200
_LONGEST_OPENING = 80
_MOST_UNTITLED = 300  # With more paragraphs and no headings, several share an article.
_BREAKS = (
    re.compile(r"\n\n"),
    re.compile(r"\n"),
    re.compile(r"(?<=[.!?;]) (?=\D)"),
    re.compile(r"(?<=[^\d$€£]) (?=\D)"),
)
_END_OF_OPENING = re.compile(r"\n|:\s|(?<=[.!?])\s(?=[A-ZÀ-Ý])")
_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*[.)]|\d{1,2}(?:\.\d{1,2})+|[IVX]+[.)])\s+(?=[A-ZÀ-Ý¿])")
_HAS_DIGIT = re.compile(r"\d")
_BELOW_ANY_HEADING = 100


@dataclass
class Section:
    """A heading with what stands directly under it."""

    path: tuple[str, ...]  # Its parents' headings and its own. Empty before the first heading.
    page: int | None
    paragraphs: list[Paragraph] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    has_children: bool = False


@dataclass(frozen=True)
class Passage:
    key: str  # The same in a newer copy of the source.
    title: str
    place: str  # See `Sourced.source_place`.
    text: str = ""
    sheet: Sheet | None = None  # In place of text.


def find_passages(document: Document, *, name: str, address: str, language: str) -> Iterator[Passage]:
    """`name` serves where the document has no title. `address` is empty unless it is one of several web pages."""
    sections = _sections(document)
    tops = {section.path[0] for section in sections if section.path}
    is_titled = len(tops) == 1 and any(len(section.path) > 1 for section in sections)
    # A site's pages are each about one thing, whereas a file's title is mostly the business's name.
    title = next(iter(tops)) if is_titled else document.title or name
    paths = [section.path[is_titled:] for section in sections]
    if address and is_titled:
        paths = [(title, *path) if not path or not path[-1].endswith("?") else path for path in paths]
    has_no_headings = not tops or (len(tops) == 1 and not is_titled)
    for section, path in zip(sections, paths, strict=True):
        heading = _title(path, title, language)
        key = "\n".join([address, *map(normalize_name, map(_without_number, section.path[is_titled:]))])
        paragraphs = section.paragraphs
        if section.path and _says_something_itself(section, is_in_titles=bool(path)):
            paragraphs = [Paragraph(section.path[-1], section.page), *paragraphs]
        if has_no_headings and sum(len(paragraph.text) for paragraph in paragraphs) > _LONGEST_HEADING:
            yield from _untitled(paragraphs, address, title=section.path[0] if section.path else "")
        else:
            yield from split_text(paragraphs, key=key, title=heading, address=address)
        for grid in section.grids:
            yield Passage(key, heading, address or str(grid.page or ""), sheet=grid.sheet)


def split_text(paragraphs: Sequence[Paragraph], *, key: str, title: str, address: str) -> Iterator[Passage]:
    """One passage, or as few as fit."""
    text, page = "", None
    for paragraph in paragraphs:
        for part in _fitting(paragraph.text):
            if text and len(text) + len(part) + 2 > LONGEST_PASSAGE:
                yield Passage(key, title, address or str(page or ""), text)
                text = ""
            text, page = (f"{text}\n\n{part}", page) if text else (part, paragraph.page)
    if text:
        yield Passage(key, title, address or str(page or ""), text)


def numbered(passages: Sequence[Passage]) -> list[Passage]:
    """With keys and titles that differ, and what every page of a site repeats only once."""
    keys, titles, kept = Counter[object](), Counter[object](), []
    seen: dict[tuple[str, str], Passage] = {}
    for passage in passages:
        is_text, name = passage.sheet is None, normalize_name(passage.title)
        content = passage.text if passage.sheet is None else repr([line.texts for line in passage.sheet.lines])
        if seen.setdefault((name, content), passage) is not passage:
            continue
        keys[is_text, passage.key] += 1
        titles[is_text, name] += 1
        title = f"{passage.title} ({titles[is_text, name]})" if is_text and titles[True, name] > 1 else passage.title
        kept.append(replace(passage, key=f"{passage.key}\n{keys[is_text, passage.key]}", title=title))
    return kept


def _sections(document: Document) -> list[Section]:
    sections = [Section((), None)]
    parents: list[tuple[int, Section]] = []
    for block in _with_questions_as_headings(document):
        if isinstance(block, Heading):
            parents = [(level, parent) for level, parent in parents if level < block.level]
            path = parents[-1][1].path if parents else ()
            if parents:
                parents[-1][1].has_children = True
            sections.append(Section((*path, block.text), block.page))
            parents.append((block.level, sections[-1]))
        elif isinstance(block, Grid):
            sections[-1].grids.append(block)
        else:
            sections[-1].paragraphs.append(block)
    return sections


def _with_questions_as_headings(document: Document) -> Iterator[Heading | Paragraph | Grid]:
    """A question on a line of its own heads the text after it, and a heading as long as a paragraph is one."""
    for position, block in enumerate(document.blocks):
        if isinstance(block, Grid):
            yield block
        elif isinstance(block, Heading) and len(block.text) <= _LONGEST_HEADING:
            if text := " ".join(normalize_text(block.text).split()):
                yield replace(block, text=text)
        elif text := normalize_text(block.text):
            first, _break, rest = text.partition("\n")
            following = document.blocks[position + 1 : position + 2]
            answer = rest.strip() or next((each.text for each in following if isinstance(each, Paragraph)), "")
            if _is_question(first) and answer and not _is_question(answer.partition("\n")[0]):
                yield Heading(first.strip(), _BELOW_ANY_HEADING, block.page)
                text = rest.strip()
            if text:
                yield Paragraph(text, block.page)


def _is_question(line: str) -> bool:
    return line.rstrip().endswith("?") and len(line) <= _LONGEST_HEADING


def _says_something_itself(section: Section, *, is_in_titles: bool) -> bool:
    """A bold line with nothing under it, or a figure in the document's title."""
    if not (section.paragraphs or section.grids or section.has_children):
        return True
    return not is_in_titles and not section.paragraphs and bool(_HAS_DIGIT.search(section.path[-1]))


def _title(path: tuple[str, ...], document_title: str, language: str) -> str:
    """With its parents, since nothing shows whether "How to prepare" is about one of them. "Price" takes any title."""
    *parents, own = [_without_number(heading).rstrip(": ") or heading for heading in path] or [document_title]
    parents = [parent for parent in parents if not is_title_of_questions(parent) and parent != own]
    if path and not parents and not analyzer_for(language).analyze(words(own)).topics:
        parents = [document_title] if document_title != own and not is_title_of_questions(document_title) else []
    return " – ".join([*parents, own])[-490:]


def _without_number(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def _untitled(paragraphs: Sequence[Paragraph], address: str, *, title: str) -> Iterator[Passage]:
    """Each paragraph under its own first words. A line that ends no sentence stays with what follows it."""
    least = sum(len(each.text) for each in paragraphs) // _MOST_UNTITLED if len(paragraphs) > _MOST_UNTITLED else 0
    groups: list[list[Paragraph]] = []
    size = 0
    for paragraph in paragraphs:
        last = groups[-1][-1].text if groups else ""
        if not groups or (size >= least and (last.endswith((".", "!")) or "\n" in last or last[-1].isdigit())):
            groups.append([])
            size = 0
        groups[-1].append(paragraph)
        size += len(paragraph.text)
    for group in groups:
        opening = _END_OF_OPENING.split(group[0].text.lstrip("-•* "), maxsplit=1)[0]
        # A figure in a title would be one more to keep up to date, and one that is cut short would be wrong.
        before_figures = re.split(r"\S*[\d$€£]", opening, maxsplit=1)[0]
        opening = before_figures if len(before_figures.split()) > 1 else opening
        if len(opening) > _LONGEST_OPENING:
            opening = Truncator(opening[:_LONGEST_OPENING].rpartition(" ")[0] or opening).chars(_LONGEST_OPENING)
        opening = opening.rstrip(" .,:(-–") or group[0].text[:_LONGEST_OPENING]
        heading = f"{title} – {opening}" if title and title != opening else opening
        yield from split_text(group, key=f"{address}\n{normalize_name(opening)}", title=heading, address=address)


def _fitting(text: str) -> Iterator[str]:
    """Cut at the strongest break that is near enough, and never inside a figure."""
    start = 0
    while len(text) - start > LONGEST_PASSAGE:
        earliest, latest = start + LONGEST_PASSAGE // 2, start + LONGEST_PASSAGE
        ends = ([found.end() for found in pattern.finditer(text, earliest, latest)] for pattern in _BREAKS)
        end = next((each[-1] for each in ends if each), text.rfind(" ", earliest, latest) + 1 or latest)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()
