"""Accepts a proposal: saves it as a draft, publishes it or starts an A/B test, through the usual functions."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import formats
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from conversations.models import Experiment
from plumbing.access import allowed_inbox_ids, may_affect
from plumbing.database import write_transaction
from scenarios.admin.knowledge.access import changeable_bases
from scenarios.editing import lock_scenario, save_draft
from scenarios.knowledge.changes import lock_bases
from scenarios.knowledge.editing import save_article
from scenarios.models import Article, KnowledgeChange, Scenario
from scenarios.publishing import content_digest
from workbench.access import may_change_what_is_live
from workbench.experiments.start_page import create_and_start
from workbench.experiments.under_test import open_experiments
from workbench.improvements.changes import fit_fields
from workbench.improvements.replay.report import build_replay_report
from workbench.improvements.replay.target import Target, find_target
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import RehearsalRun
from workbench.publishing.action import publish_draft
from workbench.rehearsals.drafts import ReasonNeeded
from workbench.teaching.answers import TO_MAKE_A_BASE, create_base


class Way(StrEnum):
    PUBLISH = "publish"
    EXPERIMENT = "experiment"
    DRAFT = "draft"


class AlreadySettled(Exception):
    """The proposal has been accepted or discarded, perhaps by the same tap."""


@dataclass(frozen=True)
class Offer:
    ways: list[Way] = field(default_factory=list)
    note: str = ""  # Why there are no more.


@dataclass(frozen=True)
class Acceptance:
    way: Way  # `DRAFT`, whatever was asked, if the rehearsals have not passed.
    scenario: Scenario | None = None
    experiment: Experiment | None = None
    knowledge_change: KnowledgeChange | None = None


def find_offer(target: Target, user: Any) -> Offer:
    """The ways that make sense for this change, and that this person may take."""
    if target.article:
        if _may_save_article(target, user):
            return Offer([Way.PUBLISH])
        return Offer(note=_("An article has no draft, so this waits here for a publisher to approve it."))
    assert target.scenario is not None
    saved = Scenario.objects.get(pk=target.scenario.pk)
    if not (user.has_perm("scenarios.change_scenario") and may_affect(user, [one.pk for one in target.inboxes])):
        return Offer(note=_("This waits here for someone who may edit the scenario."))
    if not may_change_what_is_live(user, saved):
        return Offer([Way.DRAFT], _("Customers meet a draft only once a publisher has published it."))
    if target.includes_draft or (saved.has_unpublished_changes and saved.content() != target.scenario.content()):
        note = _("This scenario has other unpublished changes. Add this one to its draft, then review them together.")
        return Offer([Way.DRAFT], note)
    if open_experiments(saved):
        return Offer([Way.DRAFT], _("This scenario is in an experiment. Publish the draft once that has ended."))
    # An experiment routes both arms by A's triggers, and an agent with no model reads no instructions.
    is_testable = set(target.change.fields) == {"instructions"} and target.inbox.agent.kind != "faq"
    if is_testable and saved.enabled and target.inbox in target.inboxes:
        return Offer([Way.PUBLISH, Way.EXPERIMENT, Way.DRAFT])
    return Offer([Way.PUBLISH, Way.DRAFT])


def accept_proposal(
    proposal: Proposal, way: Way, *, digest: str, is_deliberate: bool, now: datetime, by: Any
) -> Acceptance:
    """`digest` is the `Target`'s that the person saw. Unless its trial was clean, they must say that they mean it.

    Raises `AlreadySettled`, `OutOfDate`, `PermissionDenied` or `ValidationError`, and then changes nothing.
    """
    with write_transaction():
        ready = Proposal.objects.select_for_update(no_key=True).filter(pk=proposal.pk, state=Proposal.State.READY)
        if (held := ready.first()) is None:
            raise AlreadySettled
        change = held.change
        if change.article:
            lock_bases([change.article.base_id] if change.article.base_id else [])
        elif change.scenario_id:
            lock_scenario(change.scenario_id)
        target = find_target(held)
        if not (offer := find_offer(target, by)).ways:
            raise PermissionDenied
        if way not in offer.ways:
            raise ValidationError(offer.note or _("This change cannot be tested in an experiment."))
        if digest != target.digest:
            raise ValidationError(_("It was edited after you opened this page. Check it again."))
        report = build_replay_report(held, target, now=now)
        if not (is_deliberate or (report and report.is_clean)):
            raise ValidationError(_("Try it first, or tick the box to go ahead anyway."))
        Proposal.objects.filter(pk=held.pk).update(state=Proposal.State.ACCEPTED)
        if target.article:
            return Acceptance(way, knowledge_change=_save_article(target, target.article, now, by))
        draft = _save_draft(target, now, by)
        if report and report.run.finished_at:  # Publishing takes it for the draft's own, while its conditions hold.
            RehearsalRun.objects.filter(pk=report.run.pk).update(scenario=draft)
        with suppress(ReasonNeeded):
            if way == Way.PUBLISH:
                publish_draft(draft, digest=content_digest(draft), now=now, by=by, note=_("From a proposal"))
                return Acceptance(way, draft)
            if way == Way.EXPERIMENT:
                return Acceptance(way, draft, _start_experiment(target, draft, now, by))
        return Acceptance(Way.DRAFT, draft)


def _may_save_article(target: Target, user: Any) -> bool:
    verb = "change" if target.article and target.article.pk else "add"
    if not user.has_perm(f"scenarios.{verb}_article"):
        return False
    if target.base_id is None:
        return user.has_perms(TO_MAKE_A_BASE)
    return changeable_bases(user).filter(pk=target.base_id).exists()


def _save_article(target: Target, article: Article, now: datetime, by: Any) -> KnowledgeChange | None:
    if target.base_id is None:
        article.knowledge_base = create_base(target.inbox)
    return save_article(article, author=by, now=now)


def _save_draft(target: Target, now: datetime, by: Any) -> Scenario:
    """Merges the change into the draft as it is, so that a colleague's edits stay."""
    draft = lock_scenario(target.change.scenario_id or 0)
    for name, value in fit_fields(target.change, draft).items():
        setattr(draft, name, value)
    draft.full_clean()
    draft.check_variables(allowed_ids=allowed_inbox_ids(by))
    save_draft(draft, now=now, by=by)
    return draft


def _start_experiment(target: Target, draft: Scenario, now: datetime, by: Any) -> Experiment:
    """With the start page's defaults: half of the customers, and the goal of needing no person."""
    today = formats.date_format(now.astimezone(target.inbox.zone).date(), "SHORT_DATE_FORMAT")
    name = f"{Truncator(draft.name).chars(150)}, {today}"
    experiment = Experiment(name=name, inbox=target.inbox, scenario_a=draft, scenario_b=draft)
    experiment.clean()
    create_and_start(experiment, None, digest=content_digest(draft), reason="", now=now, by=by)
    return experiment
