"""How a conversation stands, as its list and its page both show it."""

from django.contrib import admin
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.admin.badges import label_badge, tone_of
from conversations.models import Conversation
from plumbing.access import display_name
from plumbing.admin.display import badge, elapsed


@admin.display(description=_("state"))
def state_and_reason(conversation: Conversation) -> str:
    if conversation.awaits_approval:
        return format_html(
            '<span class="r-badge r-approval"><i data-icon="rate_review" aria-hidden="true"></i>{}</span> '
            '<span class="r-reason">{}</span>',
            gettext("To approve"),
            conversation.get_triage_reason_display(),
        )
    state = badge(conversation.get_state_display(), tone_of(conversation.state))
    return format_html('{} <span class="r-reason">{}</span>', state, conversation.get_triage_reason_display())


@admin.display(description=_("wait"))
def wait(conversation: Conversation) -> str:
    if conversation.waiting_since is None:
        return ""
    time = {"time": elapsed(conversation.waiting_since)}
    if conversation.is_overdue(timezone.now()):
        return badge(gettext("Overdue: %(time)s") % time, "bad")
    return badge(gettext("Waiting for %(time)s") % time, "info")


@admin.display(description=_("labels"))
def label_list(conversation: Conversation) -> str:
    return format_html_join(" ", "{}", ([label_badge(row.tag, row.source)] for row in conversation.labellings.all()))


@admin.display(description=_("who has it"))
def holder(conversation: Conversation) -> str:
    user = conversation.assignee
    return format_html("<b>{}</b>", display_name(user)) if user else ""
