"""Sign-in lockout with django-axes: whose wrong passwords are counted together, and the page after too many."""

import secrets
from datetime import timedelta
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.crypto import salted_hmac

from config.https import View
from config.security import LOCK_OUT

_REMEMBERED_FOR = timedelta(days=365)


def lockout_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """A browser that has signed in before has a count of its own, since guests may share the reception's address."""
    account = _account(str((credentials or request.POST).get("username") or ""))
    return f"{account}:{request.get_signed_cookie(_cookie_name(account), '', salt=account)}"


def remember_browsers(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_sign_in = request.method == "POST" and response.status_code == 302 and request.path == reverse("admin:login")
        if is_sign_in and request.user.is_authenticated:
            account = _account(request.user.get_username())
            response.set_signed_cookie(
                _cookie_name(account),
                secrets.token_hex(8),
                salt=account,
                max_age=_REMEMBERED_FOR,
                path=request.path,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Strict",
            )
        return response

    return middleware


def lockout_page(request: HttpRequest, response: HttpResponse, credentials: dict[str, Any] | None) -> HttpResponse:
    context = {"minutes": LOCK_OUT // timedelta(minutes=1)}
    page = render(request, "admin/locked_out.html", context, status=429)
    page["Retry-After"] = LOCK_OUT.seconds
    return page


def unlock(user: User) -> None:
    AccessAttempt.objects.filter(username__startswith=_account(user.get_username())).delete()


def _account(username: str) -> str:
    """A digest, since people type passwords in the wrong box. It changes with the password, which so unlocks."""
    password = User.objects.filter(username=username).values_list("password", flat=True).first()
    return salted_hmac("roteiro.sign_in", f"{username}\n{password}", algorithm="sha256").hexdigest()


def _cookie_name(account: str) -> str:
    """One for each person, since a desk's computer is shared."""
    return f"known_{account[:12]}"
