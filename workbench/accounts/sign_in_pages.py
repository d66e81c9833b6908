"""The pages for someone who is not signed in: the password, the code, "Forgot my password" and a link's page."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from plumbing.client_address import client_address
from workbench.accounts.browsers import trust_browser
from workbench.accounts.forms import ChoosePasswordForm, CodeForm, ForgotPasswordForm, SignInForm
from workbench.accounts.jobs import request_link
from workbench.accounts.links import use_link, user_of_token
from workbench.accounts.second_factor import count_recovery_codes, factor_uid_of, is_recovery_code
from workbench.accounts.sessions import accept_password, start_session, user_awaiting_code


def sign_in(request: HttpRequest) -> HttpResponse:
    """Takes the place of Django's, which would start the session at the password."""
    if request.method != "POST" and admin.site.has_permission(request):
        return redirect("admin:index")
    form = SignInForm(request, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        context = {"form": form, "app_path": request.get_full_path(), "username": request.user.get_username()}
        return render_page(request, "admin/login.html", _("Log in"), context)
    if accept_password(request, form.get_user()):
        return HttpResponseRedirect(_next_url(request))
    if "in_dialog" in request.POST:  # Its script cannot see where a redirect leads, and takes any for success.
        return HttpResponse(status=202)
    return redirect(f"{reverse('workbench:sign-in-code')}?{urlencode({'next': _next_url(request)})}")


def ask_for_code(request: HttpRequest) -> HttpResponse:
    user = user_awaiting_code(request)
    if user is None or (factor_uid := factor_uid_of(user)) is None:
        if "in_dialog" in request.POST:
            return HttpResponse(status=410)
        return redirect(f"{reverse('admin:login')}?{urlencode({'next': _next_url(request)})}")
    wants_recovery_code = "recovery" in request.GET
    form = CodeForm(user, request.POST or None, wants_recovery_code=wants_recovery_code)
    if not form.is_valid():
        context = {"form": form, "wants_recovery_code": wants_recovery_code}
        return render_page(request, "admin/accounts/code.html", _("Two-step sign-in"), context)
    start_session(request, user, factor_uid)
    if is_recovery_code(form.cleaned_data["code"]):
        messages.warning(request, _advice_after_recovery(count_recovery_codes(user)))
    response = HttpResponseRedirect(_next_url(request))
    if form.cleaned_data["trust"]:
        trust_browser(response, user, factor_uid)
    return response


def _advice_after_recovery(left: int) -> str:
    count = ngettext("You have %(count)d recovery code left.", "You have %(count)d recovery codes left.", left)
    return format_html(
        '{} {} <a class="r-link" href="{}">{}</a>',
        count % {"count": left},
        _("Lost your phone? It stays signed in, and gets notifications, until you set up another."),
        reverse("workbench:two-step-enrol"),
        _("Set up another phone"),
    )


def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ForgotPasswordForm(request.POST or None)
    if settings.EMAIL_HOST and form.is_valid():
        request_link(form.cleaned_data["name"], address=client_address(request), now=timezone.now())
        return redirect(f"{request.path}?sent")
    context = {"form": form, "can_send": bool(settings.EMAIL_HOST), "is_sent": "sent" in request.GET}
    return render_page(request, "admin/accounts/forgot_password.html", _("Forgot my password"), context)


def choose_password(request: HttpRequest) -> HttpResponse:
    """A GET has no token: the page's script posts it, and gets the form. Only a new password uses the link up."""
    token, now = request.POST.get("token", ""), timezone.now()
    context: dict[str, Any] = {"token": token}
    if user := user_of_token(token, now=now):
        form = ChoosePasswordForm(user, request.POST if "new_password1" in request.POST else None)
        if not form.is_valid():
            context |= {"form": form, "account": user}
        elif use_link(form.save(commit=False), token, now=now):
            messages.success(request, _("Your password is saved."))
            return redirect("admin:index" if accept_password(request, user) else "workbench:sign-in-code")
    return render_page(request, "admin/accounts/choose_password.html", _("Choose your password"), context)


def render_page(request: HttpRequest, template: str, title: str, context: dict[str, Any]) -> HttpResponse:
    return render(request, template, {**admin.site.each_context(request), "title": title, **context})


def _next_url(request: HttpRequest) -> str:
    wanted = request.POST.get("next") or request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(wanted, {request.get_host()}, request.is_secure())
    return wanted if is_ours else reverse("admin:index")
