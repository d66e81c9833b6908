"""Updates a source from its address with nobody watching, unless the result needs a person's look."""

from collections.abc import Sequence
from datetime import datetime

from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from plumbing.documents.blocks import DocumentError
from plumbing.sites.pages import Page, content_digest
from plumbing.url_secrets import mask_url
from scenarios.knowledge.changes import lock_bases, state_of
from scenarios.knowledge.edits import State
from scenarios.knowledge.importing.sources import SourcePlan, import_source, language_of, plan_source, record_result
from scenarios.models import Article, KnowledgeSource, Table

_LARGEST_LOSS = 0.5  # Of the text that came from the source.


def update_source(source: KnowledgeSource, *, now: datetime) -> None:
    """Why nothing was changed, if it should have been, is left in the source's `error`."""
    from plumbing.sites.fetching import fetch_documents  # Slow to import.

    pages, error = [], ""
    try:
        pages = fetch_documents(source.url, language=language_of(source.knowledge_base))
    except DocumentError as failure:
        error = str(failure)
    with write_transaction(may_be_slow=True):
        lock_bases([source.knowledge_base_id])
        # Staff may have switched it off, or imported a newer copy, during the fetch.
        still_due = KnowledgeSource.objects.in_use().filter(keep_in_step=True, checked_at=source.checked_at)
        if not (current := still_due.filter(pk=source.pk).first()):
            return
        # What is as it was last time is not applied again, so an Undo stands until the source changes.
        if error or content_digest(pages) == current.content_digest:
            record_result(current, error=error, now=now)
            return
        plan = plan_source(current.knowledge_base, current, pages)
        if error := _reason_to_hold(current, pages, plan):
            record_result(current, error=error, now=now)
        elif any(outcome.is_taken for outcome in plan.outcomes):
            import_source(current.knowledge_base, current, pages, author=None, now=now)
        else:
            record_result(current, content_digest=plan.content_digest, now=now)


def _reason_to_hold(source: KnowledgeSource, pages: Sequence[Page], plan: SourcePlan) -> str:
    own = [state_of(row) for model in (Article, Table) for row in model.objects.filter(source=source)]
    places = {state["source_place"] for state in own}
    # A link that was always broken, or a scan, is no failure of today's.
    if failed := [page for page in pages if page.may_work_later or (page.has_failed and mask_url(page.url) in places)]:
        return failed[0].document.notices[-1]
    if plan.problems:
        return plan.problems[0]
    edits = [edit for edit in plan.edits if edit["model"] != "knowledgesource"]
    if any(edit["before"] and edit["before"].get("source_id") != source.pk for edit in edits):
        return _("It would change something that did not come from it.")
    loss = sum(max(_size(edit["before"]) - _size(edit["after"]), 0) for edit in edits)
    if loss > _LARGEST_LOSS * sum(map(_size, own)):
        return _("More than half of what came from it is no longer there.")
    return ""


def _size(state: State | None) -> int:
    if state is None:
        return 0
    return sum(len(cell) for row in state["rows"] for cell in row["cells"]) if "rows" in state else len(state["answer"])
