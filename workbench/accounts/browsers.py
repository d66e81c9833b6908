"""Two signed cookies: a known browser has been signed in before, and a trusted one is not asked for a code."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.crypto import salted_hmac

TRUSTED_FOR = timedelta(days=30)
_KNOWN_FOR = timedelta(days=365)


def account_digest(user: User) -> str:
    return _digest(user.get_username(), user.password)


def typed_account_digest(username: str) -> str:
    """A digest, since people type passwords in the wrong box. It changes with the password, which so unlocks."""
    return _digest(username, User.objects.filter(username=username).values_list("password", flat=True).first())


def known_browser_id(request: HttpRequest, account: str) -> str:
    """Empty unless this browser has been signed in to the account since its password last changed."""
    return request.get_signed_cookie(_cookie_name("known", account), "", salt=account) or ""


def remember_browser(request: HttpRequest, response: HttpResponse, user: User) -> None:
    """The id comes from the session, so that whoever holds one cannot get a fresh count by dropping the cookie."""
    account = account_digest(user)
    if not known_browser_id(request, account):
        browser_id = salted_hmac("roteiro.known_browser", request.session.session_key or "", algorithm="sha256")
        _set_cookie(response, _cookie_name("known", account), browser_id.hexdigest()[:16], account, _KNOWN_FOR)


def trust_browser(response: HttpResponse, user: User, factor_uid: UUID) -> None:
    account = account_digest(user)
    _set_cookie(response, _cookie_name("trusted", account), factor_uid.hex, account, TRUSTED_FOR)


def is_trusted_browser(request: HttpRequest, user: User, factor_uid: UUID) -> bool:
    """Trust ends with a new password or a new authenticator app."""
    account = account_digest(user)
    value = request.get_signed_cookie(_cookie_name("trusted", account), "", salt=account, max_age=TRUSTED_FOR)
    return value == factor_uid.hex


def _digest(username: str, password_hash: str | None) -> str:
    return salted_hmac("roteiro.sign_in", f"{username}\n{password_hash}", algorithm="sha256").hexdigest()


def _cookie_name(kind: str, account: str) -> str:
    """One for each person, since a desk's computer is shared."""
    return f"{kind}_{account[:12]}"


def _set_cookie(response: HttpResponse, name: str, value: str, account: str, age: timedelta) -> None:
    response.set_signed_cookie(
        name,
        value,
        salt=account,
        max_age=age,
        path=reverse("admin:index"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",  # Or a visit from a link would look like a new browser, and be given a new id.
    )
