"""The view for Chatwoot's webhooks. It only stores: Chatwoot waits 5 s, then takes the bot off."""

from datetime import datetime

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from connectors.chatwoot.inbound import apply_event
from connectors.chatwoot.payloads import BadPayload, read_event
from connectors.chatwoot.signatures import Refusal, verify_webhook
from conversations.api.auth import find_channel_inbox
from conversations.models import Inbox
from conversations.webhook_status import record_acceptance, refuse_webhook
from plumbing.api.errors import error_body
from plumbing.json_input import BadJSON, read_json
from plumbing.request_limits import is_too_large

_HTTP_STATUSES = {Refusal.WRONG_ACCOUNT: 403, Refusal.TOO_LARGE: 413, Refusal.UNREADABLE: 400}


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, slug: str) -> HttpResponse:
    now = timezone.now()
    if (inbox := find_channel_inbox(slug, "chatwoot")) is None:
        return JsonResponse(error_body("not_found", f"There is no Chatwoot inbox called {slug!r}."), status=404)
    if is_too_large(request):
        return _refuse(inbox, Refusal.TOO_LARGE, now)
    if refusal := verify_webhook(inbox, request, now=now):
        return _refuse(inbox, refusal, now)
    try:
        event = read_event(read_json(request.body))
    except (BadJSON, BadPayload) as error:
        return _refuse(inbox, Refusal.UNREADABLE, now, str(error))
    if event and event.account_id not in (None, inbox.chatwoot_account_id):
        return _refuse(inbox, Refusal.WRONG_ACCOUNT, now)
    result = apply_event(inbox, event, now=now) if event else "ignored"
    record_acceptance(inbox, now=now)
    return JsonResponse({"status": result})


def _refuse(inbox: Inbox, refusal: Refusal, now: datetime, detail: str = "") -> HttpResponse:
    return refuse_webhook(inbox, refusal, now=now, status=_HTTP_STATUSES.get(refusal, 401), detail=detail)
