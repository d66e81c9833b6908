"""The bases of Roteiro's model admins."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.contrib.admin.utils import get_fields_from_path
from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.contrib.auth import get_permission_codename
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db import models, transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path, reverse
from django.utils import translation
from django.utils.functional import cached_property
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin

from plumbing.access import (
    allowed_inbox_ids,
    display_name,
    filter_accessible,
    inbox_ids_of,
    is_administrator,
    is_limited,
    may_affect,
)
from plumbing.admin.accessible_choices import AccessibleFilter, with_accessible_choices
from plumbing.admin.concurrent_edits import MergingForm, with_merging
from plumbing.admin.display import page_url
from plumbing.fields import secret_fields


@dataclass(frozen=True)
class PostAction:
    """A button that acts on one row, at `<row>/<name>/`. It returns to the posted `next`, or to the row's page."""

    name: str
    run: Callable[[Any, Any], None]  # Takes the request and the row.
    permission: str = "change"


def folded(title: StrOrPromise, fields: Sequence[str], description: StrOrPromise = "") -> Any:
    """A fieldset that starts closed, unless it holds an error. Its fields are posted like any others."""
    return title, {"classes": ["collapse"], "fields": list(fields), "description": description}


def without_fields(fieldsets: Any, hidden: Collection[str]) -> list[Any]:
    kept = (
        (title, {**options, "fields": [name for name in options["fields"] if name not in hidden]})
        for title, options in fieldsets
    )
    return [(title, options) for title, options in kept if options["fields"]]


class BaseAdmin(ModelAdmin):
    actions: Any = None
    post_actions: tuple[PostAction, ...] = ()
    introduction: StrOrPromise = ""  # Shown above the list: what these rows are for.
    when_empty: StrOrPromise = ""  # Shown in place of the list: what to do next, or what will fill it.
    # The lookups from a row to its inboxes, by which someone who is limited to a few sees only their own rows.
    inbox_paths: tuple[str, ...] = ()
    shows_unused_to_all = False  # Or they could not open what they had just made.
    for_administrators = False  # Whatever permissions anyone else is given.
    serves_every_inbox = False  # So it is closed to anyone who is limited to a few.
    administrator_fields: tuple[str, ...] = ()  # Addresses, and texts that may quote an address or a secret.
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def may(self, request: HttpRequest, permission: str) -> bool:
        if self.for_administrators and not is_administrator(request.user):
            return False
        if self.serves_every_inbox and is_limited(request.user):
            return False
        return request.user.has_perm(f"{self.opts.app_label}.{get_permission_codename(permission, self.opts)}")

    def reaches_every_inbox_of(self, request: HttpRequest, row: Any) -> bool:
        """Whether no inbox beyond the person's limit would feel a change to this row."""
        if row is None or not is_limited(request.user):
            return True
        return may_affect(request.user, inbox_ids_of(row, self.inbox_paths))

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may(request, "view") or self.may(request, "change")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.may(request, "add")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may(request, "change")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may(request, "delete")

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Any]:
        rows = super().get_queryset(request)
        if not self.inbox_paths:
            return rows
        return filter_accessible(rows, request.user, self.inbox_paths, or_unused=self.shows_unused_to_all)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if not self.administrator_fields or (
            is_administrator(request.user) and self.reaches_every_inbox_of(request, obj)
        ):
            return fieldsets
        return without_fields(fieldsets, self.administrator_fields)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        form.allowed_inbox_ids = allowed_inbox_ids(request.user)  # The class is made for this request alone.
        if is_limited(request.user):
            form = with_accessible_choices(form, request)
        return form if obj is None else with_merging(form)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> Any:
        if request.method != "POST" or object_id is None:
            return super().changeform_view(request, object_id, form_url, extra_context)
        with transaction.atomic():
            with suppress(ValueError):  # An id that is no number is reported as missing.
                self.lock_row(int(object_id))
            return super().changeform_view(request, object_id, form_url, extra_context)

    def lock_row(self, pk: int) -> None:
        """Before the row is read, so that nothing is saved between merging the form and storing it."""
        self.model._base_manager.select_for_update(no_key=True).filter(pk=pk).order_by().exists()

    def authors_since(self, row: Any, moment: datetime) -> list[str]:
        """Who has changed the row since then, as far as its history knows."""
        entries = LogEntry.objects.filter(
            content_type=ContentType.objects.get_for_model(row), object_id=row.pk, action_time__gt=moment
        )
        return [display_name(entry.user) for entry in entries.select_related("user")]

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        form = context["adminform"].form
        if isinstance(form, MergingForm) and form.conflicts:
            context["authors_meanwhile"] = list(dict.fromkeys(self.authors_since(form.instance, form.opened.at)))
        return super().render_change_form(request, context, *args, **kwargs)

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        if isinstance(form, MergingForm) and form.kept_fields:
            notice = _("Changes were saved while you were editing (%(names)s). They were kept, along with yours.")
            messages.info(request, notice % {"names": ", ".join(str(form[name].label) for name in form.kept_fields)})
        return super().save_form(request, form, change)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        def is_relation(item: Any) -> bool:
            return isinstance(item, str) and get_fields_from_path(self.model, item)[-1].is_relation

        return [(item, AccessibleFilter) if is_relation(item) else item for item in super().get_list_filter(request)]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Django lets an address filter a list by any column, which would spell a hidden one out letter by letter."""
        is_hidden = lookup.partition("__")[0] in (*self.administrator_fields, *secret_fields(self.model))
        return not is_hidden and super().lookup_allowed(lookup, value, request)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        """The history translates the names of changed fields, which our catalogue has without the form's capital."""
        entries = super().construct_change_message(request, form, formsets, add)
        with translation.override(None):
            names = [str(field.verbose_name) for field in (*self.opts.fields, *self.opts.many_to_many)]
        by_label = {capfirst(name): name for name in names}
        for changed in (entry["changed"] for entry in entries if "changed" in entry):
            changed["fields"] = [by_label.get(label, label) for label in changed["fields"]]
        return entries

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

    def _get_obj_does_not_exist_redirect(self, request: HttpRequest, opts: Any, object_id: str) -> HttpResponse:
        messages.warning(request, _("That page doesn’t exist any more, or belongs to an inbox that is not yours."))
        return HttpResponseRedirect(reverse("admin:index"))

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


class SharedAdmin(BaseAdmin):
    """For rows that several inboxes may use: only someone who looks after all of those may change one."""

    shows_unused_to_all = True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and self.reaches_every_inbox_of(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and self.reaches_every_inbox_of(request, obj)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if self.may(request, "change") and not self.reaches_every_inbox_of(request, context["original"]):
            context["notice"] = _("An inbox that is not yours uses this too, so you can read it but not change it.")
        return super().render_change_form(request, context, *args, **kwargs)


class CappedPaginator(Paginator):
    """Previous and next, with no COUNT. The pages end at a cap, because a deep OFFSET reads all that it skips."""

    template_name = "admin/parts/paging.html"
    most_pages = 200
    has_more = False

    @cached_property
    def count(self) -> int:
        return self.most_pages * self.per_page

    def page(self, number: Any) -> Page:
        number = self.validate_number(number)
        start = (number - 1) * self.per_page
        rows = list(self.object_list[start : start + self.per_page + 1])
        self.has_more = len(rows) > self.per_page
        return Page(rows[: self.per_page], number, self)


class LongListAdmin(BaseAdmin):
    """For rows that the engine makes, which run to millions: none is added by hand, and none is counted."""

    paginator = CappedPaginator
    show_full_result_count = False
    sortable_by: tuple[str, ...] = ()  # Only the default order has an index.
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Any:
        if queryset.model is LogEntry:  # A row's history is short, and its page shows the count.
            return Paginator(queryset, per_page)
        return super().get_paginator(request, queryset, per_page, *args, **kwargs)


class RecordAdmin(LongListAdmin):
    """What happened, which nobody may rewrite."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
