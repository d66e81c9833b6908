from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.access import is_limited
from plumbing.admin.base import without_fields
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, link
from workbench.accounts.colleague_pages import give_link
from workbench.accounts.links import cancel_link
from workbench.roles.membership import (
    has_rights_of,
    is_last_administrator,
    role_names,
    role_title,
    set_access,
    users_managed_by,
)
from workbench.roles.offboarding import end_sessions, requeue_and_report
from workbench.roles.user_forms import LAST_ADMINISTRATOR, NewUserForm, UserForm

_ACCESS = ["roles", "reach", "inboxes"]

admin.site.unregister(User)


@admin.register(User)
class UserAdmin(PlainDeletionAdmin, auth_admin.UserAdmin):  # type: ignore[misc]
    introduction = _("Everyone who signs in here. Roles say what a person may do, and inboxes say where.")
    deletion_effect = _("What they wrote is kept, without their name. To keep the name, switch off “May sign in”.")
    for_administrators = True
    form = UserForm
    add_form = NewUserForm
    add_form_template = None
    filter_horizontal = ()
    list_display = ["username", "full_name", "role_list", "inbox_list", "status"]
    list_filter = ["is_active"]
    readonly_fields = ["sign_in_help", "role_list", "inbox_list"]

    @admin.display(description=_("name"))
    def full_name(self, user: User) -> str:
        return user.get_full_name() or "-"

    @admin.display(description=_("Roles"))
    def role_list(self, user: User) -> str:
        return join_names(map(role_title, role_names(user))) or badge(_("No role"), "warning")

    @admin.display(description=_("Inboxes"))
    def inbox_list(self, user: Any) -> str:
        if user.is_superuser or not hasattr(user, "inbox_limit"):
            return gettext("All the inboxes")
        return join_names(user.inbox_limit.inboxes.all()) or badge(_("No inbox"), "warning")

    @admin.display(description=_("status"))
    def status(self, user: User) -> str:
        if not (user.is_active and user.is_staff):
            return badge(_("Cannot sign in"))
        return badge(_("May sign in"), "good") if user.has_usable_password() else badge(_("Invited"), "info")

    @admin.display(description=_("Signing in"))
    def sign_in_help(self, user: User) -> str:
        return link(reverse("workbench:help-to-sign-in", args=[user.pk]), _("Help with a lost password or phone"))

    def get_urls(self) -> list[URLPattern]:
        """Without Django's page for setting someone's password: people choose their own, through a link."""
        return [url for url in super().get_urls() if url.name != "auth_user_password_change"]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        """Whoever can change an e-mail address can have a link sent to it."""
        return [*self.readonly_fields, *(["email"] if obj and not has_rights_of(request.user, obj) else [])]

    def get_queryset(self, request: Any) -> QuerySet[User]:
        users = super().get_queryset(request).select_related("inbox_limit")
        return users_managed_by(request.user, users).prefetch_related("groups", "inbox_limit__inboxes")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        who = ["first_name", "username", "email", *(["sign_in_help"] if obj and obj != request.user else [])]
        access: dict[str, Any] = {"fields": [*_ACCESS, "is_active"] if obj else _ACCESS}
        if obj == request.user:
            note = _("Only another administrator can change your own access.")
            access = {"fields": ["role_list", "inbox_list"], "description": note}
        fieldsets = [(None, {"fields": who}), (_("Access"), access)]
        return without_fields(fieldsets, ["reach"] if is_limited(request.user) else [])

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        form.administrator = request.user
        # A declared field stays in a form even when the page leaves it out, and could still be posted.
        for name in _ACCESS if obj == request.user else ["reach"] if is_limited(request.user) else []:
            del form.base_fields[name]
        return form

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and obj != request.user

    def why_not_delete(self, row: User) -> str:
        return str(LAST_ADMINISTRATOR) if is_last_administrator(row) else ""

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        could_sign_in = User.objects.filter(pk=obj.pk, is_active=True, is_staff=True).exists()
        super().save_model(request, obj, form, change)
        if change and not (could_sign_in and obj.is_active):
            end_sessions(obj)
        if {"email", "is_active"} & set(form.changed_data):  # Or changing it back would revive the link.
            cancel_link(obj)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "roles" in form.fields:
            set_access(form.instance, roles=form.cleaned_data["roles"], inboxes=form.chosen_inboxes)
            requeue_and_report(request, User.objects.get(pk=form.instance.pk))

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        obj.is_active = False
        requeue_and_report(request, obj)
        super().delete_model(request, obj)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """The invitation is sent once Django's transaction has ended."""
        response = super().add_view(request, form_url, extra_context)
        added = vars(request).get("added_user")
        return give_link(request, added, by_email=True) if added else response

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: Any = None) -> HttpResponse:
        vars(request)["added_user"] = obj
        return HttpResponse()

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Translates each `AccountEvent`, which Django would show as it is stored."""
        response = super().history_view(request, object_id, extra_context)
        for entry in getattr(response, "context_data", {}).get("action_list", ()):
            entry.change_message = entry.change_message and gettext(entry.change_message)
        return response
