"""The dashboard's panels for the requested inbox and period: a card for each subject."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, QueryDict
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from conversations.models import Inbox
from plumbing.admin.display import Tone
from workbench.dashboard import charts
from workbench.dashboard.charts import Point
from workbench.dashboard.counts import FigureRows, count_figures
from workbench.dashboard.figures import FIGURES
from workbench.dashboard.formats import (
    format_conversation_count,
    format_duration,
    format_number,
    format_short_number,
)
from workbench.dashboard.scope import FigureScope
from workbench.dashboard.sources import HandledBy, WaitBand

_PERIODS = ("1", "7", "30", "90")
_USUAL_PERIOD = "7"
_MOST_DAYS_BACK = 90
_MOST_TOOLS_SHOWN = 12  # An agent can make up names without end.
_TONES: dict[str, Tone] = {
    HandledBy.PERSON: "warning",
    HandledBy.NEITHER: "info",
    WaitBand.OPEN: "warning",
    WaitBand.CLOSED: "info",
}

Figures = dict[str, FigureRows]
Measure = Callable[[FigureRows], int]


def read_scope(query: QueryDict, inboxes: Sequence[Inbox], *, now: datetime) -> tuple[FigureScope, list[str]]:
    """What the address asks for, and what could not be granted. `inboxes` are all those in the person's reach."""
    days, inbox_id, problems = query.get("days") or _USUAL_PERIOD, query.get("inbox", ""), []
    if days not in _PERIODS:
        problems.append(_("The figures cover 1, 7, 30 or 90 days. These are for the last 7."))
        days = _USUAL_PERIOD
    chosen = [inbox for inbox in inboxes if str(inbox.pk) == inbox_id]
    if inbox_id and not chosen:
        problems.append(_("That inbox doesn’t exist any more, or is not yours. These are all of yours."))
    scope = FigureScope.last_days(int(days), chosen or inboxes, now=now)
    if until := query.get("until"):  # The weekly e-mail's link.
        earlier = {str(scope.last_day - timedelta(days=n)): timedelta(days=n) for n in range(_MOST_DAYS_BACK)}
        if until in earlier:
            scope = FigureScope(scope.inboxes, scope.first_day - earlier[until], scope.last_day - earlier[until])
        else:
            problems.append(_("That date is not among the last 90 days. These figures run until today."))
    return scope, problems


def overview_context(request: HttpRequest, inboxes: Sequence[Inbox], *, now: datetime) -> dict[str, Any]:
    scope, problems = read_scope(request.GET, inboxes, now=now)
    for problem in problems:
        messages.warning(request, problem)
    figures = count_figures(scope, [name for name, figure in FIGURES.items() if figure.is_for(request.user)])
    return {
        "days": str(len(scope.days)),
        "periods": [(each, _("Today") if each == "1" else _("%(count)s days") % {"count": each}) for each in _PERIODS],
        "inbox_id": scope.inboxes[0].pk if len(scope.inboxes) == 1 else "",
        "inboxes": inboxes,
        "scope": scope,
        "figures": figures,
        "panels": _build_panels(figures),
    }


@dataclass(frozen=True)
class Headline:
    title: str
    text: str  # Empty when there is nothing to measure.
    url: str
    note: str = ""


def _build_panels(figures: Figures) -> dict[str, Any]:
    """The panels by name. Empty if nothing at all happened."""
    if not any(tally.rows for tally in figures.values()):
        return {}
    everyone, outcomes, handoffs = figures["conversations"], figures["outcome"], figures["handoffs"]
    by_reason = sorted(handoffs.parts(), key=lambda part: -len(part.rows))
    return {
        "medians": {name: _median(figures[name]) for name in ("first_reply", "person_reply")},
        "conversations": _over_time(everyone, lambda tally: tally.conversations),
        "outcomes": _bars([outcomes.part(outcome) for outcome in HandledBy.values], outcomes),
        "handoffs": handoffs.rows and _headline(handoffs, len(handoffs.rows)),
        "reasons": _bars(by_reason, handoffs),
        "first_reply": _waits(figures["first_reply"]),
        "person_reply": _waits(figures["person_reply"]),
        "guards": "held" in figures and _guards(figures),
        "tools": "calls" in figures and _tools(figures),
        "tokens": "tokens" in figures and _tokens(figures["tokens"]),
    }


def _median(tally: FigureRows) -> Headline:
    return Headline(tally.name, format_duration(tally.median_wait), tally.url, _median_note(tally))


def _median_note(tally: FigureRows) -> str:
    """The median's caption. It mentions those still waiting, since leaving them out flatters the median."""
    if unanswered := sum(row["wait"] is None for row in tally.rows):
        note = ngettext(
            "median, without %(count)s that has no reply", "median, without %(count)s that have no reply", unanswered
        )
        return note % {"count": format_number(unanswered)}
    return _("median: half waited less") if tally.rows else ""


def _headline(tally: FigureRows, value: int, title: str = "") -> Headline:
    return Headline(
        title or tally.name, format_number(value), tally.url if value else "", _conversations_note(tally, value)
    )


def _conversations_note(tally: FigureRows, value: int) -> str:
    """Says how long the list behind a number is, where the number counts something else."""
    if value == tally.conversations:
        return ""
    return _("in %(conversations)s") % {"conversations": format_conversation_count(tally.conversations)}


def _point(tally: FigureRows, value: int, label: str = "") -> Point:
    tone = _TONES.get(tally.selection.part or "", "plain")
    return Point(label or tally.name, value, tally.url if value else "", _conversations_note(tally, value), tone)


def _bars(parts: list[FigureRows], whole: FigureRows) -> list[Point]:
    return (
        charts.bar_chart([_point(part, len(part.rows)) for part in parts], whole=len(whole.rows)) if whole.rows else []
    )


def _waits(tally: FigureRows) -> list[Point]:
    bands = [tally.part(band) for band in WaitBand.values]
    return _bars(
        [band for band in bands if band.rows or band.selection.part not in (WaitBand.OPEN, WaitBand.CLOSED)], tally
    )


def _over_time(tally: FigureRows, measure: Measure) -> charts.ColumnChart | None:
    if not tally.rows:
        return None
    if tally.selection.scope.is_one_day:
        points = [Point(f"{hour:02}:00", measure(each)) for hour, each in tally.by_hour().items()]
        return charts.column_chart(_("%(figure)s, by hour") % {"figure": tally.name}, points)
    points = [_point(each, measure(each), date_format(day, "j b")) for day, each in tally.by_day().items()]
    return charts.column_chart(_("%(figure)s, by day") % {"figure": tally.name}, points)


def _guards(figures: Figures) -> dict[str, Any]:
    held = figures["held"]
    columns = {
        pgettext("replies", "Held"): held,
        pgettext("replies", "Corrected"): figures["corrected"],
        pgettext("replies", "Wrongly held"): figures["wrongly_held"],
    }
    parts = sorted(held.parts(), key=lambda part: -part.distinct("attempt"))
    return _table(pgettext("guard", "Check"), columns, parts, lambda tally: tally.distinct("attempt"))


def _tools(figures: Figures) -> dict[str, Any]:
    calls, failed = figures["calls"], figures["failed_calls"]
    columns = {_("Uses"): calls, _("Failures"): failed, _("Refusals"): figures["refused_calls"]}
    failures = {part.selection.part: part.sum("times") for part in failed.parts()}
    parts = sorted(calls.parts(), key=lambda part: (-failures.get(part.selection.part, 0), -part.sum("times")))
    return _table(_("Tool"), columns, parts[:_MOST_TOOLS_SHOWN], lambda tally: tally.sum("times"))


def _table(heading: str, columns: dict[str, FigureRows], parts: list[FigureRows], measure: Measure) -> dict[str, Any]:
    def cells(tallies: Any) -> list[Headline]:
        return [_headline(tally, measure(tally), title) for title, tally in zip(columns, tallies, strict=True)]

    rows = [(part.name, cells(each.part(part.selection.part or "") for each in columns.values())) for part in parts]
    return {"heading": heading, "columns": list(columns), "rows": rows, "totals": cells(columns.values())}


def _tokens(tally: FigureRows) -> dict[str, Any]:
    def total(each: FigureRows) -> int:
        return each.sum("tokens_in", "tokens_out")

    return {
        "total": Headline(
            tally.name, format_short_number(total(tally)), tally.url, _conversations_note(tally, total(tally))
        ),
        "read": format_number(tally.sum("tokens_in")),
        "written": format_number(tally.sum("tokens_out")),
        "chart": _over_time(tally, total),
    }
