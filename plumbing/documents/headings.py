"""Finds which lines are headings: by the file's own word, by their looks, or by their wording."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from plumbing.documents.blocks import Grid
from plumbing.documents.passages import PRICE, Item, Passage, Scope
from plumbing.text import fold

_LONGEST_TITLE, _LONGEST_QUESTION = 100, 250
_LONG_SECTION = 800  # Characters. A shorter one makes a good article as it is.
_LARGER = 1.12

_ASKED = re.compile(r"(?:P|Q|Pergunta|Pregunta|Question) ?\d{0,3} ?(?::|[.)–-] ) *(?=\S)", re.IGNORECASE)
_ANSWERED = re.compile(r"(?:R|A|Resp\.?|Resposta|Respuesta|Answer) ?\d{0,3} ?(?::|[.)–-] ) *(?=\S)", re.IGNORECASE)
_QUESTION_END = re.compile(r"\?[^\w(]{0,6}$")
_SENTENCE_BREAK = re.compile(r"[a-zà-ÿ]{4}[.!] ")
_LEAD_IN = re.compile(r"([^:.!?\t]{3,40}):\s+(?=\S)|([^.!?\t]{8,150}\?)\s+(?=\S)")
_LONG_WORD = re.compile(r"[^\W\d]{4,}")
_NUMBERING = re.compile(r"\s*(\d+(?:\.\d+)*)[.)]?(?: [-–])? ")
_CONTACT = re.compile(r"\d{4}[- ]?\d{3}|\d ?h\b|\dh\d|\d:\d\d|\d ?[ap]m\b|\d%|@|://", re.IGNORECASE)
_PRICE_WORDS = re.compile(r"\b(?:R|US|a partir de|apenas|por|de|from|only|per|m[eê]s|month|mo|ano|year)\b|/ ?\w+", re.I)
# These belong to the section that they stand in.
_REMARKS = {"atencao", "importante", "obs", "observacao", "observacoes", "nota", "aviso", "dica", "exemplo", "atencion"}
_REMARKS |= {"note", "important", "warning", "attention", "tip", "example", "sim", "nao", "yes", "no", "ou", "or"}


class Rank(NamedTuple):
    """A heading covers those that follow it with a greater rank."""

    kind: int
    order: tuple[float, ...] = ()


DECLARED, BY_LOOKS, BY_WORDING, QUESTION, LABEL = range(5)


class Title(NamedTuple):
    passage: Passage
    rank: Rank


def mark_titles(items: list[Item]) -> list[Item | Title]:
    marked = _mark_evident(items)
    starts = [index for index, item in enumerate(marked) if isinstance(item, Title)]
    result: list[Item | Title] = []
    for start, end in pairwise(sorted({0, *starts, len(marked)})):
        section, head = marked[start:end], marked[start]
        length = sum(len(item.text) for item in section if isinstance(item, Passage))
        is_answer = isinstance(head, Title) and (head.rank.kind == LABEL or is_question(head.passage.words))
        is_only = not isinstance(head, Title) or len(starts) == 1
        result += _mark_by_wording(section) if not is_answer and (is_only or length > _LONG_SECTION) else section
    return result


def is_question(text: str) -> bool:
    return len(text) <= _LONGEST_QUESTION and bool(_QUESTION_END.search(text))


def is_only_price(text: str) -> bool:
    return bool(PRICE.search(text)) and not re.search(r"[^\W\d]{3}", _PRICE_WORDS.sub("", text))


def _mark_evident(items: list[Item]) -> list[Item | Title]:
    looks = _Looks([item for item in items if isinstance(item, Passage)])
    items = _split_answers(items)
    marked: list[Item | Title] = []
    panels: list[bool] = []  # For each open scope, whether it is a folded panel.
    for index, item in enumerate(items):
        if item is Scope.START:
            panels.append(False)
        elif item is Scope.END:
            panels.pop()
        if not isinstance(item, Passage):
            marked.append(item)
            continue
        before = marked[-1] if marked else None
        after = next((other for other in items[index + 1 : index + 9] if not isinstance(other, Scope)), None)
        follows_question = isinstance(before, Title) and is_question(before.passage.words)
        rank = None
        if item.is_label:
            panels[-1] = True
            rank = Rank(LABEL, (sum(panels),))
        elif item.level is not None:
            if len(item.words) <= _LONGEST_QUESTION and not is_only_price(item.words):
                rank = Rank(LABEL, (sum(panels), item.level)) if any(panels) else Rank(DECLARED, (item.level,))
        elif after and not follows_question and _stands_alone(before, item, after):
            rank = looks.rank(item)
            if rank and any(panels):
                rank = Rank(LABEL, (sum(panels), 9)) if is_question(item.words) else None
        marked.append(Title(item, rank) if rank else item)
    return _without_empty_titles(marked)


def _split_answers(items: list[Item]) -> list[Item]:
    """Take off "Q:" and "A:", and put a bold question that is answered on its own line on a line of its own."""
    result: list[Item] = []
    for item, after in pairwise([*items, None]):
        if not isinstance(item, Passage):
            result += [item] if item else []
            continue
        before = result[-1] if result else None
        is_answered = isinstance(after, Passage) and _ANSWERED.match(after.text)
        if (asked := _ASKED.match(item.text)) and ("?" in item.text or is_answered):
            item = replace(_after(item, asked.end()), starts_paragraph=True)
            question, mark, rest = item.text.partition("? ")
            if mark and not is_answered and not is_question(rest):
                result.append(Passage(f"{question}?", marker=item.marker))
                item = _without_answer_mark(replace(_after(item, len(question) + 2), marker=""))
            elif not is_question(item.words) and item.level is None:
                result.append(replace(item, is_asked=True))
                continue
        elif isinstance(before, Passage) and (before.is_asked or is_question(before.words)):
            item = _without_answer_mark(item)
        elif item.level is None and not item.is_bold and is_question(lead := item.text[: item.bold_length]):
            result.append(Passage(lead, marker=item.marker, bold_length=len(lead), size=item.size))
            item = _without_answer_mark(replace(_after(item, len(lead)), marker=""))
        result.append(item)
    return result


def _without_answer_mark(line: Passage) -> Passage:
    found = _ANSWERED.match(line.text)
    is_street = found and found[0].startswith("R. ") and re.match(r"[^.]{3,40}, (?:n\S* )?\d", line.text[found.end() :])
    return _after(line, found.end()) if found and not is_street and not found[0].startswith("A)") else line


def _after(line: Passage, start: int) -> Passage:
    return replace(line, text=line.text[start:].lstrip(), bold_length=max(line.bold_length - start, 0))


def _stands_alone(before: Item | Title | None, line: Passage, after: Item | Title) -> bool:
    """Whether it is neither part of a longer sentence nor one of a list of its like."""
    may_continue = not (line.starts_paragraph or line.marker or line.is_bold)
    if may_continue and isinstance(before, Passage) and before.text.endswith(","):
        return False
    if line.marker and isinstance(after, Passage) and _marker_shape(after.marker) == _marker_shape(line.marker):
        return False
    return "\t" not in line.text.strip()


def _marker_shape(marker: str) -> str:
    return re.sub(r"[a-zA-Z]+", "a", re.sub(r"\d+", "1", marker))


class _Looks:
    """Compares a line with the document's ordinary text."""

    def __init__(self, lines: list[Passage]) -> None:
        body = [line for line in lines if line.level is None]
        sizes = Counter[float]()
        for line in body:
            sizes[line.size] += len(line.text)
        most = sizes.total() * 0.8
        self._size = max(sizes, key=lambda size: sizes[size], default=0)
        self._bold_counts = sum(len(line.text) for line in body if line.is_bold) < most
        self._capitals_count = sum(len(line.text) for line in body if line.text.isupper()) < most
        self._levels = {line.size: line.level for line in lines if line.level and line.size > self._size}

    def rank(self, line: Passage) -> Rank | None:
        words = line.words
        is_larger = line.size >= self._size * _LARGER > 0
        is_bold = line.is_bold and self._bold_counts
        is_capitals = self._capitals_count and words.isupper() and bool(_LONG_WORD.search(words) or words == "FAQ")
        stands_out = is_larger or is_bold or is_capitals or line.is_underlined
        if line.is_asked or is_question(words):
            if not (stands_out or line.is_asked) and _SENTENCE_BREAK.search(words) and len(words) > _LONGEST_TITLE:
                return None
            return Rank(QUESTION)
        if not stands_out or not _may_be_title(line) or (len(words.split()) > 8 and not (is_bold or is_larger)):
            return None
        if line.marker and not line.marker.strip()[0].isalnum():
            return None
        if is_larger and line.size in self._levels:  # Made by hand to look like the headings that have a style.
            return Rank(DECLARED, (self._levels[line.size],))
        size = line.size if is_larger else self._size
        return Rank(BY_LOOKS, (-size, not is_capitals, not is_bold, _depth(line)))


def _may_be_title(line: Passage) -> bool:
    words = line.words
    if len(words) > _LONGEST_TITLE or not re.search(r"[^\W\d]{2}", words) or words.endswith((",", ";")):
        return False
    if words.endswith((".", "!")) and len(words.split()) > 3:
        return False
    return not (PRICE.search(words) or _CONTACT.search(words) or fold(words).strip(" :.!") in _REMARKS)


def _depth(line: Passage) -> int:
    found = _NUMBERING.match(line.marker + line.text)
    return found[1].count(".") + 1 if found else 1


def _without_empty_titles(marked: list[Item | Title]) -> list[Item | Title]:
    """A line that looks like a heading but covers nothing is text, unless it opens the document."""
    result = list(marked)
    places = [index for index, item in enumerate(marked) if not isinstance(item, Scope)]
    for rank, run in groupby(places, key=lambda index: getattr(marked[index], "rank", None)):
        titles = {index: title for index in run if isinstance(title := marked[index], Title)}
        if not rank or rank.kind in (DECLARED, LABEL) or len(titles) < 2:
            continue
        first, *others = titles
        if rank.kind == QUESTION:  # Several ways to ask, with one answer.
            joined = " ".join(title.passage.text for title in titles.values())
            if len(joined) <= _LONGEST_QUESTION and others[-1] - first == len(others):
                result[first] = Title(replace(titles[first].passage, text=joined), rank)
                result[first + 1 : others[-1] + 1] = [Passage("")] * len(others)
                continue
        elif first == places[0]:
            result[first] = Title(titles[first].passage, Rank(DECLARED, (0,)))
            others.pop()
        elif len(others) == 1:  # A group's name above its first member, or a remark above the next heading.
            others = [first] if len(titles[first].passage.text.split()) > 3 else []
        for index in others:  # A heading above a list that is written as it is.
            result[index] = titles[index].passage
    return [item for item in result if not isinstance(item, Passage) or item.text]


def _mark_by_wording(section: list[Item | Title]) -> list[Item | Title]:
    """In text that nothing else divides: "Parking:", "Parking: it is free…", and short lines above sentences."""
    result: list[Item | Title] = []
    for index, item in enumerate(section):
        before = result[-1] if result else None
        after = section[index + 1] if index + 1 < len(section) else None
        is_first_of_section = isinstance(before, Title) and index > 1
        if not isinstance(item, Passage) or is_first_of_section:
            result.append(item)
        elif isinstance(after, Passage | Grid) and _is_plain_title(before, item, after):
            result.append(Title(item, Rank(BY_WORDING, (_depth(item),))))
        elif split := _split_lead_in(item):
            result += [Title(split[0], Rank(BY_WORDING, (9,))), split[1]]
        else:
            result.append(item)
    count = sum(isinstance(item, Title) for item in result)
    has_head = isinstance(section[0], Title)
    return result if count - has_head >= 2 or (not has_head and isinstance(result[0], Title)) else section


def _is_plain_title(before: Item | Title | None, line: Passage, after: Passage | Grid) -> bool:
    words = line.words
    if len(words.split()) > 6 or words[:1].islower() or not _may_be_title(line):
        return False
    if not _stands_alone(before, line, after) or (line.marker and not line.marker.strip()[0].isdigit()):
        return False
    if words.endswith(":"):
        return True
    if words.endswith((".", "!")) or ":" in words or re.search(r"\d", _NUMBERING.sub("", words, 1)):
        return False
    if isinstance(before, Passage) and before.text[-1].isalpha() and len(before.text) < 40 and not before.marker:
        is_set_apart = line.starts_paragraph and not getattr(after, "starts_paragraph", False)
        if not is_set_apart:  # The last of a list with no bullets.
            return False
    if isinstance(after, Grid):
        return True
    is_one_list = line.marker and after.marker.strip()[:1].isalnum()  # Numbered at two depths.
    if after.marker and not is_one_list:
        return True
    return len(after.text) > 60 or after.text.endswith((".", "!")) or any(map(str.isdigit, after.text))


def _split_lead_in(line: Passage) -> tuple[Passage, Passage] | None:
    if line.marker and not line.marker.strip()[0].isdigit():
        return None
    lead = line.text[: line.bold_length]
    if lead.endswith((":", ".", "-", "–", "—")) and not line.is_bold and len(lead) <= 60:
        title, end = lead.rstrip(":.-–— "), len(lead)
    elif (found := _LEAD_IN.match(line.text)) and (found[2] or len(found[1].split()) <= 4):
        title, end = found[1] or found[2], found.end()
    else:
        return None
    heading, rest = Passage(title, marker=line.marker), replace(_after(line, end), marker="", starts_paragraph=True)
    # "Monday: 9 to 5" and "Haircut: $50" are lines of a list.
    is_sentence = is_question(title) or len(_LONG_WORD.findall(rest.words)) >= (2 if rest.words[-1:] == "." else 4)
    return (heading, rest) if is_sentence and _may_be_title(heading) and not title[0].islower() else None
