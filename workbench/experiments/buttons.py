"""The buttons on an experiment's page."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.experiments import control
from conversations.models import Experiment
from plumbing.admin.base import PostAction
from scenarios.admin.scenario_actions import may_change_what_is_live
from workbench.experiments.forms import SharesForm


def _button(name: str, verb: Callable[..., None], done: StrOrPromise) -> PostAction:
    return PostAction(name, lambda request, experiment: _do(request, done, verb, experiment), "publish")


def _do(request: Any, done: StrOrPromise, verb: Callable[..., None], *arguments: Any) -> None:
    try:
        verb(*arguments, now=timezone.now(), by=request.user)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, str(done))


def _back_to_a(request: Any, experiment: Experiment) -> None:
    if not (experiment.is_a_published or may_change_what_is_live(request.user, experiment.scenario_a)):
        raise PermissionDenied  # It would publish A in inboxes that are not theirs.
    _do(request, _("The experiment has ended. Everyone gets A."), control.back_to_a, experiment)


def _change_shares(request: Any, experiment: Experiment) -> None:
    form = SharesForm(request.POST)
    if form.is_valid():
        done = _("The shares are changed for new customers. Whoever already has a version keeps it.")
        _do(request, done, control.change_shares, experiment, *form.weights())
    else:
        messages.error(request, str(form.errors["percent_b"][0]))


BUTTONS = (
    _button("start", control.start, _("The experiment is running.")),
    _button("pause", control.pause, _("The experiment is paused. Everyone gets A from their next message.")),
    _button("switch_to_b", control.switch_to_b, _("Everyone gets B from their next message.")),
    PostAction("back_to_a", _back_to_a, "publish"),
    _button("end", control.end, _("The experiment has ended. Everyone gets the published version.")),
    PostAction("shares", _change_shares, "publish"),
)
