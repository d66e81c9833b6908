"""An experiment's page: the answer, the figures behind it, the buttons and the log."""

from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from conversations.experiments.results import Results, results_of
from conversations.experiments.statistics import Answer, Comparison
from conversations.models import Arm, Experiment, ExperimentChange
from plumbing.people import name_of
from scenarios.admin.scenario_actions import may_change_what_is_live
from scenarios.history import Kind, Via
from scenarios.models import ScenarioVersion
from workbench.dashboard.wording import number
from workbench.experiments import wording
from workbench.experiments.challengers import differences
from workbench.experiments.forms import SharesForm
from workbench.experiments.standing import status_badge
from workbench.experiments.trend import trend_of

_TONES = {Answer.B_IS_BETTER: "good", Answer.A_IS_BETTER: "warning"}
_UNKNOWN = "-"


@dataclass(frozen=True)
class Row:
    title: str
    a: str
    b: str


def results_page(request: Any, experiment: Any) -> HttpResponse:
    results = results_of(experiment, now=timezone.now())
    log = list(experiment.changes.select_related("by").order_by("-pk"))
    percent_b = round(100 * experiment.share_b)
    context = {
        **admin.site.each_context(request),
        "title": experiment.name,
        "opts": Experiment._meta,
        "original": experiment,
        "experiment": experiment,
        "status": status_badge(experiment),
        "harm": experiment.harm and ExperimentChange.Harm(experiment.harm).label,
        "results": results,
        "tone": _TONES.get(results.answer, "info"),
        "next_step": wording.next_step(experiment, results),
        "cautions": wording.cautions(experiment, results),
        "likely_range": wording.likely_range(results.goal),
        "rates": _rates(results.goal),
        "trend": trend_of(experiment),
        "side_figures": _side_figures(results),
        "counted": results.goal.contacts_a + results.goal.contacts_b if results.goal else 0,
        "have_shares_changed": any(change.action == ExperimentChange.Action.SHARES_CHANGED for change in log),
        "differences": differences(experiment.version_a, experiment.version_b),
        "log": [(change, _author(change), round(100 * change.share_b)) for change in log],
        "percent_a": 100 - percent_b,
        "percent_b": percent_b,
        "shares_form": SharesForm(initial={"percent_b": percent_b}),
        "may_control": request.user.has_perm("scenarios.publish_scenario"),
        "may_publish": may_change_what_is_live(request.user, experiment.scenario_a),
        "before_promotion": _before_promotion(experiment),
    }
    return TemplateResponse(request, "admin/experiments/results.html", context)


def _rates(goal: Comparison | None) -> list[tuple[str, str, int]]:
    if goal is None:
        return []
    return [("A", _percent(goal.rate_a), goal.contacts_a), ("B", _percent(goal.rate_b), goal.contacts_b)]


def _side_figures(results: Results) -> list[Row]:
    def rates(title: str, found: Comparison | None) -> Row:
        return Row(title, _percent(found.rate_a), _percent(found.rate_b)) if found else Row(title, _UNKNOWN, _UNKNOWN)

    means = [results.means[arm] for arm in Arm.values]
    tokens = (_UNKNOWN if mean.tokens is None else number(round(mean.tokens)) for mean in means)
    return [
        rates(_("Customers for whom a person was called"), results.handoffs),
        rates(_("Customers with a held reply"), results.held),
        Row(_("Average time to reply"), *(_seconds(mean.reply_seconds) for mean in means)),
        Row(_("Tokens for each customer (what the model charges for)"), *tokens),
    ]


def _percent(rate: float) -> str:
    return f"{round(100 * rate)}%"


def _seconds(seconds: float | None) -> str:
    return _UNKNOWN if seconds is None else _("%(seconds)s s") % {"seconds": formats.number_format(round(seconds, 1))}


def _author(change: ExperimentChange) -> str:
    if change.by:
        return name_of(change.by)
    return str(dict(Via.choices).get(change.via, ""))


def _before_promotion(experiment: Experiment) -> ScenarioVersion | None:
    """The version that B replaced, for as long as nothing else has been published."""
    if experiment.status != Experiment.Status.PROMOTED:
        return None
    latest = list(experiment.scenario_a.changes.exclude(version=None).select_related("version")[:2])
    is_still_live = len(latest) > 1 and (latest[0].kind, latest[0].made_at) == (Kind.PUBLISHED, experiment.ended_at)
    return latest[1].version if is_still_live else None
