"""Asks for a proposal, and writes it in the background."""

from datetime import datetime
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from conversations.alarms import report_bug
from conversations.models import Inbox, Turn
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from scenarios.llm.completion import Usage
from scenarios.models import Scenario
from workbench.improvements.cases import Cause
from workbench.improvements.causes import find_cause
from workbench.improvements.proposals.articles import suggest_staff_answer, verify_article
from workbench.improvements.proposals.material import Material, material_for_cause, material_for_wish
from workbench.improvements.proposals.notes import Note, NoteKind
from workbench.improvements.proposals.prompt import build_prompt, build_schema, parse_suggestion
from workbench.improvements.proposals.verification import Verified, verify_suggestion
from workbench.model_requests import JsonRequest, ask_for_json
from workbench.models.proposal import Proposal
from workbench.models.suggestion import Problem

PROPOSAL_JOB = "write_proposal"
State = Proposal.State
_UNDER_WAY = (State.QUEUED, State.WRITING)


def register_jobs() -> None:
    JOB_KINDS.register(PROPOSAL_JOB, JobKind("agents", _write, _give_up))


def request_proposal(
    inbox: Inbox, *, cause_key: str = "", wish: str = "", scenario: Scenario | None = None, by: User, now: datetime
) -> Proposal:
    """For a cause, or for a wish about a scenario. Asking while the same is under way costs no second call."""
    wanted: dict[str, Any] = {"inbox": inbox, "cause_key": cause_key, "wish": wish, "scenario": scenario}
    with write_transaction():
        Inbox.objects.select_for_update(no_key=True).get(pk=inbox.pk)  # Two taps at once take turns.
        if same := Proposal.objects.filter(**wanted, state__in=_UNDER_WAY).first():
            return same
        proposal = Proposal.objects.create(**wanted, asked_by=by, created_at=now, updated_at=now)
        schedule(PROPOSAL_JOB, proposal.pk, at=now)
    return proposal


def propose_staff_answer(cause: Cause, *, by: User, now: datetime) -> Proposal:
    """An article from what staff answered, with no model."""
    material, notes = material_for_cause(cause, now=now), list[Note]()
    change = verify_article(suggest_staff_answer(material), material, notes)
    proposal = Proposal(inbox=cause.inbox, cause_key=cause.key, asked_by=by, created_at=now, updated_at=now)
    with write_transaction():
        _store(proposal, Verified(change, notes=notes), material)
    return proposal


def _write(lease: Lease) -> None:
    with write_transaction():
        if not (lease.is_held() and _unfinished(lease).update(state=State.WRITING)):
            return
        proposal = _unfinished(lease).select_related("inbox", "scenario").get()
    material = _read_material(proposal)
    verified = _ask(proposal, material) if material else Verified(notes=[Note(NoteKind.GONE)])
    with write_transaction():
        if lease.is_held() and _unfinished(lease).select_for_update(no_key=True).first():
            proposal.updated_at = timezone.now()
            _store(proposal, verified, material)
            if proposal.state == State.READY:
                _discard_earlier(proposal)


def _read_material(proposal: Proposal) -> Material | None:
    if proposal.wish and proposal.scenario:
        return material_for_wish(proposal.inbox, proposal.scenario, proposal.wish)
    cause = find_cause(proposal.inbox, proposal.cause_key, now=timezone.now())
    return material_for_cause(cause, now=timezone.now()) if cause else None


def _ask(proposal: Proposal, material: Material) -> Verified:
    """Sets the proposal's model, tokens and problem, without saving it."""

    def record(usage: Usage) -> None:
        proposal.prompt_tokens += usage.input_tokens
        proposal.completion_tokens += usage.output_tokens

    request = JsonRequest(partial(build_prompt, material), build_schema(material), parse_suggestion, record)
    answer = ask_for_json(proposal.inbox, request)
    proposal.model, proposal.problem, proposal.detail = answer.model, answer.problem, answer.detail
    return verify_suggestion(answer.parsed, material) if answer.parsed else Verified()


def _store(proposal: Proposal, verified: Verified, material: Material | None) -> None:
    cases = material.cause.cases if material and material.cause else ()
    wanted = {case.turn_id for case in cases}
    turn_ids = list(Turn.objects.filter(pk__in=wanted).values_list("pk", flat=True))
    if len(turn_ids) < len(wanted):  # A conversation was erased while the model wrote.
        verified, proposal.detail = Verified(notes=[Note(NoteKind.GONE)]), ""
    proposal.change, proposal.reason, proposal.notes = verified.change, verified.reason, verified.notes
    proposal.state = State.READY if verified.change else State.EMPTY
    proposal.save()
    proposal.turns.set(turn_ids)


def _discard_earlier(proposal: Proposal) -> None:
    """Those that a model wrote for the same request, unless staff have edited them."""
    same = Proposal.objects.filter(inbox=proposal.inbox_id, cause_key=proposal.cause_key, wish=proposal.wish)
    same = same.filter(scenario=proposal.scenario_id) if proposal.wish else same
    same.filter(state=State.READY, pk__lt=proposal.pk).exclude(model="").update(state=State.DISCARDED)


def _give_up(lease: Lease, error: Exception) -> None:
    report_bug(PROPOSAL_JOB, error, now=timezone.now())
    with write_transaction():
        if lease.is_held():
            _unfinished(lease).update(state=State.EMPTY, problem=Problem.BUG)


def _unfinished(lease: Lease) -> Any:
    return Proposal.objects.filter(pk=lease.subject_id, state__in=_UNDER_WAY)
