from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.base import PostAction
from plumbing.admin.display import badge
from plumbing.admin.secrets import SecretsAdmin
from plumbing.api_keys import create_api_key, find_api_key, revoke_api_key
from plumbing.models import ApiKey


def revoke(request: HttpRequest, api_key: ApiKey) -> None:
    revoke_api_key(api_key, now=timezone.now())
    messages.success(request, gettext("The key “%(name)s” no longer works.") % {"name": api_key.name})


@admin.register(ApiKey)
class ApiKeyAdmin(SecretsAdmin):
    introduction = _("A program sends one of these keys to use Roteiro's API. Give each program its own.")
    when_empty = _("You need one only if another program will read conversations or change scenarios.")
    for_administrators = serves_every_inbox = True
    list_display = ["name", "prefix", "created_at", "status"]
    ordering = ["-pk"]
    fields = ["name", "prefix", "created_at", "revoked_at"]
    add_fieldsets = [(None, {"fields": ["name"]})]
    post_actions = (PostAction("revoke", revoke),)
    change_form_outer_after_template = "admin/plumbing/apikey/revoke.html"

    @admin.display(description=_("status"))
    def status(self, api_key: ApiKey) -> str:
        return badge(_("Revoked")) if api_key.revoked_at else badge(_("Working"), "good")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        key = create_api_key(name=obj.name)
        stored = find_api_key(key)
        assert stored is not None
        obj.pk = stored.pk  # The admin goes on to log and link the form's own instance.
        self.show_once(request, stored, key)
