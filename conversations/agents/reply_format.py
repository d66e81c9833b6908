"""The reply object that an outside agent sends, by callback or in the body of its 200."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from rest_framework import serializers

from conversations.agents.base import Reply, ReplyType
from conversations.channels.parts import ChoicesPart
from scenarios.tools.definitions import SEND_FILE, SEND_LOCATION

LONGEST_NAME, LONGEST_CAPTION = 200, 1000
MOST_OPTIONS, LONGEST_OPTION = 10, 72
_MOST_PARTS_GIVEN = 20
_FIELD_NEEDED = {"text": "text", "file": "name", "location": "name", "choices": "options"}


def build_choices(text: str, options: Iterable[str]) -> ChoicesPart:
    """Raises `ValueError`, with words for the agent."""
    labels = tuple(dict.fromkeys(filter(None, (" ".join(option.split()) for option in options))))
    if len(labels) < 2:
        raise ValueError("Give at least two different options.")
    return ChoicesPart(text.strip(), labels)


class ReplyPartSerializer(serializers.Serializer):
    type = serializers.ChoiceField(choices=list(_FIELD_NEEDED))
    text = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=settings.MAX_MESSAGE_CHARACTERS,
        help_text="With `choices`, the question.",
    )
    name = serializers.CharField(default="", max_length=LONGEST_NAME, help_text="The title of a file or a place.")
    caption = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_CAPTION)
    options = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_OPTION), default=list, max_length=MOST_OPTIONS
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs[needed := _FIELD_NEEDED[attrs["type"]]]:
            raise serializers.ValidationError({needed: f"A part of the type `{attrs['type']}` needs this."})
        if attrs["type"] == "choices":
            try:
                attrs["choices"] = build_choices(attrs["text"], attrs["options"])
            except ValueError as error:
                raise serializers.ValidationError({"options": str(error)}) from None
        return attrs


class ReplySerializer(serializers.Serializer):
    type = serializers.ChoiceField(choices=[reply_type.value for reply_type in ReplyType])
    text = serializers.CharField(
        default="",
        allow_blank=True,
        allow_null=True,
        max_length=settings.MAX_MESSAGE_CHARACTERS,
        help_text="Markdown for the customer. With `error`, a description that only staff see.",
    )
    parts = serializers.ListField(
        child=ReplyPartSerializer(),
        default=list,
        allow_null=True,
        max_length=_MOST_PARTS_GIVEN,
        help_text="All the text leaves first, then the files and locations in order, then the choices.",
    )
    reason = serializers.CharField(
        default="", allow_blank=True, allow_null=True, max_length=2000, help_text="For staff: why a person is needed."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        parts = attrs["parts"] = attrs["parts"] or []
        if attrs["type"] == ReplyType.REPLY and not attrs["text"] and not parts:
            raise serializers.ValidationError({"text": "A reply needs text. To say nothing, use the type `silent`."})
        if sum(part["type"] == "choices" for part in parts) > 1:
            raise serializers.ValidationError({"parts": "A reply takes one set of choices."})
        if len(attrs["text"] or "") + sum(len(part["text"]) for part in parts) > settings.MAX_MESSAGE_CHARACTERS:
            raise serializers.ValidationError(
                {"parts": f"The texts are over {settings.MAX_MESSAGE_CHARACTERS} characters."}
            )
        return attrs

    def to_reply(self) -> Reply:
        fields, parts = self.validated_data, self.validated_data["parts"]
        texts = [fields["text"], *(part["text"] for part in parts if part["type"] == "text")]
        return Reply(
            ReplyType(fields["type"]),
            "\n\n".join(filter(None, texts)),
            fields["reason"] or "",
            parts=tuple(part["choices"] for part in parts if part["type"] == "choices"),
            part_calls=tuple(_as_call(part) for part in parts if part["type"] in ("file", "location")),
        )


def _as_call(part: dict[str, Any]) -> tuple[str, dict[str, str]]:
    if part["type"] == "location":
        return SEND_LOCATION, {"name": part["name"]}
    return SEND_FILE, {"name": part["name"], "caption": part["caption"]}
