"""The view for Meta's handshake and webhooks. Meta repeats a batch for seven days until it gets a 200."""

import hmac
from datetime import datetime

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from pydantic import ValidationError

from connectors.whatsapp_cloud.batches import store_batch
from connectors.whatsapp_cloud.checks import Refusal
from connectors.whatsapp_cloud.settings import APP_SECRET, CHANNEL_NAME, VERIFY_TOKEN
from conversations.api.auth import find_channel_inbox
from conversations.models import Inbox
from conversations.webhook_status import record_acceptance, refuse_webhook
from plumbing.api.errors import error_body
from plumbing.json_input import BadJSON, read_json
from plumbing.request_limits import is_too_large, limit_request_size

_LARGEST_BATCH_BYTES = 3 * 1024 * 1024


@csrf_exempt
@require_http_methods(["GET", "POST"])
@limit_request_size(_LARGEST_BATCH_BYTES)
def webhook(request: HttpRequest, slug: str) -> HttpResponse:
    now = timezone.now()
    if (inbox := find_channel_inbox(slug, CHANNEL_NAME)) is None:
        return JsonResponse(error_body("not_found", f"There is no WhatsApp Cloud inbox called {slug!r}."), status=404)
    if request.method == "GET":
        return _answer_handshake(inbox, request, now)
    if is_too_large(request):
        return refuse_webhook(inbox, Refusal.TOO_LARGE, now=now, status=413)
    if refusal := _verify_signature(inbox, request):
        return refuse_webhook(inbox, refusal, now=now)
    try:
        is_stored = store_batch(inbox, read_json(request.body), now=now)
    except (BadJSON, ValidationError):
        return refuse_webhook(inbox, Refusal.UNREADABLE, now=now, status=400)
    if not is_stored:
        return JsonResponse(error_body("incomplete", "A part of the batch was not stored. Send it again."), status=500)
    return JsonResponse({"status": "ok"})


def _answer_handshake(inbox: Inbox, request: HttpRequest, now: datetime) -> HttpResponse:
    if request.GET.get("hub.mode") != "subscribe":  # Such as someone who opens the address in a browser.
        return JsonResponse(error_body("invalid", "Paste this address at Meta, as the callback URL."), status=400)
    token = VERIFY_TOKEN.read(inbox)
    if not (token and constant_time_compare(request.GET.get("hub.verify_token", ""), token)):
        return refuse_webhook(inbox, Refusal.BAD_VERIFY_TOKEN, now=now)
    record_acceptance(inbox, now=now)
    return HttpResponse(request.GET.get("hub.challenge", ""), content_type="text/plain")


def _verify_signature(inbox: Inbox, request: HttpRequest) -> Refusal | None:
    if not (signature := request.headers.get("X-Hub-Signature-256")):
        return Refusal.UNSIGNED
    secret = APP_SECRET.read(inbox)
    expected = "sha256=" + hmac.digest(secret.encode(), request.body, "sha256").hex()
    return None if secret and constant_time_compare(signature, expected) else Refusal.BAD_SIGNATURE
