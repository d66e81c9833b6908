"""Finds whether a group's message mentions the bot, and puts names in place of the digits that a mention is."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.core.cache import cache
from django.utils import translation
from django.utils.translation import gettext as _

from connectors.evolution import client, jids
from connectors.evolution.content import Body
from conversations.contact_ids import find_contact_id
from conversations.models import Inbox, Speaker
from conversations.own_numbers import is_own_number
from plumbing.http import OutboundError
from plumbing.phone_numbers import comparable_id

_MENTION = re.compile(r"@([0-9]{5,30})\b")
_MOST_NAMED = 20
_TIMEOUT_SECONDS = 3
_KEPT_SECONDS, _RETRY_SECONDS = 7 * 24 * 3600, 30


def resolve_mentions(
    inbox: Inbox, group_jid: str, body: Body, mentioned_jids: Sequence[str], *, own_number: str
) -> tuple[Body, bool]:
    """The body with each mention as a name, and whether one is of the bot."""
    if not (mentioned := jids.to_contact_ids(*mentioned_jids)):
        return body, False
    own_lid = _find_own_lid(inbox, group_jid, own_number) if any(map(jids.is_lid, mentioned)) else ""
    own = [one for one in mentioned if comparable_id(one) in (own_lid, comparable_id(own_number))]
    own += [one for one in mentioned if is_own_number(inbox, one)]
    with translation.override(inbox.locale):
        names = dict.fromkeys(mentioned, _("someone"))
    names |= {one: label for one in mentioned[:_MOST_NAMED] if (label := _find_label(inbox, group_jid, one))}
    names |= dict.fromkeys(own, inbox.bot_names[0] if inbox.bot_names else inbox.name)
    by_digits = {one.removesuffix("@lid"): name for one, name in names.items()}

    def with_names(text: str) -> str:
        return _MENTION.sub(lambda mention: f"@{by_digits.get(mention[1], mention[1])}", text)

    attachments = [
        one | {"caption": with_names(one["caption"])} if "caption" in one else one for one in body.attachments
    ]
    return replace(body, text=with_names(body.text), attachments=attachments), bool(own)


def _find_label(inbox: Inbox, group_jid: str, mentioned_id: str) -> str | None:
    """As this group knows them, so that no name from another chat leaks in."""
    if (contact_id := find_contact_id(inbox, mentioned_id)) is None:
        return None
    in_group = Speaker.objects.filter(conversation__inbox=inbox, conversation__external_id=group_jid)
    return (
        in_group.filter(contact__inbox=inbox, contact__external_id=contact_id).values_list("label", flat=True).first()
    )


def _find_own_lid(inbox: Inbox, group_jid: str, own_number: str) -> str:
    """Webhooks give only the business's number. Its LID is the same in every group, so it is seldom asked for."""
    key = f"evolution:lid:{inbox.pk}:{own_number}"
    if (lid := cache.get(key)) is None:
        lid = _fetch_own_lid(inbox, group_jid, own_number) if own_number else ""
        cache.set(key, lid, _KEPT_SECONDS if lid else _RETRY_SECONDS)
    return str(lid)


def _fetch_own_lid(inbox: Inbox, group_jid: str, own_number: str) -> str:
    with suppress(OutboundError):
        for member in client.fetch_members(inbox, group_jid, timeout=_TIMEOUT_SECONDS):
            ids = jids.to_contact_ids(member.id, member.phone_number, member.lid)
            if comparable_id(own_number) in map(comparable_id, ids):
                return next(filter(jids.is_lid, ids), "")
    return ""
