"""When an experiment was not splitting its traffic."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from conversations.models import Experiment

_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Stoppages:
    spans: list[tuple[datetime, datetime]]

    @classmethod
    def of(cls, experiment: Experiment) -> "Stoppages":
        log = [*experiment.changes.values_list("at", "status"), (_NEVER, "")]
        first_start = next((n for n, (_at, status) in enumerate(log) if status == Experiment.Status.RUNNING), len(log))
        steps = pairwise(log[first_start:])
        return cls([(at, until) for (at, status), (until, _next) in steps if status != Experiment.Status.RUNNING])

    def cut(self, start: datetime, end: datetime) -> bool:
        return any(stopped < end and start < resumed for stopped, resumed in self.spans)

    def time_running(self, start: datetime, end: datetime) -> timedelta:
        lost = (max(min(resumed, end) - max(stopped, start), timedelta()) for stopped, resumed in self.spans)
        return end - start - sum(lost, timedelta())

    @property
    def last_resumed(self) -> datetime | None:
        return max((resumed for _stopped, resumed in self.spans if resumed != _NEVER), default=None)
