"""Turns the figures' rows into numbers, each with the address of the conversations behind it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from statistics import median
from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, QuerySet

from conversations.models import Conversation
from plumbing.admin.display import list_url
from workbench.dashboard import sources
from workbench.dashboard.figures import PARAMETER, FigureSelection, Source
from workbench.dashboard.query_plans import force_index_scans
from workbench.dashboard.scope import FigureScope

Row = dict[str, Any]

# One query a source. Messages and tool calls are added up by conversation before they leave the database.
_READERS: dict[Source, Callable[[QuerySet[Any]], QuerySet[Any, Any]]] = {
    sources.customer_messages: lambda rows: rows.values("conversation", "slot").distinct(),
    sources.conversation_handlers: lambda rows: rows.values("conversation", "outcome"),
    sources.first_replies: lambda rows: rows.values("conversation", "wait", "band"),
    sources.handoffs: lambda rows: rows.values("conversation", "slot", "reason", "wait", "band"),
    sources.held_replies: lambda rows: rows.values("conversation", "attempt", "guard", "is_corrected", "is_wrong"),
    sources.tool_calls: lambda rows: rows.values("conversation", "tool", "status").annotate(times=Count("pk")),
    sources.goals: lambda rows: rows.values("conversation"),
    sources.model_uses: lambda rows: rows.values(
        *(
            "conversation",
            "slot",
            "tokens_in",
            "tokens_out",
            "cached",
            "calls",
            "last_provider",
            "has_tokens",
            "is_outside",
        )
    ),
}


@dataclass(frozen=True)
class FigureRows:
    selection: FigureSelection
    rows: list[Row]

    @property
    def url(self) -> str:
        return f"{list_url(Conversation)}?{urlencode({PARAMETER: self.selection.write()}, safe=':')}"

    @property
    def conversations(self) -> int:
        """How many the list at `url` holds."""
        return self.distinct("conversation")

    @property
    def name(self) -> str:
        figure, part = self.selection.figure, self.selection.part
        return str(figure.breakdown.name_of(part) if figure.breakdown and part is not None else figure.title)

    @property
    def median_wait(self) -> timedelta | None:
        waits = [row["wait"] for row in self.rows if row["wait"] is not None]
        return median(waits) if waits else None

    def distinct(self, column: str) -> int:
        return len({row[column] for row in self.rows})

    def sum(self, *columns: str) -> int:
        return sum(row[column] for row in self.rows for column in columns)

    def part(self, part: str) -> "FigureRows":
        selection = replace(self.selection, part=part)
        return FigureRows(selection, _matching(self.rows, selection))

    def parts(self) -> list["FigureRows"]:
        """The parts of the breakdown that have rows."""
        breakdown = self.selection.figure.breakdown
        groups = self._grouped(breakdown.column) if breakdown else {}
        return [FigureRows(replace(self.selection, part=part), rows) for part, rows in sorted(groups.items())]

    def by_day(self) -> dict[date, "FigureRows"]:
        groups, scope = self._grouped("slot"), self.selection.scope
        return {
            day: FigureRows(replace(self.selection, scope=FigureScope(scope.inboxes, day, day)), groups[day])
            for day in scope.days
        }

    def by_hour(self) -> dict[int, "FigureRows"]:
        """The rows of a one-day scope by hour. No list is narrower than a day, so these have no URL of their own."""
        groups = self._grouped("slot")
        return {hour: FigureRows(self.selection, groups[hour]) for hour in range(24)}

    def _grouped(self, column: str) -> dict[Any, list[Row]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[row[column]].append(row)
        return groups


def count_figures(scope: FigureScope, names: Iterable[str]) -> dict[str, FigureRows]:
    """The rows of each of these figures."""
    selections = [FigureSelection(name, scope) for name in names]
    needed = dict.fromkeys(selection.figure.source for selection in selections)
    with force_index_scans():
        rows = {source: list(_READERS[source](source(scope))) for source in needed}
    return {each.name: FigureRows(each, _matching(rows[each.figure.source], each)) for each in selections}


def _matching(rows: list[Row], selection: FigureSelection) -> list[Row]:
    conditions = selection.figure.conditions(selection.part).items()
    return [row for row in rows if conditions <= row.items()]
