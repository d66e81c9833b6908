"""The buttons that act on one scenario."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.admin.deletion import join_names
from scenarios.editing import restore_draft, set_enabled
from scenarios.models import Scenario
from scenarios.publishing import restore
from scenarios.under_test import UnderTest
from workbench.access import may_change_what_is_live
from workbench.experiments.serving import report_publication
from workbench.experiments.under_test import with_experiment_answer


def enable(request: Any, scenario: Scenario) -> None:
    _require_reach(request, scenario)
    set_enabled(scenario, on=True, now=timezone.now(), by=request.user)
    messages.success(request, _("“%(name)s” is switched on.") % {"name": scenario})


def disable(request: Any, scenario: Any) -> None:
    _require_reach(request, scenario)
    with with_experiment_answer(request, scenario) as despite:
        set_enabled(scenario, on=False, now=timezone.now(), by=request.user, despite_experiments=despite)
    messages.success(request, _("“%(name)s” is switched off, and gets no more messages.") % {"name": scenario})
    if inboxes := join_names(scenario.default_in.all()):
        warning = _("It is the default scenario of %(names)s, so messages that match no other now go to a person.")
        messages.warning(request, warning % {"names": inboxes})


def restore_version(request: Any, scenario: Scenario) -> None:
    _require_reach(request, scenario)
    if (old := scenario.versions.filter(number=_posted_number(request, "number")).first()) is None:
        messages.error(request, _("This scenario has no such version."))
        return
    had_a_draft = scenario.has_unpublished_changes
    try:
        with with_experiment_answer(request, scenario) as despite:
            new = restore(old, now=timezone.now(), by=request.user, despite_experiments=despite)
    except UnderTest:
        raise  # The admin asks what should become of the experiment.
    except ValidationError as error:
        _report(request, error)
        return
    text = _("Version %(old)d is back, and is published as version %(new)d.")
    report_publication(request, scenario, text % {"old": old.number, "new": new.number})
    if had_a_draft:
        messages.info(request, _("The unpublished draft is kept in the history, where you can bring it back."))


def bring_draft_back(request: Any, scenario: Any) -> None:
    change = scenario.changes.filter(pk=_posted_number(request, "change")).first()
    if change is None or not change.holds_a_draft:
        messages.error(request, _("This scenario has no such draft."))
        return
    try:
        restore_draft(change, now=timezone.now(), by=request.user)
    except ValidationError as error:
        _report(request, error)
    else:
        messages.success(request, _("That draft is back. Customers will not see it until it is published."))


def _require_reach(request: Any, scenario: Scenario) -> None:
    if not may_change_what_is_live(request.user, scenario):
        raise PermissionDenied


def _posted_number(request: Any, name: str) -> int:
    text = request.POST.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _report(request: Any, error: ValidationError) -> None:
    messages.error(request, " ".join([_("Nothing was changed."), *error.messages]))
