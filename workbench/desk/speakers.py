"""A group's speakers, and what the bot remembers of each, in words for staff."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from conversations.groups.memory_format import MemoryData, describe_memory
from conversations.groups.memory_search import load_memory
from conversations.models import Conversation, Speaker
from plumbing.text import fold
from scenarios.text.stance import Stance

PAGE_SIZE = 10
_BESIDE_THE_CHAT = 5
_STATEMENTS_IN_A_LIST = 3
_STATEMENTS_OF_ONE = 20


@dataclass(frozen=True)
class ShownStatement:
    stance: str
    tone: str
    text: str
    at: datetime | None  # In the inbox's time zone.
    message_id: int | None


@dataclass(frozen=True)
class SpeakerProfile:
    name: str
    former_names: list[str]
    topics: list[str]
    remarks: list[ShownStatement]
    speaker: Speaker | None = None


def latest_speakers(conversation: Conversation) -> QuerySet[Speaker]:
    return conversation.speakers.select_related("contact").order_by("-spoke_at", "-pk")


def latest_speakers_context(conversation: Conversation) -> dict[str, Any]:
    if not conversation.is_group:
        return {}
    return {
        "speakers": latest_speakers(conversation)[:_BESIDE_THE_CHAT],
        "speaker_count": conversation.speakers.count(),
    }


def speakers_context(
    conversation: Conversation, *, search: str, number: int, page_number: str | None
) -> dict[str, Any]:
    """Everyone, those whom a search finds, or the one speaker with this `number` at greater length."""
    speakers = latest_speakers(conversation)
    if number:
        speakers = speakers.filter(number=number)
    elif wanted := fold(search).split():
        # Compared here, since the two databases differ on accents.
        names = speakers.values_list("pk", "label", "former_labels")
        found = [pk for pk, label, former in names if all(word in fold(" ".join([label, *former])) for word in wanted)]
        speakers = speakers.filter(pk__in=found)
    page = Paginator(speakers, PAGE_SIZE).get_page(page_number)
    latest = _STATEMENTS_OF_ONE if number else _STATEMENTS_IN_A_LIST
    profiles = [profile_of(speaker, conversation, latest=latest) for speaker in page]
    return {"page": page, "profiles": profiles, "search": search, "is_one": bool(number)}


def profile_of(speaker: Speaker, conversation: Conversation, *, latest: int = _STATEMENTS_IN_A_LIST) -> SpeakerProfile:
    memory = load_memory(speaker, latest=latest)
    described = describe_memory(memory, conversation.inbox)
    remarks = [_remark(one, row.pk) for one, row in zip(described["statements"], memory.statements, strict=True)]
    return SpeakerProfile(speaker.label, speaker.former_labels, memory.topics, remarks, speaker)


def profile_from_prompt(memory: MemoryData) -> SpeakerProfile:
    """From a stored prompt, in which retention may have left gaps."""
    remarks = [_remark(statement) for statement in memory["statements"] if isinstance(statement, dict)]
    return SpeakerProfile(memory["name"], memory["former_names"], memory["topics"], remarks)


def _remark(statement: dict[str, Any], message_id: int | None = None) -> ShownStatement:
    stance = str(statement.get("stance"))
    try:
        at = datetime.fromisoformat(str(statement.get("at")))
    except ValueError:
        at = None
    tones: dict[str, str] = {Stance.AGREED: "good", Stance.DISAGREED: "warning", Stance.ASKED: "info"}
    words = _in_words(stance, statement.get("answers"))
    return ShownStatement(words, tones.get(stance, "plain"), statement.get("text", ""), at, message_id)


def _in_words(stance: str, answered: str | None) -> str:
    if not answered:
        return capfirst(str(dict(Stance.choices).get(stance, Stance.SAID.label)))
    wordings: dict[str, str] = {
        Stance.ASKED: _("Asked %(name)s"),
        Stance.AGREED: _("Agreed with %(name)s"),
        Stance.DISAGREED: _("Disagreed with %(name)s"),
    }
    return wordings.get(stance, _("Answered %(name)s")) % {"name": answered}
