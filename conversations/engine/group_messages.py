"""Messages in a group: every one is remembered, and only one that is meant for the bot awaits an answer."""

from datetime import datetime

from conversations.engine.ownership import expect_answer, send_away_notice
from conversations.engine.routing import route_in_inbox
from conversations.groups.addressee import is_answer_to_the_bot, names_the_bot
from conversations.groups.memory_index import index_message
from conversations.models import Inbox, Message, Speaker, Statement, Turn
from conversations.own_numbers import is_own_number
from scenarios.routing.choices import RouteReason


def process_group_message(message: Message, speaker: Speaker, *, now: datetime) -> None:
    """Call under the conversation's lock: when the message arrives, and again when its transcript does."""
    statement = index_message(message, speaker)
    is_undecided = message.status == Message.Status.RECEIVED and message.turn_id is None
    if is_undecided and _may_be_answered(message, speaker) and _is_for_the_bot(message, statement):
        expect_answer(message.conversation, now=now)
        message.status = Message.Status.WAITING
        message.save(update_fields=["status"])
        if not message.conversation.bot_answers(message.sender_id):
            send_away_notice(message.conversation, now=now)


def _may_be_answered(message: Message, speaker: Speaker) -> bool:
    is_own = is_own_number(message.conversation.inbox, speaker.contact.external_id)
    return message.role == Message.Role.CUSTOMER and not is_own and not speaker.contact.no_bot


def _is_for_the_bot(message: Message, statement: Statement) -> bool:
    inbox = message.conversation.inbox
    if inbox.group_replies == Inbox.GroupReplies.ALWAYS or message.mentions_bot or names_the_bot(inbox, message.text):
        return True
    if message.reply_to and message.reply_to.role in (Message.Role.AGENT, Message.Role.SYSTEM):
        return True
    if _continues_a_request(message, statement):
        return True
    if inbox.group_replies != Inbox.GroupReplies.KEYWORD:
        return False
    draft = message.conversation.trial.draft if message.conversation.is_trial else None
    route = route_in_inbox(inbox, message.text, draft=draft, by_meaning=False)
    return route is not None and route.reason == RouteReason.KEYWORD


def _continues_a_request(message: Message, statement: Statement) -> bool:
    """People call the bot once and put the question in the next message, or answer it, unless they turn to another."""
    conversation = message.conversation
    turns_to_another = statement.answers and statement.answers.speaker_id != statement.speaker_id
    if turns_to_another or (conversation.is_with_staff and not conversation.bot_answers(message.sender_id)):
        return False
    return (
        conversation.messages.filter(status=Message.Status.WAITING, sender=message.sender).exists()
        or conversation.turns.filter(status=Turn.Status.OPEN, speaker=statement.speaker).exists()
        or is_answer_to_the_bot(message, statement.speaker)
    )
