"""Read-only lists of messages and of their deliveries."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from conversations.admin.badges import status_badge
from conversations.admin.records import ConversationRecordAdmin
from conversations.models import Delivery, Message
from plumbing.admin.display import links, readable_field
from plumbing.admin.search import KeySearchAdmin


@admin.register(Message)
class MessageAdmin(ConversationRecordAdmin, KeySearchAdmin):
    introduction = _("Every message of every conversation, newest first.")
    administrator_fields = ("delivery_links",)
    list_display = ["__str__", "role", status_badge, "conversation", "created_at"]
    list_select_related = ["conversation__contact"]
    list_filter = ["role", "status"]
    fields = [
        "conversation",
        "role",
        "sender",
        "user",
        "created_at",
        "status",
        "text",
        "attachment_list",
        "event_data",
        "reply_to",
        "quoted_text",
        "turn",
        "delivery_links",
        "external_id",
    ]

    attachment_list = readable_field(Message, "attachments")
    event_data = readable_field(Message, "data")

    @admin.display(description=_("deliveries"))
    def delivery_links(self, message: Message) -> str:
        return links(message.deliveries.all())


@admin.register(Delivery)
class DeliveryAdmin(ConversationRecordAdmin):
    introduction = _("What Roteiro sent to each channel. To send a failed message again, open its conversation.")
    administrator_fields = ("error",)
    list_display = ["__str__", status_badge, "tries", "conversation", "queued_at"]
    list_select_related = ["conversation__contact"]
    list_filter = ["status", "kind"]
    fields = [
        "conversation",
        "kind",
        "message",
        "text",
        "reason",
        "status",
        "error",
        "tries",
        "queued_at",
        "tried_at",
        "external_id",
    ]
