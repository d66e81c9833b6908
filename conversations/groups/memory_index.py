"""Adds each message to its group's memory as it arrives."""

import re
from datetime import timedelta

from conversations.groups.addressee import is_answer_to_the_bot, names_the_bot
from conversations.groups.speakers import bot_names, find_named_speakers
from conversations.models import Message, Speaker, Statement, Topic
from conversations.models.speaker import LONGEST_TERM
from scenarios.text.stance import Stance, stance_of, topics_of
from scenarios.text.words import words

_ADDRESSED = re.compile(r"\A\s*([^,:\n]{1,60})[,:]|@([^\W\d_][^\s,:]*)")
_STILL_THE_SUBJECT = timedelta(minutes=30)
_RECENT = 20
_TAKING_SIDES = (Stance.AGREED, Stance.DISAGREED)


def index_message(message: Message, speaker: Speaker) -> Statement:
    """Call under the conversation's lock, and again if the message's words change, as a voice note's do."""
    language = message.conversation.inbox.language
    stance = stance_of(message.text, language)
    named = [other for other in find_named_speakers(message.conversation, message.text) if other != speaker]
    names = {word for other in named for word in words(other.label)}
    names |= {word for name in bot_names(message.conversation.inbox) for word in name}
    topics = {
        term[:LONGEST_TERM]: word[:LONGEST_TERM]
        for term, word in topics_of(message.text, language).items()
        if not names.issuperset(words(word))
    }
    statement = Statement(message=message, conversation=message.conversation, speaker=speaker, topics=topics)
    statement.stance, statement.answers = stance, _find_answered_statement(message, speaker, stance, set(topics), named)
    statement.save()
    Topic.objects.filter(statement=statement).delete()
    Topic.objects.bulk_create(
        Topic(statement=statement, conversation=message.conversation, speaker=speaker, term=term) for term in topics
    )
    return statement


def unindex_message(message: Message) -> None:
    """Hides an edited or deleted message from searches. The row stays, so that retention finds copies in prompts."""
    Statement.objects.filter(message=message).update(stance=Stance.CHATTED, answers=None)
    Statement.objects.filter(answers=message.pk).update(answers=None)
    Topic.objects.filter(statement=message.pk).delete()


def _find_answered_statement(
    message: Message, speaker: Speaker, stance: Stance, terms: set[str], named: list[Speaker]
) -> Statement | None:
    """What it quotes; or the last words of the one person that it speaks to; or what it plainly takes a side on."""
    if message.reply_to_id:
        return Statement.objects.filter(pk=message.reply_to_id).first()
    if stance not in _TAKING_SIDES:
        called = [words(first or second) for first, second in _ADDRESSED.findall(message.text)]
        named = [other for other in named if any(_is_called(other, name) for name in called)]
    if len(named) == 1:
        earlier = named[0].statements.filter(pk__lt=message.pk).exclude(stance=Stance.CHATTED)
        return earlier.order_by("-pk").first()
    if named or stance not in _TAKING_SIDES:
        return None
    if names_the_bot(message.conversation.inbox, message.text) or is_answer_to_the_bot(message, speaker):
        return None  # "The bot is wrong" is no quarrel with whoever spoke last.

    before = message.conversation.messages.filter(pk__lt=message.pk).exclude(role=Message.Role.NOTE)
    recent = [
        getattr(other, "statement", None)  # The bot's messages have none.
        for other in before.select_related("statement").order_by("-pk")[:_RECENT]
        if other.created_at > message.created_at - _STILL_THE_SUBJECT
    ]
    recent = [one for one in recent if not one or (one.speaker_id != speaker.pk and one.stance != Stance.CHATTED)]
    on_the_subject = (one for one in recent if one and terms & set(one.topics))
    return next(on_the_subject, next(iter(recent), None))


def _is_called(speaker: Speaker, name: list[str]) -> bool:
    return bool(name) and words(speaker.label)[: len(name)] == name
