from django.http import Http404

from conversations.models import Inbox


def find_chat_inbox(slug: str) -> Inbox:
    """An inbox of another channel looks exactly like one that does not exist."""
    if inbox := Inbox.objects.filter(slug=slug, channel="webchat").first():
        return inbox
    raise Http404("There is no such chat.")
