from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from taggit import admin as taggit_admin

from conversations.labels import abandoned_labels, name_for_title
from conversations.models import Conversation, Label
from conversations.models.label import OWN_LABEL_TITLES
from plumbing.access import is_limited
from plumbing.admin.base import SharedAdmin
from plumbing.admin.deletion import PlainDeletionAdmin
from plumbing.admin.display import link, list_url
from plumbing.text import fold
from workbench.desk.badges import label_badge

admin.site.unregister(taggit_admin.Tag)  # Taggit's own table stays empty: labels have theirs.


class Palette(forms.RadioSelect):
    template_name = "roteiro/widgets/palette.html"


class LabelForm(forms.ModelForm):
    colour = forms.ChoiceField(
        label=capfirst(_("colour")), choices=Label.Colour, initial=Label.Colour.GREY, widget=Palette
    )


@admin.register(Label)
class LabelAdmin(SharedAdmin, PlainDeletionAdmin):
    introduction = _("Labels help you find conversations again. They never change what the bot does.")
    deletion_effect = _("It will be taken off every conversation. The conversations are kept.")
    when_empty = _("Add one here, or type a new one on any conversation's page.")
    inbox_paths = ("labellings__content_object__inbox",)
    list_display = ["coloured_name", "description", "conversation_list"]
    search_fields = ["slug", "name"]
    form = LabelForm
    fields = ["name", "colour", "description", "is_goal"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Label]:
        labels = super().get_queryset(request)
        # One that was taken off another inbox's conversation may name its customer.
        return labels.exclude(pk__in=abandoned_labels()) if is_limited(request.user) else labels

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        """Roteiro would make one of its own labels again under the old name."""
        return self.fields[1:] if obj and obj.name in OWN_LABEL_TITLES else self.fields

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Label], search_term: str) -> Any:
        return super().get_search_results(request, queryset, fold(search_term and name_for_title(search_term)))

    @admin.display(description=_("name"), ordering="slug")
    def coloured_name(self, label: Label) -> str:
        return label_badge(label)

    @admin.display(description=_("conversations"))
    def conversation_list(self, label: Label) -> str:
        return link(f"{list_url(Conversation)}?label={label.pk}", _("See the conversations"))
