"""Tells a group's members apart, and gives each a label that no other can take."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _

from conversations.models import Contact, Conversation, Inbox, NameWord, Speaker
from conversations.models.speaker import LONGEST_TERM
from guardrails.languages import get_language
from plumbing.text import fold
from scenarios.text.languages import load_language
from scenarios.text.words import words

_LONGEST_NAME = 60
_MOST_FORMER_LABELS = 3
_MOST_WORDS_READ = 300
_MOST_NAMED = 12
_MOST_DIGITS = 5  # More may be a phone number.
_NUMBERED = re.compile(r"(?i)\b(?:person|pessoa|persona) ([0-9]{1,9})\b")


def record_speaker(conversation: Conversation, contact: Contact, given_name: str, *, now: datetime) -> Speaker:
    """Creates or updates a contact's speaker; with no name, it keeps the last. Call under the conversation's lock."""
    speaker = conversation.speakers.filter(contact=contact).first()
    if speaker is None:
        conversation.last_speaker_number += 1
        conversation.save(update_fields=["last_speaker_number"])
        speaker = Speaker(conversation=conversation, contact=contact, number=conversation.last_speaker_number)
    name = clean_speaker_name(given_name)
    if has_new_label := not speaker.label or name not in ("", speaker.name):
        speaker.former_labels = [*filter(None, [speaker.label]), *speaker.former_labels][:_MOST_FORMER_LABELS]
        speaker.name, speaker.first_word = name, next(iter(words(name)), "")[:_LONGEST_NAME]
        speaker.label = _label(speaker, conversation)
    speaker.contact, speaker.spoke_at = contact, now
    speaker.save()
    if has_new_label:
        _index_names(speaker, conversation)
    return speaker


def clean_speaker_name(name: str) -> str:
    """Letters, digits and a name's own punctuation. Nothing that could pass for markup, an alias or a phone number."""
    name = unicodedata.normalize("NFKC", name[:200])
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "'’-." else " " for c in name)
    parts = [part for part in kept.split() if any(c.isalnum() for c in part)]
    if sum(c.isnumeric() for c in kept) > _MOST_DIGITS:
        parts = [] if "@" in name else [part for part in parts if not any(c.isnumeric() for c in part)]
    plain = " ".join(parts)[:_LONGEST_NAME].strip()
    return plain if any(map(str.isalpha, plain)) and not _NUMBERED.search(fold(plain)) else ""


def find_named_speakers(conversation: Conversation, text: str) -> list[Speaker]:
    """Everyone whose first name or alias is in the text, namesakes included, the latest to speak first."""
    said = words(text)[:_MOST_WORDS_READ]
    named = Q(first_word__in=set(said)) | Q(number__in=_NUMBERED.findall(" ".join(said)))
    return list(conversation.speakers.filter(named).order_by("-spoke_at")[:_MOST_NAMED])


def find_possible_speakers(conversation: Conversation, text: str) -> list[Speaker]:
    """Those whom the text names, and then those of whom it has a surname or a former name."""
    found = NameWord.objects.filter(conversation=conversation, word__in=set(words(text)[:_MOST_WORDS_READ]))
    others = [row.speaker for row in found.select_related("speaker").order_by("word", "-speaker")[:_MOST_NAMED]]
    return list(dict.fromkeys([*find_named_speakers(conversation, text), *others]))[:_MOST_NAMED]


def find_speakers_by_name(conversation: Conversation, name: str) -> list[Speaker]:
    """Whoever has exactly this label, or else everyone whom it may mean."""
    named = find_named_speakers(conversation, name) or find_possible_speakers(conversation, name)
    return [speaker for speaker in named if words(speaker.label) == words(name)] or named


def bot_names(inbox: Inbox) -> Sequence[Sequence[str]]:
    """Each as folded words."""
    return [words(name) for name in inbox.bot_names] or load_language(inbox.language).bot_names


def _index_names(speaker: Speaker, conversation: Conversation) -> None:
    """`find_named_speakers` finds first names and aliases by itself."""
    names = [name for name in (speaker.name, *speaker.former_labels) if not _NUMBERED.search(fold(name))]
    distinctive = {word[:LONGEST_TERM] for name in names for word in words(name) if word.isalpha() and len(word) > 1}
    distinctive -= {speaker.first_word, *get_language(conversation.inbox.language).words("words.common")}
    speaker.name_words.all().delete()
    NameWord.objects.bulk_create(
        NameWord(speaker=speaker, conversation=conversation, word=word) for word in distinctive
    )


def _label(speaker: Speaker, conversation: Conversation) -> str:
    if not speaker.name:
        with translation.override(conversation.inbox.locale):
            return _("Person %(number)s") % {"number": speaker.number}
    others = conversation.speakers.filter(first_word=speaker.first_word).exclude(pk=speaker.pk)
    taken = [
        words(text) for both in others.values_list("name", "label") for text in both
    ]  # "Ana 4" reads as "Ana (4)".
    is_taken = words(speaker.name) in taken
    return f"{speaker.name} ({speaker.number})" if is_taken else speaker.name
