"""Converts between WhatsApp's addresses, called JIDs, and contacts' ids: bare digits for a number, or a whole LID."""

import re

from conversations.contact_ids import contact_ids_of
from conversations.models import Inbox

_PERSON = re.compile(r"([0-9]{1,30})(?::[0-9]+)?@(s\.whatsapp\.net|c\.us|lid)")  # A device may follow the colon.
_GROUP = re.compile(r"[0-9-]{1,60}@g\.us")


def is_group(jid: str) -> bool:
    return bool(_GROUP.fullmatch(jid))


def is_lid(jid: str) -> bool:
    """A private id, whose digits are not a phone number."""
    return jid.endswith("@lid")


def to_contact_id(jid: str) -> str:
    """Empty for what is no person: a group, a status, a broadcast list or a newsletter."""
    if not (person := _PERSON.fullmatch(jid)):
        return ""
    return f"{person[1]}@lid" if person[2] == "lid" else person[1]


def to_contact_ids(*jids: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(to_contact_id, jids))))


def recipient_jid(inbox: Inbox, conversation_id: str) -> str:
    """A number if one is known, since some versions cannot send to a LID. Evolution would rewrite bare digits."""
    if is_group(conversation_id):
        return conversation_id
    known = contact_ids_of(inbox, conversation_id)
    return next((f"{one}@s.whatsapp.net" for one in known if one.isdecimal()), known[0])
