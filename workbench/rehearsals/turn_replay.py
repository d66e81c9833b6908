"""Plays a real turn again in a trial, after what was really said before it, and reads what came of a turn."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Q

from conversations.attachments.kinds import transcript_of
from conversations.engine.trials import say_in_trial
from conversations.models import Attempt, Conversation, Message, TriageReason, Turn
from conversations.tools.gateway import NOT_IN_A_TRIAL
from workbench.rehearsals.capture import sourced_values
from workbench.rehearsals.deferrals import admits_not_knowing, offers_a_person
from workbench.rehearsals.exchanges import read_exchanges

_FEWEST_COPIED = 40  # As many as the guards read.
_SAID = (Message.Status.RECEIVED, Message.Status.QUEUED, Message.Status.SENT)


@dataclass(frozen=True)
class Outcome:
    """What the bot did in one turn. It leaves out what the customer wrote."""

    replies: list[str] = field(default_factory=list)
    scenario_id: int | None = None
    scenario: str = ""
    handoff: str = ""  # A `TriageReason`, if the bot called a person.
    held: str = ""  # The reply that the guards kept from the customer, if that is why.
    values: list[str] = field(default_factory=list)  # The prices, times and the like that had a lasting source.
    tried_to_act: bool = False  # It called a tool that a trial may not run.
    defers: bool = False  # It said that it does not know, or only offered a person.

    @property
    def is_answered(self) -> bool:
        """By the bot alone. A silence spares no person."""
        return bool(self.replies) and not (self.handoff or self.defers)


def read_outcome(turn: Turn) -> Outcome:
    """A reply that only awaited approval counts as given, since a trial asks for none."""
    [exchange], attempts = read_exchanges([turn]), list(turn.attempts.all())
    last = attempts[-1] if attempts else None
    replies, handoff = exchange.replies, exchange.handoff
    if last and handoff == TriageReason.NEEDS_APPROVAL:
        replies, handoff = [last.reply_text], ""
    values = list(dict.fromkeys(sourced_values(turn, replies)))
    said = "\n".join(replies)
    return Outcome(
        replies=replies,
        scenario_id=exchange.scenario_id,
        scenario=exchange.scenario,
        handoff=handoff,
        held=last.reply_text if last and handoff and last.status == Attempt.Status.HELD else "",
        values=values,
        defers=admits_not_knowing(said) or (offers_a_person(said) and not values),
        tried_to_act=any(call.error_code == NOT_IN_A_TRIAL for one in attempts for call in one.tool_calls.all()),
    )


def asked_in(turn: Turn) -> list[Message]:
    """The customer's messages that the turn answered, less those since withdrawn."""
    return [one for one in turn.messages.all() if one.role == Message.Role.CUSTOMER and not one.is_withdrawn]


def asked_text(turn: Turn) -> str:
    return "\n".join(message.meant_text for message in asked_in(turn) if message.text)


def can_be_replayed(turn: Turn) -> bool:
    """A trial takes only text, so a turn that rested on a picture or a document cannot."""
    return bool(asked_text(turn).strip()) and all(transcript_of(one) for m in asked_in(turn) for one in m.attachments)


def replay_turn(turn: Turn, trial: Conversation, *, now: datetime) -> None:
    """Call it in the transaction that started the trial."""
    copy_history(turn.conversation, asked_in(turn), trial, now=now, turn=turn)
    earlier = turn.conversation.turns.filter(episode=turn.episode, speaker=turn.speaker_id, pk__lt=turn.pk)
    since = turn.started_at - timedelta(minutes=trial.inbox.sticky_minutes)
    recent = earlier.filter(started_at__gt=since).exclude(version=None)
    if sticky_id := recent.values_list("version__scenario", flat=True).last():
        Conversation.with_trials.filter(pk=trial.pk).update(scenario=sticky_id, scenario_used_at=now)
    say_in_trial(trial, asked_text(turn), now=now)


def copy_history(
    conversation: Conversation, asked: list[Message], trial: Conversation, *, now: datetime, turn: Turn | None = None
) -> None:
    """Nothing from after the question, since staff's answer would be evidence. Of a group, only this member's part.

    `turn` is the one being played again. With none, the guards do not count an earlier reply as a repeat.
    """
    said = conversation.messages.filter(pk__lt=asked[-1].pk, status__in=_SAID).select_related("turn")
    said = said.exclude(role=Message.Role.NOTE).exclude(Q(turn=turn) if turn else Q(pk__in=[m.pk for m in asked]))
    if conversation.is_group:
        member = asked[-1].sender_id
        said = said.filter(Q(sender=member) | Q(role=Message.Role.AGENT, turn__speaker__contact=member))
    if not (history := list(said.order_by("-pk")[: max(trial.inbox.agent.history_messages, _FEWEST_COPIED)])):
        return
    # The guards look for loops among the messages of this episode's turns.
    this_episode = trial.turns.create(episode=trial.episode, status=Turn.Status.ANSWERED, started_at=now)
    Message.objects.bulk_create(
        Message(
            conversation=trial,
            role=message.role,
            status=Message.Status.RECEIVED if message.status == Message.Status.RECEIVED else Message.Status.SENT,
            sender=trial.contact if message.role == Message.Role.CUSTOMER else None,
            text=message.chosen_option or message.plain_text,
            data=message.data,
            turn=this_episode if turn and message.turn and message.turn.episode == turn.episode else None,
            created_at=message.written_at,
        )
        for message in reversed(history)
    )
