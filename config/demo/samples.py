"""Sample conversations. The demo plays the customer and the agent, and everything between them is the real engine."""

from datetime import timedelta
from typing import Any

from django.db.models import DateTimeField, F
from django.utils import timezone

from config.demo.content import Hotel
from conversations.agents.base import Reply, ReplyType
from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.engine.lock import open_attempt
from conversations.engine.outbox import DELIVER_JOB
from conversations.engine.ownership import add_note, resolve
from conversations.engine.replies import submit_reply
from conversations.engine.timer_job import fire_timer
from conversations.engine.tokens import issue_token
from conversations.labels import add_label
from conversations.models import (
    Attempt,
    Contact,
    Conversation,
    ConversationLabel,
    Delivery,
    Inbox,
    Message,
    StateChange,
    ToolCall,
    Turn,
)
from conversations.tools.gateway import call_tool
from plumbing.jobs.queue import claim, claimable, execute

_PATHS_TO_CONVERSATION: dict[Any, str] = {
    Conversation: "pk",
    Contact: "conversations",
    Message: "conversation",
    Delivery: "conversation",
    StateChange: "conversation",
    Turn: "conversation",
    Attempt: "turn__conversation",
    ToolCall: "conversation",
}


def play_samples(hotel: Hotel, *, with_past_days: bool) -> None:
    """Call this in a transaction, so that no worker can hand one of these attempts to the real agent."""
    inbox = Inbox.objects.get(slug=hotel.inbox_slug)
    for sample in hotel.samples:
        is_past = "hours_ago" in sample
        if is_past and not with_past_days:
            continue
        conversation = _send_message(inbox, sample)
        fire_timer(conversation.pk, now=timezone.now())
        for move in sample["attempts"]:
            _play_agent(conversation, move)
        if open_attempt(conversation):  # The script's last reply was held, and no model may finish a sample.
            resolve(conversation.pk, now=timezone.now())
        _deliver(conversation)
        add_label(conversation, hotel.label, source=ConversationLabel.Source.SYSTEM)
        add_note(conversation.pk, hotel.note, now=timezone.now())
        if is_past:
            _finish(inbox, conversation, sample)
            _backdate(conversation, timedelta(hours=sample["hours_ago"]))


def _send_message(inbox: Inbox, sample: dict[str, Any]) -> Conversation:
    sample_id = sample["id"]
    message = Incoming(
        id=sample_id,
        conversation_id=sample_id,
        sender_id=sample_id,
        sender_name=sample["customer"],
        text=sample["message"],
    )
    accept_message(inbox, message, now=timezone.now() - inbox.debounce)  # So that its turn is due at once.
    return inbox.conversations.get(external_id=sample_id)


def _play_agent(conversation: Conversation, move: dict[str, Any]) -> None:
    if (attempt := open_attempt(conversation)) is None:
        return
    for query in move.get("lookups", []):
        call_tool(issue_token(attempt), "faq_lookup", {"query": query}, now=timezone.now())
    for title in move.get("files", []):
        call_tool(issue_token(attempt), "send_file", {"name": title}, now=timezone.now())
    reply = Reply(ReplyType.REPLY, move["reply"]) if "reply" in move else Reply(ReplyType.HANDOFF, "", move["handoff"])
    submit_reply(attempt, reply, now=timezone.now())


def _finish(inbox: Inbox, conversation: Conversation, sample: dict[str, Any]) -> None:
    end = timezone.now() + timedelta(minutes=sample.get("staff_minutes", 0))
    if "staff" in sample:
        answer = Incoming(
            id="staff",
            conversation_id=sample["id"],
            sender_id="sample-staff",
            sender_name=sample["staff_name"],
            text=sample["staff"],
            role=Message.Role.STAFF,
        )
        accept_message(inbox, answer, now=end)
    resolve(conversation.pk, now=end)


def _deliver(conversation: Conversation) -> None:
    """This conversation's outbox alone: other work that is due belongs to the job runner."""
    now = timezone.now()
    for job in claimable(now).filter(kind=DELIVER_JOB, subject_id=conversation.pk):
        if lease := claim(job, now=now):
            execute(lease)


def _backdate(conversation: Conversation, by: timedelta) -> None:
    """Move a sample into the past. It cannot be played there: the articles that it quotes did not exist yet."""
    for model, path in _PATHS_TO_CONVERSATION.items():
        times = [field.name for field in model._meta.fields if isinstance(field, DateTimeField)]
        model.objects.filter(**{path: conversation.pk}).update(**{name: F(name) - by for name in times})
