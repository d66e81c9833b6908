"""What an administrator does for a colleague who cannot sign in: give a password link, or reset the second factor."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.access import display_name, is_administrator
from plumbing.admin.display import list_url, page_url
from plumbing.diagnostics.public_address import Exposure, exposure_of
from workbench.accounts.history import AccountEvent, record_event
from workbench.accounts.links import GIVEN_LINK_LASTS, email_link, make_link
from workbench.accounts.second_factor import factor_uid_of, reset_factor
from workbench.accounts.sign_in_pages import render_page
from workbench.alerts.transports import NotSent
from workbench.roles.membership import has_rights_of, users_managed_by


def help_to_sign_in(request: Any, pk: int) -> HttpResponse:
    if not (is_administrator(request.user) and request.user.has_perm("auth.change_user")):
        raise PermissionDenied
    colleague = get_object_or_404(users_managed_by(request.user, User.objects.all()), pk=pk)
    if colleague == request.user:  # One's own pages ask for the password.
        return redirect("workbench:two-step")
    if not has_rights_of(request.user, colleague):
        raise PermissionDenied
    may_sign_in = colleague.is_active and colleague.is_staff
    if may_sign_in and "link" in request.POST:
        return give_link(request, colleague, by_email=request.POST["link"] == "email")
    if "reset" in request.POST:
        reset_factor(colleague, by=request.user)
        text = _("%(name)s was signed out everywhere, and can set up two-step sign-in again.")
        messages.success(request, text % {"name": display_name(colleague)})
        return redirect(page_url(colleague))
    context = {
        "colleague": colleague,
        "may_sign_in": may_sign_in,
        "can_email": _can_email(colleague),
        "has_factor": factor_uid_of(colleague) is not None,
    }
    title = _("Help %(name)s to sign in") % {"name": display_name(colleague)}
    return render_page(request, "admin/accounts/help_colleague.html", title, context)


def give_link(request: Any, colleague: User, *, by_email: bool) -> HttpResponse:
    """E-mail a new link, or show it once if that is not wanted, not possible, or fails. Call it in no transaction."""
    if not has_rights_of(request.user, colleague):
        raise PermissionDenied
    url, problem = make_link(colleague, expires_at=timezone.now() + GIVEN_LINK_LASTS), ""
    if by_email and _can_email(colleague):
        try:
            email_link(colleague, url, by=request.user)
        except NotSent as error:
            problem = str(error.problem.label)
        else:
            record_event(colleague, AccountEvent.LINK_SENT, by=request.user)
            text = _("A link to choose a password was sent to %(address)s. It works once, for three days.")
            messages.success(request, text % {"address": colleague.email})
            return redirect(list_url(User))
    record_event(colleague, AccountEvent.LINK_SHOWN, by=request.user)
    context = {
        "name": display_name(colleague),
        "url": url,
        "problem": problem,
        "is_local": exposure_of(settings.PUBLIC_URL) == Exposure.MACHINE,
        "next": list_url(User),
    }
    return render_page(request, "admin/accounts/link_shown.html", _("Copy it now"), context)


def _can_email(user: User) -> bool:
    return bool(settings.EMAIL_HOST and user.email)
