"""Tests an inbox's connection in both directions. It only reads, so no customer sees it."""

from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.whatsapp_cloud.client import call_api
from connectors.whatsapp_cloud.errors import explain_failure
from connectors.whatsapp_cloud.payloads import Payload, Text
from connectors.whatsapp_cloud.settings import BUSINESS_ACCOUNT_ID, PHONE_NUMBER_ID
from conversations.models import Inbox, ScheduledMessage
from conversations.scheduled.templates import wrap_in_reminder_template
from conversations.webhook_status import check_arrivals
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError

_TIMEOUT_SECONDS = 8


class Refusal(TextChoices):
    """Why a webhook was refused. The values are stored, and are the error codes in the answer."""

    BAD_VERIFY_TOKEN = (
        "bad_verify_token",
        _("Its verify token was not this inbox's. Type a new one on the inbox's page, and give Meta the same."),
    )
    UNSIGNED = "unsigned", _("It had no signature, so it was not Meta's, or a proxy dropped X-Hub-Signature-256.")
    BAD_SIGNATURE = (
        "bad_signature",
        _("Its signature did not match. Paste the app secret again: it is under App settings, Basic, in Meta's app."),
    )
    OTHER_NUMBER = "other_number", _("It was for another number. Check the phone number ID.")
    TOO_LARGE = "too_large", _("It was over 3 MB, which Meta's never are.")
    UNREADABLE = "bad_payload", _("It was not in the form that Meta's webhooks have.")


class _Number(Payload):
    display_phone_number: str
    verified_name: Text = ""
    status: Text = ""


class _Listing(Payload):
    data: list[dict[str, Any]]


def check_connection(inbox: Inbox) -> list[Check]:
    found = _check_number(inbox)
    if found[0].level == Level.OK:
        found += _check_account(inbox) or _check_reminder_template(inbox)
    return [*found, *check_webhooks(inbox)]


def check_webhooks(inbox: Inbox) -> list[Check]:
    waiting = gettext("No message has arrived yet. Follow the steps on the inbox's page, and write to the number.")
    return check_arrivals(inbox, Refusal, waiting=waiting)


def _check_number(inbox: Inbox) -> list[Check]:
    path = f"{PHONE_NUMBER_ID.read(inbox)}?fields=display_phone_number,verified_name,status"
    try:
        number = call_api(inbox, path, _Number, timeout=_TIMEOUT_SECONDS)
    except OutboundError as error:
        return [_failed(error, gettext("Meta does not know this phone number ID, or the token may not use it."))]
    name = f"{number.display_phone_number} {number.verified_name}".strip()
    found = [Check(Level.OK, gettext("Meta accepts the access token for %(number)s.") % {"number": name})]
    if number.status not in ("", "CONNECTED"):
        text = gettext(
            "The number is not connected. Look at its status in WhatsApp Manager, and register it if need be."
        )
        found.append(Check(Level.WARNING, text, number.status))
    return found


def _check_account(inbox: Inbox) -> list[Check]:
    try:
        apps = call_api(inbox, f"{BUSINESS_ACCOUNT_ID.read(inbox)}/subscribed_apps", _Listing, timeout=_TIMEOUT_SECONDS)
    except OutboundError as error:
        advice = gettext("Meta does not know this WhatsApp Business account ID, or the token may not use it.")
        return [_failed(error, advice)]
    if apps.data:
        return []
    text = gettext(
        "No app is subscribed to this WhatsApp account, so Meta sends no messages here. In the app's WhatsApp "
        "settings, turn on the account's webhook subscription."
    )
    return [Check(Level.FAILED, text)]


def _check_reminder_template(inbox: Inbox) -> list[Check]:
    try:
        if not inbox.reminder_template or wrap_in_reminder_template(inbox, "-"):
            return []
    except OutboundError as error:
        return [_failed(error, str(ScheduledMessage.Reason.NO_TEMPLATES.label))]
    text = gettext("Meta has no approved template “%(name)s” with one blank. Correct the template for reminders.")
    return [Check(Level.FAILED, text % {"name": inbox.reminder_template})]


def _failed(error: OutboundError, advice: str) -> Check:
    if error.status is None or not error.is_permanent:
        return Check(Level.FAILED, gettext("Meta could not be reached. Try again in a few minutes."), str(error))
    words = explain_failure(str(error))
    return Check(Level.FAILED, words or advice, str(error).replace(f" {words}", "") if words else str(error))
