"""Lets the agent schedule a reminder that the customer has asked for, and cancel it."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from conversations.engine.lock import locked_without_saving, open_attempt
from conversations.engine.tokens import without_tokens
from conversations.models import Inbox, ScheduledMessage
from conversations.scheduled.checks import find_objections
from conversations.scheduled.reminders import cancel_scheduled, check_time, schedule_message
from conversations.tools.gateway import ToolContext
from guardrails.reasons import explain
from scenarios.tools.arguments import object_schema, string_schema
from scenarios.tools.definitions import SCHEDULE_REMINDER, Tool, ToolError, ToolOutput

MOST_PENDING = 5  # Of the agent's, in one conversation.
_LONGEST_TEXT = 700  # Leaves room for a template's own words.


def schedule_reminder(context: ToolContext, *, at: str, text: str) -> ToolOutput:
    conversation, text = context.conversation, without_tokens(text).strip()
    if conversation.is_group:
        raise ToolError("Reminders are not sent to groups.")
    if not text:
        raise ToolError("Give the reminder's text.")
    moment = _parse_time(at, conversation.inbox)
    with translation.override("en"):
        try:
            check_time(conversation.inbox, moment, now=context.now)
            if objections := find_objections(context.attempt, text, at=moment, now=context.now):
                reasons = dict.fromkeys(explain(finding.code, finding.details) for finding in objections)
                raise ToolError(f"Nothing was scheduled. Rewrite the text, or look the facts up. {' '.join(reasons)}")
            if not conversation.is_trial:  # Which would be over long before it fell due.
                _store(context, text, moment)
        except ValidationError as error:
            raise ToolError(f"Nothing was scheduled. {' '.join(error.messages)}") from None
    return ToolOutput({"will_remind_at": f"{moment:%Y-%m-%d %H:%M}"})


def cancel_reminder(context: ToolContext, *, at: str) -> ToolOutput:
    """Only the agent's own. What staff or a program scheduled is theirs to cancel."""
    inbox = context.conversation.inbox
    moment = _parse_time(at, inbox)
    with locked_without_saving(context.conversation.pk) as conversation:
        if open_attempt(conversation) != context.attempt:
            raise ToolError("This attempt is over.")
        own = conversation.scheduled_messages.pending().filter(origin=ScheduledMessage.Origin.AGENT)
        if scheduled := own.filter(send_at=moment).first():
            cancel_scheduled(scheduled, now=context.now)
        elif not (conversation.is_trial and conversation.trial.may_change_things):  # Which stores none.
            times = ", ".join(f"{one.send_at.astimezone(inbox.zone):%Y-%m-%dT%H:%M}" for one in own.order_by("send_at"))
            raise ToolError(
                f"Nothing was cancelled: you have no reminder at that time. Yours to come: {times or 'none'}. "
                "Only staff can cancel any other."
            )
    return ToolOutput({"will_no_longer_remind_at": f"{moment:%Y-%m-%d %H:%M}"})


def _parse_time(at: str, inbox: Inbox) -> datetime:
    try:
        moment = datetime.fromisoformat(at.strip())
        if ":" not in at:
            raise ValueError
        return moment.astimezone(inbox.zone) if moment.tzinfo else moment.replace(tzinfo=inbox.zone)
    except (ValueError, OverflowError):
        raise ToolError("Give `at` as a local date and time, such as 2030-03-14T09:00.") from None


def _store(context: ToolContext, text: str, moment: datetime) -> None:
    origin = ScheduledMessage.Origin.AGENT
    with locked_without_saving(context.conversation.pk) as conversation:
        if open_attempt(conversation) != context.attempt:
            raise ToolError("This attempt is over.")
        pending = conversation.scheduled_messages.pending().filter(origin=origin)
        for replaced in pending.filter(send_at=moment):
            cancel_scheduled(replaced, now=context.now)
        if pending.count() >= MOST_PENDING:
            raise ToolError(f"Nothing was scheduled: this customer already has {MOST_PENDING} reminders to come.")
        schedule_message(conversation.pk, origin, at=moment, now=context.now, text=text, turn=context.attempt.turn)


_SCHEDULE = Tool(
    name=SCHEDULE_REMINDER,
    title=_("Schedule a reminder"),
    summary=_("Sends the customer a message at a later time. Staff can see it and cancel it."),
    description=(
        "Schedule one message to this customer for a later time, when they ask for a reminder or accept one. It books "
        "nothing. The text is checked like a reply, so its facts need a source. Another for the same time replaces "
        "it; one for another time does not, so to move a reminder also cancel the old one. Afterwards, tell the "
        "customer when the reminder will come."
    ),
    parameters=object_schema(
        required=["at", "text"],
        at=string_schema("When to send it, in local time, as YYYY-MM-DDTHH:MM. Within a year.", 40),
        text=string_schema("The message, in the customer's language, as it should read on that day.", _LONGEST_TEXT),
    ),
    run=schedule_reminder,
    changes_something=True,
    offers_only_when_asked=True,
    runs_guards=True,
    arguments_are_evidence=False,
)
_CANCEL = Tool(
    name="cancel_reminder",
    title=_("Cancel a reminder"),
    summary=_("Cancels a reminder that the bot scheduled."),
    description="Cancel a reminder that you scheduled, when the customer no longer wants it. It cancels no booking.",
    parameters=object_schema(
        required=["at"], at=string_schema("When it was to be sent, in local time, as YYYY-MM-DDTHH:MM.", 40)
    ),
    run=cancel_reminder,
    changes_something=True,
    arguments_are_evidence=False,
    comes_with=SCHEDULE_REMINDER,
)
TOOLS = (_SCHEDULE, _CANCEL)
