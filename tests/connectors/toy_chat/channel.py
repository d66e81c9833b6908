from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse

from conversations.channels.base import Channel
from conversations.channels.formatting import render_parts
from conversations.channels.settings import MESSAGING_APP_SETTINGS, Setting
from plumbing.fields import EncryptedField, EncryptedUrlField, validate_http_url
from plumbing.http import json_body, request
from plumbing.signatures import new_secret

ROOM = Setting("toy_chat_room", models.IntegerField("room", validators=[MinValueValidator(1)]), is_required=True)
TOKEN = Setting("toy_chat_token", EncryptedField("access token"), is_required=True)
PASSWORD = Setting("toy_chat_password", EncryptedField("webhook password"), is_required=True, generate=new_secret)
API_URL = Setting(
    "toy_chat_api_url",
    EncryptedUrlField("API address", max_length=2000, default="https://toy.invalid", validators=[validate_http_url]),
    is_advanced=True,
)


def prepare(inbox, message):
    return render_parts(message.text, "plain", inbox.split_at_characters, is_literal=message.is_literal)


def send(inbox, outgoing):
    token = TOKEN.read(inbox)
    body = json_body({"room": ROOM.read(inbox), "to": outgoing.conversation_id, "text": outgoing.text})
    request("POST", API_URL.read(inbox), body=body, headers={"X-Token": token}, timeout=5, secret=token)
    return ""


CHANNEL = Channel(
    title="Toy chat",
    prepare=prepare,
    send=send,
    settings=(ROOM, TOKEN, PASSWORD, API_URL, *MESSAGING_APP_SETTINGS),
    debounce_seconds=0,
    setup_template="toy_chat/setup.html",
    setup_context=lambda inbox, site: {"webhook_url": site + reverse("toy-chat", args=[inbox.slug])},
)
