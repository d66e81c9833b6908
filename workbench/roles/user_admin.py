from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.access import is_limited
from plumbing.admin.base import without_fields
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, link
from workbench.roles.membership import is_last_administrator, role_names, role_title, set_access, users_managed_by
from workbench.roles.offboarding import end_sessions, requeue_and_report
from workbench.roles.user_forms import LAST_ADMINISTRATOR, NewPasswordForm, NewUserForm, UserForm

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
    change_password_form = NewPasswordForm
    filter_horizontal = ()
    list_display = ["username", "full_name", "role_list", "inbox_list", "status"]
    list_filter = ["is_active"]
    readonly_fields = ["password_link", "role_list", "inbox_list"]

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
        return badge(_("May sign in"), "good") if user.is_active and user.is_staff else badge(_("Cannot sign in"))

    @admin.display(description=_("password"))
    def password_link(self, user: User) -> str:
        return link(reverse("admin:auth_user_password_change", args=[user.pk]), _("Set a new password"))

    def get_queryset(self, request: Any) -> QuerySet[User]:
        users = super().get_queryset(request).select_related("inbox_limit")
        return users_managed_by(request.user, users).prefetch_related("groups", "inbox_limit__inboxes")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        who = ["first_name", "username", *(["password_link"] if obj else ["password1", "password2"])]
        access: dict[str, Any] = {"fields": [*_ACCESS, "is_active"] if obj else _ACCESS}
        if obj == request.user:
            note = _("Only another administrator can change your own access.")
            access = {"fields": ["role_list", "inbox_list"], "description": note}
        fieldsets = [(None, {"fields": who}), (_("Access"), access)]
        return without_fields(fieldsets, ["reach"] if is_limited(request.user) else [])

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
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

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "roles" in form.fields:
            set_access(form.instance, roles=form.cleaned_data["roles"], inboxes=form.chosen_inboxes)
            requeue_and_report(request, User.objects.get(pk=form.instance.pk))

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        obj.is_active = False
        requeue_and_report(request, obj)
        super().delete_model(request, obj)

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: Any = None) -> HttpResponse:
        """Django's goes on to a second form, which has nothing more to ask here."""
        return admin.ModelAdmin.response_add(self, request, obj, post_url_continue)
