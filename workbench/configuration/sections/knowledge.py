import json
from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import date, datetime
from typing import Any

from django.core.exceptions import ValidationError

from scenarios.knowledge.periods import ALWAYS
from scenarios.knowledge.table_rows import Row
from scenarios.models import Article, KnowledgeBase, Table
from scenarios.models.table import validate_grid
from workbench.configuration.keys import Key, Values, model_keys, parse_list, parse_mapping, parse_text, parse_texts
from workbench.configuration.parser import ParsedMapping
from workbench.configuration.problems import BadValue, Place
from workbench.configuration.sections.base import Section
from workbench.configuration.sections.knowledge_sources import SOURCES, comparable_sources, read_sources, save_sources


def _parse_date(raw: Any, place: Place) -> str:
    try:
        return date.fromisoformat(parse_text(raw, place)).isoformat()
    except ValueError:
        raise BadValue("Expected a real date, year first, such as 2030-01-31.") from None


def _parse_cells(raw: Any, place: Place) -> list[str]:
    return ["" if cell is None else parse_text(cell, place) for cell in parse_list(raw, place)]


def _parse_rows(raw: Any, place: Place) -> list[Any]:
    rows = []
    for index, item in enumerate(parse_list(raw, place)):
        record = ParsedMapping([("cells", item)]) if isinstance(item, list) else item
        values = parse_mapping(record, ROW_KEYS, place.item(index))
        if "cells" in values:
            rows.append(Row.from_json(values))
    return list(map(_written, rows))


def _written(row: Row) -> Any:
    """A row with no dates is just the list of its cells."""
    return list(row.cells) if row.period == ALWAYS else row.as_json()


def _rows_of(table: Values) -> list[Row]:
    return [Row(tuple(row)) if isinstance(row, list) else Row.from_json(row) for row in table["rows"]]


DATE_KEYS = dict.fromkeys(["valid_from", "valid_until"], Key(_parse_date))
ARTICLE_KEYS = model_keys(Article, without=["knowledge_base", *DATE_KEYS]) | DATE_KEYS
ROW_KEYS = {"cells": Key(_parse_cells, is_required=True)} | DATE_KEYS
TABLE_KEYS = model_keys(Table, without=["knowledge_base", "columns", "rows"]) | {
    "columns": Key(parse_texts, is_required=True),
    "rows": Key(_parse_rows, []),
}


def _parse_tables(raw: Any, place: Place) -> list[Values]:
    tables: list[Values] = []
    for index, item in enumerate(parse_list(raw, place)):
        values = parse_mapping(item, TABLE_KEYS, here := place.item(index))
        if values.keys() != TABLE_KEYS.keys():
            continue
        if any(values["name"] == table["name"] for table in tables):
            here.at("name").report("Another table of this knowledge base has this name.")
        try:
            Table(name=values["name"], description=values["description"]).clean_fields(exclude=["knowledge_base"])
            validate_grid(values["columns"], _rows_of(values))
        except ValidationError as error:
            here.report_invalid(ValidationError(error.update_error_dict({})))
        tables.append(values)
    return tables


def _parse_articles(raw: Any, place: Place) -> list[Values]:
    articles = []
    for index, item in enumerate(parse_list(raw, place)):
        values = parse_mapping(item, ARTICLE_KEYS, place.item(index))
        try:
            Article(**values).full_clean(exclude={"knowledge_base", *ARTICLE_KEYS} - set(values))
        except ValidationError as error:
            place.item(index).report_invalid(error)
        articles.append(values)
    return articles


class Knowledge(Section[KnowledgeBase]):
    """The lists of articles and tables are the base's whole content, in no particular order."""

    name = "knowledge"
    model = KnowledgeBase
    extra_keys = {
        "articles": Key(_parse_articles, is_required=True, item_keys=ARTICLE_KEYS),
        "tables": Key(_parse_tables, [], item_keys=TABLE_KEYS),
        "sources": SOURCES,
    }

    def read(self, row: KnowledgeBase) -> Values:
        return super().read(row) | {
            "articles": [_read_article(article) for article in row.articles.all()],
            "tables": [_read_table(table) for table in row.tables.all()],
            "sources": read_sources(row),
        }

    def comparable(self, name: str, value: Any) -> Any:
        if name == "sources":
            return comparable_sources(value)
        if name == "tables":
            return sorted(value, key=lambda table: table["name"])
        return sorted(map(_whole_article, value)) if name == "articles" else value

    def save(self, row: KnowledgeBase, values: Values, changed: Collection[str], *, now: datetime) -> None:
        super().save(row, values, changed, now=now)
        # Saving an article makes every lookup that quoted it stale, so those that are the same are left alone.
        _same, wanted, stored = _pair(values["articles"], list(row.articles.all()), by=_whole_article)
        edited, added, removed = _pair(wanted, stored, by=lambda article: article["question"])
        row.articles.filter(pk__in=[article.pk for article in removed]).delete()
        for article_values, article in edited:
            for name, value in article_values.items():
                setattr(article, name, value)
            article.save()
        Article.objects.bulk_create(Article(knowledge_base=row, **article_values) for article_values in added)
        _save_tables(row, values["tables"])
        if "sources" in changed:
            save_sources(row, values["sources"])


def _save_tables(base: KnowledgeBase, tables: list[Values]) -> None:
    base.tables.exclude(name__in=[values["name"] for values in tables]).delete()
    unchanged = [_read_table(table) for table in base.tables.all()]
    for values in tables:
        if values not in unchanged:
            rows = [row.as_json() for row in _rows_of(values)]
            base.tables.update_or_create(name=values["name"], defaults=values | {"rows": rows})


def _read_table(table: Table) -> Values:
    return {name: getattr(table, name) for name in TABLE_KEYS} | {"rows": list(map(_written, table.read_rows()))}


def _read_article(article: Article) -> Values:
    return {name: getattr(article, name) for name in ARTICLE_KEYS} | article.period.as_json()


def _whole_article(values: Values) -> str:
    stated = {name: value for name, value in values.items() if value != ARTICLE_KEYS[name].default}
    return json.dumps(stated, sort_keys=True)


def _pair(
    wanted: list[Values], stored: list[Article], *, by: Callable[[Values], str]
) -> tuple[list[tuple[Values, Article]], list[Values], list[Article]]:
    """The pairs that agree `by`, and what is left over on each side."""
    candidates = defaultdict(list)
    for article in stored:
        candidates[by(_read_article(article))].append(article)
    pairs, unpaired = [], []
    for values in wanted:
        if matches := candidates[by(values)]:
            pairs.append((values, matches.pop(0)))
        else:
            unpaired.append(values)
    return pairs, unpaired, [article for matches in candidates.values() for article in matches]
