"""Recognises the business's own numbers, however a channel writes them."""

from conversations.models import Inbox
from plumbing.phone_numbers import is_same_number


def is_own_number(inbox: Inbox, sender_id: str) -> bool:
    return any(is_same_number(own, sender_id) for own in inbox.own_sender_ids)
