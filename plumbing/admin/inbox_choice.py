"""A scenario, knowledge base or policy does nothing until an inbox uses it, so its own form asks which ones do."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from plumbing.access import allowed_inbox_ids
from plumbing.admin.base import BaseAdmin, without_fields
from plumbing.admin.widgets import TickBoxes


class InboxChoiceForm(forms.ModelForm):
    allowed_inbox_ids: frozenset[int] | None = None
    inboxes: Any = forms.ModelMultipleChoiceField(
        None,
        label=_("Used in"),
        required=False,
        widget=TickBoxes,
        help_text=_("This takes effect as soon as you save."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields.get("inboxes")
        if field:
            # Inboxes belong to a package above this one, so they are reached through the relation.
            every_inbox = self.instance._meta.get_field("inboxes").related_model.objects.all()
            if self.allowed_inbox_ids is not None:
                every_inbox = every_inbox.filter(pk__in=self.allowed_inbox_ids)
            field.queryset = every_inbox
            if self.instance.pk:
                self.initial["inboxes"] = list(self.instance.inboxes.filter(pk__in=every_inbox))
            elif len(every_inbox) == 1:
                self.initial["inboxes"] = list(every_inbox)


class InboxChoiceAdmin(BaseAdmin):
    def may_choose_inboxes(self, request: HttpRequest, obj: Any) -> bool:
        return self.may(request, "change")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        may_edit = obj is None or self.has_change_permission(request, obj)
        hidden = () if may_edit and self.may_choose_inboxes(request, obj) else ("inboxes",)
        return without_fields(super().get_fieldsets(request, obj), hidden)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)  # A class made for this request alone.
        form.allowed_inbox_ids = allowed_inbox_ids(request.user)
        if not self.may_choose_inboxes(request, obj):
            form.base_fields.pop("inboxes", None)  # Left in but not shown, it would read as "every box unticked".
        return form

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "inboxes" in form.cleaned_data:
            ticked = form.cleaned_data["inboxes"]
            offered = form.fields["inboxes"].queryset
            form.instance.inboxes.remove(*form.instance.inboxes.filter(pk__in=offered).exclude(pk__in=ticked))
            form.instance.inboxes.add(*ticked)
