from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt

from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.models import Inbox
from plumbing.json_input import read_json
from tests.connectors.toy_chat.channel import PASSWORD


@csrf_exempt
def webhook(request, slug):
    inbox = get_object_or_404(Inbox, slug=slug, channel="toy_chat")
    password = PASSWORD.read(inbox)
    if not password or not constant_time_compare(request.headers.get("X-Password", ""), password):
        return HttpResponse(status=401)
    sent = read_json(request.body)
    incoming = Incoming(id=sent["id"], conversation_id=sent["from"], sender_id=sent["from"], text=sent["text"])
    accept_message(inbox, incoming, now=timezone.now())
    return HttpResponse()


urlpatterns = [path("webhooks/toy/<slug:slug>", webhook, name="toy-chat")]
