"""The reply object that an outside agent sends, by callback or in the body of its 200."""

from typing import Any

from django.conf import settings
from rest_framework import serializers

from conversations.agents.base import Reply, ReplyType


class ReplySerializer(serializers.Serializer):
    type = serializers.ChoiceField(choices=[reply_type.value for reply_type in ReplyType])
    text = serializers.CharField(
        default="",
        allow_blank=True,
        allow_null=True,
        max_length=settings.MAX_MESSAGE_CHARACTERS,
        help_text="Markdown for the customer. With `error`, a description that only staff see.",
    )
    reason = serializers.CharField(
        default="", allow_blank=True, allow_null=True, max_length=2000, help_text="For staff: why a person is needed."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["type"] == ReplyType.REPLY and not attrs["text"]:
            raise serializers.ValidationError({"text": "A reply needs text. To say nothing, use the type `silent`."})
        return attrs

    def to_reply(self) -> Reply:
        fields = self.validated_data
        return Reply(ReplyType(fields["type"]), fields["text"] or "", fields["reason"] or "")
