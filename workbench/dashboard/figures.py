"""The dashboard's figures. Its numbers and the conversation lists behind them both come from these definitions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.models import Inbox, ToolCall, TriageReason
from guardrails.reasons import guard_title
from scenarios.tools.catalogue import tool_title
from workbench.dashboard import sources
from workbench.dashboard.query_plans import force_index_scans
from workbench.dashboard.scope import FigureScope

Source = Callable[[FigureScope], QuerySet[Any]]  # Its rows have a `conversation`.
PARAMETER = "figure"

_EVERY_INBOX = "all"
_YEARS = range(2000, 3000)  # Well within what dates can be added to.


@dataclass(frozen=True)
class Breakdown:
    column: str
    name_of: Callable[[str], StrOrPromise]


@dataclass(frozen=True)
class Figure:
    title: StrOrPromise
    source: Source
    breakdown: Breakdown | None = None
    where: Mapping[str, Any] = field(default_factory=dict)
    permission: str = ""  # Besides the right to read conversations.

    def is_for(self, user: Any) -> bool:
        return not self.permission or user.has_perm(self.permission)

    def conditions(self, part: str | None) -> dict[str, Any]:
        """The values that a row of the source must have to count. `part` is one value of the breakdown."""
        return {**self.where, **({self.breakdown.column: part} if self.breakdown and part is not None else {})}


def _by_choice(column: str, choices: Any) -> Breakdown:
    return Breakdown(column, lambda value: dict(choices.choices).get(value, value))


def _held_figure(title: StrOrPromise, **where: Any) -> Figure:
    return Figure(title, sources.held_replies, Breakdown("guard", guard_title), where, "conversations.view_attempt")


def _tool_figure(title: StrOrPromise, **where: Any) -> Figure:
    return Figure(title, sources.tool_calls, Breakdown("tool", tool_title), where, "conversations.view_toolcall")


# The names appear in addresses.
FIGURES = {
    "conversations": Figure(_("Conversations"), sources.customer_messages),
    "outcome": Figure(_("Who handled them"), sources.conversation_handlers, _by_choice("outcome", sources.HandledBy)),
    "handoffs": Figure(_("Passed to a person"), sources.handoffs, _by_choice("reason", TriageReason)),
    "first_reply": Figure(_("Time to the first reply"), sources.first_replies, _by_choice("band", sources.WaitBand)),
    "person_reply": Figure(_("Time to a person's reply"), sources.handoffs, _by_choice("band", sources.WaitBand)),
    "held": _held_figure(_("Replies held")),
    "corrected": _held_figure(_("Replies held and corrected"), is_corrected=True),
    "wrongly_held": _held_figure(_("Replies wrongly held"), is_wrong=True),
    "calls": _tool_figure(_("Uses of tools")),
    "failed_calls": _tool_figure(_("Tool failures"), status=ToolCall.Status.FAILED),
    "refused_calls": _tool_figure(_("Refused uses of tools"), status=ToolCall.Status.REFUSED),
    "tokens": Figure(
        _("Tokens used"), sources.model_uses, where={"has_tokens": True}, permission="conversations.view_attempt"
    ),
    "cost": Figure(_("AI cost"), sources.model_uses, permission="conversations.view_attempt"),
    "goals": Figure(_("Goals reached"), sources.goals),
}


@dataclass(frozen=True)
class FigureSelection:
    """One number of the dashboard, in a form that fits a URL: `handoffs:2026-03-01:2026-03-07:all:timeout`."""

    name: str
    scope: FigureScope
    part: str | None = None

    @classmethod
    def read(cls, text: str, inboxes: Sequence[Inbox]) -> "FigureSelection":
        """Parse what `write` gives, or raise ValueError. `inboxes` are those in the reader's reach."""
        name, first, last, inbox_id, *part = text.split(":", 4)
        chosen = [inbox for inbox in inboxes if inbox_id in (_EVERY_INBOX, str(inbox.pk))]
        first_day, last_day = date.fromisoformat(first), date.fromisoformat(last)
        are_days = first_day <= last_day and first_day.year in _YEARS and last_day.year in _YEARS
        if not (name in FIGURES and chosen and are_days) or "\x00" in text or (part and not FIGURES[name].breakdown):
            raise ValueError(f"{text!r} names no figure")
        return cls(name, FigureScope(chosen, first_day, last_day), part[0] if part else None)

    def write(self) -> str:
        scope = self.scope
        inbox_id = scope.inboxes[0].pk if len(scope.inboxes) == 1 else _EVERY_INBOX
        whole = f"{self.name}:{scope.first_day}:{scope.last_day}:{inbox_id}"
        return whole if self.part is None else f"{whole}:{self.part}"

    @property
    def figure(self) -> Figure:
        return FIGURES[self.name]

    @property
    def title(self) -> str:
        figure, inboxes = self.figure, self.scope.inboxes
        what = str(figure.title)
        if figure.breakdown and self.part is not None:
            what = f"{what}: {figure.breakdown.name_of(self.part)}"
        return " · ".join([what, *([inboxes[0].name] if len(inboxes) == 1 else []), self.scope.dates_in_words])

    def conversation_ids(self) -> set[int]:
        rows = self.figure.source(self.scope).filter(**self.figure.conditions(self.part))
        with force_index_scans():
            return set(rows.values_list("conversation", flat=True).distinct())
