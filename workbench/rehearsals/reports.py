"""A run's status and results, for the pages, the API and the command."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import TriageReason
from plumbing.jobs.workers import a_worker_is_alive
from workbench.models.rehearsal import RehearsalPlay, RehearsalRun
from workbench.rehearsals.exchanges import Exchange
from workbench.rehearsals.expectations import Expectation
from workbench.rehearsals.runs import Obstacle

Status = RehearsalPlay.Status


class RunStatus(StrEnum):
    RUNNING = "running"
    STALLED = "stalled"  # It goes on when a worker starts.
    FAILED = "failed"
    NOT_RUN = "not_run"
    PASSED = "passed"


@dataclass(frozen=True)
class RehearsalResult:
    play: RehearsalPlay
    baseline: "RehearsalResult | None" = None

    @property
    def exchanges(self) -> list[Exchange]:
        return [Exchange(**exchange) for exchange in self.play.exchanges]

    @property
    def checks(self) -> list[Expectation]:
        return sorted((Expectation(**check) for check in self.play.checks), key=lambda check: check.is_met)

    @property
    def obstacle(self) -> str:
        label = dict(Obstacle.choices + TriageReason.choices).get(self.play.obstacle)
        return f"{label}." if label else ""

    @property
    def problems(self) -> list[str]:
        return [self.obstacle] if self.obstacle else [str(check) for check in self.checks if not check.is_met]

    @property
    def has_new_replies(self) -> bool:
        if not self.baseline or not {self.play.status, self.baseline.play.status} <= {Status.PASSED, Status.FAILED}:
            return False
        return [one.replies for one in self.exchanges] != [one.replies for one in self.baseline.exchanges]

    @property
    def failed_before(self) -> bool:
        return self.baseline is not None and self.baseline.play.status == self.play.status == Status.FAILED

    @property
    def is_anothers_failure(self) -> bool:
        """Another scenario's rehearsal, which the draft being published makes no worse: it may await its own draft."""
        own_id, expected_id = self.play.run.scenario_id, self.play.rehearsal.scenario_id
        if not (self.baseline and self.failed_before and own_id) or expected_id in (None, own_id):
            return False
        unmet_before = [check for check in self.baseline.checks if not check.is_met]
        return all(check.is_met or check in unmet_before for check in self.checks)

    def as_json(self) -> dict[str, Any]:
        play = self.play
        return {
            "rehearsal": play.rehearsal.slug,
            "name": play.rehearsal.name,
            "inbox": play.rehearsal.inbox.slug,
            "draft": play.draft.scenario.slug if play.draft else None,
            "status": play.status,
            "problems": self.problems,
            "exchanges": self._exchanges_as_json(),
            "live": self.baseline
            and {"status": self.baseline.play.status, "exchanges": self.baseline._exchanges_as_json()},
        }

    def _exchanges_as_json(self) -> list[dict[str, Any]]:
        return [{key: value for key, value in one.items() if key != "scenario_id"} for one in self.play.exchanges]


@dataclass(frozen=True)
class RunReport:
    run: RehearsalRun
    status: RunStatus
    results: list[RehearsalResult]

    @property
    def counts(self) -> Counter[str]:
        return Counter(result.play.status for result in self.results)

    @property
    def finished_count(self) -> int:
        return sum(
            all(side.play.status not in RehearsalPlay.OPEN for side in (result, result.baseline) if side)
            for result in self.results
        )

    @property
    def has_passed(self) -> bool:
        return self.status == RunStatus.PASSED

    @property
    def is_open(self) -> bool:
        return self.status in (RunStatus.RUNNING, RunStatus.STALLED)

    @property
    def summary(self) -> str:
        total, failed, not_run = len(self.results), self.counts[Status.FAILED], self.counts[Status.NOT_RUN]
        if self.status == RunStatus.RUNNING:
            return _("Rehearsing: %(done)d of %(total)d done.") % {"done": self.finished_count, "total": total}
        if self.status == RunStatus.STALLED:
            return _("The rehearsals cannot run, because no worker is running.")
        if self.has_passed and failed:
            sentence = ngettext(
                "This draft breaks no rehearsal. %d of another scenario fails without it too.",
                "This draft breaks no rehearsal. %d of other scenarios fail without it too.",
                failed,
            )
            return sentence % failed
        if self.has_passed:
            return ngettext("%d rehearsal passed.", "All %d rehearsals passed.", total) % total
        sentences = {
            ngettext("%d rehearsal did not pass.", "%d rehearsals did not pass.", failed) % failed: failed,
            ngettext("%d rehearsal could not run.", "%d rehearsals could not run.", not_run) % not_run: not_run,
        }
        return " ".join(sentence for sentence, count in sentences.items() if count)


def build_run_report(run: RehearsalRun, *, now: datetime) -> RunReport:
    plays = list(run.plays.select_related("rehearsal__inbox", "draft__scenario"))
    baselines = {play.rehearsal_id: RehearsalResult(play) for play in plays if play.is_baseline}
    results = [RehearsalResult(play, baselines.get(play.rehearsal_id)) for play in plays if not play.is_baseline]
    statuses = {result.play.status for result in results if not result.is_anothers_failure}
    if any(play.status in RehearsalPlay.OPEN for play in plays):
        status = RunStatus.RUNNING if a_worker_is_alive(now=now) else RunStatus.STALLED
    elif Status.FAILED in statuses:
        status = RunStatus.FAILED
    else:
        status = RunStatus.NOT_RUN if Status.NOT_RUN in statuses else RunStatus.PASSED
    return RunReport(run, status, results)
