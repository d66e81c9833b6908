"""The steps from a right password to a session. Someone who still owes a code is not signed in at all."""

from datetime import timedelta
from uuid import UUID

from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from workbench.accounts.browsers import is_trusted_browser
from workbench.accounts.second_factor import factor_uid_of

_BACKEND = "django.contrib.auth.backends.ModelBackend"
_AWAITING_CODE, _FACTOR, _SIGNED_IN_AT = "awaiting_code", "second_factor", "signed_in_at"
_PASSWORD_IS_FRESH_FOR = timedelta(minutes=15)


def accept_password(request: HttpRequest, user: User) -> bool:
    """Sign the person in and return True, or note that they owe a code and return False."""
    factor_uid = factor_uid_of(user)
    if factor_uid is None or is_trusted_browser(request, user, factor_uid):
        start_session(request, user, factor_uid)
        return True
    auth.logout(request)
    request.session[_AWAITING_CODE] = [user.pk, user.get_session_auth_hash(), timezone.now().timestamp()]
    return False


def user_awaiting_code(request: HttpRequest) -> User | None:
    """Whoever gave their password in this session a short while ago, if it is still theirs and they may sign in."""
    pk, password_digest, given_at = request.session.get(_AWAITING_CODE, (0, "", 0))
    user = User.objects.filter(pk=pk, is_active=True, is_staff=True).first() if _is_fresh(given_at) else None
    return user if user and constant_time_compare(user.get_session_auth_hash(), password_digest) else None


def start_session(request: HttpRequest, user: User, factor_uid: UUID | None) -> None:
    auth.login(request, user, _BACKEND)
    request.session.pop(_AWAITING_CODE, None)
    request.session[_SIGNED_IN_AT] = timezone.now().timestamp()
    if factor_uid:
        mark_verified(request, factor_uid)


def mark_verified(request: HttpRequest, factor_uid: UUID) -> None:
    request.session[_FACTOR] = factor_uid.hex


def is_verified(request: HttpRequest, factor_uid: UUID) -> bool:
    return request.session.get(_FACTOR) == factor_uid.hex


def has_just_signed_in(request: HttpRequest) -> bool:
    return _is_fresh(request.session.get(_SIGNED_IN_AT, 0))


def _is_fresh(timestamp: float) -> bool:
    return abs(timezone.now().timestamp() - timestamp) < _PASSWORD_IS_FRESH_FOR.total_seconds()
