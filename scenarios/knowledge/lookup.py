"""Searches stored articles and tables, for the days that are asked about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from scenarios.embeddings import Embedder
from scenarios.knowledge.indexes import Articles, Tables, articles_in, tables_in
from scenarios.knowledge.periods import Period, last_day_unchanged
from scenarios.knowledge.search import Entry
from scenarios.knowledge.search.tables import IndexedRow
from scenarios.knowledge.table_rows import normalize_name
from scenarios.tools.definitions import ToolOutput

KNOWLEDGE_TOOLS = ("faq_lookup", "table_lookup")
MOST_ARTICLES = 3
MOST_ROWS = 20

CANDIDATES = 50  # Enough that articles for other dates cannot crowd out the ones that hold.
_MOST_ROW_CHARACTERS = 12_000
_MOST_TABLES_NAMED = 30


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What one lookup may see."""

    bases: Sequence[int]
    language: str
    today: date
    asked: Period | None = None  # None for today.
    embed: Embedder = lambda query: None
    unsaved: Entry | None = None  # An article that only this trial sees.

    @property
    def days(self) -> Period:
        return self.asked or Period(self.today, self.today)

    def holds_until(self, quoted: Sequence[Period], rivals: Sequence[Period]) -> date | None:
        """An answer about today also ends when another takes its place."""
        ends = [Period(valid_until=period.valid_until) for period in quoted]
        return last_day_unchanged(ends if self.asked else [*ends, *rivals], self.today)


def look_up_articles(query: str, scope: Scope) -> ToolOutput:
    """The articles that answer `query`, best first. Empty when none does."""
    articles = articles_in(scope.bases, scope.language, scope.unsaved)
    found: list[Entry] = []
    rivals: list[Period] = []
    matches = articles.index.search(query, CANDIDATES, article_similarities(query, scope, articles))
    for name in dict.fromkeys(articles.names[entry.id] for entry in matches):
        if len(found) < MOST_ARTICLES:
            periods = [entry.period for entry in articles.by_name[name]]
            found += [entry for entry in articles.by_name[name] if entry.period.applies(scope.days, periods)]
            rivals += periods
    found = found[:MOST_ARTICLES]
    return ToolOutput(
        list(map(article_as_json, found)),
        article_ids=tuple(entry.id for entry in found),
        holds_until=scope.holds_until([entry.period for entry in found], rivals),
    )


def look_up_rows(query: str, scope: Scope, *, table: str = "") -> ToolOutput:
    """The rows that answer `query`, under their tables' names, and which tables there are."""
    tables = tables_in(scope.bases, scope.language)
    index = tables.index
    named = [listing for listing in index.tables if normalize_name(listing.name) == normalize_name(table)]
    query = query if named else f"{table} {query}".strip()
    match = index.search(query, within=named, similarities=row_similarities(query, scope, tables))
    holding = [found for found in match.rows if found.row.period.applies(scope.days, found.rivals)]
    shown = _within_limits(holding)

    # The guards read this too: under a key that did not say "count", the number could pass for a price.
    result: dict[str, Any] = {"rows": rows_as_json(shown), "left_out_count": len(holding) - len(shown)}
    if shown and match.is_partial:
        result["is_partial_match"] = True
    periods = [period for found in match.rows for period in found.rivals]
    if any(period.last >= scope.today and not period.overlaps(scope.days) for period in periods):
        result["note"] = "Other rows hold on other dates. If the customer means another date, look that date up."
    result["tables"] = {
        listing.name: listing.description or ", ".join(listing.columns)[:200]
        for listing in index.tables[:_MOST_TABLES_NAMED]
    }
    return ToolOutput(
        result,
        table_ids=tuple(dict.fromkeys(found.table.id for found in shown)),
        holds_until=scope.holds_until([found.row.period for found in shown], periods),
    )


def found_nothing(result: Any) -> bool:
    return result == [] or (isinstance(result, dict) and result.get("rows") == {})


def article_as_json(entry: Entry) -> dict[str, str]:
    return {"question": entry.question, "answer": entry.answer, **entry.period.as_json()}


def rows_as_json(shown: Iterable[IndexedRow]) -> dict[str, list[dict[str, str]]]:
    rows: dict[str, list[dict[str, str]]] = defaultdict(list)
    for found in shown:
        cells = {column: cell for column, cell in zip(found.table.columns, found.row.cells, strict=True) if cell}
        rows[found.table.name].append(cells | found.row.period.as_json())
    return dict(rows)


def article_similarities(query: str, scope: Scope, articles: Articles) -> dict[int, float] | None:
    if not (articles.entries and (embedding := scope.embed(query))):
        return None
    cosines = articles.vectors.similarities(embedding, (entry.text for entry in articles.entries.values()))
    if scope.unsaved and (own := scope.embed(scope.unsaved.text)) and own.model == embedding.model:
        cosines[scope.unsaved.text] = float(own.vector @ embedding.vector)  # Its vector is not stored.
    return {pk: cosines[entry.text] for pk, entry in articles.entries.items() if entry.text in cosines}


def row_similarities(query: str, scope: Scope, tables: Tables) -> dict[str, float] | None:
    embedding = scope.embed(query) if tables.index.rows else None
    return tables.vectors.similarities(embedding, tables.index.texts) if embedding else None


def _within_limits(rows: list[IndexedRow]) -> list[IndexedRow]:
    characters = 0
    for count, found in enumerate(rows[:MOST_ROWS]):
        characters += sum(map(len, (*found.table.columns, *found.row.cells)))
        if count and characters > _MOST_ROW_CHARACTERS:
            return rows[:count]
    return rows[:MOST_ROWS]
