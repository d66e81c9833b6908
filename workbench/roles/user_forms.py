from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from plumbing.access import allowed_inbox_ids
from plumbing.admin.widgets import TickBoxes, all_or_some_field, show_only_for
from workbench.roles.definitions import ADMINISTRATOR, ROLES
from workbench.roles.membership import is_last_administrator, may_give_roles, role_names, sort_role_names

LAST_ADMINISTRATOR = _("This is the last administrator of all the inboxes. Make someone else one first.")


def role_choices() -> list[tuple[str, str]]:
    return [
        (name, format_html("{}<small>{}</small>", ROLES[name].title, ROLES[name].summary) if name in ROLES else name)
        for name in sort_role_names(Group.objects.values_list("name", flat=True))
    ]


class UserForm(forms.ModelForm):
    """The admin leaves out `reach` for a limited administrator, and all three fields on one's own page."""

    administrator: User  # Who is filling it in.

    roles = forms.MultipleChoiceField(
        label=_("Roles"),
        choices=role_choices,
        required=False,
        widget=TickBoxes,
        help_text=_("A person may have several."),
    )
    reach = all_or_some_field(_("Works in"))
    inboxes = forms.ModelMultipleChoiceField(Inbox.objects.all(), label=_("Inboxes"), required=False, widget=TickBoxes)

    class Meta:
        labels = {"first_name": _("Name"), "email": _("E-mail"), "is_active": _("May sign in")}
        help_texts = {
            "first_name": _("As colleagues will see it."),
            "username": _("What the person types to sign in, with no spaces. An e-mail address will do."),
            "email": _("Optional. Links to choose a password are sent here, if Roteiro can send e-mail."),
            "is_active": _("Switch it off when someone leaves. What they wrote keeps their name."),
        }
        field_classes = {"username": auth_forms.UsernameField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "reach" in self.fields:
            show_only_for(self, "reach", {"some": ["inboxes"]})
        if self.instance.pk:
            allowed = allowed_inbox_ids(self.instance)
            self.initial["roles"] = role_names(self.instance)
            self.initial["reach"] = "all" if allowed is None else "some"
            self.initial["inboxes"] = list(allowed or ())

    @property
    def chosen_inboxes(self) -> list[Inbox] | None:
        return None if self.cleaned_data.get("reach") == "all" else list(self.cleaned_data.get("inboxes", ()))

    def clean(self) -> dict[str, Any]:
        super().clean()
        cleaned = self.cleaned_data
        if "roles" not in cleaned:
            return cleaned
        may_sign_in = cleaned.get("is_active", True)
        if may_sign_in and self.chosen_inboxes == [] and not {"inboxes", "reach"} & self.errors.keys():
            self.add_error("inboxes", gettext("Tick at least one inbox."))
        stays_one = may_sign_in and ADMINISTRATOR.name in cleaned["roles"] and self.chosen_inboxes is None
        if self.instance.pk and not stays_one and is_last_administrator(self.instance):
            self.add_error(None, LAST_ADMINISTRATOR)
        if not may_give_roles(self.administrator, set(cleaned["roles"]) - set(self.initial.get("roles", ()))):
            self.add_error(None, gettext("You cannot give a role that allows more than you may do."))
        if may_sign_in and not cleaned["roles"]:
            self.add_error("roles", gettext("Tick at least one role."))
        return cleaned


class NewUserForm(UserForm):
    """Asks for no password: the person chooses one through a link."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.set_unusable_password()

    def clean_username(self) -> str:
        username = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=username).exists():
            raise self.instance.unique_error_message(User, ["username"])
        return username
