import io
import json
import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone, translation

from conversations.models import Inbox
from scenarios.models import Scenario
from scenarios.publishing import freeze_draft
from workbench.configuration.problems import did_you_mean
from workbench.models.rehearsal import Rehearsal, RehearsalPlay
from workbench.rehearsals.reports import RehearsalResult, RunReport, build_run_report
from workbench.rehearsals.runs import PlannedPlay, rehearsals_affected_by, start_run
from workbench.rehearsals.standalone import run_to_completion

Status = RehearsalPlay.Status

_STATUS_WORDS: dict[str, str] = {Status.PASSED: "passed", Status.FAILED: "FAILED", Status.NOT_RUN: "NOT RUN"}


class Command(BaseCommand):
    help = "Run the rehearsals, against each unpublished draft as publishing would. Exits with 1 unless all pass."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="Only what publishing these would run.")
        parser.add_argument("--inbox", action="append", default=[], help="Only this inbox's rehearsals. Repeatable.")
        parser.add_argument("--live", action="store_true", help="Ignore drafts: rehearse what customers meet.")
        parser.add_argument("--json", action="store_true", help="Print the report as JSON.")
        parser.add_argument("--host", default="127.0.0.1", help="With no server running, where agents call back.")
        parser.add_argument("--port", type=int, default=0, help="The port for that. By default, any free one.")

    def handle(self, *args: Any, scenarios: list[str], inbox: list[str], live: bool, **options: Any) -> None:
        now = timezone.now()
        planned = _plan_plays(_find(Scenario, scenarios), _find(Inbox, inbox), is_live=live, now=now)
        if not planned:
            raise CommandError("There is no rehearsal to run. Add some in the admin, or with `roteiro load`.")
        run = start_run(planned, now=now)
        run_to_completion(run, host=options["host"], port=options["port"])
        report = build_run_report(run, now=timezone.now())
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # Windows would write redirected output in its own code page.
        with translation.override("en"):
            self.stdout.write(_as_json(report) if options["json"] else "\n".join(_as_lines(report)))
        if not report.has_passed:
            sys.exit(1)


def _find(model: Any, slugs: list[str]) -> list[Any]:
    rows = {row.slug: row for row in model.objects.all()}
    for slug in slugs:
        if slug not in rows:
            raise CommandError(f'There is no {model._meta.model_name} "{slug}".{did_you_mean(slug, list(rows))}')
    return [rows[slug] for slug in dict.fromkeys(slugs)]


def _plan_plays(scenarios: list[Scenario], inboxes: list[Inbox], *, is_live: bool, now: datetime) -> list[PlannedPlay]:
    """A rehearsal meets each draft in its inbox, or what is live if there is none."""
    drafts: dict[Rehearsal, list[Any]] = {}
    for scenario in scenarios or Scenario.objects.all():
        affected = rehearsals_affected_by(scenario)
        rehearsals = list(affected.filter(inbox__in=inboxes) if inboxes else affected)
        has_draft = rehearsals and not is_live and scenario.has_unpublished_changes
        # A draft that is switched off has been put aside, unless it is asked for by name.
        frozen = [freeze_draft(scenario, now=now)] if has_draft and (scenario.enabled or scenarios) else []
        for rehearsal in rehearsals:
            drafts.setdefault(rehearsal, []).extend(frozen)
    in_order = sorted(drafts, key=lambda rehearsal: rehearsal.slug)
    return [(rehearsal, draft) for rehearsal in in_order for draft in drafts[rehearsal] or [None]]


def _as_json(report: RunReport) -> str:
    counts = {status: report.counts[status] for status in _STATUS_WORDS}
    results = [result.as_json() | {"error": result.play.error} for result in report.results]
    return json.dumps({"status": report.status, **counts, "results": results}, ensure_ascii=False, indent=2)


def _as_lines(report: RunReport) -> Iterator[str]:
    for result in report.results:
        play = result.play
        against = f"draft of {play.draft.scenario.slug}" if play.draft else "live"
        yield f"{_STATUS_WORDS[play.status]:<8}{play.rehearsal.slug} ({play.rehearsal.inbox.slug}, {against})"
        if result.problems:
            yield from (f"{'':<8}{line}" for text in _explanation(result) for line in text.splitlines())
    yield ", ".join(f"{report.counts[status]} {mark.lower()}" for status, mark in _STATUS_WORDS.items()) + "."


def _explanation(result: RehearsalResult) -> Iterator[str]:
    yield from [*result.problems, result.play.error]
    before = result.baseline.exchanges if result.baseline else []
    for index, exchange in enumerate(result.exchanges):
        yield f"  customer: {exchange.customer}"
        if index < len(before):
            yield f"  live:     {_on_one_line(before[index].replies)}"
        yield f"  {'draft:' if result.play.draft else 'live:':<10}{_on_one_line(exchange.replies)}"


def _on_one_line(replies: list[str]) -> str:
    return " ".join(" ".join(replies).split()) or "(no reply)"
