"""The list and form of rehearsals."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldBooleanWidget

from conversations.models import Conversation
from plumbing.access import filter_accessible
from plumbing.admin.base import folded, without_fields
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, list_url, page_url, readable_field
from plumbing.admin.widgets import TickBoxes
from plumbing.fields import LinesFormField
from scenarios.tools.catalogue import tool_title, tools_on_offer
from workbench.access import accessible_inboxes, may_see
from workbench.models.rehearsal import Rehearsal, RehearsalPlay
from workbench.personal_details import PersonalDetails
from workbench.privacy.rehearsals import remove_rehearsals
from workbench.rehearsals.capture import NothingToRehearse, save_rehearsal
from workbench.rehearsals.results_page import TONES
from workbench.rehearsals.runs import run_rehearsals

_ROWS = {"messages": 4, "says": 3, "never_says": 2}
_PLAYS_SHOWN = 5


class MessagesField(LinesFormField):
    """Keeps repeated lines, since a customer may say “yes” twice."""

    def clean(self, value: Any) -> list[str]:
        """Check for personal details when `is_private` is unticked: it is then dumped, and outlives retention."""
        super().clean(value)
        return [line.strip() for line in value.splitlines() if line.strip()]


class RehearsalForm(forms.ModelForm):
    allowed_inbox_ids: frozenset[int] | None = None
    tools = forms.MultipleChoiceField(label=_("Uses these tools"), required=False, widget=TickBoxes)
    is_not_personal = forms.BooleanField(
        label=_("I have checked: this is not personal"), required=False, widget=UnfoldBooleanWidget
    )

    class Meta:
        field_classes = {"messages": MessagesField}
        widgets = {name: UnfoldAdminTextareaWidget(attrs={"rows": rows}) for name, rows in _ROWS.items()}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["tools"]
        field.choices = [
            (tool.name, format_html("{}<small>{}</small>", tool.title, tool.summary))
            for tool in tools_on_offer(self.allowed_inbox_ids, self.instance.tools)
        ]

    def clean(self) -> dict[str, Any]:
        """Without its mark, a rehearsal is dumped and outlives retention."""
        super().clean()
        cleaned, stored = self.cleaned_data, self.instance
        is_becoming_public = stored.is_private and not cleaned.get("is_private")
        if is_becoming_public and stored.source_conversation and not cleaned.get("is_not_personal"):
            personal = PersonalDetails(stored.source_conversation.inbox, [stored.source_conversation_id])
            lines = [line for name in _ROWS for line in cleaned.get(name, ())]
            if found := personal.found_in(cleaned.get("name", ""), *lines, cleaned.get("customer_name", "")):
                message = gettext("This looks personal: %(details)s. Take it out of the rehearsal, or tick this box.")
                self.add_error("is_not_personal", message % {"details": ", ".join(found)})
        return cleaned


@require_POST
def save_rehearsal_view(request: HttpRequest, pk: int) -> HttpResponse:
    if not request.user.has_perm("workbench.add_rehearsal"):
        raise PermissionDenied
    conversation = get_object_or_404(filter_accessible(Conversation.with_trials.all(), request.user, ["inbox"]), pk=pk)
    if not conversation.is_trial and not may_see(request, Conversation):
        raise PermissionDenied
    try:
        rehearsal = save_rehearsal(conversation)
    except NothingToRehearse:
        messages.error(request, gettext("The customer has written no text yet, so there is nothing to rehearse."))
        return redirect(list_url(Rehearsal) if conversation.is_trial else page_url(conversation))
    messages.success(request, gettext("Saved as a rehearsal that expects what happened. Correct whatever was wrong."))
    return redirect(page_url(rehearsal))


def _expiry_notice(rehearsal: Rehearsal) -> str:
    if not (rehearsal.is_private and rehearsal.said_at and (days := rehearsal.inbox.retention_days)):
        return ""
    return gettext(
        "This rehearsal holds a customer's words, so it will be deleted with them on %(day)s. To keep it, remove any "
        "personal data, then untick “holds a real customer's words” under Advanced."
    ) % {"day": date_format(timezone.localdate(rehearsal.said_at + timedelta(days=days)), "SHORT_DATE_FORMAT")}


@admin.register(Rehearsal)
class RehearsalAdmin(PlainDeletionAdmin):
    introduction = _(
        "A rehearsal is a saved conversation and what the bot must do in it. They run before each publication, so "
        "that a change does not break what worked."
    )
    when_empty = _("Press “Save as a rehearsal” in a scenario's playground or on a conversation, or add one here.")
    deletion_effect = _("The rehearsal and its results will be deleted.")
    form = RehearsalForm
    warn_unsaved_form = True
    inbox_paths = ("inbox",)
    list_display = ["name", "last_result", "scenario", "inbox", "run_button"]
    list_select_related = ["scenario", "inbox"]
    list_filter = ["inbox", "scenario"]
    search_fields = ["name", "slug"]
    fieldsets = [
        (None, {"fields": ["name", "inbox", "messages"]}),
        (_("What the bot must do"), {"fields": ["scenario", "says", "never_says", "hands_off", "tools"]}),
        folded(_("Advanced"), ["enabled", "is_private", "is_not_personal", "customer_name", "slug"]),
    ]

    @admin.display(description=_("last result"))
    def last_result(self, rehearsal: Any) -> str:
        if not rehearsal.enabled:
            return badge(_("Switched off"))
        if rehearsal.last_status is None:
            return badge(_("Not run yet"))
        result = badge(RehearsalPlay.Status(rehearsal.last_status).label, TONES.get(rehearsal.last_status, "plain"))
        return format_html("{} {}", result, _("with a draft")) if rehearsal.last_draft else result

    @admin.display(description="")
    def run_button(self, rehearsal: Rehearsal) -> str:
        button = '<button class="r-button r-small" formaction="{}" name="rehearsal" value="{}">{}</button>'
        return format_html(button, list_url(Rehearsal, "run"), rehearsal.pk, _("Run now"))

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return [name for name in self.list_display if name != "run_button" or self.has_change_permission(request)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rehearsal]:
        plays = RehearsalPlay.objects.filter(
            rehearsal=OuterRef("pk"),
            is_baseline=False,
            run__is_for_proposal=False,
            run__started_at__gte=OuterRef("updated_at"),
        ).order_by("-pk")
        latest = {f"last_{field}": Subquery(plays.values(field)[:1]) for field in ("status", "draft")}
        return super().get_queryset(request).annotate(**latest)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.run_view))
        return [path("run/", view, name="workbench_rehearsal_run"), *super().get_urls()]

    def run_view(self, request: Any) -> HttpResponse:
        """Runs the posted `rehearsal`, or else all that the list shows with the same query string."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        if "rehearsal" in request.POST:
            rehearsals = list(filter(None, [self.get_object(request, request.POST["rehearsal"])]))
        else:
            try:
                rehearsals = list(self.get_changelist_instance(request).queryset.filter(enabled=True))
            except IncorrectLookupParameters:
                rehearsals = []
        if not rehearsals:
            messages.info(request, gettext("There is no rehearsal to run."))
            return redirect(list_url(Rehearsal))
        return self._run(request, rehearsals)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "inbox":
            inboxes = accessible_inboxes(request.user)
            kwargs["initial"] = inboxes[0] if len(inboxes) == 1 else None
        else:
            kwargs["empty_label"] = _("It does not matter")
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or self.has_change_permission(request, obj):
            may_become_public = obj and obj.is_private and obj.source_conversation_id and request.method == "POST"
            return without_fields(super().get_fieldsets(request, obj), [] if may_become_public else ["is_not_personal"])
        shown = ["name", "inbox", "message_list", "scenario", "says_list", "never_says_list", "hands_off", "tool_list"]
        return [(None, {"fields": shown})]

    message_list = readable_field(Rehearsal, "messages")
    says_list = readable_field(Rehearsal, "says")
    never_says_list = readable_field(Rehearsal, "never_says")

    @admin.display(description=_("uses these tools"))
    def tool_list(self, rehearsal: Rehearsal) -> str:
        return join_names(map(tool_title, rehearsal.tools)) or "-"

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["original"]:
            # A form with errors has written what was typed onto its instance.
            saved = Rehearsal.objects.get(pk=context["original"].pk)
            plays = saved.plays.filter(is_baseline=False, run__is_for_proposal=False)
            plays = plays.select_related("run__published_as", "draft").order_by("-pk")
            context |= {
                "saved": saved,
                "plays": [(play, TONES.get(play.status, "plain")) for play in plays[:_PLAYS_SHOWN]],
                "expects_the_impossible": saved.scenario and saved.inbox not in saved.scenario.inboxes_using(),
                "notice": _expiry_notice(saved),
            }
        return super().render_change_form(request, context, *args, **kwargs)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """Log no private rehearsal: its name may be a customer's words, and erasure does not reach the log."""
        return super().log_deletions(request, [rehearsal for rehearsal in queryset if not rehearsal.is_private])

    def delete_model(self, request: HttpRequest, obj: Rehearsal) -> None:
        if obj.is_private or obj.said_at:
            remove_rehearsals(Rehearsal.objects.filter(pk=obj.pk), now=timezone.now())
        else:
            obj.delete()

    def response_add(self, request: HttpRequest, obj: Rehearsal, post_url_continue: Any = None) -> HttpResponse:
        return self._run(request, [obj]) if "_run" in request.POST else super().response_add(request, obj)

    def response_change(self, request: HttpRequest, obj: Rehearsal) -> HttpResponse:
        return self._run(request, [obj]) if "_run" in request.POST else super().response_change(request, obj)

    def _run(self, request: Any, rehearsals: list[Rehearsal]) -> HttpResponse:
        return redirect("workbench:rehearsal-run", run_rehearsals(rehearsals, now=timezone.now(), by=request.user).pk)
