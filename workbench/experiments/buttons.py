"""The buttons on an experiment's page."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.experiments import control
from conversations.models import Experiment
from plumbing.admin.base import PostAction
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
    _button("back_to_a", control.back_to_a, _("The experiment has ended. Everyone gets the live version.")),
    PostAction("shares", _change_shares, "publish"),
)
