"""The serializers of a conversation and of what it holds."""

from typing import Any

from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from conversations.attachments.links import with_api_links
from conversations.channels.parts import describe_part
from conversations.models import (
    Arm,
    Attempt,
    Contact,
    Conversation,
    Finding,
    Message,
    Speaker,
    ToolCall,
    TriageReason,
    Turn,
)

MOST_ROWS = 200


class ContactSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="external_id")

    class Meta:
        model = Contact
        fields = ["id", "name"]


class SpeakerSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="contact.external_id", help_text="The `sender.id` of their messages.")
    name = serializers.CharField(source="label", help_text="What the agent calls them, and nobody else in the group.")
    former_names = serializers.ListField(source="former_labels", child=serializers.CharField())
    last_message_at = serializers.DateTimeField(source="spoke_at")

    class Meta:
        model = Speaker
        fields = ["id", "name", "former_names", "last_message_at"]


class RepliedToSerializer(serializers.Serializer):
    id = serializers.CharField(source="reply_to.public_id", allow_null=True, help_text="Null if it is not stored here.")
    text = serializers.CharField(source="quote")


@extend_schema_field(serializers.ListField(child=serializers.DictField()))
class PartsField(serializers.ReadOnlyField):
    def to_representation(self, value: Any) -> Any:
        return [describe_part(part) for part in value]


class MessageSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="public_id")
    text = serializers.CharField(source="plain_text", help_text="It ends with the plain text of any `parts`.")
    parts = PartsField(help_text="The files, locations, choices and templates that the business sent.")
    sender = ContactSerializer(allow_null=True)
    reply_to = serializers.SerializerMethodField()
    attachments = serializers.SerializerMethodField()
    edited = serializers.BooleanField(source="is_edit", help_text="It took the place of a message that is `replaced`.")

    class Meta:
        model = Message
        fields = ["id", "role", "sender", "text", "parts", "reply_to", "attachments", "status", "edited", "created_at"]

    @extend_schema_field(serializers.ListField(child=serializers.DictField()))
    def get_attachments(self, message: Message) -> Any:
        return with_api_links(message.attachments, message.conversation.inbox.slug) if message.attachments else []

    @extend_schema_field(RepliedToSerializer(allow_null=True))
    def get_reply_to(self, message: Message) -> Any:
        return RepliedToSerializer(message).data if message.reply_to or message.quoted_text else None


class FindingSerializer(serializers.ModelSerializer):
    reason = serializers.CharField(source="__str__")

    class Meta:
        model = Finding
        fields = ["guard", "code", "effect", "reason", "start", "end"]


class AttemptSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="uid")
    text = serializers.CharField(source="reply_text", help_text="What the agent wrote, whether or not it was sent.")
    parts = PartsField()
    findings = FindingSerializer(many=True)
    sources = serializers.ListField(
        child=serializers.DictField(),
        help_text="`{start, end, origin, origin_id, excerpt, is_claim}` for each value or claim that passed.",
    )

    class Meta:
        model = Attempt
        fields = [
            "id",
            "number",
            "status",
            "text",
            "parts",
            "findings",
            "sources",
            "error",
            "input_tokens",
            "output_tokens",
            "cached_tokens",
            "reasoning_tokens",
            "check_tokens",
        ]


class TurnScenarioSerializer(serializers.Serializer):
    slug = serializers.CharField(source="scenario.slug")
    version = serializers.IntegerField(source="number")


class TurnExperimentSerializer(serializers.Serializer):
    slug = serializers.CharField(source="experiment.slug")
    arm = serializers.ChoiceField(Arm.values)


class TurnSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="uid")
    scenario = TurnScenarioSerializer(source="version", allow_null=True)
    experiment = serializers.SerializerMethodField()
    matched = serializers.ListField(child=serializers.CharField())
    attempts = AttemptSerializer(many=True)

    class Meta:
        model = Turn
        fields = [
            "id",
            "status",
            "text",
            "scenario",
            "experiment",
            "route_reason",
            "matched",
            "attempts",
            "started_at",
            "finished_at",
        ]

    @extend_schema_field(TurnExperimentSerializer(allow_null=True))
    def get_experiment(self, turn: Turn) -> Any:
        return TurnExperimentSerializer(turn).data if turn.experiment else None


class ToolCallSerializer(serializers.ModelSerializer):
    attempt = serializers.UUIDField(source="attempt.uid")

    class Meta:
        model = ToolCall
        fields = ["tool", "status", "arguments", "result", "error", "attempt", "started_at", "duration_ms"]


class ConversationSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="external_id")
    inbox = serializers.CharField(source="inbox.slug")
    contact = ContactSerializer(allow_null=True)
    labels = serializers.SerializerMethodField()
    triage_reason = serializers.SerializerMethodField()
    overdue = serializers.SerializerMethodField()

    class Meta:
        model = Conversation
        fields = [
            "id",
            "inbox",
            "kind",
            "state",
            "labels",
            "triage_reason",
            "contact",
            "waiting_since",
            "overdue",
            "last_message_at",
        ]

    def get_labels(self, conversation: Conversation) -> list[str]:
        return sorted(labelling.tag.name for labelling in conversation.labellings.all())

    @extend_schema_field(serializers.ChoiceField(TriageReason.values, allow_null=True))
    def get_triage_reason(self, conversation: Conversation) -> str | None:
        return conversation.triage_reason or None

    def get_overdue(self, conversation: Conversation) -> bool:
        return conversation.is_overdue(timezone.now())


class ConversationDetailSerializer(ConversationSerializer):
    """Each list holds the latest 200 rows, oldest first."""

    speakers = serializers.SerializerMethodField(help_text="A group's, by when they last spoke. Otherwise empty.")
    messages = serializers.SerializerMethodField()
    notes = serializers.SerializerMethodField()
    turns = serializers.SerializerMethodField()
    tool_calls = serializers.SerializerMethodField()

    class Meta(ConversationSerializer.Meta):
        fields = [*ConversationSerializer.Meta.fields, "speakers", "messages", "notes", "turns", "tool_calls"]

    @extend_schema_field(SpeakerSerializer(many=True))
    def get_speakers(self, conversation: Conversation) -> Any:
        speakers = conversation.speakers.select_related("contact") if conversation.is_group else Speaker.objects.none()
        return _latest(SpeakerSerializer, speakers, by="-spoke_at")

    @extend_schema_field(MessageSerializer(many=True))
    def get_messages(self, conversation: Conversation) -> Any:
        said = conversation.messages.exclude(role=Message.Role.NOTE)
        return _latest(MessageSerializer, said.select_related("sender", "reply_to"))

    @extend_schema_field(MessageSerializer(many=True))
    def get_notes(self, conversation: Conversation) -> Any:
        notes = conversation.messages.filter(role=Message.Role.NOTE)
        return _latest(MessageSerializer, notes.select_related("sender", "reply_to"))

    @extend_schema_field(TurnSerializer(many=True))
    def get_turns(self, conversation: Conversation) -> Any:
        attempts = Prefetch("attempts", Attempt.objects.defer("prompt").prefetch_related("findings"))
        turns = conversation.turns.select_related("version__scenario", "experiment").prefetch_related(attempts)
        return _latest(TurnSerializer, turns)

    @extend_schema_field(ToolCallSerializer(many=True))
    def get_tool_calls(self, conversation: Conversation) -> Any:
        return _latest(ToolCallSerializer, conversation.tool_calls.select_related("attempt").defer("attempt__prompt"))


def _latest(serializer: type[serializers.ModelSerializer], rows: QuerySet[Any], *, by: str = "-pk") -> Any:
    return serializer(list(rows.order_by(by)[:MOST_ROWS])[::-1], many=True).data


class ReceiptSerializer(serializers.Serializer):
    status = serializers.ChoiceField(["accepted", "duplicate"])


def receipt_response(is_new: bool) -> Response:
    return Response({"status": "accepted"}, status=202) if is_new else Response({"status": "duplicate"})
