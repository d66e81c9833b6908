"""Badges for a conversation's state, wait, labels and assignee, shared by the queue and the chat page."""

from django.contrib import admin
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.admin.records import tone_of
from conversations.models import Conversation, ConversationLabel, Label
from plumbing.access import display_name
from plumbing.admin.display import badge, elapsed

# Who set a label: an icon, and the same in words.
_SETTERS = {
    ConversationLabel.Source.STAFF.value: ("person", _("Added by staff")),
    ConversationLabel.Source.AGENT.value: ("smart_toy", _("Added by the bot")),
    ConversationLabel.Source.TOOL.value: ("build", _("Added by a tool")),
    ConversationLabel.Source.GUARD.value: ("verified_user", _("Added by a check")),
    ConversationLabel.Source.API.value: ("cable", _("Added by another system")),
    ConversationLabel.Source.SYSTEM.value: ("signpost", _("Added by Roteiro")),
}


def label_badge(label: Label, source: str = "") -> SafeString:
    """With the `source` of a conversation's label, it also shows who set it."""
    setter = ""
    if source:
        icon, words = _SETTERS[source]
        setter = format_html('<i data-icon="{0}" role="img" aria-label="{1}" title="{1}"></i>', icon, words)
    return format_html(
        '<span class="r-badge r-label" data-colour="{}" title="{}"><bdi>{}</bdi>{}</span>',
        label.colour,
        label.description,
        str(label),
        setter,
    )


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
