"""Prepares suggestions in the background, since a model can take longer than a page may."""

from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from conversations.alarms import report_bug
from conversations.models import Inbox
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from scenarios.editing import lock_scenario
from scenarios.models import Scenario
from scenarios.publishing import content_digest
from workbench.access import accessible_inboxes
from workbench.models.suggestion import Problem, SuggestionRequest
from workbench.triggers.suggestions import inboxes_to_preview, suggest_triggers

SUGGEST_JOB = "suggest_triggers"
Stage = SuggestionRequest.Stage

_KEPT = timedelta(hours=1)
_KEPT_AFTER_A_PROBLEM = timedelta(minutes=2)


def register_jobs() -> None:
    JOB_KINDS.register(SUGGEST_JOB, JobKind("agents", _prepare, _give_up))


def current_request(scenario: Scenario, *, by: User, now: datetime) -> SuggestionRequest | None:
    """The request under way, or a recently answered one about the draft as it still is."""
    asked = SuggestionRequest.objects.filter(scenario=scenario, user=by, digest=content_digest(scenario)).first()
    if asked is None or asked.stage != Stage.DONE:
        return asked
    kept = _KEPT_AFTER_A_PROBLEM if asked.result["problem"] else _KEPT
    return asked if now < asked.updated_at + kept else None


def request_suggestions(scenario: Scenario, *, inbox: Inbox | None, by: User, now: datetime) -> None:
    """Replaces the person's last answer. Asking while the same is under way costs no second call."""
    with write_transaction():
        draft = lock_scenario(scenario.pk)
        if (asked := current_request(draft, by=by, now=now)) and asked.stage != Stage.DONE:
            return
        SuggestionRequest.objects.filter(scenario=draft, user=by).delete()
        asked = SuggestionRequest.objects.create(
            scenario=draft, user=by, inbox=inbox, digest=content_digest(draft), updated_at=now
        )
        schedule(SUGGEST_JOB, asked.pk, at=now)


def _prepare(lease: Lease) -> None:
    asked = SuggestionRequest.objects.filter(pk=lease.subject_id).first()
    if asked is None or not _advance(lease, stage=Stage.ASKING):
        return
    found = suggest_triggers(
        asked.scenario,
        inbox=asked.inbox,
        inboxes=inboxes_to_preview(asked.scenario, accessible_inboxes(asked.user)),
        now=timezone.now(),
        on_answer=lambda: _advance(lease, stage=Stage.MEASURING),
    )
    _advance(lease, stage=Stage.DONE, result=found)


def _give_up(lease: Lease, error: Exception) -> None:
    report_bug(SUGGEST_JOB, error, now=timezone.now())
    _advance(lease, stage=Stage.DONE, result={"keywords": [], "examples": [], "problem": Problem.BUG})


def _advance(lease: Lease, **fields: Any) -> bool:
    with write_transaction():
        unfinished = SuggestionRequest.objects.filter(pk=lease.subject_id).exclude(stage=Stage.DONE)
        return lease.is_held() and bool(unfinished.update(updated_at=timezone.now(), **fields))
