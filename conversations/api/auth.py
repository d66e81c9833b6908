"""Authentication for the two callers with no API key: a channel that signs, and an agent with an attempt's token."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from conversations.api.key_auth import BearerAuthentication, route_arguments
from conversations.engine.tokens import find_attempt
from conversations.models import Inbox
from plumbing.api.parser import read_body
from plumbing.prepared import first, prepared
from plumbing.signatures import BadSignature, verify


def find_inbox(slug: str) -> Inbox:
    if inbox := first(_inboxes(slug)):
        return inbox
    raise Http404(f"There is no inbox called {slug!r}.")


@prepared
def _inboxes(slug: str) -> QuerySet[Inbox]:
    return Inbox.objects.filter(slug=slug)


class InboxSignature(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Inbox] | None:
        if "webhook-signature" not in request.headers:
            return None
        inbox = find_inbox(route_arguments(request)["inbox"])
        secret = "" if inbox.channel_type.has_own_secret else inbox.secret
        try:
            verify(secret=secret, body=read_body(request), headers=request.headers)
        except BadSignature as error:
            raise AuthenticationFailed(f"The signature is refused. {error}.", code="bad_signature") from None
        return None, inbox

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class InboxSignatureScheme(OpenApiAuthenticationExtension):
    target_class = InboxSignature
    name = "InboxSignature"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        description = "A Standard Webhooks signature by the inbox's secret, with `webhook-id` and `webhook-timestamp`."
        return {"type": "apiKey", "in": "header", "name": "webhook-signature", "description": description}


class AttemptToken(BearerAuthentication):
    scheme_name = "AttemptToken"
    description = "The `token` of the dispatch that is being answered."
    refusal = "This is not the token of this attempt."

    def identify(self, token: str, route: dict[str, Any]) -> object | None:
        attempt = find_attempt(token)
        return attempt if attempt and attempt.uid == route["attempt"] else None
