from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from taggit import admin as taggit_admin

from conversations.models import Conversation, Label
from plumbing.admin.base import SharedAdmin
from plumbing.admin.deleting import PlainDeletionAdmin
from plumbing.admin.display import link, list_url

admin.site.unregister(taggit_admin.Tag)  # Taggit's own table stays empty: labels have theirs.


@admin.register(Label)
class LabelAdmin(SharedAdmin, PlainDeletionAdmin):
    introduction = _("Labels help you find conversations again. They never change what the bot does.")
    deletion_effect = _("It will be taken off every conversation. The conversations are kept.")
    when_empty = _("Add one here, or type a new one on any conversation's page.")
    inbox_paths = ("labellings__content_object__inbox",)
    list_display = ["name", "conversation_list"]
    search_fields = ["name", "slug"]
    fields = ["name"]

    @admin.display(description=_("conversations"))
    def conversation_list(self, label: Label) -> str:
        return link(f"{list_url(Conversation)}?label={label.pk}", _("See the conversations"))
