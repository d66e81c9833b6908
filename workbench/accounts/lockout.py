"""Limits on guessing passwords. django-axes counts one name at one address; guesses spread wider are counted here."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from plumbing.client_address import client_address
from workbench.accounts.browsers import account_digest, known_browser_id, typed_account_digest
from workbench.accounts.history import AccountEvent, record_event
from workbench.accounts.limits import DAY, HOUR, Limit, clear_counts, count_attempt, discount_attempt, time_to_wait
from workbench.accounts.second_factor import clear_code_counts

_SHARED = "password:shared:"


def lockout_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """A browser that has signed in before has a count of its own, since guests may share the reception's address."""
    account = typed_account_digest(str((credentials or request.POST).get("username") or ""))
    return f"{account}:{known_browser_id(request, account)}"


@contextmanager
def counted_password_guess(request: HttpRequest, username: str) -> Iterator[None]:
    """Around the check of a password, which raises `ValidationError` if it is wrong. May raise `TooManyAttempts`."""
    if not AxesProxyHandler.is_allowed(request, {"username": username}):  # It will not be checked at all.
        yield
        return
    account, now = typed_account_digest(username), timezone.now()
    if browser := known_browser_id(request, account):
        own, shared = [], [Limit(f"password:{account}:{browser}", 50, DAY)]
    else:
        # An address has less room than an account, so that it cannot block one by itself.
        address = f"{_SHARED}{client_address(request)}"
        own = [Limit(f"password:{account}", 30, HOUR), Limit(f"password:{account}", 100, DAY)]
        shared = [Limit(address, 20, HOUR), Limit(address, 50, DAY), Limit(f"{_SHARED}all", 300, HOUR)]
    counted = count_attempt([*own, *shared], now=now)
    try:
        yield
    except ValidationError:
        if time_to_wait(own, now=now) and (user := User.objects.filter(username=username).first()):
            record_event(user, AccountEvent.PASSWORDS_BLOCKED)
        raise
    discount_attempt(counted)


def axes_lockout_page(request: HttpRequest, response: HttpResponse, credentials: dict[str, Any] | None) -> HttpResponse:
    return lockout_page(request, settings.AXES_COOLOFF_TIME)  # type: ignore[misc]


def lockout_page(request: HttpRequest, wait: timedelta) -> HttpResponse:
    context = {"minutes": math.ceil(wait / timedelta(minutes=1)), "hours": math.ceil(wait / HOUR)}
    page = render(request, "admin/locked_out.html", context, status=429)
    page["Retry-After"] = math.ceil(wait.total_seconds())
    return page


def unlock(user: User) -> None:
    """Clear the person's counts, and those that everyone shares, since any of them may be what blocks."""
    account = account_digest(user)
    AccessAttempt.objects.filter(username__startswith=account).delete()
    clear_counts(f"password:{account}", _SHARED)
    clear_code_counts(user)
    record_event(user, AccountEvent.UNLOCKED)
