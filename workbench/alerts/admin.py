"""Who is alerted, and how."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone, translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from plumbing.access import is_limited
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.base import PostAction, SharedAdmin, folded, without_fields
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, elapsed, page_url, readable
from plumbing.admin.secrets import SecretsAdmin, SecretsForm
from plumbing.admin.widgets import TickBoxes, all_or_some_field, show_only_for
from plumbing.diagnostics.public_address import Exposure, exposure_of
from workbench.alerts.recipients import clear_stale_alarms, send_test, start_alerting
from workbench.alerts.transports import NotSent, Problem
from workbench.models.alert import AlertRecipient, Topic


class RecipientForm(SecretsForm):
    topics = forms.MultipleChoiceField(
        label=_("Tell them when"),
        choices=Topic.choices[::-1],
        widget=TickBoxes,
        required=False,  # The model says what is missing in better words.
        initial=Topic.values,
    )
    reach = all_or_some_field(_("Hears about"))

    class Meta:
        help_texts = {
            "name": _("Such as “Front desk” or “Manager”."),
            "email": _("Alerts name the customer only if this is the address of a user who may see the conversation."),
            "secret": _("Leave it empty to have one made. A program can check alerts with it; chat tools ignore it."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        show_only_for(self, "kind", {**AlertRecipient.REQUIRED_FIELDS, "email": ("email", "weekly_summary")})
        if "reach" in self.fields:
            show_only_for(self, "reach", {"some": ["inboxes"]})
            self.initial["reach"] = "all" if self.instance.has_every_inbox else "some"

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        if cleaned.get("kind") == AlertRecipient.Kind.WEBHOOK:
            self.generate_if_blank("secret")
        self.instance.topics = cleaned["topics"] = sorted(cleaned.get("topics", []))
        self.instance.has_every_inbox = cleaned.get("reach") == "all"
        if self.instance.has_every_inbox:
            cleaned["inboxes"] = []
        elif cleaned.get("enabled") and not cleaned.get("inboxes") and "inboxes" not in self.errors:
            self.add_error("inboxes", gettext("Tick at least one inbox."))
        return cleaned


def send_test_alert(request: HttpRequest, recipient: AlertRecipient) -> None:
    if not admin.site.get_model_admin(AlertRecipient).has_change_permission(request, recipient):
        raise PermissionDenied
    try:
        send_test(recipient, now=timezone.now())
    except NotSent:
        messages.error(request, gettext("The test was not sent."))  # The page that follows says what to change.
    else:
        messages.success(request, gettext("The test was sent. Check that it arrived, and not as spam."))


@admin.register(AlertRecipient)
class AlertRecipientAdmin(SecretsAdmin, SharedAdmin, PlainDeletionAdmin):
    introduction = _("Who is told, by e-mail or in a chat tool, when a customer is waiting or something fails.")
    deletion_effect = _("No more alerts will be sent there.")
    when_empty = _("Add one, so that nobody has to keep this site open to know that a customer is waiting.")
    for_administrators = True
    administrator_fields = ("email", "url", "inboxes", "problem_detail")
    inbox_paths = ("inboxes",)
    shows_unused_to_all = False  # One that lists no inbox may hear of them all.
    form = RecipientForm
    list_display = ["name", "kind", "inbox_list", "status"]
    radio_fields = {"kind": admin.VERTICAL}
    fieldsets = [
        (None, {"fields": ["name", "kind", "email", "url", "enabled"]}),
        (_("What they are told"), {"fields": ["topics", "weekly_summary", "reach", "inboxes"]}),
        folded(_("When and in what language"), ["quiet_minutes", "only_in_business_hours", "language"]),
        folded(_("Advanced"), ["secret", "slug"]),
    ]
    change_form_outer_before_template = "admin/alerts/recipient.html"
    post_actions = (PostAction("test", send_test_alert),)

    def get_queryset(self, request: HttpRequest) -> QuerySet[AlertRecipient]:
        return super().get_queryset(request).prefetch_related(Prefetch("inboxes", accessible_rows(request, Inbox)))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if obj is None or self.has_change_permission(request, obj):
            return without_fields(fieldsets, ["reach"] if is_limited(request.user) else [])
        return [*without_fields(fieldsets[:3], ["topics", "reach"]), (None, {"fields": ["topic_list"]})]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        if is_limited(request.user):  # A declared field stays in a form even when the page leaves it out.
            del form.base_fields["reach"]
        return form

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return db_field.formfield(widget=TickBoxes, required=is_limited(request.user))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        language = (translation.get_language() or "en")[:2]
        return {"kind": "email", "language": language} | super().get_changeform_initial_data(request)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        original = context["original"]
        if original and self.has_change_permission(request, original):
            saved = AlertRecipient.objects.get(pk=original.pk)  # A form with errors has written on its instance.
            context |= {"saved": saved, "status": self.status(saved), "advice": _advice(saved)}
        context["links_are_local"] = exposure_of(settings.PUBLIC_URL) == Exposure.MACHINE
        return super().render_change_form(request, context, *args, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        start_alerting(form.instance, now=timezone.now())

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        clear_stale_alarms(now=timezone.now())

    def response_post_save_add(self, request: HttpRequest, obj: AlertRecipient) -> HttpResponse:
        """Its own page has the button that sends a test."""
        return HttpResponseRedirect(page_url(obj))

    response_post_save_change = response_post_save_add

    @admin.display(description=_("inboxes"))
    def inbox_list(self, recipient: AlertRecipient) -> str:
        if recipient.has_every_inbox:
            return gettext("Every inbox")
        return join_names(recipient.inboxes.all()) or badge(_("No inbox"), "warning")

    @admin.display(description=_("tell them when"))
    def topic_list(self, recipient: AlertRecipient) -> str:
        return readable([topic.label for topic in Topic if topic in recipient.topics])

    @admin.display(description=_("state"))
    def status(self, recipient: AlertRecipient) -> str:
        if not recipient.enabled:
            return badge(gettext("Alerts are off"))
        if _advice(recipient):
            return badge(gettext("Alerts are not arriving"), "bad")
        if recipient.sent_at:
            return badge(gettext("Last alert %(time)s ago") % {"time": elapsed(recipient.sent_at)}, "good")
        return badge(gettext("No alert yet"))


def _advice(recipient: AlertRecipient) -> str:
    if recipient.kind == AlertRecipient.Kind.EMAIL and not settings.EMAIL_HOST:
        return str(Problem.NO_MAIL_SERVER.label)
    is_past = recipient.problem in ("", Problem.NO_MAIL_SERVER)
    return "" if is_past else str(Problem(recipient.problem).label)
