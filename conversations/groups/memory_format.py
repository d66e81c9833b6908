"""A group's memory as an agent is given it. Names are the speakers' labels, so no phone number is in it."""

from typing import Any

from django.utils.text import Truncator

from conversations.groups.memory_search import LONGEST_QUOTE, Memory
from conversations.models import Inbox, Statement


def describe_memory(memory: Memory, inbox: Inbox) -> dict[str, Any]:
    return {
        "name": memory.speaker.label,
        "former_names": memory.speaker.former_labels,
        "topics": memory.topics,
        "statements": [describe_statement(statement, inbox) for statement in memory.statements],
    }


def describe_statement(statement: Statement, inbox: Inbox) -> dict[str, Any]:
    return {
        "at": f"{statement.message.created_at.astimezone(inbox.zone):%Y-%m-%d %H:%M}",
        "stance": statement.stance,
        "answers": statement.answers.speaker.label if statement.answers else None,
        "text": as_quoted(statement.message.text),
    }


def as_quoted(text: str) -> str:
    return Truncator(text).chars(LONGEST_QUOTE, truncate="…")  # The same in every language, so erasure finds it.
