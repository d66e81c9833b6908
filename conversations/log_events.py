"""The log lines of turns and deliveries. These make no query, and name only ids and codes of our own."""

import logging
from datetime import datetime

from conversations.models import Attempt, Delivery, Turn
from guardrails.verdict import Verdict
from plumbing.http import OutboundError
from plumbing.log_context import add_log_fields

logger = logging.getLogger(__name__)


def add_turn_to_logs(turn: Turn) -> None:
    """Whatever this request or job logs from now on is about the turn."""
    add_log_fields(conversation=turn.conversation_id, turn=turn.pk, turn_id=turn.uid)


def turn_started(turn: Turn, *, messages: int) -> None:
    add_turn_to_logs(turn)
    _log(logging.INFO, "Turn started", inbox=turn.conversation.inbox.slug, messages=messages, route=turn.route_reason)


def agent_failed(error: OutboundError) -> None:
    _log(logging.WARNING, "The agent failed", error=type(error).__name__, http_status=error.status)


def agent_answered(attempt: Attempt, verdict: Verdict) -> None:
    codes = sorted({finding.code for finding in verdict.findings})
    message = "The agent's reply failed a check" if verdict.is_held else "The agent answered"
    _log(logging.INFO, message, attempt=attempt.number, type=attempt.reply_type, findings=codes)


def turn_ended(turn: Turn, *, now: datetime) -> None:
    add_turn_to_logs(turn)
    seconds = round((now - turn.started_at).total_seconds(), 3)
    _log(logging.INFO, "Turn ended", status=turn.status, reason=turn.triage_reason, seconds=seconds)


def delivery_tried(delivery: Delivery, error: OutboundError | None = None) -> None:
    fields = {
        "conversation": delivery.conversation_id,
        "turn": delivery.message.turn_id if delivery.message else None,
        "delivery_id": delivery.uid,
        "kind": delivery.kind,
        "tries": delivery.tries,
    }
    if error:
        _log(logging.WARNING, "A delivery failed", **fields, error=type(error).__name__, http_status=error.status)
    else:
        _log(logging.INFO, "Delivered", **fields)


def _log(level: int, message: str, **fields: object) -> None:
    logger.log(level, message, extra={"fields": {name: value for name, value in fields.items() if value}})
