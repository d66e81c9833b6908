"""The forms of signing in, of choosing a password and of the second factor."""

from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.forms import AdminOwnPasswordChangeForm, AuthenticationForm
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from workbench.accounts.lockout import counted_password_guess
from workbench.accounts.second_factor import matching_step, use_code

_AS_TYPED = {"autocapitalize": "none", "autocorrect": "off", "spellcheck": "false"}
_CODE = {**_AS_TYPED, "autocomplete": "one-time-code"}


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        with counted_password_guess(self.request, self.cleaned_data["username"]):
            return super().clean()


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"), max_length=60, widget=UnfoldAdminTextInputWidget({**_CODE, "autofocus": True})
    )
    trust = forms.BooleanField(
        label=_("Do not ask on this device for 30 days"), required=False, initial=True, widget=UnfoldBooleanWidget
    )

    def __init__(self, user: User, data: Any, *, wants_recovery_code: bool) -> None:
        super().__init__(data)
        self.user = user
        if wants_recovery_code:
            self.fields["code"].label = gettext("Recovery code")
        else:
            self.fields["code"].widget.attrs["inputmode"] = "numeric"

    def clean_code(self) -> str:
        if not use_code(self.user, self.cleaned_data["code"], now=timezone.now()):
            raise forms.ValidationError(gettext("That code is wrong, or has been used already. Try the next one."))
        return self.cleaned_data["code"]


class PasswordCheckForm(forms.Form):
    """Asks someone who is signed in for their password, under the limits of the sign-in page."""

    password = forms.CharField(
        label=_("Your password"), strip=False, widget=UnfoldAdminPasswordWidget({"autocomplete": "current-password"})
    )

    def __init__(self, request: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request = request

    def clean_password(self) -> str:
        return _check_password(self.request, self.cleaned_data["password"])


class ChangePasswordForm(AdminOwnPasswordChangeForm):
    """Django's would take any number of guesses at the old password."""

    def __init__(self, request: Any) -> None:
        super().__init__(request.user, request.POST if request.method == "POST" else None)
        self.request = request

    def clean_old_password(self) -> str:
        return _check_password(self.request, self.cleaned_data["old_password"])


class EnrolmentForm(PasswordCheckForm):
    code = forms.CharField(
        label=_("Code"), max_length=60, widget=UnfoldAdminTextInputWidget({**_CODE, "inputmode": "numeric"})
    )
    field_order = ["code", "password"]

    def __init__(self, request: Any, seed: str, *, asks_password: bool) -> None:
        super().__init__(request)
        self.seed = seed
        if not asks_password:
            del self.fields["password"]

    def clean_code(self) -> int:
        """The time step of the code."""
        if (step := matching_step(self.seed, self.cleaned_data["code"], now=timezone.now())) is None:
            raise forms.ValidationError(
                gettext("That code is wrong. Type the one that the app shows now, and check the phone's clock.")
            )
        return step


class ForgotPasswordForm(forms.Form):
    name = forms.CharField(
        label=_("Username or e-mail address"),
        max_length=254,
        widget=UnfoldAdminTextInputWidget({**_AS_TYPED, "autocomplete": "username", "autofocus": True}),
    )


class ChoosePasswordForm(auth_forms.SetPasswordForm):
    def __init__(self, user: User, data: Any) -> None:
        super().__init__(user, data)
        for field in self.fields.values():
            field.widget, field.help_text = UnfoldAdminPasswordWidget({"autocomplete": "new-password"}), ""
        self.fields["new_password1"].help_text = gettext(
            "At least 8 characters. Not only digits, not a common password, and unlike your name."
        )


def _check_password(request: Any, password: str) -> str:
    username = request.user.get_username()
    with counted_password_guess(request, username):
        if authenticate(request, username=username, password=password) is None:
            raise forms.ValidationError(gettext("That password did not work."))
    return password
