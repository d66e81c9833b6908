"""Makes a rehearsal of a conversation, expecting what happened in it."""

from django.conf import settings
from django.utils.text import Truncator

from conversations.models import Attempt, Conversation, Message, TriageReason, Turn
from plumbing.database import write_transaction
from scenarios.text.phrase_match import contains_phrase
from scenarios.tools.catalogue import find_tools
from workbench.models.rehearsal import Rehearsal
from workbench.rehearsals.exchanges import answered_turns, last_routed, read_exchanges

_MOST_TURNS = 10
_MOST_VALUES = 3
_LONGEST_VALUE = 40
_NAME_LENGTH = 60
_LASTING_ORIGINS = ("tool", "knowledge", "instructions")  # Not the calendar, nor what was said that day.
# `hands_off` covers the first. The second needs a group, and a rehearsal is played as a direct chat.
_NEVER_EXPECTED = ("handoff", "who_said")
# A held reply or a fault also calls a person, but nobody wants that to happen again.
_MEANT_HANDOFFS = (TriageReason.CUSTOMER_ASKED, TriageReason.AGENT_HANDOFF, TriageReason.PROMISED_TO_CHECK)


class NothingToRehearse(Exception):
    """The customer wrote no text."""


def save_rehearsal(conversation: Conversation, *, up_to: Message | None = None) -> Rehearsal:
    """Save the conversation, or its start, as a rehearsal. Saving the same messages again gives the same one."""
    if played := Rehearsal.objects.filter(trials__conversation=conversation).first():
        return played  # A copy would hold its words without saying whose they are.
    current = conversation.messages.exclude(status__in=Message.WITHDRAWN)
    written = current.filter(role=Message.Role.CUSTOMER).exclude(text__regex=r"^\s*$")
    # The latest that the bot dealt with, rather than what the customer went on to tell staff.
    if (latest := up_to or written.exclude(turn=None).last() or written.last()) is None:
        raise NothingToRehearse
    turns = _turns_up_to(latest)
    texts = [_customer_text(turn, latest.sender_id) for turn in turns] or [latest.text]
    messages = [" ".join(text.split())[: settings.MAX_MESSAGE_CHARACTERS] for text in texts if text.strip()]
    if not messages:
        raise NothingToRehearse
    rehearsal = Rehearsal(
        name=Truncator(max(messages, key=len)).chars(_NAME_LENGTH),
        inbox=conversation.inbox,
        messages=messages,
        source_conversation=conversation,
    )
    if conversation.is_trial:
        rehearsal.customer_name = latest.sender.name if latest.sender else ""
    else:
        rehearsal.is_private, rehearsal.source_contact = True, latest.sender
        rehearsal.said_at = (written.filter(turn__in=turns[:1]).first() or latest).created_at
        rehearsal.slug = rehearsal._free_slug(f"conversation-{conversation.pk}")  # Free of the customer's words.
    if turns:
        _set_expectations(rehearsal, turns)
    with write_transaction():
        if saved := next((one for one in conversation.rehearsals.all() if one.messages == messages), None):
            return saved
        rehearsal.clean()
        rehearsal.save()
    return rehearsal


def _turns_up_to(latest: Message) -> list[Turn]:
    """The turns since the bot last got the conversation. In a group, one person's: a rehearsal has one customer."""
    if latest.turn is None:
        return []
    spoken_in = latest.conversation.messages.filter(role=Message.Role.CUSTOMER, sender=latest.sender).values("turn")
    turns = answered_turns(latest.conversation).filter(episode=latest.turn.episode, pk__in=spoken_in).exclude(text="")
    return list(turns.filter(pk__lte=latest.turn.pk).order_by("-pk")[:_MOST_TURNS])[::-1]


def _customer_text(turn: Turn, sender_id: int | None) -> str:
    theirs = (m for m in turn.messages.all() if m.role == Message.Role.CUSTOMER and m.sender_id == sender_id)
    return " ".join(message.text for message in theirs if not message.is_withdrawn)


def _set_expectations(rehearsal: Rehearsal, turns: list[Turn]) -> None:
    exchanges = read_exchanges(turns)
    routed = last_routed(exchanges)
    rehearsal.scenario_id = routed.scenario_id if routed else None
    used = dict.fromkeys(tool for exchange in exchanges for tool in exchange.tools)
    rehearsal.tools = [tool.name for tool in find_tools(used) if tool.name not in _NEVER_EXPECTED]
    values = [
        value
        for turn, exchange in zip(turns, exchanges, strict=True)
        for value in sourced_values(turn, exchange.replies)
    ]
    rehearsal.says = list(dict.fromkeys(values))[-_MOST_VALUES:]
    if turns[-1].status in (Turn.Status.ANSWERED, Turn.Status.SILENT):
        rehearsal.hands_off = Rehearsal.HandsOff.NEVER
    elif exchanges[-1].handoff and exchanges[-1].handoff in _MEANT_HANDOFFS:
        rehearsal.hands_off = Rehearsal.HandsOff.ALWAYS


def sourced_values(turn: Turn, replies: list[str]) -> list[str]:
    """The values for which the guards found a source. The wording around them will vary."""
    values = [
        attempt.reply_text[source["start"] : source["end"]]
        for attempt in turn.attempts.all()
        if attempt.status != Attempt.Status.HELD
        for source in attempt.sources
        if source["origin"] in _LASTING_ORIGINS
        and not source.get("is_claim")
        and source["end"] - source["start"] <= _LONGEST_VALUE
    ]
    return [value for value in values if any(contains_phrase(reply, value) for reply in replies)]
