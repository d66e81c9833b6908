"""Finds conversations by a customer's name, number or one of their details, or by the words of one message."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from conversations.models import Contact, ContactDetail, Conversation, Inbox, Message
from plumbing.search.keys import keys_of_search
from plumbing.search.queries import MOST_MATCHES, has_keys, newest_matches
from plumbing.text import storable

_FEW = 500  # Reading this many conversations whole is quicker than sifting all history's matches for them.


def find_conversations(among: QuerySet[Conversation], search: str) -> tuple[set[int], bool]:
    """The ids of those that match, and whether older matches were left out."""
    keys = keys_of_search(search)
    first = list(among.values_list("pk", flat=True)[: _FEW + 1])
    # Naming the inboxes lets the database use the index that keeps ids unique within each.
    inbox_ids = list(Inbox.objects.values_list("pk", flat=True))
    by_id = among.filter(inbox__in=inbox_ids, external_id=storable(search).strip())
    found = _ids(by_id)
    if not keys:
        return found, False

    direct = among.filter(kind=Conversation.Kind.DIRECT)
    if detailed := newest_matches(ContactDetail, keys, among=direct, column="contact_id", equals="contact"):
        found |= _ids(Conversation.objects.filter(contact__in=detailed, kind=Conversation.Kind.DIRECT))
    by_name = has_keys(keys, "contact__")
    if len(first) <= _FEW:
        by_words = Q(Exists(Message.objects.filter(has_keys(keys), conversation=OuterRef("pk"))))
        return found | _ids(Conversation.objects.filter(by_name | by_words, pk__in=first)), False

    # The newest contacts of a common name would leave out an old customer who has just written.
    contact_of = dict(Conversation.objects.filter(pk__in=first).values_list("pk", "contact"))
    recent = list(Contact.objects.filter(has_keys(keys), pk__in=contact_of.values()).values_list("pk", flat=True))
    named = newest_matches(Contact, keys, among=among, equals="contact")
    written = newest_matches(Message, keys, among=among, column="conversation_id")
    found |= _ids(Conversation.objects.filter(contact__in={*recent, *named})) | set(written)
    return found, MOST_MATCHES in (len(named), len(written), len(detailed))


def _ids(conversations: QuerySet[Conversation]) -> set[int]:
    return set(conversations.order_by().values_list("pk", flat=True))
