"""This channel's part of the inbox's page: validation and the set-up panel."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from connectors.whatsapp_cloud.checks import check_webhooks
from connectors.whatsapp_cloud.errors import explain_failure
from connectors.whatsapp_cloud.settings import (
    ACCESS_TOKEN,
    APP_SECRET,
    PHONE_NUMBER_ID,
    VERIFY_TOKEN,
    inboxes_of_same_app,
)
from conversations.models import Alarm, Inbox
from plumbing.diagnostics.checks import Level


def validate(inbox: Inbox) -> dict[str, str]:
    found = {}
    if (secret := APP_SECRET.read(inbox)) and secret == ACCESS_TOKEN.read(inbox):
        found[APP_SECRET.name] = _("The app secret is not the access token. Meta shows it under App settings, Basic.")
    number = PHONE_NUMBER_ID.read(inbox)
    if number and number in map(PHONE_NUMBER_ID.read, inboxes_of_same_app(inbox)):
        found[PHONE_NUMBER_ID.name] = _("Another inbox has this number already.")
    return found


def setup_context(inbox: Inbox, site: str) -> dict[str, Any]:
    arrivals = check_webhooks(inbox)
    alarm = Alarm.objects.filter(kind=Alarm.Kind.CHANNEL, subject=inbox.slug, cleared_at=None).first()
    return {
        "send_problem": explain_failure(alarm.detail) if alarm else "",
        "webhook_url": _webhook_url(inbox, site),
        "is_https": site.startswith("https://"),
        "arrivals": arrivals,
        "is_set_up": all(check.level == Level.OK for check in arrivals),
    }


def present_new_secret(inbox: Inbox, site: str) -> dict[str, str]:
    return {
        _("Callback URL, to paste at Meta under WhatsApp, Configuration"): _webhook_url(inbox, site),
        _("Verify token, to paste beside it"): VERIFY_TOKEN.read(inbox),
    }


def _webhook_url(inbox: Inbox, site: str) -> str:
    return site + reverse("whatsapp-cloud-webhook", args=[inbox.slug])
