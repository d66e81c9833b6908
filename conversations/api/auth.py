"""Finds the inbox that a route names, and authenticates an agent by its attempt's token."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from conversations.api.key_auth import BearerAuthentication
from conversations.engine.tokens import find_attempt
from conversations.models import Inbox
from plumbing.prepared import first, prepared
from plumbing.text import storable


def find_inbox(slug: str) -> Inbox:
    if inbox := first(_inboxes(slug)):
        return inbox
    raise Http404(f"There is no inbox called {slug!r}.")


def find_channel_inbox(slug: str, channel: str) -> Inbox | None:
    """For a connector's own route, which serves no other channel's inbox."""
    inbox = first(_inboxes(storable(slug)))
    return inbox if inbox and inbox.channel == channel else None


@prepared
def _inboxes(slug: str) -> QuerySet[Inbox]:
    return Inbox.objects.filter(slug=slug)


class AttemptToken(BearerAuthentication):
    scheme_name = "AttemptToken"
    description = "The `token` of the dispatch that is being answered."
    refusal = "This is not the token of this attempt."

    def identify(self, token: str, route: dict[str, Any]) -> object | None:
        attempt = find_attempt(token)
        return attempt if attempt and attempt.uid == route["attempt"] else None
