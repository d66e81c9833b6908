"""Examines, in the background, each model that an inbox would have check its replies."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import Any

from django.db.models.signals import post_save
from django.utils import timezone

from conversations.checking.checkers import chosen_checkers, find_examination
from conversations.models import Agent, Inbox
from guardrails.examination.questions import examination_questions, is_answered_correctly
from guardrails.guards import meaning
from guardrails.models import Policy
from guardrails.rules import Mode
from plumbing.database import autocommit_writes, release_connection, write_transaction
from plumbing.http import OutboundError, OutboundTimeout
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from scenarios.llm.checker import plain_asker
from scenarios.llm.completion import UnusableAnswer
from scenarios.models import Examination, Provider
from scenarios.models.examination import model_digest

EXAMINE_JOB = "examine_checkers"

_WHOLE_INSTALLATION = 0  # The job's subject.
_AFTER_A_FAILURE = timedelta(minutes=5)
_MOST_WRONG_ANSWERS = 3  # Wrong answers, after which the rest is not worth paying or waiting for.
_QUESTIONS_AT_ONCE = 2  # A model on one's own machine may have a single slot, which customers need too.


def register_examination_job() -> None:
    JOB_KINDS.register(EXAMINE_JOB, JobKind("agents", _run_pending_examinations))
    for model in (Inbox, Agent, Provider, Policy):
        post_save.connect(_schedule_on_save, sender=model)


def schedule_examinations(*, now: datetime) -> None:
    with autocommit_writes():
        schedule(EXAMINE_JOB, _WHOLE_INSTALLATION, at=now)


def required_examinations(agent: Agent | None = None) -> set[tuple[Provider, str]]:
    """Each provider with the language that it would check, for one agent or for all."""
    related = ("policy", "agent__provider", "agent__checker", "agent__fallback_provider")
    inboxes = [
        inbox for inbox in (agent.inboxes if agent else Inbox.objects).select_related(*related) if _may_check(inbox)
    ]
    return {(provider, inbox.language) for inbox in inboxes for provider in chosen_checkers(inbox.agent)}


def examine_provider(provider: Provider, language: str) -> Examination:
    """Runs an examination, or resumes one that a fault such as a rate limit cut short. Call it in no transaction."""
    questions, earlier = examination_questions(language), find_examination(provider, language)
    unfinished = earlier if earlier and earlier.right is None else Examination(marks=[None] * len(questions))
    marks, outages = unfinished.marks, list[OutboundError]()

    def answer(number: int) -> None:
        """Nonsense is a wrong answer, and so is a second timeout. Any other fault is no answer."""
        if marks[number] is not None or outages or marks.count(False) >= _MOST_WRONG_ANSWERS:
            return
        errors: list[OutboundError] = []
        is_right = is_answered_correctly(questions[number], plain_asker(provider, errors))
        is_too_slow = bool(errors) and isinstance(errors[0], OutboundTimeout) and str(errors[0]) == unfinished.error
        if errors and not (isinstance(errors[0], UnusableAnswer) or is_too_slow):
            outages.append(errors[0])
        else:
            marks[number] = is_right

    release_connection()
    with ThreadPoolExecutor(_QUESTIONS_AT_ONCE) as threads:
        list(threads.map(answer, range(len(questions))))
    if marks.count(False) >= _MOST_WRONG_ANSWERS:
        marks, outages = [mark for mark in marks if mark is not None], []
    outcome = {"digest": model_digest(provider), "marks": marks, "error": str(outages[0]) if outages else ""}
    with write_transaction():
        return Examination.objects.update_or_create(provider=provider, language=language, defaults=outcome)[0]


def _may_check(inbox: Inbox) -> bool:
    if inbox.rules_for(None).mode_of(meaning.NAME) != Mode.OFF:
        return True
    own = Policy.objects.filter(pk__in=inbox.all_scenarios().values("live_version__policy"))
    return any(policy.rules.mode_of(meaning.NAME) != Mode.OFF for policy in own)


def _schedule_on_save(**signal: Any) -> None:
    """Schedules the job, whichever way the row was saved. The job works out which examinations are missing."""
    if Provider.objects.exists():
        schedule_examinations(now=timezone.now())


def _run_pending_examinations(lease: Lease) -> None:
    for provider, language in required_examinations():
        examination = find_examination(provider, language)
        if (examination is None or examination.right is None) and examine_provider(provider, language).right is None:
            schedule_examinations(now=timezone.now() + _AFTER_A_FAILURE)
