"""Builds a lesson: a customer's question and, if staff gave one, its answer."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from itertools import dropwhile, takewhile

from conversations.models import Inbox, Message, Turn
from scenarios.knowledge.questions import looks_like_question, question_behind, questions_in
from scenarios.knowledge.search.gist import gist_of
from scenarios.text.analysis import analyzer_for
from scenarios.text.small_talk import small_talk
from scenarios.text.words import words
from workbench.drafting.sentences import edit_sentences, split_sentences
from workbench.drafting.wording import is_signature
from workbench.personal_details import PersonalDetails
from workbench.teaching.lookups import Lookup, read_lookups, unanswered_lookups

_MESSAGES_READ = 30
_SAME_VISIT = timedelta(days=1)
_MOST_QUESTIONS = 5
_SPOKEN = (Message.Role.CUSTOMER, Message.Role.STAFF)


@dataclass(frozen=True)
class Lesson:
    inbox: Inbox
    question: str
    answer: str
    wordings: dict[str, str]  # What should find the answer: without personal details, and as it was asked.
    personal: PersonalDetails
    questions: tuple[str, ...] = ()  # All that the answer may be to, the likeliest first.
    asked_in_id: int | None = None  # The customer's message that holds `question`.


@dataclass(frozen=True)
class _Question:
    question: str
    queries: list[str]  # The agent's own words for it, which found nothing.
    likelihood: int
    message_id: int | None = None


def lesson_from_message(message: Message, *, choice: int = 0) -> Lesson:
    """The lesson in a staff's answer or a customer's question. `choice` picks another of its `questions`."""
    conversation = message.conversation
    spoken = conversation.messages.filter(role__in=_SPOKEN).select_related("turn")
    if message.role == Message.Role.CUSTOMER:
        later = spoken.filter(pk__gt=message.pk)[:_MESSAGES_READ]
        replies = takewhile(_is_from_staff, dropwhile(lambda each: not _is_from_staff(each), later))
        answer = "\n".join(each.text for each in replies if not small_talk(each.text, conversation.inbox.language))
        earlier = list(spoken.filter(turn=message.turn_id).order_by("-pk")) if message.turn_id else [message]
    else:
        answer, earlier = message.text, list(spoken.filter(pk__lt=message.pk).order_by("-pk")[:_MESSAGES_READ])
    ranked = _rank_questions(earlier, answer, message.reply_to_id, conversation.inbox.language)
    asked = ranked[choice if choice < len(ranked) else 0] if ranked else _Question("", [], 0)
    personal = PersonalDetails(conversation.inbox, [conversation.pk])
    wordings = _wordings([asked.question, *asked.queries], personal)
    questions = tuple(each.question for each in ranked)
    answer = _without_signatures(answer, conversation.inbox.language)
    return Lesson(conversation.inbox, asked.question, answer, wordings, personal, questions, asked.message_id)


def lesson_from_wordings(
    inbox: Inbox, question: str, answer: str, wordings: Iterable[str], conversation_ids: Collection[int]
) -> Lesson:
    """The lesson in a question that several conversations asked."""
    personal = PersonalDetails(inbox, conversation_ids)
    return Lesson(inbox, question, _without_signatures(answer, inbox.language), _wordings(wordings, personal), personal)


def _rank_questions(earlier: list[Message], answer: str, quoted_id: int | None, language: str) -> list[_Question]:
    """The questions that the answer may be to, likeliest first. `earlier` is newest first, which settles a tie."""
    written = [message for message in earlier if not _is_from_staff(message)]
    written = [
        each for each in written if written[0].created_at - each.created_at < _SAME_VISIT or each.pk == quoted_id
    ]
    lookups = read_lookups((message.turn_id for message in written if message.turn_id), language)
    misses = list(unanswered_lookups(lookups, language))
    answer_topics = analyzer_for(language).analyze(words(answer)).topics
    since_staff_spoke = list(takewhile(lambda each: not _is_from_staff(each), dropwhile(_is_from_staff, earlier)))
    found: dict[str, _Question] = {}
    for message in written:
        for question in reversed(questions_in(message.text, language)):
            gist, asks = gist_of(question, language), looks_like_question(question, language)
            missed = _lookups_for(question, message, misses, language)
            was_answered = message.turn is not None and message.turn.status == Turn.Status.ANSWERED
            was_answered |= any(each.has_found for each in _lookups_for(question, message, lookups, language))
            likelihood = (
                10 * (message.pk == quoted_id)
                + 3 * (bool(missed) or (asks and not was_answered))
                + 2 * asks
                + 2 * bool(gist.topics & answer_topics)
                + bool(gist.topics)
                + (message in since_staff_spoke)
            )
            queries = [each.query for each in missed if each.gist != gist]
            found.setdefault(question, _Question(question, queries, likelihood, message.pk))
    return sorted(found.values(), key=lambda asked: -asked.likelihood)[:_MOST_QUESTIONS]


def _lookups_for(question: str, message: Message, lookups: list[Lookup], language: str) -> list[Lookup]:
    in_its_turn = (lookup for lookup in lookups if lookup.turn_id == message.turn_id)
    return [lookup for lookup in in_its_turn if question_behind(lookup.query, lookup.said, language) == question]


def _wordings(texts: Iterable[str], personal: PersonalDetails) -> dict[str, str]:
    lines = (" ".join(text.split()) for text in texts)
    return {cleaned: line for line in lines if (cleaned := personal.removed_from(line))}


def _without_signatures(answer: str, language: str) -> str:
    """The bot must not tell customers "my name is Rita"."""
    signed = {position: "" for position, one in enumerate(split_sentences(answer)) if is_signature(one, language)}
    return edit_sentences(answer, signed, "") if signed else answer


def _is_from_staff(message: Message) -> bool:
    return message.role == Message.Role.STAFF
