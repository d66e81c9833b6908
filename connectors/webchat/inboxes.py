from django.db.models import QuerySet
from django.http import Http404

from conversations.models import Inbox
from plumbing.prepared import first, prepared

_NO_SUCH_CHAT = "There is no such chat."


def find_chat_inbox(slug: str) -> Inbox:
    """An inbox of another channel looks exactly like one that does not exist."""
    if inbox := _chat_inboxes(slug).first():
        return inbox
    raise Http404(_NO_SUCH_CHAT)


def find_chat_inbox_id(slug: str) -> int:
    """All that a poll needs."""
    if found := first(_chat_inbox_ids(slug)):
        return found[0]
    raise Http404(_NO_SUCH_CHAT)


def _chat_inboxes(slug: str) -> QuerySet[Inbox]:
    return Inbox.objects.filter(slug=slug, channel="webchat")


@prepared
def _chat_inbox_ids(slug: str) -> QuerySet[Inbox, tuple[int]]:
    return _chat_inboxes(slug).order_by().values_list("pk")
