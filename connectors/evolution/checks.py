"""Tests an inbox's connection: the key, the instance, its webhook and the phone. Nobody is sent anything."""

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from connectors.evolution import client
from connectors.evolution.monitor import record_connected
from connectors.evolution.payloads import Webhook
from connectors.evolution.webhook import Refusal
from conversations.models import Inbox
from conversations.webhook_status import check_arrivals
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError


def check_connection(inbox: Inbox) -> list[Check]:
    try:
        state, webhook = client.fetch_state(inbox), client.fetch_webhook(inbox)
    except OutboundError as error:
        return [client.explain_error(inbox, error)]
    if state == "open":
        record_connected(inbox, now=timezone.now())
        phone = Check(Level.OK, _("The phone is connected."))
    else:
        phone = Check(Level.FAILED, _("The phone is not connected. Connect it on the inbox's page."))
    key = Check(Level.OK, _("Evolution accepts the API key."))
    return [key, _check_webhook(inbox, webhook), phone, *check_messages(inbox)]


def check_messages(inbox: Inbox) -> list[Check]:
    waiting = _("No message has arrived yet. From another phone, send this number a message.")
    return check_arrivals(inbox, Refusal, waiting=waiting)


def webhook_path(inbox: Inbox) -> str:
    return reverse("evolution-webhook", args=[inbox.slug])


def passes_messages_here(inbox: Inbox, webhook: Webhook) -> bool:
    return webhook.url.rstrip("/").endswith(webhook_path(inbox)) and client.has_our_options(inbox, webhook)


def _check_webhook(inbox: Inbox, webhook: Webhook) -> Check:
    if not passes_messages_here(inbox, webhook):
        text = _("Evolution is not set to pass this number's messages here. Use the button on the inbox's page.")
        return Check(Level.FAILED, text)
    if not webhook.url.startswith(settings.PUBLIC_URL):
        text = _("Evolution passes messages to another address than Roteiro's public one. Check that they arrive.")
        return Check(Level.WARNING, text)
    return Check(Level.OK, _("Evolution passes this number's messages here."))
