"""Holds every admin page to the second factor, and remembers the browsers that are signed in."""

from collections.abc import Callable
from typing import Any

from django.contrib import auth
from django.contrib.auth.models import User
from django.db.models import Exists
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from workbench.accounts.browsers import remember_browser
from workbench.accounts.limits import TooManyAttempts
from workbench.accounts.lockout import lockout_page
from workbench.accounts.sessions import is_verified
from workbench.models.account import SignInPolicy

_OPEN_BEFORE_ENROLMENT = (
    "workbench:two-step-enrol",
    "workbench:forgot-password",
    "workbench:password-link",
    "admin:login",
    "admin:logout",
)


class SignInMiddleware:
    """Only the admin uses sessions, so no other route pays for this. A signed-in request pays one query."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponse:
        if not request.path_info.startswith("/admin/"):
            return self.get_response(request)
        response = _enforce_second_factor(request) or self.get_response(request)
        if request.user.is_authenticated:
            remember_browser(request, response, request.user)
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return lockout_page(request, exception.wait) if isinstance(exception, TooManyAttempts) else None


def _enforce_second_factor(request: Any) -> HttpResponse | None:
    """End a session that has not shown the person's factor. Send whoever must have one, and has none, to enrol."""
    if not request.user.is_authenticated:
        return None
    required = Exists(SignInPolicy.objects.filter(requires_second_factor=True))
    found = User.objects.filter(pk=request.user.pk).values_list("second_factor__uid", required).first()
    factor_uid, is_required = found or (None, False)
    if factor_uid and not is_verified(request, factor_uid):
        auth.logout(request)
    elif is_required and not factor_uid and request.path not in map(reverse, _OPEN_BEFORE_ENROLMENT):
        return redirect("workbench:two-step-enrol")
    return None
