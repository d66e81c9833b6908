"""Compares each replayed turn with what happened before, and sums up a proposal's trial."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from django.utils.translation import gettext as _

from conversations.models import Inbox, TriageReason, Turn
from guardrails.languages import get_language
from guardrails.text import Text
from guardrails.values.kinds import find_claims
from plumbing.jobs.workers import a_worker_is_alive
from scenarios.text.phrase_match import contains_phrase
from workbench.improvements.replay.plan import with_details
from workbench.improvements.replay.target import Target
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import Play, RehearsalRun
from workbench.models.replay import Replay, TurnPlay
from workbench.rehearsals.reports import RehearsalResult, build_run_report
from workbench.rehearsals.runs import Obstacle
from workbench.rehearsals.turn_replay import Outcome, asked_text, read_outcome

Status = Play.Status


class Verdict(StrEnum):
    """In the order in which they are shown."""

    WORSE = "worse"
    UNKNOWN = "unknown"
    UNSOLVED = "unsolved"  # It still needs a person.
    BETTER = "better"
    CHANGED = "changed"
    SAME = "same"


@dataclass(frozen=True)
class TurnComparison:
    inbox: Inbox
    turn: Turn
    play: TurnPlay
    baseline: TurnPlay | None

    @property
    def asked(self) -> str:
        return asked_text(self.turn)

    @cached_property
    def before(self) -> Outcome:
        return Outcome(**self.baseline.outcome) if self.baseline else read_outcome(self.turn)

    @cached_property
    def after(self) -> Outcome:
        return Outcome(**self.play.outcome)

    @property
    def needed_a_person(self) -> bool:
        return bool(self.before.handoff) or (self.before.defers and not self.play.went_well)

    @property
    def failed_play(self) -> TurnPlay | None:
        return next((one for one in (self.play, self.baseline) if one and one.status != Status.PASSED), None)

    @cached_property
    def obstacle(self) -> str:
        """Why nothing can be told from it."""
        if failed := self.failed_play:
            return f"{dict(Obstacle.choices + TriageReason.choices).get(failed.obstacle, failed.get_status_display())}."
        if self.after.handoff == TriageReason.CHECK_FAILED:
            return _("The reply could not be checked.")
        if self.after.handoff and self.after.tried_to_act:
            return _("The bot needed a tool that changes something, which a trial never runs.")
        return ""

    @cached_property
    def harm(self) -> str:
        """What got worse, if anything did."""
        before, after = self.before, self.after
        if self.obstacle or self.needed_a_person:
            return ""
        if after.held:
            return _("The reply is now held.")
        if after.handoff:
            return _("It now goes to a person.")
        if before.replies and not after.replies:
            return _("It no longer gives the same answer.")
        if not self.play.went_well:  # Its reply was meant to change.
            return ""
        if after.scenario_id != before.scenario_id:
            return _("It now goes to another scenario.")
        said = "\n".join(after.replies)
        if lost := _lost_values(before, said, self.inbox.language):
            return _("It no longer says %(values)s.") % {"values": ", ".join(f"“{value}”" for value in lost)}
        is_quoting = self.inbox.agent.kind == "faq"  # A model's wording varies by itself.
        if is_quoting and not all(reply in said for reply in before.replies):
            return _("It no longer gives the same answer.")
        return ""

    @cached_property
    def verdict(self) -> Verdict:
        if self.obstacle:
            return Verdict.UNKNOWN
        if self.harm:
            return Verdict.WORSE
        if self.needed_a_person:
            return Verdict.BETTER if self.after.is_answered else Verdict.UNSOLVED
        is_same = (self.before.replies, self.before.scenario_id) == (self.after.replies, self.after.scenario_id)
        return Verdict.SAME if is_same else Verdict.CHANGED


@dataclass(frozen=True)
class ReplayReport:
    run: RehearsalRun
    is_stale: bool
    is_stalled: bool  # No worker is running.
    plays: list[Play]
    comparisons: list[TurnComparison]  # The worst first, and none until the run is over.
    rehearsals: list[RehearsalResult]

    @property
    def is_open(self) -> bool:
        return self.run.finished_at is None and not self.is_stale

    @property
    def finished_count(self) -> int:
        return sum(play.status not in Play.OPEN for play in self.plays)

    @property
    def tokens(self) -> int:
        return sum(play.tokens for play in self.plays)

    @property
    def behind(self) -> list[TurnComparison]:
        """The conversations behind the proposal from which something can be told."""
        return [one for one in self.comparisons if not one.play.went_well and not one.obstacle]

    @property
    def alone_before(self) -> int:
        return sum(one.before.is_answered for one in self.behind)

    @property
    def alone_after(self) -> int:
        return sum(one.after.is_answered for one in self.behind)

    @property
    def broken_rehearsals(self) -> list[RehearsalResult]:
        return [one for one in self.rehearsals if one.play.status == Status.FAILED and not _failed_as_badly(one)]

    @property
    def worse_count(self) -> int:
        return sum(one.verdict == Verdict.WORSE for one in self.comparisons) + len(self.broken_rehearsals)

    @property
    def unknown_count(self) -> int:
        not_run = sum(one.play.status == Status.NOT_RUN for one in self.rehearsals)
        return not_run + sum(one.verdict == Verdict.UNKNOWN for one in self.comparisons)

    @property
    def is_clean(self) -> bool:
        """It tried this very change on something, could tell each time, and nothing got worse."""
        is_current = self.run.finished_at is not None and not self.is_stale
        return is_current and bool(self.comparisons or self.rehearsals) and not (self.worse_count or self.unknown_count)


def build_replay_report(proposal: Proposal, target: Target | None, *, now: datetime) -> ReplayReport | None:
    """None if it has not been tried. With no `target`, it is never stale."""
    if (replay := Replay.objects.filter(proposal=proposal).select_related("run").first()) is None:
        return None
    run, turn_plays = replay.run, list(replay.run.turn_plays.all())
    is_over = run.finished_at is not None
    return ReplayReport(
        run=run,
        is_stale=target is not None and replay.digest != target.digest,
        is_stalled=not is_over and not a_worker_is_alive(now=now),
        plays=[*turn_plays, *run.plays.all()],
        comparisons=_compare(proposal.inbox, turn_plays) if is_over else [],
        rehearsals=build_run_report(run, now=now).results if is_over else [],
    )


def _compare(inbox: Inbox, plays: list[TurnPlay]) -> list[TurnComparison]:
    turns = with_details(Turn.objects.all()).in_bulk({play.turn_id for play in plays})
    baselines = {play.turn_id: play for play in plays if play.is_baseline}
    comparisons = [
        TurnComparison(inbox, turns[play.turn_id], play, baselines.get(play.turn_id))
        for play in plays
        if not play.is_baseline and play.turn_id in turns
    ]
    return sorted(comparisons, key=lambda one: list(Verdict).index(one.verdict))


def _failed_as_badly(result: RehearsalResult) -> bool:
    """Whether it fails without the change too, on every expectation that it now fails on."""
    if not (result.baseline and result.failed_before):
        return False
    unmet = {(check.kind, check.expected) for check in result.baseline.checks if not check.is_met}
    return all(check.is_met or (check.kind, check.expected) in unmet for check in result.checks)


def _lost_values(before: Outcome, reply: str, language: str) -> list[str]:
    """Only prices, times and the like. A sourced phrase such as "we take dogs" may be worded in many ways."""
    text = Text("\n".join(before.replies), get_language(language))
    typed = [text.raw[claim.value.start : claim.value.end] for claim in find_claims(text)]
    values = (value for value in before.values if any(one in value or value in one for one in typed))
    return [value for value in values if not _states(reply, value, language)]


def _states(reply: str, value: str, language: str) -> bool:
    """Whether the reply has the value, however it is written: "R$ 240" or "240 reais"."""
    if contains_phrase(reply, value):
        return True
    wanted, stated = (list(find_claims(Text(text, get_language(language)))) for text in (value, reply))
    return any(one.kind is other.kind and one.value.agrees_with(other.value) for one in wanted for other in stated)
