"""Raises, clears and lists alarms: the faults that an administrator must hear of."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.db.models import Case, Model, OuterRef, Q, QuerySet, Subquery, When
from django.utils.translation import gettext as _

from conversations.models import Agent, Alarm, Inbox
from plumbing.database import write_transaction
from plumbing.jobs.workers import command_to_work_on, queues_without_a_worker, work_is_late
from plumbing.outages import storage_problem
from plumbing.prepared import prepared
from plumbing.registry import Registry
from plumbing.text import storable
from scenarios.models import CustomTool, KnowledgeBase, Provider
from scenarios.tools.definitions import TOOLS

logger = logging.getLogger(__name__)

# By kind of alarm, the model of its subjects, where that is in a package above this one.
ALARM_SUBJECTS: Registry[type[Model]] = Registry()

_is_muted = ContextVar("alarms_muted", default=False)


@contextmanager
def alarms_muted(is_muted: bool) -> Iterator[None]:
    """While muted, this thread raises no alarm but for a bug."""
    token = _is_muted.set(is_muted)
    try:
        yield
    finally:
        _is_muted.reset(token)


def raise_alarm(kind: Alarm.Kind, subject: str, detail: str, *, now: datetime) -> None:
    if _is_muted.get() and kind != Alarm.Kind.BUG:
        return
    latest = {"detail": storable(detail), "seen_at": now}
    with write_transaction():
        # Others may raise it and clear it at this very moment, which `update_or_create` would not survive.
        if is_new := not Alarm.objects.filter(kind=kind, subject=subject, cleared_at=None).update(**latest):
            Alarm.objects.bulk_create(
                [Alarm(kind=kind, subject=subject, raised_at=now, **latest)], ignore_conflicts=True
            )
    if is_new:  # The detail is left out: it is the far end's words, which may quote a message.
        logger.warning("Alarm raised", extra={"fields": {"kind": str(kind), "subject": subject}})


def clear_alarm(kind: str, subject: str, *, now: datetime, is_dismissal: bool = False) -> bool:
    """Says whether it was standing."""
    if was_standing := bool(_read_standing(kind, subject)):  # Nearly always empty, and a read needs no write lock.
        with write_transaction():
            _standing(kind, subject).update(cleared_at=now, was_dismissed=is_dismissal)
        logger.info("Alarm cleared", extra={"fields": {"kind": str(kind), "subject": subject}})
    return was_standing


def report_bug(where: str, error: Exception, *, now: datetime) -> None:
    """Only the type is kept: an exception's text may quote a secret. The log has the traceback."""
    raise_alarm(Alarm.Kind.BUG, where, type(error).__name__, now=now)


def alarms_affecting(inbox_ids: Collection[int] | None) -> QuerySet[Alarm]:
    """Those that these inboxes' customers may feel, or all with None. An internal error may be felt anywhere."""
    if inbox_ids is None:
        return Alarm.objects.all()
    agents = Agent.objects.filter(inboxes__in=inbox_ids)
    providers = Q(agents__in=agents) | Q(fallback_agents__in=agents) | Q(checked_agents__in=agents)
    if agents.filter(kind="llm", provider=None).exists():
        providers |= Q(pk__in=Provider.objects.with_chat_model().values("pk")[:1])
    slugs = Inbox.objects.filter(pk__in=inbox_ids).values("slug")
    tools = CustomTool.objects.filter(Q(inboxes__in=inbox_ids) | Q(server__inboxes__in=inbox_ids))
    return Alarm.objects.filter(
        Q(kind=Alarm.Kind.BUG)
        | Q(kind=Alarm.Kind.TOOL, subject__in=tools.values("slug"))
        | Q(kind=Alarm.Kind.TOOL, subject__in=list(TOOLS))
        | (~Q(kind__in=Alarm.NOT_ABOUT_AN_INBOX) & Q(subject__in=slugs))
        | Q(kind=Alarm.Kind.SOURCE, subject__in=KnowledgeBase.objects.filter(inboxes__in=inbox_ids).values("slug"))
        | Q(kind=Alarm.Kind.AGENT, subject__in=agents.values("slug"))
        | Q(kind__in=Alarm.ABOUT_A_PROVIDER, subject__in=Provider.objects.filter(providers).values("slug"))
    )


def with_subject_names(alarms: QuerySet[Alarm]) -> QuerySet[Alarm]:
    """Adds `subject_name`, so that staff read a name instead of a slug."""
    subjects: list[tuple[Q, type[Model]]] = [
        (~Q(kind__in=Alarm.NOT_ABOUT_AN_INBOX), Inbox),
        (Q(kind__in=Alarm.ABOUT_A_PROVIDER), Provider),
        (Q(kind=Alarm.Kind.AGENT), Agent),
        *((Q(kind=kind), model) for kind, model in ALARM_SUBJECTS.items()),
    ]
    names = (
        When(kinds, then=Subquery(model._default_manager.filter(slug=OuterRef("subject")).values("name")))
        for kinds, model in subjects
    )
    return alarms.annotate(subject_name=Case(*names))


def work_problem(*, now: datetime) -> str:
    """Why customers are not being answered, if they are not. Worked out afresh, since a dead worker raises nothing."""
    if problem := storage_problem():
        return problem
    if idle := queues_without_a_worker(now=now):
        return _(
            "No worker is running, so the bot is answering nobody. "
            "Tell whoever looks after Roteiro to start “%(command)s”."
        ) % {"command": command_to_work_on(idle)}
    if work_is_late(now=now):
        return _("Work is piling up, and customers are waiting longer than they should.")
    return ""


def _standing(kind: str, subject: str) -> QuerySet[Alarm]:
    return Alarm.objects.filter(kind=kind, subject=subject, cleared_at=None)


_read_standing = prepared(_standing)
