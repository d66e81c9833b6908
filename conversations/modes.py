"""Switches an inbox between live, draft-only and paused, and remembers who did."""

from datetime import datetime

from conversations.models import Inbox
from plumbing.database import write_transaction

MODE_FIELDS = ("mode", "mode_changed_at", "mode_changed_by")


class PausedMeanwhile(Exception):
    """Someone has paused the inbox since this person last saw its mode."""


def switch_mode(inbox: Inbox, mode: Inbox.Mode, *, now: datetime, by: str, seen: str | None = None) -> bool:
    """Says whether anything changed. With `seen`, a pause is lifted only by someone who knew of it."""
    with write_transaction():
        inbox.refresh_from_db(fields=MODE_FIELDS, from_queryset=Inbox.objects.select_for_update(no_key=True))
        if inbox.mode == mode:
            return False
        if inbox.mode == Inbox.Mode.PAUSED and seen not in (None, Inbox.Mode.PAUSED):
            raise PausedMeanwhile
        inbox.mode = mode  # The engine reads it afresh before each turn, action and send.
        inbox.mode_changed_at, inbox.mode_changed_by = now, by
        inbox.save(update_fields=MODE_FIELDS)
        return True
