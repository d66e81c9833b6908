"""“Where would this message go?”: an inbox's choice of scenario, and why. Nothing is stored."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from conversations.engine.routing import explain_route
from conversations.models import Inbox
from guardrails.statements.handoff_requests import asks_for_person
from plumbing.admin.filters import as_id
from scenarios.models import Scenario
from scenarios.routing.choices import RouteReason
from workbench.access import accessible_inboxes, get_scenario_or_404

_RUNNERS_UP = 3
_WORTH_SHOWING = 0.05  # A lower score is only a few letters in common.


class WhereForm(forms.Form):
    inbox = forms.ModelChoiceField(
        Inbox.objects.none(), label=_("Inbox"), empty_label=None, widget=UnfoldAdminSelectWidget
    )
    message = forms.CharField(
        label=_("The customer writes"),
        max_length=settings.MAX_MESSAGE_CHARACTERS,
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 2}),
    )

    def __init__(self, typed: Any, *, inboxes: Any, initial: dict[str, Any]) -> None:
        super().__init__(typed, initial=initial, label_suffix="")
        self.fields["inbox"].queryset = inboxes  # type: ignore[attr-defined]


def where_page(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm("scenarios.view_scenario"):
        raise PermissionDenied
    draft, inboxes = _draft(request), accessible_inboxes(request.user)
    its_inboxes = list(accessible_inboxes(request.user, using=draft)) if draft else []
    typed = request.POST if request.method == "POST" else None
    form = WhereForm(typed, inboxes=inboxes, initial={"inbox": its_inboxes[0] if its_inboxes else None})
    context = {
        "title": _("Where would this message go?"),
        "form": form,
        "draft": draft,
        "has_inboxes": inboxes.exists(),
    }
    if form.is_valid():
        inbox, message = form.cleaned_data["inbox"], form.cleaned_data["message"]
        context |= {
            "asks_for_person": asks_for_person(message, inbox.language),
            "live": _destination(message, inbox),
            "is_unused": draft and inbox not in its_inboxes,
        }
        if draft and (draft.has_unpublished_changes or not draft.enabled or inbox not in its_inboxes):
            context["drafted"] = _destination(message, inbox, draft)
    return TemplateResponse(request, "admin/triggers/where.html", {**admin.site.each_context(request), **context})


def _draft(request: HttpRequest) -> Scenario | None:
    pk = request.GET.get("scenario")
    return get_scenario_or_404(request, as_id(pk) or 0, "view") if pk else None


def _destination(message: str, inbox: Inbox, draft: Scenario | None = None) -> dict[str, Any]:
    router, why = explain_route(inbox, message, draft=draft)
    choice = why.choice
    names = {key: candidate.name for key, candidate in router.candidates.items()}
    ruled_out = {match.key for match in why.ruled_out}
    # Not the ranking, which leaves out a keyword that lies inside a longer one.
    beaten = [match for match in router.keywords_in(message) if match.key not in {choice.key, *ruled_out}]
    won = next((each for each in why.likenesses if each.key == choice.key), None)
    is_by_example = choice.reason == RouteReason.EXAMPLE
    close = [each for each in why.likenesses if each is not won and each.score >= _WORTH_SHOWING]
    return {
        "name": names[choice.key] if choice.key is not None else None,
        "scenario": inbox.all_scenarios().filter(slug=choice.key).first(),
        "reason": choice.reason,
        "matched": won.nearest if won and is_by_example else choice.matched,
        "ruled_out": [(names[match.key], match.matched) for match in why.ruled_out],
        "beaten": [(names[match.key], match.matched) for match in beaten],
        "close": [(names[each.key], each.nearest[0]) for each in close[:_RUNNERS_UP]],
    }
