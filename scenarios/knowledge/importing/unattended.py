"""Imports with no preview, for the command and the API: one call plans, applies and reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from plumbing.database import write_transaction
from plumbing.documents.blocks import Grid
from plumbing.sites.pages import Page
from scenarios.knowledge.changes import lock_bases
from scenarios.knowledge.importing.conflicts import conflicts_of_import
from scenarios.knowledge.importing.source_names import find_source
from scenarios.knowledge.importing.sources import SourcePlan, import_source
from scenarios.models import KnowledgeBase

DATE_ORDERS = ("day_first", "month_first")


@dataclass(frozen=True)
class ImportOptions:
    dry_run: bool = False
    overwrite_edits: bool = False
    keep_in_step: bool | None = None  # None leaves a known source as it is.
    date_order: str = ""


@dataclass
class ImportReport:
    """The names of articles and rows, and sentences."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    kept_edits: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    contradictions: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # With any, nothing was imported.


def base_with_slug(slug: str) -> KnowledgeBase:
    """The stored one, or else a new one, which is not saved. Raises `ValidationError` for what is no slug."""
    new = KnowledgeBase(slug=slug, name=slug)
    new.clean_fields()
    return KnowledgeBase.objects.filter(slug=slug).first() or new


def import_unattended(
    base: KnowledgeBase, pages: Sequence[Page], options: ImportOptions, *, name: str, url: str, now: datetime
) -> ImportReport:
    """An unsaved base is saved too. A dry run, or one with problems, is rolled back."""
    if spellings := _open_spellings(pages):
        return ImportReport(problems=[f"The file's accents are unclear. Give --encoding, or `encoding`: {spellings}."])
    with write_transaction(may_be_slow=True), transaction.atomic():
        if base.pk is None:
            base.save()
        lock_bases([base.pk])
        plan, _change = import_source(
            base,
            find_source(base, name=name, url=url),
            pages,
            author=None,
            now=now,
            name=name,
            overwrite_edits=options.overwrite_edits,
            keep_in_step=options.keep_in_step,
            date_order=options.date_order,
        )
        problems = _problems(plan, pages)
        report = ImportReport(notices=plan.notices, problems=problems) if problems else _report(base, plan, now)
        transaction.set_rollback(options.dry_run or bool(problems))
    return report


def _problems(plan: SourcePlan, pages: Sequence[Page]) -> list[str]:
    questions = (question for reading in plan.readings for question in reading.questions.asked)
    if any(question.field.endswith(".date_order") and not question.answer for question in questions):
        return [
            f"A date such as 01/02/2030 is unclear. Give --date-order, or `date_order`: {' or '.join(DATE_ORDERS)}."
        ]
    if plan.removed and any(page.may_work_later for page in pages):
        return ["Some pages could not be read, and what would be removed may be on them or linked from them."]
    return plan.problems


def _report(base: KnowledgeBase, plan: SourcePlan, now: datetime) -> ImportReport:
    conflicts = conflicts_of_import(base, plan.edits, among=KnowledgeBase.objects.all(), today=timezone.localdate(now))
    return ImportReport(
        added=[difference.name for difference in plan.added],
        changed=[difference.name for difference in plan.changed],
        removed=[difference.name for difference in plan.removed],
        unchanged=plan.unchanged,
        kept_edits=[outcome.name for outcome in plan.kept_edits],
        notices=plan.notices,
        contradictions=[str(conflict) for kind in conflicts for conflict in kind],
    )


def _open_spellings(pages: Sequence[Page]) -> str:
    """The encodings that a file may be in, each with a sample, if someone has to choose."""
    sheets = (
        block.sheet for page in pages if not page.url for block in page.document.blocks if isinstance(block, Grid)
    )
    spellings = next((sheet.spellings for sheet in sheets if not sheet.encoding), {})
    return ", ".join(f"{encoding} (“{sample}”)" for encoding, sample in spellings.items())
