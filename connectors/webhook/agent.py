"""The `webhook` agent kind: an outside program gets a signed POST and answers in the response or by callback."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from conversations.agents.base import (
    CHECK_FIELDS,
    MEMORY_FIELDS,
    AgentKind,
    AgentRuntime,
    Briefing,
    BriefingMessage,
    Reply,
    ReplyType,
)
from conversations.agents.reply_format import ReplySerializer
from conversations.attachments.kinds import attachment_url, without_files
from conversations.attachments.links import with_attempt_links
from conversations.channels.parts import describe_part, join_plain_text
from conversations.models import Agent
from plumbing.api.errors import describe_errors
from plumbing.http import OutboundError, post_signed
from plumbing.json_input import read_json_object


def run(agent: Agent, briefing: Briefing, runtime: AgentRuntime) -> Reply | None:
    payload = dispatch_payload(briefing)
    recorded = payload | {"messages": [_without_files(line) for line in briefing.messages]}
    del recorded["token"]
    payload |= {key: _with_links(payload[key], briefing) for key in ("messages", "history")}
    runtime.record_prompt(recorded, shared=[*briefing.instruction_parts, *payload["tools"]])
    answer = post_signed(
        agent.url, payload, secret=agent.secret, webhook_id=briefing.id, timeout=runtime.seconds_left()
    )
    return _parse_reply(answer.body) if answer.status == 200 else None


def dispatch_payload(briefing: Briefing) -> dict[str, Any]:
    return {
        "type": "turn",
        "id": briefing.id,
        "turn_id": briefing.turn_id,
        "attempt": briefing.attempt,
        "token": briefing.token,
        "reply_url": briefing.reply_url,
        "tools_url": briefing.tools_url,
        "mcp_url": f"{settings.PUBLIC_URL}/mcp",
        "inbox": {"slug": briefing.inbox, "language": briefing.language},
        "conversation": {"id": briefing.conversation_id, "kind": briefing.conversation_kind},
        "trial": briefing.is_trial,
        "scenario": {"slug": briefing.scenario, "version": briefing.version},
        "experiment": {"slug": briefing.experiment, "arm": briefing.arm} if briefing.experiment else None,
        "instructions": briefing.instructions,
        "text": briefing.text,
        "messages": [_message(line) for line in briefing.messages],
        "events": [{"id": line.id, "text": line.text, "data": line.data} for line in briefing.events],
        "history": [{"role": line.role, **_without_files(line)} for line in briefing.history],
        **({"speakers": list(briefing.speakers)} if briefing.conversation_kind == "group" else {}),
        **({"contact_details": list(briefing.contact_details)} if briefing.contact_details else {}),
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in briefing.tools
        ],
        "tool_results": [
            {
                "tool": call.tool,
                "arguments": call.arguments,
                "result": call.result,
                "turn": "current" if call.is_current else "earlier",
            }
            for call in briefing.tool_results
        ],
        "correction": briefing.correction or None,
    }


def _message(line: BriefingMessage) -> dict[str, Any]:
    is_quoting = line.quoted_id or line.quoted_text
    return {
        "id": line.id,
        "sender": {"id": line.sender_id, "name": line.sender_name} if line.sender_id else None,
        "text": join_plain_text(line.text, line.parts),
        **({"parts": [describe_part(part) for part in line.parts]} if line.parts else {}),
        **({"choice": line.chosen_option} if line.chosen_option else {}),
        "reply_to": {"id": line.quoted_id or None, "text": line.quoted_text} if is_quoting else None,
        "attachments": list(line.attachments),
        **({"edited": True} if line.is_edit else {}),
    }


def _without_files(line: BriefingMessage) -> dict[str, Any]:
    return _message(line) | {"attachments": without_files(line.attachments)}


def _with_links(lines: list[dict[str, Any]], briefing: Briefing) -> list[dict[str, Any]]:
    """The links are credentials, so the recorded prompt has none."""
    return [line | {"attachments": with_attempt_links(line["attachments"], briefing.id)} for line in lines]


def _parse_reply(body: bytes) -> Reply | None:
    """Any body without a reply's `type` is a mere acknowledgement."""
    answer = read_json_object(body)
    if answer.get("type") not in list(ReplyType):
        return None
    serializer = ReplySerializer(data=answer)
    if not serializer.is_valid():
        raise OutboundError(f"The reply is not valid. {describe_errors(serializer.errors)}", is_permanent=True)
    return serializer.to_reply()


KIND = AgentKind(
    title=_("Your own agent, by webhook"),
    run=run,
    required_fields=("url", "secret"),
    optional_fields=("mcp_key", *CHECK_FIELDS, *MEMORY_FIELDS),
    calls_back=True,
    needs_file=lambda agent, attachment: not attachment_url(attachment),
)
