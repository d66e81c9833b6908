"""A reply with its evidence, as `/check` and `roteiro evaluate replies` take it, and the answer that both give."""

from dataclasses import replace
from difflib import get_close_matches
from typing import Any, get_args

from django.conf import settings
from rest_framework import serializers

from guardrails.case import Case, HistoryMessage, Role, Sender, ToolResult
from guardrails.reasons import explain
from guardrails.rules import DEFAULT_RULES, Rules
from guardrails.runner import run_guards
from guardrails.statements.handoff_requests import asks_for_person
from guardrails.verdict import Effect, Origin
from plumbing.http import OutboundError
from scenarios.llm.checker import plain_asker
from scenarios.models import Provider
from scenarios.text.stance import stance_of
from scenarios.tools.definitions import TOOLS


def _text(longest: int, **options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=longest, **options)


class CheckSenderSerializer(serializers.Serializer):
    id = serializers.CharField(max_length=200, help_text="Tells namesakes apart.")
    name = _text(200, default="", allow_null=True, help_text="As the agent was given it.")


class SaidSerializer(serializers.Serializer):
    role = serializers.ChoiceField([*get_args(Role), "note"], help_text="A `note` is private, and is left out.")
    text = _text(settings.MAX_MESSAGE_CHARACTERS, default="", allow_null=True)
    id = serializers.CharField(required=False, allow_null=True, help_text="Defaults to its index.")
    sender = CheckSenderSerializer(required=False, allow_null=True, help_text="Only in a group: who wrote it.")
    reply_to = _text(200, default="", allow_null=True, help_text="The `id` of the message that it answers.")


class ToolResultSerializer(serializers.Serializer):
    tool = serializers.CharField()
    arguments = serializers.JSONField(default=dict, allow_null=True)
    result = serializers.JSONField(default=None, allow_null=True)
    turn = serializers.ChoiceField(["current", "earlier"], default="current")
    changes_something = serializers.BooleanField(
        default=None, allow_null=True, help_text="Left out, it is judged by the tool's name and result."
    )


class CaseSerializer(serializers.Serializer):
    reply = _text(settings.MAX_MESSAGE_CHARACTERS)
    language = serializers.CharField(default="en", max_length=20)
    today = serializers.DateField(default=None, allow_null=True)
    instructions = _text(settings.MAX_INSTRUCTION_CHARACTERS, default="", allow_null=True)
    history = SaidSerializer(many=True, default=list, help_text="Oldest first, ending with the customer's message.")
    tool_results = ToolResultSerializer(many=True, default=list)

    def to_internal_value(self, data: Any) -> Any:
        """Cases may carry labels of their own, but a misspelt key would silently drop evidence."""
        for key in data if isinstance(data, dict) else ():
            if key not in self.fields and (near := get_close_matches(key[:40].lower(), list(self.fields), 1, 0.88)):
                raise serializers.ValidationError({key: f"Unknown key. Did you mean {near[0]}?"})
        return super().to_internal_value(data)

    def to_case(self) -> Case:
        fields = self.validated_data
        return Case(
            language=fields["language"],
            reply=fields["reply"].strip(),
            instructions=fields["instructions"] or "",
            history=_history(fields["history"], fields["language"]),
            tool_results=[_tool_result(call, index) for index, call in enumerate(fields["tool_results"])],
            today=fields["today"],
        )


def _history(entries: list[dict[str, Any]], language: str) -> list[HistoryMessage]:
    members = _members([entry["sender"] for entry in entries if _is_a_members(entry)])
    history = []
    for index, entry in enumerate(entries):
        said = HistoryMessage(
            entry["role"], entry["text"] or "", entry.get("id") or str(index), reply_to=entry["reply_to"] or ""
        )
        if _is_a_members(entry):
            said = replace(said, sender=members[entry["sender"]["id"]], stance=stance_of(said.text, language))
        if entry["role"] != "note":
            history.append(said)
    return history


def _is_a_members(entry: dict[str, Any]) -> bool:
    return entry["role"] in ("customer", "staff") and bool(entry.get("sender"))


def _members(senders: list[dict[str, Any]]) -> dict[str, Sender]:
    """The group's members by id. Each has the last name that they gave, and the others as former names."""
    names: dict[str, list[str]] = {}
    for sender in reversed(senders):
        names.setdefault(sender["id"], []).append((sender["name"] or "").strip())
    members = {}
    for id, given in names.items():
        latest, *former = list(dict.fromkeys(filter(None, given))) or [id]
        members[id] = Sender(id, latest, tuple(former))
    return members


def _tool_result(call: dict[str, Any], index: int) -> ToolResult:
    built_in = TOOLS.get(call["tool"])
    return ToolResult(
        call["tool"],
        call["arguments"],
        call["result"],
        is_current=call["turn"] == "current",
        changes_something=built_in.changes_something if built_in else call["changes_something"],
        echoes_input=bool(built_in and built_in.echoes_input),
        id=str(index),
    )


class CheckFindingSerializer(serializers.Serializer):
    guard = serializers.CharField()
    code = serializers.CharField()
    effect = serializers.ChoiceField([effect.value for effect in Effect])
    reason = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class CheckSourceSerializer(serializers.Serializer):
    value = serializers.CharField()
    origin = serializers.ChoiceField(get_args(Origin))
    origin_id = serializers.CharField(help_text="The tool result's index, or the message's id.")
    excerpt = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class CheckAnswerSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField(["deliver", "block"])
    handoff = serializers.BooleanField(help_text="Whether a person would be called.")
    unchecked = serializers.CharField(required=False, help_text="Why the meaning check's request failed, if it did.")
    findings = CheckFindingSerializer(many=True)
    sources = CheckSourceSerializer(many=True)


def check_reply(case: Case, rules: Rules = DEFAULT_RULES, provider: Provider | None = None) -> dict[str, Any]:
    """What live traffic would do with this reply as a first attempt, in the shape of `CheckAnswerSerializer`."""
    errors: list[OutboundError] = []
    verdict = run_guards(case, rules, plain_asker(provider, errors) if provider else None)
    was_asked_for = asks_for_person("\n".join(said.text for said in case.asked), case.language)
    return {
        "verdict": "block" if verdict.is_held else "deliver",
        "handoff": verdict.calls_a_person or was_asked_for,
        **({"unchecked": str(errors[0])} if errors else {}),
        "findings": [
            {
                "guard": finding.guard,
                "code": finding.code,
                "effect": finding.effect,
                "reason": explain(finding.code, finding.details),
                "start": finding.start,
                "end": finding.end,
            }
            for finding in verdict.findings
        ],
        "sources": [
            {
                "value": case.reply[source.start : source.end],
                "origin": source.origin,
                "origin_id": source.origin_id,
                "excerpt": source.excerpt,
                "start": source.start,
                "end": source.end,
            }
            for source in verdict.sources
        ],
    }
