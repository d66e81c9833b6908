"""`POST /webhooks/captain/hermes_callback`, with the body, header, query and status codes of Captain's own."""

import hmac
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http import Http404
from django.utils import timezone
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from connectors.captain.callbacks import CLOCK_TOLERANCE, handle_callback, record_callback
from connectors.captain.dispatches import AmbiguousCallback
from connectors.captain.protocol import THREAD_LINE, sign_body
from conversations.api.auth import find_inbox
from conversations.models import Inbox
from plumbing.api.errors import Conflict
from plumbing.api.parser import read_body

_HEADER = "X-Hermes-Callback-Signature"
# The plugin logs 200 characters of a response, so the remedy comes first.
_NO_THREAD_ID = (
    f"Add this line under deliver_extra in the Hermes route: {THREAD_LINE} "
    "Without it, this reply could be for more than one conversation, so it was not sent."
)


class Unauthorized(exceptions.APIException):
    status_code = 401
    default_code = "bad_signature"


class MetadataSerializer(serializers.Serializer):
    thread_id = serializers.CharField(default="", allow_blank=True, allow_null=True)


class CallbackSerializer(serializers.Serializer):
    content = serializers.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS)
    metadata = MetadataSerializer(default=None, allow_null=True)
    timestamp = serializers.FloatField()


class CallbackView(APIView):
    schema = None  # Captain's protocol, not Roteiro's API.
    # The secret is the inbox's agent's, and the body may name the inbox, so `post` checks the signature.
    authentication_classes = ()
    permission_classes = ()

    def post(self, request: Request) -> Response:
        body, now = read_body(request), timezone.now()
        inbox = _find_named_inbox(request.query_params, request.data)
        signature = _verified_signature(request.headers.get(_HEADER, ""), body, inbox)
        serializer = CallbackSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        content, metadata, timestamp = (serializer.validated_data[key] for key in ("content", "metadata", "timestamp"))

        if not abs(now.timestamp() - timestamp) <= CLOCK_TOLERANCE.total_seconds():
            raise Unauthorized("The timestamp is more than five minutes off. Check both clocks.", "bad_timestamp")
        if not (callback := record_callback(inbox, signature, content, now=now)):
            raise Unauthorized("This callback has been received before.", "replayed")
        try:
            outcome = handle_callback(callback, content, (metadata or {}).get("thread_id") or "", now=now)
        except AmbiguousCallback:
            raise Conflict(_NO_THREAD_ID, "no_thread_id") from None
        return Response({"outcome": outcome})


def _find_named_inbox(query: Mapping[str, Any], body: Any) -> Inbox:
    metadata = body.get("metadata")
    number = str(query.get("inbox_id") or (metadata.get("inbox_id") if isinstance(metadata, dict) else "") or "")
    if number:
        is_a_number = number.isdecimal() and len(number) <= 10
        if is_a_number and (inbox := Inbox.objects.filter(captain_inbox_id=int(number)).first()):
            return inbox
        raise Http404(f"No inbox has {number[:20]!r} as its number in Captain.")
    if slug := query.get("slug"):
        return find_inbox(slug.replace("\0", "\ufffd")[:100])
    raise Http404("Name the inbox with ?inbox_id= or ?slug= in the callback's address.")


def _verified_signature(given: str, body: bytes, inbox: Inbox) -> str:
    agent = inbox.agent
    if agent.kind != "captain" or not agent.callback_secret:
        raise Unauthorized("This inbox has no agent of the Captain kind with a callback secret.")
    expected = sign_body(body, agent.callback_secret)
    if not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise Unauthorized(
            f"{_HEADER} is missing or wrong. Set CAPTAIN_HTTP_CALLBACK_SECRET to the agent's callback secret."
        )
    return expected.removeprefix("sha256=")
