"""Django's users and groups, in the theme's style and with permissions in the reader's language."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, Permission, User
from django.db import models
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from plumbing.admin.base import BaseAdmin, LongListAdmin, RecordAdmin
from plumbing.admin.display import link
from plumbing.admin.widgets import TickBoxes

_VERBS = {"view": _("see"), "add": _("add"), "change": _("change"), "delete": _("delete"), "publish": _("publish")}

admin.site.unregister([User, Group])


class PermissionsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, permission: Any) -> str:
        rows = permission.content_type.model_class()._meta.verbose_name_plural
        return f"{capfirst(rows)}: {_VERBS.get(permission.codename.partition('_')[0], permission.name)}"


def _idle_verbs(model_admin: object) -> tuple[str, ...]:
    """What nobody may do to these rows, whatever their permissions."""
    if isinstance(model_admin, RecordAdmin):
        return ("add", "delete") if model_admin.post_actions else ("add", "change", "delete")
    return ("add",) if isinstance(model_admin, LongListAdmin) else ()


class AccessAdmin(BaseAdmin):
    filter_horizontal: Any = ()

    def formfield_for_manytomany(self, db_field: models.ManyToManyField, request: Any = None, **kwargs: Any) -> Any:
        if db_field.related_model is not Permission:
            return db_field.formfield(widget=TickBoxes)
        useful = Q()
        for model, model_admin in self.admin_site._registry.items():
            app, name = model._meta.app_label, model._meta.model_name
            idle = [f"{verb}_{name}" for verb in _idle_verbs(model_admin)]
            useful |= Q(content_type__app_label=app, content_type__model=name) & ~Q(codename__in=idle)
        permissions = Permission.objects.filter(useful).select_related("content_type")
        return db_field.formfield(form_class=PermissionsField, queryset=permissions, widget=TickBoxes)

    def formfield_for_dbfield(self, db_field: models.Field, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.many_to_many:
            field.help_text = db_field.help_text
        return field


@admin.register(User)
class UserAdmin(AccessAdmin, auth_admin.UserAdmin):
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "first_name", "last_name", "is_active", "is_superuser"]
    list_filter = ["is_active", "groups"]
    add_fieldsets = [(None, {"fields": ["username", "first_name", "password1", "password2", "groups"]})]
    fieldsets = [
        (None, {"fields": ["username", "password_link", "first_name", "last_name", "email"]}),
        (_("Access"), {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
        (_("Advanced"), {"classes": ["collapse"], "fields": ["user_permissions"]}),
    ]
    readonly_fields = ["password_link"]

    @admin.display(description=_("password"))
    def password_link(self, user: User) -> str:
        return link(reverse("admin:auth_user_password_change", args=[user.pk]), _("Set a new password"))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff = True  # The admin is the only place where anyone signs in.
        super().save_model(request, obj, form, change)


@admin.register(Group)
class GroupAdmin(AccessAdmin, auth_admin.GroupAdmin):
    introduction = _("A group is a set of permissions. To answer customers, it needs to see and change conversations.")
