"""Acts on a customer's request to stop getting scheduled messages, or to get them again."""

from datetime import datetime

from django.utils import translation
from django.utils.translation import gettext as _

from conversations.engine import outbox
from conversations.engine.notices import customer_language
from conversations.engine.ownership import add_note
from conversations.models import Contact, Conversation, Inbox, Message
from plumbing.text import locale_of
from scenarios.text.opt_out import find_opt_in, find_opt_out


def apply_opt_out(conversation: Conversation, sender: Contact, message: Message, *, now: datetime) -> None:
    """Call under the lock, for a customer's stored message in a direct conversation. Most make no query."""
    request = find_opt_out(message.text) or (find_opt_in(message.text) if sender.opted_out else None)
    if request is None:
        return
    is_news = Contact.with_trials.filter(pk=sender.pk, opted_out=not request.stops).update(opted_out=request.stops)
    if request.stops:
        outbox.cancel(outbox.queued(conversation).filter(message__scheduled_as__isnull=False))
    if is_news:
        with translation.override(conversation.inbox.locale):
            stopped, resumed = _("The customer asked not to get reminders"), _("The customer wants reminders again")
        add_note(conversation.pk, f"{stopped if request.stops else resumed}.", now=now)
    is_with_bot = conversation.state == Conversation.State.BOT and conversation.mode == Inbox.Mode.LIVE
    if not is_with_bot or sender.no_bot or not (is_news or request.is_whole_message):
        return
    if request.is_whole_message:  # The notice is all the answer that it needs.
        conversation.messages.filter(pk=message.pk).update(status=Message.Status.RECEIVED)
    if is_news or not _was_just_told(conversation):
        with translation.override(locale_of(customer_language(conversation, None))):
            stopped = _("Done: you will get no more reminders from us. To get them again, write START.")
            resumed = _("Done: you will get our reminders again. To stop them, write STOP.")
        outbox.queue_message(conversation, Message.Role.SYSTEM, stopped if request.stops else resumed, now=now)


def _was_just_told(conversation: Conversation) -> bool:
    """Another bot may answer our notice with the same word, for ever."""
    ours = conversation.messages.filter(role__in=[Message.Role.AGENT, Message.Role.STAFF, Message.Role.SYSTEM])
    return ours.values_list("role", flat=True).last() == Message.Role.SYSTEM
