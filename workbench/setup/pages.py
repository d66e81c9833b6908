"""What the five steps share: who may open them, their order, and the frame around each."""

from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext, pgettext_lazy

from conversations.channels.unconnected import UNCONNECTED
from conversations.models import Inbox
from scenarios.models import KnowledgeSource

_STEPS = {
    "business": pgettext_lazy("set-up step", "Business"),
    "model": pgettext_lazy("set-up step", "Model"),
    "knowledge": pgettext_lazy("set-up step", "Knowledge"),
    "try": pgettext_lazy("set-up step", "Try it"),
    "live": pgettext_lazy("set-up step", "Go live"),
}
_WRITTEN_MODELS = (
    "conversations.inbox",
    "conversations.agent",
    "scenarios.provider",
    "scenarios.scenario",
    "scenarios.knowledgebase",
    "scenarios.article",
    "scenarios.table",
    "workbench.rehearsal",
    "workbench.alertrecipient",
)
_PERMISSIONS = [
    "scenarios.publish_scenario",
    *(model.replace(".", f".{verb}_") for model in _WRITTEN_MODELS for verb in ("add", "change")),
]


@dataclass(frozen=True)
class Step:
    title: str
    url: str  # Empty until the business exists.
    is_current: bool


def may_set_up(request: HttpRequest) -> bool:
    """It takes all that the forms it stands for would take."""
    return request.user.has_perms(_PERMISSIONS) and admin.site.get_model_admin(Inbox).has_add_permission(request)


def require_setup_permissions(request: HttpRequest) -> None:
    if not may_set_up(request):
        raise PermissionDenied


def get_inbox_or_404(request: HttpRequest, pk: int) -> Inbox:
    require_setup_permissions(request)
    return get_object_or_404(Inbox.objects.select_related("agent"), pk=pk)


def step_url(step: str, inbox: Inbox) -> str:
    return reverse(f"workbench:setup-{step}", args=[inbox.pk])


def resume_url(inbox: Inbox) -> str:
    """The step after the last one that left a row behind."""
    if inbox.channel != UNCONNECTED or inbox.rehearsals.exists():
        return step_url("live", inbox)
    if KnowledgeSource.objects.in_use().filter(knowledge_base__inboxes=inbox).exists():
        return step_url("try", inbox)
    return step_url("model" if inbox.agent.kind == "faq" else "knowledge", inbox)


def render_step(request: HttpRequest, step: str, inbox: Inbox | None, page: str = "", **context: Any) -> HttpResponse:
    steps = [Step(str(title), step_url(name, inbox) if inbox else "", name == step) for name, title in _STEPS.items()]
    title = inbox.name if inbox else gettext("Add a business")
    frame = {**admin.site.each_context(request), "title": title, "inbox": inbox, "steps": steps}
    return TemplateResponse(request, f"admin/setup/{page or step}.html", frame | context)
