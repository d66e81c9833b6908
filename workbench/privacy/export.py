"""One contact's data, to be handed to them. Each field is named here, so that a new one starts out withheld."""

import re
from datetime import datetime
from typing import Any

from django.db.models import Prefetch, Q
from django.utils.translation import gettext as _

from conversations.agents.prompt import split_context
from conversations.contact_details.storage import list_details
from conversations.groups.memory_search import load_memory
from conversations.models import (
    Assignment,
    Attempt,
    Contact,
    ContactDetail,
    Conversation,
    Message,
    ScheduledMessage,
    Speaker,
    ToolCall,
    Turn,
)
from guardrails.guards import leak
from scenarios.models import ScenarioVersion
from workbench.models.rehearsal import Rehearsal
from workbench.models.replay import TurnPlay
from workbench.models.suggested_answer import SuggestedAnswer
from workbench.models.suggested_reply import SuggestedReply
from workbench.privacy.inventory import rehearsals_from, split_own_and_shared
from workbench.privacy.redaction import GAP, Redactor
from workbench.privacy.unlinked_rows import history_of

_URL_OR_TOKEN = re.compile(r"""\b[a-z]{2,10}://[^\s"<>]+|\b[0-9a-f]{32}\.[\w-]{20,}""", re.IGNORECASE)
_SECRET_NAME = re.compile("token|secret|password|authorization|api_?key", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s+")
_SHORTEST_INSTRUCTION = 16
_SEEN = (Message.Status.SENT, Message.Status.RECEIVED, Message.Status.WAITING, *Message.WITHDRAWN)


def export_contact(contact: Contact, *, now: datetime) -> dict[str, Any]:
    own, shared = split_own_and_shared(contact)
    censor = _Censor(contact, own)
    changes = history_of(Contact, [contact.pk]).order_by("pk")
    return {
        "exported_at": now,
        "inbox": {"name": contact.inbox.name, "retention_days": contact.inbox.retention_days},
        "contact": {
            "id": contact.external_id,
            "ids": list(contact.aliases.values_list("external_id", flat=True)) or [contact.external_id],
            "name": contact.name,
            "first_seen_at": contact.created_at,
            "no_bot": contact.no_bot,
            "opted_out": contact.opted_out,
            "details": [_detail(detail) for detail in list_details(contact) if detail.value],
            "changes": [{"at": entry.action_time, "change": entry.get_change_message()} for entry in changes],
        },
        "experiments": [_assignment(one) for one in contact.assignments.select_related("experiment").order_by("pk")],
        "conversations": [_conversation(conversation, censor) for conversation in own],
        "shared_conversations": [_shared_conversation(conversation, contact, censor) for conversation in shared],
        "rehearsals": [_rehearsal(rehearsal) for rehearsal in rehearsals_from(contact, own)],
        "replays": _replays(contact, own, censor),
        "suggested_replies": [
            {"at": one.started_at, "text": censor(one.result["text"])}
            for one in SuggestedReply.objects.filter(conversation__in=own, result__isnull=False)
        ],
    }


class _Censor:
    """Takes the business's instructions, addresses and secrets out of what the person never saw."""

    def __init__(self, contact: Contact, conversations: list[Conversation]) -> None:
        versions = ScenarioVersion.objects.filter(turns__conversation__in=conversations).distinct()
        written = [contact.inbox.house_rules_in_force, *versions.values_list("instructions", flat=True)]
        sentences = (sentence for text in written for sentence in _SENTENCE_END.split(text))
        self._instructions = Redactor(sentence for sentence in sentences if len(sentence) >= _SHORTEST_INSTRUCTION)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: GAP if _SECRET_NAME.search(name) else self(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        return _URL_OR_TOKEN.sub(GAP, self._instructions.redact(value)) if isinstance(value, str) else value


def _detail(detail: ContactDetail) -> dict[str, Any]:
    return {name: getattr(detail, name) for name in ("key", "title", "kind", "value", "source", "saved_at")}


def _assignment(assignment: Assignment) -> dict[str, Any]:
    return {
        "name": assignment.experiment.name,
        "arm": assignment.arm,
        "assigned_at": assignment.assigned_at,
        "reached_the_goal": assignment.succeeded,
        "handed_off": assignment.handed_off,
        "had_a_reply_held": assignment.held,
    }


def _conversation(conversation: Conversation, censor: _Censor) -> dict[str, Any]:
    messages = conversation.messages.select_related("reply_to").prefetch_related("deliveries")
    attempts = Attempt.objects.select_related("provider").prefetch_related("findings", "tool_calls")
    turns = conversation.turns.select_related("version", "agent").prefetch_related(Prefetch("attempts", attempts))
    suggested = SuggestedAnswer.objects.filter(message__conversation=conversation)
    return {
        "id": conversation.external_id,
        "started_at": conversation.created_at,
        "state": conversation.state,
        "labels": sorted(conversation.labellings.values_list("tag__name", flat=True)),
        "messages": [_message(message, censor) | _context_fields(message, censor) for message in messages],
        "turns": [_turn(turn, censor) for turn in turns],
        "scheduled_messages": [_scheduled(one, censor) for one in conversation.scheduled_messages.all()],
        "suggested_answers": list(suggested.values("question", "answer", "suggested_at")),
    }


def _scheduled(scheduled: ScheduledMessage, censor: _Censor) -> dict[str, Any]:
    return {
        "id": scheduled.external_id,
        "origin": scheduled.origin,
        "send_at": scheduled.send_at,
        "status": scheduled.status,
        "reason": scheduled.reason,
        "text": censor(scheduled.text),
        "template": censor(scheduled.template.text) if scheduled.template else None,
    }


def _shared_conversation(conversation: Conversation, contact: Contact, censor: _Censor) -> dict[str, Any]:
    """Only their messages. Quotes and the bot's work may hold another member's words, and a group's id a number."""
    speaker = conversation.speakers.filter(contact=contact).first()
    messages = conversation.messages.filter(sender=contact).select_related("statement")
    return {
        "speaker": _speaker(speaker) if speaker else None,
        "messages": [_message(message, censor) | _statement_fields(message) for message in messages],
    }


def _speaker(speaker: Speaker) -> dict[str, Any]:
    return {"name": speaker.label, "former_names": speaker.former_labels, "topics": load_memory(speaker).topics}


def _statement_fields(message: Message) -> dict[str, Any]:
    """Its stance and topics, without whom it answered, which is another member's name."""
    statement = getattr(message, "statement", None)
    return {"stance": statement.stance, "topics": list(statement.topics.values())} if statement else {}


def _message(message: Message, censor: _Censor) -> dict[str, Any]:
    was_seen = message.status in _SEEN and message.role not in (Message.Role.NOTE, Message.Role.EVENT)
    return {
        "at": message.created_at,
        "role": message.role,
        "status": message.status,
        "text": message.plain_text if was_seen else censor(message.plain_text),
        "attachments": censor(
            [{k: v for k, v in one.items() if k not in ("url", "media_id")} for one in message.attachments]
        ),
    }


def _context_fields(message: Message, censor: _Censor) -> dict[str, Any]:
    return {
        "quote": message.quote,
        "data": censor(message.data),
        "deliveries": [{"status": part.status, "tried_at": part.tried_at} for part in message.deliveries.all()],
    }


def _turn(turn: Turn, censor: _Censor) -> dict[str, Any]:
    return {
        "at": turn.started_at,
        "status": turn.status,
        "triage_reason": turn.triage_reason,
        "text": turn.text,
        "scenario": turn.version.name if turn.version else "",
        "arm": turn.arm,
        "agent": str(turn.agent or ""),
        "attempts": [_attempt(attempt, censor) for attempt in turn.attempts.all()],
    }


def _attempt(attempt: Attempt, censor: _Censor) -> dict[str, Any]:
    guards = sorted({finding.guard for finding in attempt.findings.all()})
    return {
        "status": attempt.status,
        "provider": str(attempt.provider or ""),
        "model": attempt.model,
        "prompt": censor(_conversation_lines(attempt.prompt or {})),
        "reply": _("(Left out: it may show the business's instructions.)")
        if leak.NAME in guards
        else censor(attempt.reply_text),
        "guards": guards,
        "tool_calls": [_tool_call(call, censor) for call in attempt.tool_calls.all()],
    }


def _conversation_lines(prompt: dict[str, Any]) -> list[dict[str, str]]:
    """The lines of the conversation in a webhook's or a model's prompt. The rest of it is the business's."""
    lines = [*prompt.get("history", []), *prompt.get("messages", [])]
    return [
        {
            "role": line.get("role", Message.Role.CUSTOMER),
            "text": line.get("text") or split_context(line.get("content") or "")[1],
        }
        for line in lines
        if line.get("role") not in ("system", "tool")
    ]


def _tool_call(call: ToolCall, censor: _Censor) -> dict[str, Any]:
    is_knowledge = call.article_ids or call.table_ids
    return {
        "tool": call.tool,
        "status": call.status,
        "arguments": censor(call.arguments),
        "result": None if is_knowledge else censor(call.result),
    }


def _replays(contact: Contact, own: list[Conversation], censor: _Censor) -> list[dict[str, Any]]:
    """What the bot answered when their messages were played again, to try a proposed change."""
    plays = TurnPlay.objects.filter(Q(turn__conversation__in=own) | Q(turn__speaker__contact=contact))
    return [
        {
            "at": play.run.started_at,
            "message": play.turn.text,
            "replies": censor(play.outcome.get("replies", [])),
            "held_reply": censor(play.outcome.get("held", "")),
        }
        for play in plays.select_related("run", "turn")
    ]


def _rehearsal(rehearsal: Rehearsal) -> dict[str, Any]:
    plays = rehearsal.plays.select_related("run")
    return {
        "name": rehearsal.name,
        "messages": list(rehearsal.messages),
        "runs": [{"at": play.run.started_at, "status": play.status} for play in plays],
    }
