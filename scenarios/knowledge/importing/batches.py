"""Plans and confirms the imports that were sent together. One that cannot be imported does not hold up the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from plumbing.documents.blocks import Grid
from plumbing.sites.pages import Page
from scenarios.knowledge.changes import lock_bases
from scenarios.knowledge.edits import Edit
from scenarios.knowledge.importing.pending import pages_of
from scenarios.knowledge.importing.pieces import BODY, Holdings, short_digest
from scenarios.knowledge.importing.plan import Plan, PlanChanged, import_knowledge
from scenarios.knowledge.importing.questions import Question
from scenarios.knowledge.importing.source_names import older_copy
from scenarios.knowledge.importing.sources import SourcePlan, plan_source, record_result
from scenarios.models import KnowledgeBase, KnowledgeChange, KnowledgeImport, KnowledgeSource

NEW_SOURCE = "new"


@dataclass
class PlannedImport:
    pending: KnowledgeImport
    source: KnowledgeSource  # The one that it replaces, or its own.
    plan: SourcePlan
    questions: list[Question] = field(default_factory=list)  # About the whole file.


@dataclass
class BatchPlan(Plan):
    imports: list[PlannedImport] = field(default_factory=list)

    @property
    def ready(self) -> list[PlannedImport]:
        return [each for each in self.imports if not each.plan.problems]

    @property
    def has_news(self) -> bool:
        return any(each.plan.edits or each.plan.outcomes for each in self.ready)

    @property
    def digest(self) -> str:
        """Of all that is offered, so that staff can tick pieces and confirm in one go."""
        offers = [(each.source.pk, [(one.edit, one.staff_did) for one in each.plan.outcomes]) for each in self.ready]
        return short_digest(offers, 64)


def plan_batch(
    base: KnowledgeBase, imports: Sequence[KnowledgeImport], *, may_make: Callable[[list[Edit]], bool] = bool
) -> BatchPlan:
    """`imports` have all been read or have failed. `may_make` says whether the author has the permissions for edits."""
    batch, holdings, sources = BatchPlan(), Holdings.of(base), list(base.sources.in_use())
    for pending in imports:
        if pending.status != KnowledgeImport.Status.READ:
            batch.imports.append(PlannedImport(pending, pending.source, SourcePlan(problems=[pending.error])))
            continue
        # A source is left for the file that has its very name.
        spoken_for = {each.source.name for each in imports if each.source.name != pending.source.name}
        planned = _plan_import(base, pending, sources, spoken_for, holdings)
        if planned.plan.edits and not may_make(planned.plan.edits):
            planned.plan.problems.append(_("You do not have the permission to make all of these changes."))
        batch.imports.append(planned)
        sources = [source for source in sources if source != planned.source]
        if not planned.plan.problems:
            holdings.edits += planned.plan.edits
            batch.include(planned.plan)
    batch.edits = holdings.edits
    return batch


def confirm_batch(
    base: KnowledgeBase,
    imports: Sequence[KnowledgeImport],
    *,
    digest: str,
    author: Any,
    now: datetime,
    may_make: Callable[[list[Edit]], bool] = bool,
) -> KnowledgeChange | None:
    """Imports those that have no problem, as one change, and leaves the rest. Raises `PlanChanged`."""
    with write_transaction(may_be_slow=True):
        lock_bases([base.pk])
        if KnowledgeImport.objects.filter(pk__in=[each.pk for each in imports]).count() < len(imports):
            raise PlanChanged
        plan = plan_batch(base, imports, may_make=may_make)
        names = ", ".join(str(each.pending) for each in plan.ready if each.plan.edits)
        change = import_knowledge(lambda: plan, digest=digest, base=base, file_name=names, author=author, now=now)
        for each in plan.ready:
            record_result(each.source, content_digest=each.plan.content_digest, now=now)
        KnowledgeImport.objects.filter(pk__in=[each.pending.pk for each in plan.ready]).defer("pages").delete()
    return change


def _plan_import(
    base: KnowledgeBase,
    pending: KnowledgeImport,
    sources: list[KnowledgeSource],
    spoken_for: set[str],
    holdings: Holdings,
) -> PlannedImport:
    pages, choices, new = pages_of(pending), pending.choices, pending.source
    questions = _spelling_questions(pending, pages)
    if questions and not questions[0].answer:
        problem = _("The file does not say how its accents are written. Choose the right spelling below.")
        return PlannedImport(pending, new, SourcePlan(problems=[problem]), questions)

    def planned_as(source: KnowledgeSource) -> SourcePlan:
        return plan_source(
            base,
            source,
            pages,
            overwrite_edits=choices.get("overwrite", ()),
            choices=choices,
            name=new.name,
            keep_in_step=pending.keep_in_step or source.keep_in_step,
            holdings=holdings,
        )

    # An address is part of its source, so only a file can be said to replace another.
    free = [source for source in sources if source.name not in spoken_for]
    guess = None if choices.get("is_pasted") else older_copy(new, free)
    offered = {str(source.pk): source for source in sources if source == guess or not (source.url or new.url)}
    plan = None
    if not guess:
        plan = planned_as(new)
        guess = next((source for source in offered.values() if _bodies(source.pieces) == _bodies(plan.pieces)), None)
    guessed = str(guess.pk) if guess else NEW_SOURCE
    answer = choices["replaces"] if choices.get("replaces") in (*offered, NEW_SOURCE) else guessed
    if offered:
        newer = _("A newer copy of “%(name)s”")
        options = {NEW_SOURCE: _("Something new")} | {pk: newer % {"name": each} for pk, each in offered.items()}
        questions.append(Question("replaces", _("This is"), options, answer, guessed))
    source = offered.get(answer, new)
    return PlannedImport(pending, source, plan if plan and source is new else planned_as(source), questions)


def _bodies(pieces: dict[str, str]) -> list[list[str]]:
    """By which the same file is known under another name."""
    return sorted(digests.split()[BODY : BODY + 1] for digests in pieces.values())


def _spelling_questions(pending: KnowledgeImport, pages: Sequence[Page]) -> list[Question]:
    sheets = (block.sheet for page in pages for block in page.document.blocks if isinstance(block, Grid))
    if not (pending.file_id and (sheet := next((sheet for sheet in sheets if sheet.spellings), None))):
        return []
    options = sheet.spellings if sheet.encoding else {"": _("Choose…"), **sheet.spellings}
    return [Question("encoding", _("Which is spelled right?"), options, sheet.encoding, sheet.encoding)]
