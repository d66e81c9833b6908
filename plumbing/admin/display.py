"""Small pieces of HTML for lists and read-only pages. Whatever they are given is escaped."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any, Literal

from django import template
from django.contrib import admin
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

Tone = Literal["plain", "good", "warning", "bad", "info"]


def list_url(model: type[models.Model], view: str = "changelist") -> str:
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}")


def page_url(row: models.Model, view: str = "change") -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{view}", args=[row.pk])


def link(url: str, text: object) -> SafeString:
    return format_html('<a class="r-link" href="{}">{}</a>', url, text)


def links(rows: Iterable[models.Model]) -> SafeString | str:
    return format_html_join(", ", "{}", ([link(page_url(row), row)] for row in rows)) or "-"


def badge(text: object, tone: Tone = "plain") -> SafeString:
    return format_html('<span class="r-badge r-{}">{}</span>', tone, text)


def row_button(row: models.Model, action: str, text: StrOrPromise) -> SafeString:
    """Posts the form around a list, which holds the CSRF token, to one row's action, and comes back to the list."""
    return format_html(
        '<button class="r-button r-small" formaction="{}" name="next" value="{}">{}</button>',
        page_url(row, action),
        list_url(type(row)),
        text,
    )


def elapsed(since: datetime) -> str:
    if timezone.now() - since < timedelta(minutes=1):
        return _("less than a minute")
    return timesince(since, depth=1)


def readable(value: Any) -> SafeString:
    """JSON as nested lists of names and values, for people who do not read JSON."""
    if value is None or value in ("", [], {}):
        return format_html('<span class="r-quiet">{}</span>', _("(nothing)"))
    if isinstance(value, dict):
        pairs = ((name, readable(item)) for name, item in value.items())
        return format_html('<dl class="r-data">{}</dl>', format_html_join("", "<dt>{}</dt><dd>{}</dd>", pairs))
    if isinstance(value, list):
        items = ([readable(item)] for item in value)
        return format_html('<ul class="r-data">{}</ul>', format_html_join("", "<li>{}</li>", items))
    if isinstance(value, bool):
        value = _("Yes") if value else _("No")
    return format_html('<span class="r-text" dir="auto">{}</span>', value)


def readable_field(model: type[models.Model], name: str) -> Callable[..., SafeString]:
    """A model admin's method that shows one JSON field with `readable`."""
    field: Any = model._meta.get_field(name)

    @admin.display(description=field.verbose_name)
    def show(model_admin: Any, row: models.Model) -> SafeString:
        return readable(getattr(row, name))

    return show


register = template.Library()  # `{% load roteiro_admin %}`
for _filter in (elapsed, page_url, readable):
    register.filter(_filter)
