"""Removes messages from a group's memory, and finds what prompts copied of it. Call under the conversation's lock."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from conversations.groups.memory_format import MemoryData
from conversations.models import Conversation, Finding, Message, Speaker, Statement, Topic
from guardrails.guards import attribution

_NAMESAKE_NUMBER = re.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class RemovedMemory:
    names: set[str]  # Of the speakers of whom nothing is left.
    topics: dict[str, set[str]]  # For each label, what only the removed messages were about.

    def filter_memory(self, memory: MemoryData) -> MemoryData | None:
        if memory["name"] in self.topics and memory["name"] in self.names:
            return None
        gone = self.topics.get(memory["name"], set())
        return memory | {"topics": [topic for topic in memory["topics"] if str(topic) not in gone]}


def names_of(speaker: Speaker) -> set[str]:
    """All that the bot may have called them. A first name counts unless another member has it too."""
    labels = {speaker.label, *speaker.former_labels}
    names = labels | {_NAMESAKE_NUMBER.sub("", label) for label in labels}
    namesakes = Speaker.objects.filter(conversation=speaker.conversation_id, first_word=speaker.first_word)
    if speaker.name and not namesakes.exclude(pk=speaker.pk).exists():
        names.add(speaker.name.split()[0])
    return names


def misattributed_quotes(conversation: Conversation, names: Collection[str]) -> set[str]:
    """Parts of replies that were held for giving these people's words to somebody else."""
    held = Finding.objects.filter(attempt__turn__conversation=conversation, guard=attribution.NAME)
    return {details["text"] for details in held.values_list("details", flat=True) if details.get("author") in names}


def remove_from_memory(conversation: Conversation, messages: Collection[Message]) -> RemovedMemory:
    """Take the messages out of the memory, and with them each speaker who has said nothing else."""
    statements = Statement.objects.filter(message__in=messages)
    said: dict[Speaker, set[tuple[str, str]]] = defaultdict(set)
    for statement in statements.select_related("speaker"):
        said[statement.speaker] |= statement.topics.items()
    statements.delete()

    topics: dict[str, set[str]] = {}
    for speaker, terms in said.items():
        still_theirs = Topic.objects.filter(speaker=speaker, term__in={term for term, _word in terms})
        kept = set(still_theirs.values_list("term", flat=True).distinct())
        for label in (speaker.label, *speaker.former_labels):
            topics.setdefault(label, set()).update(word for term, word in terms if term not in kept)

    silent = conversation.speakers.filter(pk__in=[speaker.pk for speaker in said]).exclude(
        Exists(Statement.objects.filter(speaker=OuterRef("pk")))
    )
    names = {name for speaker in silent for name in names_of(speaker)}
    silent.delete()
    return RemovedMemory(names, topics)
