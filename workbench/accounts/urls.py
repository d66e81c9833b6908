from typing import Any

from django.contrib import admin
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from workbench.accounts import account_pages, colleague_pages, sign_in_pages


def _public(view: Any) -> Any:
    return sensitive_post_parameters()(never_cache(view))


def _staff_only(view: Any) -> Any:
    return sensitive_post_parameters()(admin.site.admin_view(view))


urlpatterns = [
    # These two have the addresses of `admin:login` and `admin:password_change`, and are matched first.
    path("login/", _public(sign_in_pages.sign_in), name="sign-in"),
    path("password_change/", _staff_only(account_pages.change_password), name="change-password"),
    path("login/code/", _public(sign_in_pages.ask_for_code), name="sign-in-code"),
    path("forgot-password/", _public(sign_in_pages.forgot_password), name="forgot-password"),
    path("choose-password/", _public(sign_in_pages.choose_password), name="password-link"),
    path("two-step/", _staff_only(account_pages.manage_factor), name="two-step"),
    path("two-step/set-up/", _staff_only(account_pages.enrol), name="two-step-enrol"),
    path("sign-in-policy/", _staff_only(account_pages.sign_in_policy), name="sign-in-policy"),
    path("help-to-sign-in/<int:pk>/", _staff_only(colleague_pages.help_to_sign_in), name="help-to-sign-in"),
]
