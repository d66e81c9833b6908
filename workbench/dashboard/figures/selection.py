"""One number of the dashboard, in a form that fits an address: `handoffs:2026-03-01:2026-03-07:all:timeout`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from conversations.models import Inbox
from workbench.dashboard.figures.catalogue import FIGURES, Figure
from workbench.dashboard.figures.planning import looking_rows_up
from workbench.dashboard.figures.scope import Scope

PARAMETER = "figure"

_EVERY_INBOX = "all"
_YEARS = range(2000, 3000)  # Well within what dates can be added to.


@dataclass(frozen=True)
class Selection:
    name: str
    scope: Scope
    part: str | None = None

    @classmethod
    def read(cls, text: str, inboxes: Sequence[Inbox]) -> "Selection":
        """`inboxes` are those in the reader's reach. Raises ValueError."""
        name, first, last, inbox_id, *part = text.split(":", 4)
        chosen = [inbox for inbox in inboxes if inbox_id in (_EVERY_INBOX, str(inbox.pk))]
        first_day, last_day = date.fromisoformat(first), date.fromisoformat(last)
        are_days = first_day <= last_day and first_day.year in _YEARS and last_day.year in _YEARS
        if not (name in FIGURES and chosen and are_days) or "\x00" in text or (part and not FIGURES[name].breakdown):
            raise ValueError(f"{text!r} names no figure")
        return cls(name, Scope(chosen, first_day, last_day), part[0] if part else None)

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
        with looking_rows_up():
            return set(rows.values_list("conversation", flat=True).distinct())
