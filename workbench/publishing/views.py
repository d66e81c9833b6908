"""The publication page: what changes, in which inboxes, and how the rehearsals went."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from conversations.models import Inbox
from plumbing.access import display_name
from plumbing.admin.display import page_url
from scenarios.history import compare_scenarios
from scenarios.models import Scenario
from scenarios.publishing import content_digest
from scenarios.under_test import UnderTest
from workbench.access import accessible_inboxes, get_scenario_or_404, may_change_what_is_live
from workbench.experiments.serving import report_publication
from workbench.experiments.under_test import experiment_question, open_experiments, with_experiment_answer
from workbench.publishing.action import LONGEST_NOTE, publish_draft
from workbench.rehearsals.drafts import DraftChanged, ReasonNeeded, rehearse_draft
from workbench.rehearsals.reports import build_run_report
from workbench.rehearsals.results_page import results_context
from workbench.triggers.warnings import keywords_taken

_PUBLISH = "scenarios.publish_scenario"
_PUBLISHERS_NAMED = 5


class PublicationForm(forms.Form):
    note = forms.CharField(
        label=_("Note for the history"),
        help_text=_("Optional. Tell your colleagues what you changed, and why."),
        required=False,
        max_length=LONGEST_NOTE,
        widget=UnfoldAdminTextInputWidget,
    )
    reason = forms.CharField(
        label=_("Why publish anyway?"),
        help_text=_("Needed until every rehearsal has passed. It is kept in the history."),
        required=False,
        max_length=LONGEST_NOTE,
        widget=UnfoldAdminTextInputWidget,
    )


def publish_page(request: Any, pk: int) -> HttpResponse:
    scenario = get_scenario_or_404(request, pk, "publish" if request.user.has_perm(_PUBLISH) else "change")
    inboxes = scenario.inboxes_using()
    may_publish = may_change_what_is_live(request.user, scenario)
    is_rerun = "_rehearse" in request.POST
    form = PublicationForm(request.POST if request.method == "POST" else None)
    if form.is_bound and not is_rerun:
        if not may_publish:
            raise PermissionDenied
        if form.is_valid() and _publish(request, scenario, form):
            return redirect(page_url(scenario))
        scenario = get_scenario_or_404(request, pk, "publish")

    own_inboxes = list(accessible_inboxes(request.user, using=scenario))
    context = {
        **admin.site.each_context(request),
        "title": gettext("Publish “%(name)s”") % {"name": scenario.name},
        "scenario": scenario,
        "form": form,
    }
    if scenario.has_unpublished_changes:
        now = timezone.now()
        run = rehearse_draft(scenario, now=now, by=request.user, afresh=is_rerun)
        context |= results_context(request, build_run_report(run, now=now)) | {
            "digest": content_digest(scenario),
            "changes": compare_scenarios(scenario.live_version, scenario),
            "inboxes": own_inboxes,
            "other_inbox_count": len(inboxes) - len(own_inboxes),
            "may_publish": may_publish,
            "keywords_taken": keywords_taken(scenario, request.user),
            "question": may_publish and experiment_question(request, open_experiments(scenario)),
            "publishers": [] if may_publish else _publishers(inboxes),
        }
    return TemplateResponse(request, "admin/publishing/page.html", context)


def _publish(request: Any, scenario: Scenario, form: PublicationForm) -> bool:
    digest = request.POST.get("digest", "")
    if not request.POST.get("takes_messages") and keywords_taken(scenario, request.user):
        text = gettext("Nothing was published: it would take another scenario's messages. Confirm that below.")
        form.add_error(None, text)
        return False
    try:
        with with_experiment_answer(request, scenario) as despite:
            version = publish_draft(
                scenario,
                digest=digest,
                now=timezone.now(),
                by=request.user,
                despite_experiments=despite,
                **form.cleaned_data,
            )
    except UnderTest:
        form.add_error(None, gettext("Nothing was published. Choose what should become of the experiment."))
    except DraftChanged:
        text = gettext(
            "Nothing was published: the draft was edited after you opened this page. "
            "Below is the draft as it is now. Check it, then publish again."
        )
        form.add_error(None, text)
    except ReasonNeeded as refusal:
        if refusal.report.is_open:
            text = gettext(
                "Nothing was published: the rehearsals had not finished, or had to start again because the knowledge "
                "or another scenario changed. Wait for them, or give a reason."
            )
        else:
            text = gettext("Nothing was published: not every rehearsal passed. Correct the draft, or give a reason.")
        form.add_error(None, text)
    except ValidationError as error:
        form.add_error(None, error)
    else:
        report_publication(request, scenario, gettext("Published as version %(number)d.") % {"number": version.number})
    return not form.errors


def _publishers(inboxes: list[Inbox]) -> list[str]:
    permitted = User.objects.with_perm(_PUBLISH, backend="django.contrib.auth.backends.ModelBackend")
    people = (
        permitted.filter(is_staff=True)
        .annotate(reached=Count("inbox_limit__inboxes", filter=Q(inbox_limit__inboxes__in=inboxes), distinct=True))
        .filter(Q(is_superuser=True) | Q(inbox_limit=None) | Q(reached=len(inboxes)))
        .order_by("is_superuser", "username")
    )
    return [display_name(person) for person in people[:_PUBLISHERS_NAMED]]
