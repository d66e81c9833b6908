"""The configuration under test, with every guard on: inboxes for each agent and connector, and one that hangs."""

from typing import Any

from plumbing.signatures import new_secret

SECRET = new_secret()
AGENTS = ("llm", "webhook")  # Each has an inbox, and both are named after its kind.
HANGING_INBOX = "hanging"
CLOUD_INBOX, EVOLUTION_INBOX = WHATSAPP_INBOXES = ("cloud", "evolution")
LANGUAGE = "en"
TOOL = "book_room"

AGENT_TIMEOUT_SECONDS = 25
MODEL_TIMEOUT_SECONDS = 10
TOOL_TIMEOUT_SECONDS = 6
LONGEST_MESSAGE = 200

_ONE_HANGS_IN = 11
_ONE_GROUP_IN = 9


def configuration(
    *,
    model_url: str,
    checker_url: str,
    agent_url: str,
    tool_url: str,
    channel_url: str,
    cloud: dict[str, str],
    evolution: dict[str, str],
) -> dict[str, Any]:
    webhook = {"channel": "webhook", "secret": SECRET, "delivery_url": channel_url}
    inboxes: dict[str, dict[str, Any]] = {
        **{kind: {"agent": kind, **webhook} for kind in AGENTS},
        HANGING_INBOX: {"agent": "llm", **webhook},
        CLOUD_INBOX: {"agent": "llm", "channel": "whatsapp_cloud", "whatsapp_cloud": cloud},
        EVOLUTION_INBOX: {
            "agent": "webhook",
            "channel": "evolution",
            "secret": SECRET,
            "evolution": {**evolution, "groups": ["*"]},
        },
    }
    agents = {"llm": {}, "webhook": {"url": agent_url, "secret": SECRET}}
    return {
        "providers": [
            {"slug": slug, "base_url": url, "model": "scripted", "timeout_seconds": MODEL_TIMEOUT_SECONDS}
            for slug, url in [("model", model_url), ("checker", checker_url)]
        ],
        "agents": [
            {"slug": kind, "kind": kind, "timeout_seconds": AGENT_TIMEOUT_SECONDS, "checker": "checker", **agents[kind]}
            for kind in AGENTS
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
        "scenarios": [{"slug": "desk", "instructions": "Help the hotel's guests.", "tools": [TOOL]}],
        "inboxes": [
            {
                "slug": slug,
                **own,
                "language": LANGUAGE,
                "default_scenario": "desk",
                "debounce_seconds": 1,
                "max_wait_seconds": 3,
                "split_at_characters": LONGEST_MESSAGE,
            }
            for slug, own in inboxes.items()
        ],
    }


def conversation_id(number: int) -> str:
    inboxes = (*AGENTS, *WHATSAPP_INBOXES)
    return f"{inboxes[number % len(inboxes)] if number % _ONE_HANGS_IN else HANGING_INBOX}-{number}"


def inbox_of(conversation: str) -> str:
    return conversation.partition("-")[0]


def number_of(conversation: str) -> int:
    return int(conversation.rpartition("-")[2])


def is_group(conversation: str) -> bool:
    return number_of(conversation) % _ONE_GROUP_IN == 0 and inbox_of(conversation) != CLOUD_INBOX
