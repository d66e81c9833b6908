"""Records what happens to an account in the admin's history of that user."""

from enum import StrEnum

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.utils.translation import gettext_noop

from plumbing.database import autocommit_writes


class AccountEvent(StrEnum):
    """Stored in English, and translated when shown."""

    FACTOR_ENABLED = gettext_noop("Switched on two-step sign-in.")
    FACTOR_REPLACED = gettext_noop("Moved two-step sign-in to another phone.")
    FACTOR_DISABLED = gettext_noop("Switched off two-step sign-in.")
    FACTOR_RESET = gettext_noop("Reset two-step sign-in.")
    FACTOR_RESET_BY_COMMAND = gettext_noop("Two-step sign-in was reset on the server.")
    CODES_RENEWED = gettext_noop("Made new recovery codes.")
    RECOVERY_CODE_USED = gettext_noop("Signed in with a recovery code.")
    REQUIRED = gettext_noop("Required two-step sign-in of everyone.")
    NOT_REQUIRED = gettext_noop("Stopped requiring two-step sign-in.")
    LINK_SHOWN = gettext_noop("Made a password link to copy.")
    LINK_SENT = gettext_noop("Sent a password link by e-mail.")
    LINK_REQUESTED = gettext_noop("A password link was asked for on the sign-in page, and sent by e-mail.")
    LINK_USED = gettext_noop("Chose a password through a link.")
    PASSWORD_CHANGED = gettext_noop("Changed the password.")
    PASSWORDS_BLOCKED = gettext_noop("New browsers were blocked after too many wrong passwords.")
    CODES_BLOCKED = gettext_noop("Codes were blocked after the right password and too many wrong codes.")
    UNLOCKED = gettext_noop("Signing in was unlocked on the server.")


def record_event(user: User, event: AccountEvent, *, by: User | None = None) -> None:
    """An entry needs an author, so one that has none is put in the person's own name."""
    with autocommit_writes():
        LogEntry.objects.log_actions((by or user).pk, [user], CHANGE, event.value)
