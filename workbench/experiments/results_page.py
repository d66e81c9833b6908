"""An experiment's page: the answer, the figures behind it, the buttons and the log."""

from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from conversations.models import Arm, Experiment, ExperimentChange
from plumbing.access import display_name
from scenarios.history import Kind, Via
from scenarios.models import ScenarioVersion
from workbench.access import may_change_what_is_live
from workbench.dashboard.formats import format_number
from workbench.experiments.challengers import compare_arms
from workbench.experiments.forms import SharesForm
from workbench.experiments.results import ExperimentResults, compute_results
from workbench.experiments.statistics import Comparison, Conclusion
from workbench.experiments.status import status_badge
from workbench.experiments.trend import compute_trend

_TONES = {Conclusion.B_IS_BETTER: "good", Conclusion.A_IS_BETTER: "warning"}
_UNKNOWN = "-"


@dataclass(frozen=True)
class Row:
    title: str
    a: str
    b: str


def results_page(request: Any, experiment: Any) -> HttpResponse:
    results = compute_results(experiment, now=timezone.now())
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
        "next_step": _next_step(experiment, results),
        "cautions": _cautions(experiment, results),
        "likely_range": _likely_range(results.goal),
        "rates": _rates(results.goal),
        "trend": compute_trend(experiment),
        "side_figures": _secondary_figures(results),
        "counted": results.goal.contacts_a + results.goal.contacts_b if results.goal else 0,
        "have_shares_changed": any(change.action == ExperimentChange.Action.SHARES_CHANGED for change in log),
        "differences": compare_arms(experiment.version_a, experiment.version_b),
        "log": [(change, _author(change), round(100 * change.share_b)) for change in log],
        "percent_a": 100 - percent_b,
        "percent_b": percent_b,
        "shares_form": SharesForm(initial={"percent_b": percent_b}),
        "may_control": request.user.has_perm("scenarios.publish_scenario"),
        "may_publish": may_change_what_is_live(request.user, experiment.scenario_a),
        "before_promotion": _version_before_promotion(experiment),
    }
    return TemplateResponse(request, "admin/experiments/results.html", context)


def _rates(goal: Comparison | None) -> list[tuple[str, str, int]]:
    if goal is None:
        return []
    return [("A", _percent(goal.rate_a), goal.contacts_a), ("B", _percent(goal.rate_b), goal.contacts_b)]


def _secondary_figures(results: ExperimentResults) -> list[Row]:
    def rates(title: str, found: Comparison | None) -> Row:
        return Row(title, _percent(found.rate_a), _percent(found.rate_b)) if found else Row(title, _UNKNOWN, _UNKNOWN)

    means = [results.means[arm] for arm in Arm.values]
    tokens = (_UNKNOWN if mean.tokens is None else format_number(round(mean.tokens)) for mean in means)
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
        return display_name(change.by)
    return str(dict(Via.choices).get(change.via, ""))


def _version_before_promotion(experiment: Experiment) -> ScenarioVersion | None:
    """The version that B replaced, for as long as nothing else has been published."""
    if experiment.status != Experiment.Status.PROMOTED:
        return None
    latest = list(experiment.scenario_a.changes.exclude(version=None).select_related("version")[:2])
    is_still_live = len(latest) > 1 and (latest[0].kind, latest[0].made_at) == (Kind.PUBLISHED, experiment.ended_at)
    return latest[1].version if is_still_live else None


def _next_step(experiment: Experiment, results: ExperimentResults) -> str:
    if experiment.ended_at:
        return ""
    if results.answer == Conclusion.B_IS_BETTER:
        return _("Publish B, so that every customer gets it.")
    if results.answer == Conclusion.A_IS_BETTER:
        return _("Go back to A, which ends the experiment.")
    if results.answer == Conclusion.NO_REAL_DIFFERENCE:
        return _("Keep whichever you prefer: go back to A, or publish B.")
    if results.hindrance:
        return ""
    if experiment.status == Experiment.Status.RUNNING:
        return _("Leave it running. You may look as often as you like: that does not spoil the answer.")
    return _("Nothing is learnt while everyone gets the same version. Run the experiment to get an answer.")


def _likely_range(goal: Comparison | None) -> str:
    if not goal or not goal.is_enough:
        return _("Too few customers are counted to compare A and B. A gap between them may be only luck.")
    low, high = abs(round(100 * goal.low)), abs(round(100 * goal.high))
    if goal.low > 0:
        text = _("Out of every 100 customers, B very likely gets between %(low)d and %(high)d more good outcomes.")
    elif goal.high < 0:
        text = _("Out of every 100 customers, A very likely gets between %(high)d and %(low)d more good outcomes.")
    else:
        text = _("Out of every 100 customers, B may get anywhere from %(low)d fewer to %(high)d more good outcomes.")
    return text % {"low": low, "high": high}


def _cautions(experiment: Experiment, results: ExperimentResults) -> list[str]:
    found = []
    if results.is_split_wrong:
        found.append(
            _(
                "The customers are not split between A and B as was asked, by more than luck explains. Do not trust "
                "this result, and tell whoever looks after Roteiro."
            )
        )
    if results.hindrance:
        found.append(results.hindrance)
    if (published := experiment.scenario_a.live_version) and not experiment.ended_at and not experiment.is_a_published:
        found.append(
            _(
                "Version %(number)s was published during the experiment. A and B stay as they were, and this inbox's "
                "customers get them until it ends."
            )
            % {"number": published.number}
        )
    return found
