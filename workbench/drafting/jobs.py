"""Writes a draft in the background, since a model can take longer than a page may."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from conversations.alarms import report_bug
from conversations.models import Inbox
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from scenarios.tools.catalogue import find_tools
from workbench.drafting.scenario_draft import write_scenario
from workbench.models.suggestion import DraftRequest, Problem

DRAFT_JOB = "write_draft"
Stage = DraftRequest.Stage


def register_jobs() -> None:
    JOB_KINDS.register(DRAFT_JOB, JobKind("agents", _write, _give_up))


def request_draft(
    sentence: str, *, inbox: Inbox | None, language: str, tools: list[str], by: User, now: datetime
) -> DraftRequest:
    """Replaces the person's last request. Asking while the same is under way costs no second call."""
    wanted: dict[str, Any] = {"user": by, "sentence": sentence, "inbox": inbox, "language": language}
    with write_transaction():
        User.objects.select_for_update(no_key=True).get(pk=by.pk)  # Two taps at once take turns.
        if same := DraftRequest.objects.filter(**wanted).exclude(stage=Stage.DONE).first():
            return same
        DraftRequest.objects.filter(user=by).delete()
        asked = DraftRequest.objects.create(**wanted, tools=tools)
        schedule(DRAFT_JOB, asked.pk, at=now)
    return asked


def _write(lease: Lease) -> None:
    asked = DraftRequest.objects.filter(pk=lease.subject_id).first()
    if asked is None or not _advance(lease, stage=Stage.WRITING):
        return
    written = write_scenario(asked.sentence, language=asked.language, tools=find_tools(asked.tools), inbox=asked.inbox)
    _advance(lease, stage=Stage.DONE, result=asdict(written))


def _give_up(lease: Lease, error: Exception) -> None:
    report_bug(DRAFT_JOB, error, now=timezone.now())
    _advance(lease, stage=Stage.DONE, result={"problem": Problem.BUG})


def _advance(lease: Lease, **fields: Any) -> bool:
    with write_transaction():
        unfinished = DraftRequest.objects.filter(pk=lease.subject_id).exclude(stage=Stage.DONE)
        return lease.is_held() and bool(unfinished.update(**fields))
