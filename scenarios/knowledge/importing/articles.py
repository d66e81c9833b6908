"""Reads a sheet of articles. An article is known by its question and its dates."""

import dataclasses
import re
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import normalize_text
from scenarios.knowledge.export import field_titles
from scenarios.knowledge.importing.layout import Layout
from scenarios.knowledge.importing.plan import Item, pair_items
from scenarios.knowledge.importing.records import DATE_ROLES, SKIP, Record, Records
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, KnowledgeBase
from scenarios.models.table import in_row
from scenarios.text.languages import field_headed

MOST_ARTICLES = 2000

_BETWEEN_PHRASINGS = re.compile(r"\n|\s\|\s|(?<=\?)\s*[;,|]")


def without_titles(layout: Layout) -> Layout:
    """A cell merged across the question and the answer names a group of articles, and is not one."""
    titles = {
        line.number for line in layout.lines if len(line.texts) == 1 and any(c.is_merged_left for c in line.cells)
    }
    return dataclasses.replace(layout, lines=[line for line in layout.lines if line.number not in titles])


def guess_article_roles(layout: Layout) -> dict[int, str]:
    if not layout.headings.cells and len(layout.columns) == 2 and layout.columns[0].sample.endswith("?"):
        return {layout.columns[0].index: "question", layout.columns[1].index: "answer"}
    roles = {
        column.index: SKIP if column.is_hidden else field_headed(column.heading) or ("" if column.sample else SKIP)
        for column in layout.columns
    }
    if {"question", "answer"} <= set(roles.values()):  # The rest are categories, authors and the like.
        roles |= {column.index: SKIP for column in layout.columns if column.heading and not roles[column.index]}
    return roles


class ReadArticle(NamedTuple):
    stored: Article | None  # The one with its question.
    updated: Article  # That one, keeping what the file has no column for.
    fresh: Article  # With only what the file gives.


def read_articles(
    base: KnowledgeBase, records: Records, stored: Sequence[Article], *, ignore_dates: bool
) -> tuple[list[ReadArticle], list[str]]:
    """The articles, and the problems that forbid importing them."""
    if not {"question", "answer"} <= set(records.roles):
        return [], [_("Choose the column with the questions and the column with the answers."), *records.problems]
    if len(records.rows) > MOST_ARTICLES:
        return [], [_("A file may hold up to %(limit)s articles.") % {"limit": MOST_ARTICLES}]
    incoming = [Item(normalize_name(row.texts["question"]), row.period, row.texts["answer"]) for row in records.rows]
    pairs = pair_items(
        incoming,
        [
            Item(normalize_name(normalize_text(article.question)), article.period, normalize_text(article.answer))
            for article in stored
        ],
        ignore_dates=ignore_dates or set(DATE_ROLES).isdisjoint(records.roles),
    )
    articles, problems = [], [*records.problems]
    first_with: dict[object, int] = {}
    for position, (record, item) in enumerate(zip(records.rows, incoming, strict=True)):
        before = stored[pairs[position]] if position in pairs else None
        twin = first_with.setdefault((item.name, item.period), position)
        if twin != position and item.name and not before:
            if incoming[twin] != item:
                problem = _("Row %(row)s has the same question with another answer. Keep only one of them.")
                problems.append(in_row(record.number, problem % {"row": records.rows[twin].number}))
            continue
        fresh = _updated(Article(knowledge_base=base), record, records)
        after = _updated(copy(before), record, records) if before else fresh
        problems += [in_row(record.number, problem) for problem in _problems(after)]
        articles.append(ReadArticle(before, after, fresh))
    return articles, problems


def _updated(article: Article, record: Record, records: Records) -> Article:
    """Text that differs only in what a spreadsheet cannot keep is left alone."""
    if record.texts["question"] != normalize_text(article.question):
        article.question = " ".join(record.texts["question"].split())
    if record.texts["answer"] != normalize_text(article.answer):
        article.answer = record.texts["answer"]
    if (phrasings := record.texts.get("phrasings")) not in (None, normalize_text("\n".join(article.phrasings))):
        parts = (part.strip() for part in _BETWEEN_PHRASINGS.split(phrasings or ""))
        article.phrasings = list(dict.fromkeys(filter(None, parts)))
    period = records.period(record, article.period)
    article.valid_from, article.valid_until = period.valid_from, period.valid_until
    return article


def _problems(article: Article) -> list[str]:
    if not article.question or not article.answer:
        return [_("The answer is missing.") if article.question else _("The question is missing.")]
    try:
        article.full_clean(exclude=["knowledge_base", "source"], validate_unique=False)
    except ValidationError as error:
        return [f"{field_titles()[name]}: {' '.join(messages)}" for name, messages in error.message_dict.items()]
    return []
