"""The pages on which people manage their own password and second factor, and on which an owner requires one."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from plumbing.access import is_administrator, is_limited
from plumbing.encryption import decrypt, encrypt
from workbench.accounts import second_factor
from workbench.accounts.forms import ChangePasswordForm, EnrolmentForm, PasswordCheckForm
from workbench.accounts.history import AccountEvent, record_event
from workbench.accounts.sessions import has_just_signed_in, mark_verified
from workbench.accounts.sign_in_pages import render_page

_NEW_SEED = "new_seed"


def change_password(request: Any) -> HttpResponse:
    form = ChangePasswordForm(request)
    if not form.is_valid():
        return render_page(request, "registration/password_change_form.html", _("Password change"), {"form": form})
    update_session_auth_hash(request, form.save())
    record_event(request.user, AccountEvent.PASSWORD_CHANGED)
    return redirect("admin:password_change_done")


def manage_factor(request: Any) -> HttpResponse:
    user = request.user
    if second_factor.factor_uid_of(user) is None:
        return redirect("workbench:two-step-enrol")
    form, is_required = PasswordCheckForm(request), second_factor.is_factor_required()
    if form.is_valid():
        if "renew" in request.POST:
            return _show_recovery_codes(request, second_factor.renew_recovery_codes(user))
        if "disable" in request.POST and not is_required:
            second_factor.disable_factor(user)
            messages.success(request, _("Two-step sign-in is off."))
            return redirect("admin:index")
    context = {"form": form, "is_required": is_required, "codes_left": second_factor.count_recovery_codes(user)}
    return render_page(request, "admin/accounts/two_step.html", _("Two-step sign-in"), context)


def enrol(request: Any) -> HttpResponse:
    """An earlier app keeps working until a code from the new one has been given."""
    import segno

    user, seed = request.user, _seed_being_enrolled(request)
    is_replacing = second_factor.factor_uid_of(user) is not None
    form = EnrolmentForm(request, seed, asks_password=is_replacing or not has_just_signed_in(request))
    if form.is_valid():
        del request.session[_NEW_SEED]
        request.session.cycle_key()  # A copy of this session's cookie is another session too.
        factor_uid, codes = second_factor.enable_factor(user, seed, form.cleaned_data["code"], keep=request)
        mark_verified(request, factor_uid)
        return _show_recovery_codes(request, codes)
    url = second_factor.authenticator_url(user, seed)
    context = {
        "form": form,
        "app_url": url,
        "qr_code": segno.make(url, micro=False).svg_data_uri(scale=4, light="white"),
        "seed": seed,
        "is_replacing": is_replacing,
        "is_forced": not is_replacing and second_factor.is_factor_required(),
    }
    return render_page(request, "admin/accounts/enrol.html", _("Two-step sign-in"), context)


def may_set_policy(request: HttpRequest) -> bool:
    return is_administrator(request.user) and not is_limited(request.user)


def sign_in_policy(request: Any) -> HttpResponse:
    """Only someone who has a second factor may require it, which shows that it works here."""
    if not may_set_policy(request):
        raise PermissionDenied
    form, has_factor = PasswordCheckForm(request), second_factor.factor_uid_of(request.user) is not None
    if has_factor and form.is_valid():
        second_factor.set_factor_required("require" in request.POST, by=request.user)
        return redirect(request.path)
    context = {
        "form": form,
        "has_factor": has_factor,
        "is_required": second_factor.is_factor_required(),
        "without": User.objects.filter(is_active=True, is_staff=True, second_factor=None).order_by("username"),
    }
    return render_page(request, "admin/accounts/policy.html", _("Signing in"), context)


def _seed_being_enrolled(request: HttpRequest) -> str:
    """Kept in the session, since a phone may reload the page on coming back from the app."""
    if stored := request.session.get(_NEW_SEED):
        with suppress(ImproperlyConfigured):  # The secret key has been rotated since.
            return decrypt(stored)
    seed = second_factor.new_seed()
    request.session[_NEW_SEED] = encrypt(seed)
    return seed


def _show_recovery_codes(request: HttpRequest, codes: list[str]) -> HttpResponse:
    return render_page(request, "admin/accounts/recovery_codes.html", _("Recovery codes"), {"codes": "\n".join(codes)})
