"""Django's users and groups, in the theme's style and with permissions in the reader's language."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, Permission, User
from django.db import models
from django.db.models import Q
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from plumbing.admin.base import BaseAdmin
from plumbing.admin.widgets import TickBoxes

_VERBS = {"view": _("see"), "add": _("add"), "change": _("change"), "delete": _("delete"), "publish": _("publish")}

admin.site.unregister([User, Group])


class PermissionsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, permission: Any) -> str:
        rows = permission.content_type.model_class()._meta.verbose_name_plural
        return f"{capfirst(rows)}: {_VERBS.get(permission.codename.partition('_')[0], permission.name)}"


class AccessAdmin(BaseAdmin):
    filter_horizontal = ()

    def formfield_for_manytomany(self, db_field: models.ManyToManyField, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is not Permission:
            return db_field.formfield(widget=TickBoxes)
        with_pages = Q()
        for model in self.admin_site._registry:
            with_pages |= Q(content_type__app_label=model._meta.app_label, content_type__model=model._meta.model_name)
        permissions = Permission.objects.filter(with_pages).select_related("content_type")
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
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        (_("Access"), {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
        (_("Advanced"), {"classes": ["collapse"], "fields": ["user_permissions"]}),
    ]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff = True  # The admin is the only place where anyone signs in.
        super().save_model(request, obj, form, change)


@admin.register(Group)
class GroupAdmin(AccessAdmin, auth_admin.GroupAdmin):
    introduction = _("A group is a set of permissions. To answer customers, it needs to see and change conversations.")
