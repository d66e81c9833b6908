"""Links by which a person chooses a password. Each works once, and a person has at most one."""

import re
import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.translation import gettext as _

from plumbing.access import display_name
from plumbing.database import write_transaction
from workbench.accounts.history import AccountEvent, record_event
from workbench.alerts.transports import send_email
from workbench.models.account import PasswordLink

# Django's PASSWORD_RESET_TIMEOUT, three days by default, caps both.
GIVEN_LINK_LASTS = timedelta(days=3)
REQUESTED_LINK_LASTS = timedelta(hours=1)


class _TokenGenerator(PasswordResetTokenGenerator):
    """Django's token dies with a new password, a new e-mail address or a sign-in. The nonce adds a newer link."""

    def __init__(self, nonce: uuid.UUID) -> None:
        super().__init__()
        self.key_salt = f"roteiro.password_link.{nonce}"


def make_link(user: User, *, expires_at: datetime) -> str:
    """The token follows the "#", which browsers send to no server: so it is in no proxy's log and no Referer."""
    nonce = uuid.uuid4()
    with write_transaction():
        PasswordLink.objects.update_or_create(user=user, defaults={"nonce": nonce, "expires_at": expires_at})
    token = _TokenGenerator(nonce).make_token(user)
    return f"{settings.PUBLIC_URL}{reverse('workbench:password-link')}#{user.pk}-{token}"


def user_of_token(token: str, *, now: datetime) -> User | None:
    if not (parts := re.fullmatch("([0-9]{1,9})-([0-9a-z-]+)", token)):
        return None
    live = PasswordLink.objects.filter(expires_at__gt=now, user__is_active=True, user__is_staff=True)
    link = live.filter(user_id=parts[1]).select_related("user").first()
    return link.user if link and _TokenGenerator(link.nonce).check_token(link.user, parts[2]) else None


def use_link(user: User, token: str, *, now: datetime) -> bool:
    """Store the password that has been set on `user`, unless the link has died meanwhile."""
    with write_transaction():
        User.objects.select_for_update(no_key=True).filter(pk=user.pk).exists()
        if user_of_token(token, now=now) != user:
            return False
        cancel_link(user)
        user.save(update_fields=["password"])
        record_event(user, AccountEvent.LINK_USED)
    return True


def cancel_link(user: User) -> None:
    PasswordLink.objects.filter(user=user).delete()


def email_link(user: User, url: str, *, by: User | None) -> None:
    """`by` is None if it was asked for on the sign-in page. Raises `NotSent`."""
    names = {"name": display_name(user), "username": user.get_username(), "sender": by and display_name(by)}
    if by is None:
        why = _("Someone asked for a new password for your account. If it was not you, ignore this message.")
        how = _("Open this link to choose your password. It works once, for one hour.")
    else:
        why = _("%(sender)s sent you this link to sign in to Roteiro.") % names
        how = _("Open this link to choose your password. It works once, for three days.")
    paragraphs = [_("Hello, %(name)s.") % names, why, how, url, _("Your username is %(username)s") % names]
    send_email(user.email, _("Choose your password for Roteiro"), "\n\n".join(paragraphs), uuid.uuid4().hex)
