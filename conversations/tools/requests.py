"""Whether the customer that a turn answers has asked for something."""

from conversations.models import Message, Turn
from scenarios.text.requests import Exchange, has_open_request

_TURNS_READ = 6  # A request stands through one fewer clarifying questions than this.
_SAID = (Message.Status.RECEIVED, Message.Status.QUEUED, Message.Status.SENT)


def customer_asked(turn: Turn) -> bool:
    """In a group, only the speaker's own turns count, and a message of the bot's that they quote."""
    conversation = turn.conversation
    theirs = conversation.turns.filter(episode=turn.episode, speaker=turn.speaker_id, pk__lte=turn.pk)
    turn_ids = list(theirs.exclude(status=Turn.Status.STALE).order_by("-pk").values_list("pk", flat=True)[:_TURNS_READ])
    messages = list(Message.objects.filter(turn__in=turn_ids, status__in=_SAID).select_related("reply_to"))

    exchanges, bot_said = [], ""
    for turn_id in reversed(turn_ids):
        batch = _of(messages, turn_id, Message.Role.CUSTOMER)
        quoted = [one.reply_to.text for one in batch if one.reply_to and one.reply_to.role == Message.Role.AGENT]
        exchanges.append(Exchange(quoted[-1] if quoted else bot_said, [message.meant_text for message in batch]))
        bot_said = "\n".join(message.plain_text for message in _of(messages, turn_id, Message.Role.AGENT))
    return has_open_request(exchanges, conversation.inbox.language, names=conversation.inbox.bot_names)


def _of(messages: list[Message], turn_id: int, role: Message.Role) -> list[Message]:
    return [message for message in messages if (message.turn_id, message.role) == (turn_id, role)]
