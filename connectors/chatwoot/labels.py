"""Follows the labels that staff put on and take off in Chatwoot. Call this under the conversation's lock."""

from contextlib import suppress
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db.models import Max, Q

from connectors.chatwoot.statuses import LONGEST_LAG
from connectors.chatwoot.text import label_title
from conversations.labels import add_label, remove_label
from conversations.models import Conversation, ConversationLabel, Delivery, Label
from conversations.models.chatwoot import ChatwootConversation

_SIGNALS = (Delivery.Kind.LABEL, Delivery.Kind.UNLABEL)


def sync_labels(conversation: Conversation, remote: ChatwootConversation, titles: list[str], now: datetime) -> None:
    """Only differences count, since an older Chatwoot never gets the labels that were added here."""
    changed, remote.labels = set(titles) ^ set(remote.labels), titles
    if not changed:
        return
    signals = conversation.deliveries.filter(kind__in=_SIGNALS)
    on_their_way = signals.filter(Q(status=Delivery.Status.QUEUED) | Q(tried_at__gt=now - LONGEST_LAG))
    ours = {(kind, label_title(name)) for kind, name in on_their_way.values_list("kind", "text")}
    last_id = signals.aggregate(last=Max("pk"))["last"] or 0
    names = {label_title(name): name for name in Label.objects.values_list("name", flat=True)}
    for title in sorted(changed - {label_title(conversation.inbox.triage_label_name)}):
        if title in titles and (Delivery.Kind.LABEL, title) not in ours:
            with suppress(ValidationError):  # Too long to be one of ours.
                add_label(conversation, names.get(title, title), source=ConversationLabel.Source.STAFF)
        elif title not in titles and (Delivery.Kind.UNLABEL, title) not in ours:
            remove_label(conversation, names.get(title, title))
    signals.filter(pk__gt=last_id).delete()  # Chatwoot needs no telling.
