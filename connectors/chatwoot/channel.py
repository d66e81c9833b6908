"""Chatwoot, as an Agent Bot. The work is in `connectors.chatwoot`, imported late since the models import this."""

import re
from operator import attrgetter
from typing import TYPE_CHECKING

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.chatwoot.failures import explain_failure
from conversations.channels.base import Channel, Outgoing
from plumbing.diagnostics.checks import Check

if TYPE_CHECKING:
    from conversations.models import Inbox, Message

# What a browser shows while Chatwoot is open: its address, and the account's number.
PAGE_ADDRESS = re.compile(r"(.+?)/(?:app|api/v1)/accounts/([0-9]{1,9})(?:[/?#].*)?")
_FITS_A_HEADER = re.compile("[!-~]*")
_FITS_AN_ADDRESS = re.compile("[A-Za-z0-9_-]{16,}")


def prepare(inbox: "Inbox", message: "Message") -> list[str]:
    from connectors.chatwoot import outbound

    return outbound.prepare(inbox, message)


def send(inbox: "Inbox", outgoing: Outgoing) -> str:
    from connectors.chatwoot import outbound

    return outbound.send(inbox, outgoing)


def check(inbox: "Inbox") -> list[Check]:
    from connectors.chatwoot import checks

    return checks.check(inbox)


def problems(inbox: "Inbox") -> dict[str, str]:
    found = {}
    if PAGE_ADDRESS.fullmatch(inbox.chatwoot_url) or re.search("[?#]", inbox.chatwoot_url):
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


def _has_conversations_of_another_account(inbox: "Inbox") -> bool:
    """Each account numbers its conversations from 1."""
    if not inbox.pk:
        return False
    theirs = inbox.conversations.filter(chatwoot__isnull=False)
    return theirs.exclude(inbox__chatwoot_account_id=inbox.chatwoot_account_id).exists()


CHANNEL = Channel(
    title=_("Chatwoot: WhatsApp, Instagram, Telegram, e-mail"),
    prepare=prepare,
    send=send,
    # Chatwoot makes the token and the secret only once it has been given the inbox's address.
    required_fields=("chatwoot_url", "chatwoot_account_id"),
    problems=problems,
    signals=frozenset({"handoff", "takeover", "release", "resolve", "note", "label", "unlabel", "typing"}),
    drops_repeats=False,
    gap_seconds=2,
    own_url=attrgetter("chatwoot_url"),
    check=check,
    explain_failure=explain_failure,
)
