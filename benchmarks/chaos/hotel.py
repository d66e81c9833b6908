"""The configuration under test: an inbox for each kind of agent, with every guard enforcing."""

from typing import Any

from plumbing.signatures import new_secret

SECRET = new_secret()
INBOXES = ("llm", "webhook")  # Each is named after its agent's kind.
TOOL = "book_room"

AGENT_TIMEOUT_SECONDS = 25
MODEL_TIMEOUT_SECONDS = 10
TOOL_TIMEOUT_SECONDS = 6
LONGEST_MESSAGE = 200


def configuration(*, model_url: str, agent_url: str, tool_url: str, channel_url: str) -> dict[str, Any]:
    agents = {"llm": {}, "webhook": {"url": agent_url, "secret": SECRET}}
    return {
        "providers": [
            {"slug": "model", "base_url": model_url, "model": "scripted", "timeout_seconds": MODEL_TIMEOUT_SECONDS}
        ],
        "agents": [
            {"slug": kind, "kind": kind, "timeout_seconds": AGENT_TIMEOUT_SECONDS, **agents[kind]} for kind in INBOXES
        ],
        "tools": [
            {
                "slug": TOOL,
                "description": "Books a room.",
                "changes_something": True,
                "method": "POST",
                "url": tool_url,
                "timeout_seconds": TOOL_TIMEOUT_SECONDS,
                "parameters": [
                    {"name": "request", "location": "body"},
                    {"name": "conversation", "type": "conversation_id", "location": "body"},
                ],
            }
        ],
        "policies": [{"slug": "values", "modes": {"meaning": "off"}}],
        "scenarios": [{"slug": "desk", "instructions": "Help the hotel's guests.", "tools": [TOOL]}],
        "inboxes": [
            {
                "slug": kind,
                "channel": "webhook",
                "secret": SECRET,
                "delivery_url": channel_url,
                "agent": kind,
                "policy": "values",
                "default_scenario": "desk",
                "debounce_seconds": 1,
                "max_wait_seconds": 3,
                "split_at_characters": LONGEST_MESSAGE,
            }
            for kind in INBOXES
        ],
    }


def conversation_id(number: int) -> str:
    return f"{INBOXES[number % len(INBOXES)]}-{number}"


def inbox_of(conversation: str) -> str:
    return conversation.partition("-")[0]
