"""The bases of Roteiro's model admins."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.contrib.auth import get_permission_codename
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin

from plumbing.access import within_reach
from plumbing.admin.display import page_url
from plumbing.admin.paging import CappedPaginator


@dataclass(frozen=True)
class PostAction:
    """A button that acts on one row, at `<row>/<name>/`. It returns to the posted `next`, or to the row's page."""

    name: str
    run: Callable[[Any, Any], None]  # Takes the request and the row.
    permission: str = "change"


class BaseAdmin(ModelAdmin):
    actions: Any = None
    post_actions: tuple[PostAction, ...] = ()
    introduction: StrOrPromise = ""  # Shown above the list: what these rows are for.
    # The lookups from a row to its inboxes, by which someone who is limited to a few sees only their own rows.
    inbox_paths: tuple[str, ...] = ()
    shows_unused_to_all = False  # Or they could not open what they had just made.
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def may(self, request: HttpRequest, permission: str) -> bool:
        return request.user.has_perm(f"{self.opts.app_label}.{get_permission_codename(permission, self.opts)}")

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Any]:
        rows = super().get_queryset(request)
        if not self.inbox_paths:
            return rows
        return within_reach(rows, request.user, self.inbox_paths, or_unused=self.shows_unused_to_all)

    def get_urls(self) -> list[URLPattern]:
        prefix = f"{self.opts.app_label}_{self.opts.model_name}"
        return [
            *(
                path(f"<int:pk>/{action.name}/", self._action_view(action), name=f"{prefix}_{action.name}")
                for action in self.post_actions
            ),
            *super().get_urls(),
        ]

    def formfield_for_dbfield(self, db_field: models.Field, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and isinstance(field.widget, RelatedFieldWidgetWrapper):
            # Pop-up windows are hard to use on a phone, and one would close before its new secret was read.
            field.widget = field.widget.widget
        return field

    def _action_view(self, action: PostAction) -> Callable[..., HttpResponse]:
        @require_POST
        def view(request: HttpRequest, pk: int) -> HttpResponse:
            if not self.may(request, action.permission):
                raise PermissionDenied
            if (row := self.get_object(request, str(pk))) is None:
                raise Http404
            action.run(request, row)
            wanted = request.POST.get("next", "")
            is_ours = url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
            return HttpResponseRedirect(wanted if is_ours else page_url(row))

        return self.admin_site.admin_view(view)


class LongListAdmin(BaseAdmin):
    """For rows that the engine makes, which run to millions: none is added by hand, and none is counted."""

    paginator = CappedPaginator
    show_full_result_count = False
    sortable_by: tuple[str, ...] = ()  # Only the default order has an index.
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


class RecordAdmin(LongListAdmin):
    """What happened, which nobody may rewrite."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
