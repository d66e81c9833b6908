"""What is stored about one contact. The export, the confirmation and the erasure all start from this."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from conversations.models import Contact, Conversation, Message
from workbench.models.rehearsal import Rehearsal


@dataclass(frozen=True)
class StoredCounts:
    conversations: int
    messages: int
    rehearsals: int
    shared_conversations: int = 0


def conversations_with(contact: Contact) -> QuerySet[Conversation]:
    """Every conversation that they are in. One that the business began names them only by the channel's id."""
    ids = {
        *contact.conversations.values_list("pk", flat=True),
        *contact.messages.order_by().values_list("conversation", flat=True).distinct(),
        *contact.inbox.conversations.filter(_named_after(contact)).values_list("pk", flat=True),
    }
    return Conversation.objects.filter(pk__in=ids).order_by("pk")


def theirs_alone(contact: Contact) -> Q:
    """A filter for their own conversations. One in which another customer wrote is shared, whatever its kind."""
    written = Message.objects.filter(conversation=OuterRef("pk"), role=Message.Role.CUSTOMER, sender__isnull=False)
    others = written.exclude(sender=contact)
    return _named_after(contact) | (Q(kind=Conversation.Kind.DIRECT, contact=contact) & ~Q(Exists(others)))


def split_own_and_shared(contact: Contact) -> tuple[list[Conversation], list[Conversation]]:
    conversations = conversations_with(contact)
    own = list(conversations.filter(theirs_alone(contact)))
    return own, list(conversations.exclude(pk__in=[conversation.pk for conversation in own]))


def rehearsals_from(contact: Contact, own: list[Conversation]) -> QuerySet[Rehearsal]:
    return Rehearsal.objects.filter(Q(source_contact=contact) | Q(source_conversation__in=own))


def count_contact_data(contact: Contact) -> StoredCounts:
    own, shared = split_own_and_shared(contact)
    return StoredCounts(
        conversations=len(own),
        messages=Message.objects.filter(conversation__in=own).count()
        + contact.messages.filter(conversation__in=shared).count(),
        rehearsals=rehearsals_from(contact, own).count(),
        shared_conversations=len(shared),
    )


def count_conversation_data(conversation: Conversation) -> StoredCounts:
    return StoredCounts(
        conversations=1, messages=conversation.messages.count(), rehearsals=conversation.rehearsals.count()
    )


def _named_after(contact: Contact) -> Q:
    return Q(kind=Conversation.Kind.DIRECT, external_id=contact.external_id)
