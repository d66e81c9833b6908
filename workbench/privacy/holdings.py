"""What is stored about one contact. The export, the confirmation and the erasure all start from this."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from conversations.models import Contact, Conversation, Message
from workbench.models.rehearsal import Rehearsal


@dataclass(frozen=True)
class Extent:
    conversations: int
    messages: int
    rehearsals: int
    shared_conversations: int = 0


def conversations_with(contact: Contact) -> QuerySet[Conversation]:
    """In a direct conversation that the business began, only the channel's id says who it is with."""
    ids = {
        *contact.conversations.values_list("pk", flat=True),
        *contact.messages.order_by().values_list("conversation", flat=True).distinct(),
        *contact.inbox.conversations.filter(_named_after(contact)).values_list("pk", flat=True),
    }
    return Conversation.objects.filter(pk__in=ids).order_by("pk")


def theirs_alone(contact: Contact) -> Q:
    """A conversation in which another customer wrote is shared, whatever the channel called it."""
    written = Message.objects.filter(conversation=OuterRef("pk"), role=Message.Role.CUSTOMER, sender__isnull=False)
    others = written.exclude(sender=contact)
    return _named_after(contact) | (Q(kind=Conversation.Kind.DIRECT, contact=contact) & ~Q(Exists(others)))


def own_and_shared(contact: Contact) -> tuple[list[Conversation], list[Conversation]]:
    conversations = conversations_with(contact)
    own = list(conversations.filter(theirs_alone(contact)))
    return own, list(conversations.exclude(pk__in=[conversation.pk for conversation in own]))


def rehearsals_from(contact: Contact, own: list[Conversation]) -> QuerySet[Rehearsal]:
    return Rehearsal.objects.filter(Q(source_contact=contact) | Q(source_conversation__in=own))


def extent_of_contact(contact: Contact) -> Extent:
    own, shared = own_and_shared(contact)
    return Extent(
        conversations=len(own),
        messages=Message.objects.filter(conversation__in=own).count()
        + contact.messages.filter(conversation__in=shared).count(),
        rehearsals=rehearsals_from(contact, own).count(),
        shared_conversations=len(shared),
    )


def extent_of_conversation(conversation: Conversation) -> Extent:
    return Extent(conversations=1, messages=conversation.messages.count(), rehearsals=conversation.rehearsals.count())


def _named_after(contact: Contact) -> Q:
    return Q(kind=Conversation.Kind.DIRECT, external_id=contact.external_id)
