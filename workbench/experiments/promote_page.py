"""The confirmation page for publishing B: what changes, and in which inboxes."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Experiment
from plumbing.admin.display import page_url
from scenarios.history import compare_scenarios
from scenarios.models import ScenarioVersion
from scenarios.under_test import UnderTest
from workbench.access import may_change_what_is_live
from workbench.experiments.control import promote, promoted_content
from workbench.experiments.results import compute_results
from workbench.experiments.serving import report_publication
from workbench.experiments.statistics import Conclusion
from workbench.experiments.under_test import experiment_question, open_experiments, with_experiment_answer


def promote_page(request: Any, experiment: Experiment) -> HttpResponse:
    scenario = experiment.scenario_a
    if not may_change_what_is_live(request.user, scenario):
        raise PermissionDenied
    if experiment.ended_at:
        messages.info(request, _("The experiment “%(name)s” has ended.") % {"name": experiment})
        return redirect(page_url(experiment))
    if request.method == "POST" and _promote(request, experiment):
        return redirect(page_url(experiment))

    promoted = ScenarioVersion(scenario=scenario, **promoted_content(experiment))
    is_its_own = experiment.scenario_b_id == scenario.pk
    results = compute_results(experiment, now=timezone.now())
    context = {
        **admin.site.each_context(request),
        "title": _("Publish B"),
        "experiment": experiment,
        "scenario": scenario,
        "results": results,
        "is_supported": results.answer == Conclusion.B_IS_BETTER and not results.is_split_wrong,
        "changes": compare_scenarios(scenario.live_version, promoted),
        "is_its_own": is_its_own,
        "inboxes": scenario.inboxes_using(),
        "replaces_a_draft": scenario.has_unpublished_changes and scenario.content() != promoted.content(),
        "question": experiment_question(request, [one for one in open_experiments(scenario) if one != experiment]),
    }
    return TemplateResponse(request, "admin/experiments/promote.html", context)


def _promote(request: Any, experiment: Experiment) -> bool:
    try:
        with with_experiment_answer(request, experiment.scenario_a, apart_from=experiment) as despite:
            version = promote(experiment, now=timezone.now(), by=request.user, despite_experiments=despite)
    except UnderTest:
        messages.error(request, _("Nothing was published. Choose what should become of the experiment."))
    except ValidationError as error:
        messages.error(request, " ".join([_("Nothing was changed."), *error.messages]))
    else:
        report_publication(
            request, experiment.scenario_a, _("Published as version %(number)d.") % {"number": version.number}
        )
        return True
    return False
