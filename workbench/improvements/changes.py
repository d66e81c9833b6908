"""A proposed change as plain data, and how it fits what staff have edited since it was proposed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.translation import gettext as _
from rapidfuzz.distance import Indel

CHANGEABLE_FIELDS = ("instructions", "keywords", "examples")

_BREAK = re.compile(r"(\s*\n\s*|(?<=[.!?]) +)")


class OutOfDate(Exception):
    """What the change was made against has since been edited in the same place. The message is for staff."""


@dataclass(frozen=True)
class ArticleChange:
    """The whole article, as it would be."""

    question: str
    answer: str
    phrasings: tuple[str, ...] = ()
    base_id: int | None = None  # None if the inbox has no knowledge base yet.
    article_id: int | None = None  # None for a new article.

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ArticleChange":
        return cls(**{**stored, "phrasings": tuple(stored["phrasings"])})

    @classmethod
    def from_article(cls, article: Any) -> "ArticleChange":
        return cls(article.question, article.answer, tuple(article.phrasings), article.knowledge_base_id, article.pk)


@dataclass(frozen=True)
class Change:
    """Either an article, or some of `CHANGEABLE_FIELDS` of one scenario."""

    article: ArticleChange | None = None
    scenario_id: int | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)  # Their whole new values.
    article_before: ArticleChange | None = None  # None for a new article.
    fields_before: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.article != self.article_before or self.fields != self.fields_before


def fit_fields(change: Change, content: Any) -> dict[str, Any]:
    """The changed fields of `content`, a draft or a version as it is now, with the change made. Raises `OutOfDate`."""
    fitted: dict[str, Any] = {}
    for name, after in change.fields.items():
        before, present = change.fields_before[name], getattr(content, name)
        merge = _merge_text if name == "instructions" else _merge_items
        fitted[name] = merge(before, after, present)
    return fitted


def fit_article(change: Change, article: Any) -> ArticleChange:
    """`article` is the edited one as it is now, or None if it is new or has been deleted. Raises `OutOfDate`."""
    before, after = change.article_before, change.article
    if after is None:
        raise ValueError("This change is to a scenario.")
    if before is None:
        return after
    if article is None:
        raise OutOfDate(_("The article has been deleted since this was proposed. Ask for a new proposal."))
    present = ArticleChange.from_article(article)
    return replace(
        present,
        question=_merge_text(before.question, after.question, present.question),
        answer=_merge_text(before.answer, after.answer, present.answer),
        phrasings=tuple(_merge_items(before.phrasings, after.phrasings, present.phrasings)),
    )


def _merge_items(before: Sequence[str], after: Sequence[str], present: Sequence[str]) -> list[str]:
    kept = [item for item in present if item in after or item not in before]
    return list(dict.fromkeys([*kept, *(item for item in after if item not in before)]))


def _merge_text(before: str, after: str, present: str) -> str:
    """A three-way merge, sentence by sentence."""
    if present in (before, after) or before == after:
        return present if before == after else after
    base, ours, theirs = map(_split, (before, after, present))
    original, merged, position = [sentence for sentence, _gap in base], [], 0
    for start, end, sentences in sorted(_edits(original, ours) | _edits(original, theirs)):
        if start < position:
            raise OutOfDate(_("That part of the text has been edited since this was proposed. Ask for a new proposal."))
        merged += [*original[position:start], *sentences]
        position = end
    gaps = dict([*base, *ours, *theirs, *(pair for pair in ours if pair not in base and pair[1])])
    return "".join((gaps[sentence] or " ") + sentence for sentence in [*merged, *original[position:]]).strip()


def _edits(original: list[str], edited: list[tuple[str, str]]) -> set[tuple[int, int, tuple[str, ...]]]:
    """Each stretch of `original` that was replaced, with what replaces it."""
    sentences = [sentence for sentence, _gap in edited]
    edits: list[tuple[int, int, tuple[str, ...]]] = []
    for step in Indel.opcodes(original, sentences):
        if step.tag != "equal":
            start, _end, added = edits.pop() if edits and edits[-1][1] == step.src_start else (step.src_start, 0, ())
            edits.append((start, step.src_end, (*added, *sentences[step.dest_start : step.dest_end])))
    return set(edits)


def _split(text: str) -> list[tuple[str, str]]:
    """Each sentence, with the spaces before it."""
    parts = ["", *_BREAK.split(text.strip())]
    return list(zip(parts[1::2], parts[::2], strict=True))
