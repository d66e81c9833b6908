"""The parts of a conversation's page that change while it is open."""

import hashlib
from datetime import datetime
from typing import Any

from django.db.models import Q

from conversations.engine.trials import is_answering
from conversations.models import Attempt, Conversation, Inbox, Turn
from plumbing.access import display_name
from workbench.desk import transcript
from workbench.desk.badges import state_and_reason, wait
from workbench.desk.queue import WAITING, conversations_of
from workbench.desk.speakers import speakers_in_brief


def fingerprint(conversation: Conversation, *, now: datetime) -> str:
    """Changes when the page would. With the minute in it, waits and whatever else is not here are soon fresh too."""
    latest = transcript.newest_first(conversation.pk).values_list("pk", "status", "transcript_due_at")[
        : transcript.PAGE_SIZE
    ]
    running = Attempt.objects.filter(turn__conversation=conversation, turn__status=Turn.Status.OPEN)
    facts = (
        (conversation.state, conversation.triage_reason, conversation.assignee_id, conversation.mode),
        list(latest),
        list(running.values_list("pk", "status")),
        sorted(conversation.labellings.values_list("pk", flat=True)),
        conversation.inbox.channel_type.reply_warning(conversation, now),
        now.replace(second=0, microsecond=0),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def chat_state(conversation: Conversation, user: Any, *, before: int | None, now: datetime) -> dict[str, Any]:
    # Taken first, so that a change made while the rest is read is found by the next poll.
    seen = fingerprint(conversation, now=now)
    page = transcript.read_transcript(conversation, before=before)
    holder = conversation.assignee if conversation.state == Conversation.State.HUMAN else None
    return {
        "conversation": conversation,
        "fingerprint": seen,
        "transcript": page,
        "is_latest_page": before is None,
        "state": state_and_reason(conversation),
        "wait": wait(conversation),
        "awaits_approval": conversation.awaits_approval,
        "is_mine": holder == user,
        "colleague": display_name(holder) if holder and holder != user else "",
        "is_live": conversation.mode == Inbox.Mode.LIVE,
        "is_paused": conversation.mode == Inbox.Mode.PAUSED,
        "is_answering": conversation.state == Conversation.State.BOT and is_answering(conversation.pk),
        "window_warning": conversation.inbox.channel_type.reply_warning(conversation, now),
        "labellings": conversation.labellings.select_related("tag").order_by("pk"),
        "next_waiting": None if conversation.waiting_since else _next_waiting(user),
        **speakers_in_brief(conversation),
    }


def _next_waiting(user: Any) -> Conversation | None:
    """The longest wait that is not a colleague's to end."""
    is_free = Q(state=Conversation.State.TRIAGE) | Q(assignee=None) | Q(assignee=user)
    waiting = conversations_of(user).filter(WAITING, is_free)
    return waiting.select_related("contact").order_by("waiting_since", "pk").first()
