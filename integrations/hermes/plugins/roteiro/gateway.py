"""Takes the place of Hermes's webhook adapter. Webhooks that are not Roteiro's pass through unchanged."""

import asyncio
import logging
from typing import Any

import httpx
from gateway.platforms.base import MessageEvent, SendResult
from gateway.platforms.webhook import WebhookAdapter, check_webhook_requirements
from gateway.session_context import get_session_env

from .turn import Turn

logger = logging.getLogger(__name__)

_OUR_TOOLS = "mcp__roteiro__"
_PAUSES_SECONDS = (0, 1, 2, *[5] * 24)  # Long enough for Roteiro to restart.
_POST_SECONDS = 100  # A model may check the reply before Roteiro answers.

_turns: dict[str, Turn] = {}  # By Hermes's chat id, until the result has been delivered or given up.


class Adapter(WebhookAdapter):
    async def handle_message(self, event: MessageEvent) -> None:
        payload = event.raw_message
        if not (isinstance(payload, dict) and str(payload.get("type")).startswith("roteiro.")):
            await super().handle_message(event)
            return
        turn = Turn.from_payload(payload)
        # Roteiro sends a turn again when it cannot tell what became of it.
        if turn and all(other.id != turn.id for other in _turns.values()):
            _turns[event.source.chat_id] = turn
            event.text = turn.prompt  # Whatever the route's template is, it must not show the token to the model.
            # While Hermes starts it sets messages aside and reports them complete, which would pass for a failure.
            while getattr(self.gateway_runner, "_startup_restore_in_progress", False):
                await asyncio.sleep(0.1)
            await super().handle_message(event)

    async def send(self, chat_id: str, content: str, reply_to: Any = None, metadata: Any = None) -> SendResult:
        if turn := _turns.get(chat_id):
            turn.notices.append(content)
            return SendResult(success=True)
        return await super().send(chat_id, content, reply_to, metadata)

    async def on_processing_complete(self, event: MessageEvent, outcome: Any) -> None:
        try:
            if turn := _turns.get(event.source.chat_id):
                await _deliver(turn)
        finally:
            _turns.pop(event.source.chat_id, None)
            await super().on_processing_complete(event, outcome)

    async def _handle_health(self, request: Any) -> Any:
        """Hermes accepts turns without the plugin too, and drops their answers. This lets Roteiro tell."""
        from aiohttp import web

        return web.json_response({"status": "ok", "platform": "webhook", "roteiro_plugin": 1})


def can_run() -> bool:
    return bool(check_webhook_requirements())


def add_token(tool_name: str, args: dict[str, Any], **_: Any) -> dict[str, Any] | None:
    if tool_name.startswith(_OUR_TOOLS) and (turn := _running_turn()):
        return {"args": args | {"turn_token": turn.token}}
    return None


def note_answer(assistant_response: str = "", **_: Any) -> None:
    if turn := _running_turn():
        turn.answer = assistant_response or ""


def note_end(completed: bool = False, interrupted: bool = False, **_: Any) -> None:
    if turn := _running_turn():
        turn.is_completed = completed and not interrupted


def _running_turn() -> Turn | None:
    return _turns.get(get_session_env("HERMES_SESSION_CHAT_ID", ""))


async def _deliver(turn: Turn) -> None:
    """Roteiro counts only an attempt's first result, so repeating one is safe."""
    result = turn.result()
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {turn.token}"}, timeout=_POST_SECONDS) as client:
        for pause in _PAUSES_SECONDS:
            await asyncio.sleep(pause)
            try:
                response = await client.post(turn.reply_url, json=result)
            except httpx.HTTPError as error:
                logger.warning("Roteiro could not be reached at %s: %r", turn.reply_url, error)
                continue
            if response.is_success:
                return
            logger.warning("Roteiro answered %s at %s: %.300s", response.status_code, turn.reply_url, response.text)
            if response.status_code < 500 and response.status_code != 429:
                return
