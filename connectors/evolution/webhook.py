"""The view for Evolution's webhooks. They are not signed, and carry the inbox's secret in a header."""

from collections.abc import Callable
from datetime import datetime

from django.db.models import TextChoices
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_variables
from django.views.decorators.http import require_POST

from connectors.evolution import inbound, monitor, receipts
from connectors.evolution.payloads import BadPayload, Event
from connectors.evolution.settings import CHANNEL_NAME, INSTANCE
from conversations.api.auth import find_channel_inbox
from conversations.models import Inbox
from conversations.webhook_status import record_acceptance, refuse_webhook
from plumbing.api.errors import error_body
from plumbing.json_input import BadJSON, read_json
from plumbing.request_limits import is_too_large

_HANDLERS: dict[str, Callable[[Inbox, Event, datetime], bool]] = {
    "messages.upsert": inbound.apply_message,
    "messages.edited": inbound.apply_edit,
    "messages.delete": inbound.apply_deletion,
    "send.message": receipts.apply_echo,
    "messages.update": receipts.apply_status,
    "connection.update": monitor.apply_connection_update,
}


class Refusal(TextChoices):
    WRONG_SECRET = "wrong_secret", _("Its Authorization header does not have “Bearer” and this inbox's secret.")
    WRONG_INSTANCE = "wrong_instance", _("It came from another instance than this inbox's.")
    TOO_LARGE = "too_large", _("It is too large. In Evolution, switch off the webhook's Base64 option.")
    UNREADABLE = "unreadable", _("It is not what Evolution API 2 sends.")


@csrf_exempt
@require_POST
@sensitive_variables()
def receive_webhook(request: HttpRequest, slug: str) -> HttpResponse:
    now = timezone.now()
    if (inbox := find_channel_inbox(slug, CHANNEL_NAME)) is None:
        return JsonResponse(error_body("not_found", f"There is no Evolution inbox called {slug!r}."), status=404)
    scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
    if not (inbox.secret and scheme.lower() == "bearer" and constant_time_compare(secret.strip(), inbox.secret)):
        return refuse_webhook(inbox, Refusal.WRONG_SECRET, now=now)
    if is_too_large(request):
        return refuse_webhook(inbox, Refusal.TOO_LARGE, now=now, status=413)
    try:
        event = Event.read(read_json(request.body))
        if event.instance not in ("", INSTANCE.read(inbox)):  # Its customers would be answered from another number.
            return refuse_webhook(inbox, Refusal.WRONG_INSTANCE, now=now, status=403)
        is_stored = event.event in _HANDLERS and _HANDLERS[event.event](inbox, event, now)
    except (BadJSON, BadPayload) as error:
        return refuse_webhook(inbox, Refusal.UNREADABLE, now=now, status=400, detail=str(error))
    except receipts.TooEarly:
        return JsonResponse(error_body("too_early", "Its message is still being sent. Post it again."), status=409)
    if event.event == "messages.upsert":  # Or pairing would pass for the first message.
        record_acceptance(inbox, now=now)
    return JsonResponse({"status": "stored" if is_stored else "ignored"})
