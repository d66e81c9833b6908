"""The “Used in” field of a scenario, knowledge base, policy or tool, which does nothing until an inbox uses it."""

from collections.abc import Callable, Collection
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django_stubs_ext import StrOrPromise

from plumbing.access import allowed_inbox_ids, may_affect, reserve_rows
from plumbing.admin.base import BaseAdmin, without_fields
from plumbing.admin.display import badge
from plumbing.admin.widgets import TickBoxes


class InboxChoiceForm(forms.ModelForm):
    """No box starts ticked, even if there is only one: the new row may be for an inbox that is yet to be added."""

    allowed_inbox_ids: frozenset[int] | None = None
    is_private = True  # Whether someone who is limited must give it one of their inboxes.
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
            elif self.allowed_inbox_ids is not None and self.is_private:
                field.required = True
                field.error_messages["required"] = _("Tick at least one inbox.")


class InboxChoiceAdmin(BaseAdmin):
    when_unused: StrOrPromise = _("No inbox uses this yet, so it has no effect. Tick one under “Used in”.")

    def may_choose_inboxes(self, request: HttpRequest, obj: Any) -> bool:
        return self.may(request, "change")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        may_edit = obj is None or self.has_change_permission(request, obj)
        hidden = () if may_edit and self.may_choose_inboxes(request, obj) else ("inboxes",)
        return without_fields(super().get_fieldsets(request, obj), hidden)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)  # A class made for this request alone.
        if not self.may_choose_inboxes(request, obj):
            form.base_fields.pop("inboxes", None)  # Left in but not shown, it would read as "every box unticked".
        return form

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "inboxes" in form.cleaned_data:
            ticked = form.cleaned_data["inboxes"]
            offered = form.fields["inboxes"].queryset
            unticked = list(form.instance.inboxes.filter(pk__in=offered).exclude(pk__in=ticked))
            relation: Any = self.opts.get_field("inboxes")
            if relation.many_to_many:
                form.instance.inboxes.remove(*unticked)
                form.instance.inboxes.add(*ticked)
            else:  # One by one, since a bulk update would not tell the signals what each inbox stops using.
                for inbox in [*unticked, *ticked]:
                    setattr(inbox, relation.field.name, None if inbox in unticked else form.instance)
                    inbox.save(update_fields=[relation.field.name])
            if not ticked and not change and self.when_unused:
                messages.warning(request, str(self.when_unused))
        if not change and not form.cleaned_data.get("inboxes"):  # It may be for an inbox that is yet to be added.
            reserve_rows(self.model, [form.instance.pk], allowed_inbox_ids(request.user) or [None])


def inbox_names(user: Any, inboxes: Collection[Any]) -> str:
    """The person's own by name, and the others by number."""
    shown = [str(inbox) for inbox in inboxes if may_affect(user, [inbox.pk])]
    if others := len(inboxes) - len(shown):
        text = ngettext("%(count)d inbox that is not yours", "%(count)d inboxes that are not yours", others)
        shown.append(text % {"count": others})
    return ", ".join(shown)


def used_in_column(user: Any, inboxes_of: Callable[[Any], Collection[Any]]) -> Callable[[Any], str]:
    @admin.display(description=_("Used in"))
    def used_in(row: Any) -> str:
        return inbox_names(user, inboxes_of(row)) or badge(_("No inbox"), "warning")

    return used_in
