"""Every figure: the rows that it counts, and the column by which it is broken down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.models import ToolCall, TriageReason
from guardrails.reasons import guard_title
from scenarios.tools import tool_title
from workbench.dashboard.figures import bots_work, service
from workbench.dashboard.figures.scope import Scope

Source = Callable[[Scope], QuerySet[Any]]  # Its rows have a `conversation`.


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


def _of_holds(title: StrOrPromise, **where: Any) -> Figure:
    return Figure(title, bots_work.holds, Breakdown("guard", guard_title), where, "conversations.view_attempt")


def _of_calls(title: StrOrPromise, **where: Any) -> Figure:
    return Figure(title, bots_work.tool_calls, Breakdown("tool", tool_title), where, "conversations.view_toolcall")


# The names appear in addresses.
FIGURES = {
    "conversations": Figure(_("Conversations"), service.customer_messages),
    "outcome": Figure(_("Who handled them"), service.outcomes, _by_choice("outcome", service.Outcome)),
    "handoffs": Figure(_("Passed to a person"), service.handoffs, _by_choice("reason", TriageReason)),
    "first_reply": Figure(_("Time to the first reply"), service.first_replies, _by_choice("band", service.Band)),
    "person_reply": Figure(_("Time to a person's reply"), service.handoffs, _by_choice("band", service.Band)),
    "held": _of_holds(_("Replies held")),
    "corrected": _of_holds(_("Replies held and corrected"), is_corrected=True),
    "wrongly_held": _of_holds(_("Replies wrongly held"), is_wrong=True),
    "calls": _of_calls(_("Uses of tools")),
    "failed_calls": _of_calls(_("Tool failures"), status=ToolCall.Status.FAILED),
    "refused_calls": _of_calls(_("Refused uses of tools"), status=ToolCall.Status.REFUSED),
    "tokens": Figure(_("Tokens used"), bots_work.token_uses, permission="conversations.view_attempt"),
}
