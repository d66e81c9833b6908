"""Step 5: the channels, drafts only or not, and who is told when a person is needed."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters

from conversations.admin.inbox_form import InboxForm
from conversations.admin.inboxes import site_address
from conversations.channels import CHANNELS
from conversations.channels.unconnected import UNCONNECTED
from conversations.models import Inbox
from conversations.modes import switch_mode
from plumbing.access import display_name
from plumbing.admin.display import page_url
from plumbing.database import write_transaction
from plumbing.diagnostics.public_address import Exposure, exposure_of
from workbench.setup.businesses import inboxes_of_business, lock_setup
from workbench.setup.channels import (
    inbox_to_connect,
    offered_channels,
    own_recipient,
    recipients_of,
    required_settings,
    save_connected,
    set_alert_email,
)
from workbench.setup.pages import get_inbox_or_404, render_step, step_url
from workbench.teaching.view_helpers import posted_data


class GoLiveForm(forms.Form):
    channel = forms.ChoiceField(required=False, choices=lambda: [(name, name) for name in offered_channels()])
    is_draft_only = forms.BooleanField(label=_("Drafts only: staff approve each reply"), required=False)
    email = forms.EmailField(
        label=_("Who is told when a customer needs a person?"),
        required=False,
        max_length=254,
        help_text=_("They also get a summary of the week each Monday."),
        widget=forms.EmailInput(attrs={"placeholder": _("e-mail address")}),
    )


def go_live(request: Any, pk: int) -> HttpResponse:
    inbox = get_inbox_or_404(request, pk)
    recipient = own_recipient(inbox)
    initial = {
        "email": recipient.email if recipient and recipient.enabled else "",
        "is_draft_only": inbox.mode == Inbox.Mode.DRAFT_ONLY,
    }
    form = GoLiveForm(posted_data(request), initial=initial, label_suffix="")
    if form.is_valid():
        return redirect(_apply(request, inbox, form.cleaned_data))
    connected = list(inboxes_of_business(inbox).exclude(channel=UNCONNECTED))
    in_use = {each.channel for each in connected}
    return render_step(
        request,
        "live",
        inbox,
        form=form,
        connected=[(each, _chat_panel(request, each)) for each in connected],
        offers={name: channel for name, channel in offered_channels().items() if name not in in_use},
        other_recipients=[each for each in recipients_of(inbox) if each != recipient],
        has_mail_server=bool(settings.EMAIL_HOST),
        is_local=exposure_of(site_address(request)) != Exposure.INTERNET,
    )


def _apply(request: Any, inbox: Inbox, chosen: dict[str, Any]) -> str:
    """Returns where to go next."""
    user, now, channel = request.user, timezone.now(), chosen["channel"]
    with write_transaction():
        lock_setup(user)
        inbox.refresh_from_db()
        set_alert_email(inbox, chosen["email"], by=user, now=now)
        if inbox.channel == UNCONNECTED:  # After that, only the inbox's own switch changes it.
            mode = Inbox.Mode.DRAFT_ONLY if chosen["is_draft_only"] else Inbox.Mode.LIVE
            switch_mode(inbox, mode, now=now, by=display_name(user))
        if not channel:
            messages.success(request, gettext("Saved."))
        elif required_settings(CHANNELS[channel]):
            return f"{step_url('connect', inbox)}?channel={channel}"
        elif (connected := inbox_to_connect(inbox, channel)).channel != channel:
            connected.channel = channel
            save_connected(connected, inbox, by=user)
    return step_url("live", inbox)


def _chat_panel(request: Any, inbox: Inbox) -> str:
    """The set-up panel of a channel that is a page of ours. The others' panels work with the inbox's form."""
    channel = inbox.channel_type
    if not (channel.chat_path(inbox) and channel.setup_template):
        return ""
    context = {"saved": inbox, **channel.setup_context(inbox, site_address(request))}
    return render_to_string(channel.setup_template, context, request)


@sensitive_post_parameters()
def connect_channel(request: Any, pk: int) -> HttpResponse:
    """The inbox's own form, cut down to what one channel requires. It leads to that channel's set-up panel."""
    inbox, name = get_inbox_or_404(request, pk), request.GET.get("channel", "")
    if (channel := offered_channels().get(name)) is None:
        return redirect(step_url("live", inbox))
    with write_transaction():
        lock_setup(request.user)
        if (connected := inbox_to_connect(inbox, name)).channel == name:
            return redirect(page_url(connected))
        form = _channel_form(request, name, connected)
        if not form.is_valid():
            return render_step(request, "live", inbox, "connect", form=form, channel=channel)
        save_connected(form.instance, inbox, by=request.user)
    if form.generated and channel.present_new_secret:
        secrets = channel.present_new_secret(connected, site_address(request))
        shown = {"title": gettext("Copy it now"), "original": connected, "next": page_url(connected)}
        context = {**admin.site.each_context(request), "secrets": list(secrets.items()), **shown}
        return TemplateResponse(request, "admin/shown_once.html", context)
    return redirect(page_url(connected))


def _channel_form(request: Any, name: str, inbox: Inbox) -> InboxForm:
    inbox_admin, wanted = admin.site.get_model_admin(Inbox), [one for one in CHANNELS[name].settings if one.is_required]
    own_fields = {one.name: inbox_admin.formfield_for_dbfield(one.field, request) for one in wanted if one.field}
    base: Any = type("ChannelForm", (InboxForm,), own_fields)
    form_class = forms.modelform_factory(Inbox, base, fields=["channel", *(one.name for one in wanted)])
    data = request.POST.dict() | {"channel": name} if request.method == "POST" else None
    form: Any = form_class(data, instance=inbox, label_suffix="")
    for setting in CHANNELS[name].settings:
        if setting.field and not setting.is_required:  # As the whole form would have it for a new inbox.
            setting.write(inbox, setting.read_for_form(Inbox()))
    form.shown_fields = [form[one.name] for one in wanted if one.field and not one.generate]
    for field in form.shown_fields:  # This page has no choice of channel to show or hide them by.
        field.field.widget.attrs.pop("data-shown-for", None)
    return form
