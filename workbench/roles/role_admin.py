"""The list of roles. The standard four are read-only, and a business may add its own beside them."""

from importlib import import_module
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import Experiment
from plumbing.admin.base import LongListAdmin, RecordAdmin
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import readable
from plumbing.admin.widgets import TickBoxes
from workbench.roles.definitions import ROLES
from workbench.roles.membership import role_title
from workbench.roles.offboarding import requeue_and_report

_VERBS = {"view": _("see"), "add": _("add"), "change": _("change"), "delete": _("delete"), "publish": _("publish")}

import_module("django.contrib.auth.admin")  # It registers its own page, perhaps not until after this.
admin.site.unregister(Group)
Group._meta.verbose_name, Group._meta.verbose_name_plural = _("role"), _("roles")


def _rows(permission: Any) -> str:
    return str(capfirst(permission.content_type.model_class()._meta.verbose_name_plural))


def _verb(permission: Permission) -> str:
    return str(_VERBS.get(permission.codename.partition("_")[0], permission.name))


def _unusable_verbs(model_admin: object) -> tuple[str, ...]:
    """What nobody may do to these rows, whatever their permissions."""
    if getattr(model_admin, "model", None) is Experiment:  # The right to publish scenarios controls them.
        return ("add", "change", "delete")
    if isinstance(model_admin, RecordAdmin):
        return ("add", "delete") if model_admin.post_actions else ("add", "change", "delete")
    return ("add",) if isinstance(model_admin, LongListAdmin) else ()


def _offered_permissions() -> QuerySet[Permission]:
    useful = Q()
    for model, model_admin in admin.site._registry.items():
        if not getattr(model_admin, "for_administrators", False):
            app, name = model._meta.app_label, model._meta.model_name
            idle = [f"{verb}_{name}" for verb in _unusable_verbs(model_admin)]
            useful |= Q(content_type__app_label=app, content_type__model=name) & ~Q(codename__in=idle)
    return Permission.objects.filter(useful).select_related("content_type")


class PermissionsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, permission: Any) -> str:
        return f"{_rows(permission)}: {_verb(permission)}"


@admin.register(Group)
class RoleAdmin(PlainDeletionAdmin):
    introduction = _("Give roles to people on each user's page. If none of these fits, add your own.")
    deletion_effect = _("Whoever has this role loses it.")
    for_administrators = serves_every_inbox = True
    list_display = ["title", "summary"]
    ordering = ["pk"]

    @admin.display(description=_("name"))
    def title(self, group: Group) -> str:
        return role_title(group.name)

    @admin.display(description=_("description"))
    def summary(self, group: Group) -> str:
        return str(ROLES[group.name].summary) if group.name in ROLES else "-"

    @admin.display(description=_("permissions"))
    def permission_list(self, group: Group) -> str:
        if group.name in ROLES and ROLES[group.name].permissions is None:
            return gettext("Everything")
        verbs: dict[str, list[str]] = {}
        for permission in _offered_permissions().filter(group=group):
            verbs.setdefault(_rows(permission), []).append(_verb(permission))
        return readable({rows: join_names(allowed) for rows, allowed in verbs.items()})

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["title", "summary", "permission_list"] if _is_standard(obj) else ["name", "permissions"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not _is_standard(obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not _is_standard(obj)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if _is_standard(group := context["original"]):
            title = role_title(group.name)
            context |= {"original": Group(pk=group.pk, name=title), "subtitle": title}
        return super().render_change_form(request, context, *args, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        for user in form.instance.user_set.all():
            requeue_and_report(request, user)

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        members = list(obj.user_set.all())
        super().delete_model(request, obj)
        for user in members:
            requeue_and_report(request, user)

    def formfield_for_manytomany(self, db_field: Any, request: Any = None, **kwargs: Any) -> Any:
        return db_field.formfield(form_class=PermissionsField, queryset=_offered_permissions(), widget=TickBoxes)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        field.help_text = db_field.help_text
        return field


def _is_standard(group: Group | None) -> bool:
    return group is not None and group.name in ROLES
