"""Chatwoot's part of the inbox's page: its settings, their validation and the set-up panel."""

import re
from typing import Any

from django.urls import reverse
from django.utils.crypto import get_random_string
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.chatwoot.checks import check_webhooks
from conversations.channels.settings import MESSAGING_APP_SETTINGS, Setting
from conversations.models import Inbox
from plumbing.admin.secrets import SecretsForm

# The token and the secret are optional: Chatwoot makes them only once it has been given the inbox's address.
SETTINGS = (
    Setting("chatwoot_url", is_required=True),
    Setting("chatwoot_account_id", is_required=True),
    Setting("chatwoot_access_token", help_text=_("You get it after you save, when you make the bot in Chatwoot.")),
    Setting("secret", help_text=_("For Chatwoot, it is the bot's webhook secret, which you get after you save.")),
    Setting("chatwoot_secret_in_url", is_advanced=True),
    Setting(
        "format",
        is_advanced=True,
        help_text=_("Chatwoot and Evolution format text by themselves. This is for other API inboxes."),
    ),
    *MESSAGING_APP_SETTINGS,
)

# What a browser shows while Chatwoot is open: its address, and the account's number.
_PAGE_ADDRESS = re.compile(r"(.+?)/(?:app|api/v1)/accounts/([0-9]{1,9})(?:[/?#].*)?")
_FITS_A_HEADER = re.compile("[!-~]*")
_FITS_AN_ADDRESS = re.compile("[A-Za-z0-9_-]{16,}")


def clean_form(form: SecretsForm) -> None:
    cleaned = form.cleaned_data
    if page := _PAGE_ADDRESS.fullmatch(cleaned.get("chatwoot_url", "")):
        cleaned["chatwoot_url"], cleaned["chatwoot_account_id"] = page[1], int(page[2])
    is_in_url = cleaned.get("chatwoot_secret_in_url", False)
    if is_in_url != form.instance.chatwoot_secret_in_url and not form["secret"].data:
        cleaned["secret"] = ""  # Chatwoot's own secret and one in an address cannot stand in for each other.
    if is_in_url:
        form.generate_if_blank("secret", lambda: get_random_string(40))


def validate(inbox: Inbox) -> dict[str, str]:
    found = {}
    if _PAGE_ADDRESS.fullmatch(inbox.chatwoot_url) or re.search("[?#]", inbox.chatwoot_url):
        found["chatwoot_url"] = gettext("Give only the start of the address, such as https://app.chatwoot.com.")
    if not _FITS_A_HEADER.fullmatch(inbox.chatwoot_access_token):
        found["chatwoot_access_token"] = gettext("An access token has no spaces or accents. Copy it again.")
    if inbox.secret and inbox.secret == inbox.chatwoot_access_token:
        found["secret"] = gettext(
            "The access token and this secret would be the same. Chatwoot shows two values for the bot: paste both."
        )
    elif inbox.secret and inbox.chatwoot_secret_in_url and not _FITS_AN_ADDRESS.fullmatch(inbox.secret):
        found["secret"] = gettext("A secret that goes in the address needs 16 or more letters, digits, - or _.")
    if inbox.chatwoot_account_id and _has_conversations_of_another_account(inbox):
        found["chatwoot_account_id"] = gettext(
            "This inbox has conversations from another account, whose replies would reach the wrong customers. "
            "Add a new inbox for this account."
        )
    return found


def _has_conversations_of_another_account(inbox: Inbox) -> bool:
    """Each account numbers its conversations from 1."""
    if not inbox.pk:
        return False
    theirs = inbox.conversations.filter(chatwoot__isnull=False)
    return theirs.exclude(inbox__chatwoot_account_id=inbox.chatwoot_account_id).exists()


def setup_context(inbox: Inbox, site: str) -> dict[str, Any]:
    return {"webhook_url": _webhook_url(inbox, site), "arrivals": check_webhooks(inbox)}


def present_new_secret(inbox: Inbox, site: str) -> dict[str, str]:
    title = gettext("The bot's webhook URL, to paste in Chatwoot")
    return {title: f"{_webhook_url(inbox, site)}?secret={inbox.secret}"}


def _webhook_url(inbox: Inbox, site: str) -> str:
    return site + reverse("chatwoot-webhook", args=[inbox.slug])
