"""Plans the import of one source: its documents become pieces, which replace those of its older copy."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from guardrails.languages import get_language, guess_language
from plumbing.database import write_transaction
from plumbing.documents.blocks import Grid
from plumbing.documents.reader import read_document
from plumbing.file_formats import Format, detect_format
from plumbing.sites.pages import Page, content_digest
from plumbing.text import fold
from plumbing.url_secrets import mask_url
from scenarios.knowledge.changes import edit_of, lock_bases
from scenarios.knowledge.importing.articles import MOST_ARTICLES
from scenarios.knowledge.importing.grids import Reading, Setting, read_grid
from scenarios.knowledge.importing.merging import Merge, Outcome, unused_name
from scenarios.knowledge.importing.pieces import Holdings, Piece, piece_key
from scenarios.knowledge.importing.plan import Plan, import_knowledge
from scenarios.knowledge.importing.questions import Answers
from scenarios.knowledge.importing.sections import Passage, find_passages, numbered
from scenarios.knowledge.importing.source_names import title_of_file
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, KnowledgeSource
from scenarios.text.languages import language_of_headings


@dataclass
class SourcePlan(Plan):
    outcomes: list[Outcome] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    content_digest: str = ""
    pieces: dict[str, str] = field(default_factory=dict)  # As the source would record them.

    @property
    def doubts(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.staff_did]

    @property
    def plain_outcomes(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.staff_did]

    @property
    def kept_edits(self) -> list[Outcome]:
        """What staff edited or deleted, and the import leaves as it is."""
        return [outcome for outcome in self.doubts if not outcome.is_taken]


def language_of(base: KnowledgeBase, documents: Sequence[Page] = ()) -> str:
    """That of the customers who will read it. Until the base has an inbox, the documents' own words suggest it."""
    language = base.inboxes.values_list("language", flat=True).first() if base.pk else None
    staffs = translation.get_language() or settings.LANGUAGE_CODE
    if language or not documents:
        return language or staffs
    blocks = documents[0].document.blocks[:50]
    prose = [block.text for block in blocks if not isinstance(block, Grid)]
    lines = (line for block in blocks if isinstance(block, Grid) for line in block.sheet.lines[:5])
    cells = [text for line in lines for text in line.texts]
    expected = language_of_headings(cells, get_language(staffs).code)
    return guess_language(fold(" ".join([*prose, *cells])), get_language(expected)).code


def read_file_for(base: KnowledgeBase, content: bytes, **options: Any) -> list[Page]:
    """`options` are those of `read_document`. A workbook is read again if its words show how to spell its numbers."""
    assumed = language_of(base)
    pages = [Page("", read_document(content, language=assumed, **options))]
    own = language_of(base, pages)
    if get_language(own) is not get_language(assumed) and detect_format(content) == Format.WORKBOOK:
        return [Page("", read_document(content, language=own, **options))]
    return pages


def plan_source(
    base: KnowledgeBase,
    source: KnowledgeSource,
    documents: Sequence[Page],
    *,
    overwrite_edits: bool | Collection[str] = False,
    choices: Mapping[str, Any] | None = None,
    name: str = "",
    keep_in_step: bool | None = None,
    date_order: str = "",
    holdings: Holdings | None = None,
) -> SourcePlan:
    """It writes nothing. The base and the source may be unsaved, unless the plan is to be carried out.

    `overwrite_edits` may list the keys of some outcomes. `choices` are staff's answers, and are None where nobody sees
    a preview. `name` and `keep_in_step` are the source's from now on.
    """
    holdings, name = holdings or Holdings.of(base), name or source.name
    rows = holdings.untouched()
    own = {row.source_key: row for row in rows if source.pk and row.source_id == source.pk}
    setting = Setting(
        base=base,
        language=language_of(base, documents),
        answers=Answers({**source.choices, **(choices or {})}, date_order=date_order),
        own=own,
        others=[row for row in rows if not source.pk or row.source_id != source.pk],
        is_previewed=choices is not None,
    )
    plan = SourcePlan(notices=list(dict.fromkeys(notice for page in documents for notice in page.document.notices)))
    plan.content_digest = content_digest(documents) if source.url else ""
    pieces = _read_pieces(plan, documents, name if source.url else title_of_file(name), setting)
    if plan.problems:
        return plan
    merge = Merge(
        source,
        own,
        table_names=holdings.table_names(),
        overwrite=overwrite_edits,
        leave_out=(choices or {}).get("leave_out", ()),
        is_previewed=setting.is_previewed,
    )
    merge.merge(pieces, unread={mask_url(page.url) for page in documents if page.has_failed})
    for article in (article for reading in plan.readings for article in reading.removed):
        merge.remove_other(article)
    plan.outcomes, plan.edits, plan.unchanged, plan.pieces = merge.outcomes, merge.edits, merge.unchanged, merge.taken
    for outcome in filter(lambda outcome: outcome.is_taken, merge.outcomes):
        plan.include(outcome.comparison)

    after = copy(source)
    after.keep_in_step = bool(source.url) and (source.keep_in_step if keep_in_step is None else keep_in_step)
    after.pieces, after.choices = merge.taken, setting.answers.corrections
    is_different = (after.keep_in_step, after.pieces) != (source.keep_in_step, source.pieces)
    if (plan.edits or (is_different and (source.is_in_use or after.keep_in_step))) and (
        source.is_in_use or after.pieces or after.keep_in_step
    ):
        others = base.sources.in_use().exclude(pk=source.pk or 0).values_list("name", flat=True) if base.pk else []
        after.name, after.is_in_use = unused_name(name, list(map(normalize_name, others))), True
        if (edit := edit_of(source, after))["before"] != edit["after"]:
            plan.edits.append(edit)
    return plan


def import_source(
    base: KnowledgeBase,
    source: KnowledgeSource,
    documents: Sequence[Page],
    *,
    author: Any,
    now: datetime,
    **options: Any,
) -> tuple[SourcePlan, KnowledgeChange | None]:
    """Imports with no preview, unless the plan has problems. `options` are those of `plan_source`."""
    with write_transaction(may_be_slow=True):
        lock_bases([base.pk])
        if source.pk:
            source.refresh_from_db()
        else:
            source.save()
        plan = plan_source(base, source, documents, **options)
        change = None
        if not plan.problems:
            file_name = options.get("name") or source.name
            change = import_knowledge(
                lambda: plan, digest=plan.digest, base=base, file_name=file_name, author=author, now=now
            )
        record_result(source, error=" ".join(plan.problems[:1]), content_digest=plan.content_digest, now=now)
        source.refresh_from_db()
    return plan, change


def record_result(source: KnowledgeSource, *, error: str = "", content_digest: str = "", now: datetime) -> None:
    source.checked_at, source.error = now, error
    if content_digest and not error:
        source.content_digest = content_digest
    source.save(update_fields=["checked_at", "error", "content_digest"])


def _read_pieces(plan: SourcePlan, documents: Sequence[Page], name: str, setting: Setting) -> list[Piece]:
    passages: list[Passage] = []
    for page in documents:
        address = mask_url(page.url) if len(documents) > 1 else ""
        passages += find_passages(page.document, name=name, address=address, language=setting.language)
    grids = [passage for passage in numbered(passages) if passage.sheet and passage.sheet.lines]
    plan.readings = [reading for grid in grids for reading in read_grid(grid, setting, is_alone=len(grids) == 1)]
    texts = [*(each for each in passages if not each.sheet), *(text for each in plan.readings for text in each.texts)]
    pieces = [
        Piece(
            piece_key(Article, text.key),
            Article(knowledge_base=setting.base, question=text.title, answer=text.text),
            text.place,
        )
        for text in numbered(texts)
    ]
    keys = {piece.key for piece in pieces}
    for reading in plan.readings:
        label = f"{reading.title}: " if len(plan.readings) > 1 else ""
        plan.problems += [label + problem for problem in reading.problems]
        plan.notices += [label + notice for notice in reading.notices]
        for piece in reading.pieces:
            while piece.key in keys:  # Two sheets may have the same question.
                piece.key = piece_key(type(piece.row), piece.key)
            keys.add(piece.key)
            pieces.append(piece)
    if sum(isinstance(piece.row, Article) for piece in pieces) > MOST_ARTICLES:
        plan.problems.append(_("A file may hold up to %(limit)s articles.") % {"limit": MOST_ARTICLES})
    if not pieces and not plan.problems:
        plan.problems.append(_("There is nothing to import in it."))
    return pieces
