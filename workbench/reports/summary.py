"""The five things that lead the dashboard and make up the weekly e-mail."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from workbench.dashboard.counts import count_figures
from workbench.dashboard.formats import format_number, format_share
from workbench.dashboard.overview import Figures, Headline
from workbench.dashboard.scope import FigureScope
from workbench.dashboard.sources import HandledBy
from workbench.improvements.cause_actions import cause_url
from workbench.improvements.causes import PERIODS, Cause, find_causes
from workbench.reports.cost import compute_cost

_FIGURES = ("conversations", "outcome", "goals", "cost")
_CAUSES_SHOWN = 3


@dataclass
class Summary:
    """Each part is worked out when it is first read, in the active language."""

    scope: FigureScope
    now: datetime
    counted: Figures | None = None  # The figures that the reader may see, if they have been counted already.

    @cached_property
    def figures(self) -> Figures:
        return self.counted or count_figures(self.scope, _FIGURES)

    @cached_property
    def headlines(self) -> list[Headline]:
        """Conversations, the share that the bot handled alone, goals and cost."""
        everyone, goals = self.figures["conversations"], self.figures["goals"]
        alone, total = self.figures["outcome"].part(HandledBy.BOT), self.figures["outcome"].conversations
        out_of = ngettext("%(part)s of %(whole)s conversation", "%(part)s of %(whole)s conversations", total)
        out_of %= {"part": format_number(alone.conversations), "whole": format_number(total)}
        share = format_share(alone.conversations, total)
        about_goals = (
            _("conversations with a goal's label") if goals.rows else _("only labels that are marked as goals count")
        )
        headlines = [
            Headline(
                everyone.name, format_number(everyone.conversations), everyone.url, _("in which a customer wrote")
            ),
            Headline(_("Handled by the bot alone"), share, alone.url, out_of if total else ""),
            Headline(goals.name, format_number(goals.conversations), goals.url, about_goals),
        ]
        if attempts := self.figures.get("cost"):
            cost = compute_cost(attempts.rows)
            headlines.append(Headline(attempts.name, cost.text, attempts.url, cost.note))
        return headlines

    @cached_property
    def causes(self) -> list[tuple[Cause, str]]:
        """The three largest, each with the path of its page."""
        causes = []
        for inbox in self.scope.inboxes:
            since, until = self.scope.bounds(inbox.zone)
            causes += find_causes(inbox, since=since, until=until, now=self.now, limit=_CAUSES_SHOWN)
        causes.sort(key=lambda cause: (cause.count, cause.last_at), reverse=True)
        days = next((days for days in PERIODS if (self.now - self.scope.start).days < days), max(PERIODS))
        return [(cause, cause_url(cause, days=days)) for cause in causes[:_CAUSES_SHOWN]]
