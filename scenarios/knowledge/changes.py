"""Writes each change that staff make to knowledge, and keeps what stood before it so that it can be undone."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from django.core.exceptions import ValidationError

from plumbing.database import write_transaction
from scenarios.knowledge.comparison import titled_rows
from scenarios.knowledge.edits import Edit, State, is_as_stored, state_before, without_common_rows
from scenarios.knowledge.periods import ALWAYS, Period
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import (
    Article,
    KnowledgeBase,
    KnowledgeChange,
    KnowledgeChangeFile,
    KnowledgeFile,
    KnowledgeSource,
    Place,
    Table,
)

KEPT_PER_BASE = 100

Content = Article | Table | KnowledgeFile | Place
Stored = Content | KnowledgeBase | KnowledgeSource
CONTENT_MODELS: tuple[Any, ...] = (Article, Table, KnowledgeFile, Place)

_MODELS: dict[str, Any] = {
    model._meta.model_name or "": model for model in (*CONTENT_MODELS, KnowledgeBase, KnowledgeSource)
}
_FIELDS = {
    "article": ("knowledge_base_id", "question", "answer", "phrasings"),
    "table": ("knowledge_base_id", "name", "description", "columns", "rows"),
    "knowledgefile": ("knowledge_base_id", "title", "description", "file_id"),
    "place": ("knowledge_base_id", "title", "description", "address", "position"),
    "knowledgebase": ("slug", "name"),
    "knowledgesource": ("knowledge_base_id", "name", "is_in_use", "keep_in_step", "pieces", "choices"),
}
_ORIGIN = ("source_id", "source_key", "source_place")


class UndoResult(NamedTuple):
    change: KnowledgeChange | None  # None when nothing could be taken back.
    kept: list[str]  # The names of what was left as it is, since undoing would have destroyed a later change.


def state_of(row: Stored) -> State:
    state = {name: getattr(row, name) for name in _FIELDS[row._meta.model_name or ""]}
    if isinstance(row, KnowledgeBase):
        return state | {"inboxes": sorted(row.inboxes.values_list("pk", flat=True))}
    if isinstance(row, Article | Table) and row.source_id:
        state |= {name: getattr(row, name) for name in _ORIGIN}
    return state | (row.period.as_json() if isinstance(row, Article) else {})


def edit_of(before: Stored | None, after: Stored | None) -> Edit:
    row = before or after
    assert row is not None
    return Edit(
        model=row._meta.model_name or "",
        id=before.pk if before else None,
        before=state_of(before) if before else None,
        after=state_of(after) if after else None,
    )


def verb_of(edit: Edit) -> Literal["add", "change", "delete"]:
    return "add" if edit["before"] is None else "delete" if edit["after"] is None else "change"


def name_of(edit: Edit) -> str:
    state = edit["after"] or edit["before"] or {}
    return state.get("question") or state.get("title") or state["name"]


def lock_bases(base_ids: Iterable[int]) -> None:
    """Changes to one base take turns, so that each records what really stood before it."""
    list(KnowledgeBase.objects.filter(pk__in=set(base_ids)).order_by("pk").select_for_update(no_key=True))


def make_change(
    edits: Sequence[Edit], *, action: KnowledgeChange.Action, subject: str, base_id: int, author: Any, now: datetime
) -> KnowledgeChange | None:
    """Call this in a transaction that holds `lock_bases`. None when the edits change nothing."""
    if not (edits := [edit for edit in edits if edit["before"] != edit["after"]]):
        return None
    for edit in edits:
        _write(edit)
    _outdate_replaced_articles(edits, now)
    history = KnowledgeChange.objects.filter(knowledge_base_id=base_id)
    history.filter(pk__in=list(history.values_list("pk", flat=True)[KEPT_PER_BASE - 1 :])).only("pk").delete()
    stored = list(map(compact_edit, edits))
    change = KnowledgeChange.objects.create(
        knowledge_base_id=base_id, action=action, subject=subject[:500], edits=stored, author=author, made_at=now
    )
    states = [state for edit in edits for state in (edit["before"], edit["after"]) if state]
    source_ids = {edit["id"] for edit in edits if edit["model"] == "knowledgesource"}
    if source_ids := source_ids | {state["source_id"] for state in states if "source_id" in state}:
        change.sources.add(*filter(None, source_ids))
    file_ids = {state.get("file_id") for state in states}
    KnowledgeChangeFile.objects.bulk_create(KnowledgeChangeFile(change=change, file_id=pk) for pk in file_ids if pk)
    return change


def compact_edit(edit: Edit) -> Edit:
    """As it is stored."""
    before, after = edit["before"], edit["after"]
    if edit["model"] == "table" and before and after:
        before, after = without_common_rows(before, after, titled_rows(before), titled_rows(after))
    return Edit(model=edit["model"], id=edit["id"], before=before, after=after)


def undo_change(change_id: int, *, author: Any, now: datetime) -> UndoResult:
    """Puts back whatever still stands as the change left it. This is a change too, and can itself be undone."""
    with write_transaction():
        change = KnowledgeChange.objects.get(pk=change_id)
        # The bases first, since whoever holds them may prune this change. Its own lock serves for a deleted base.
        lock_bases(base_ids_of(change.edits))
        change = KnowledgeChange.objects.select_for_update().filter(pk=change_id).first() or change
        if change.is_undone:
            return UndoResult(None, [])
        edits, kept = _reversible(change.edits[::-1])
        assert change.knowledge_base_id is not None
        undoing = make_change(
            edits,
            action=KnowledgeChange.Action.UNDID,
            subject=change.subject,
            base_id=change.knowledge_base_id,
            author=author,
            now=now,
        )
        if undoing:
            KnowledgeChange.objects.filter(pk=undoing.pk).update(undoes=_unless_pruned(change))
        _mark_undone(change, is_whole=not kept)
    return UndoResult(undoing, kept)


def base_ids_of(edits: Iterable[Edit]) -> set[int]:
    return {
        state.get("knowledge_base_id") or edit["id"] or 0
        for edit in edits
        for state in (edit["before"], edit["after"])
        if state
    }


def _unless_pruned(change: KnowledgeChange) -> KnowledgeChange | None:
    return KnowledgeChange.objects.filter(pk=change.pk).only("pk").first()


def _mark_undone(change: KnowledgeChange, *, is_whole: bool) -> None:
    """Undoing an undo brings back the change that it undid, and so on down."""
    step: KnowledgeChange | None = _unless_pruned(change) if is_whole else None
    is_undone = True
    while step:
        KnowledgeChange.objects.filter(pk=step.pk).update(is_undone=is_undone)
        step, is_undone = step.undoes, not is_undone


def _reversible(edits: Sequence[Edit]) -> tuple[list[Edit], list[str]]:
    current = {
        (name, row.pk): row
        for name, model in _MODELS.items()
        for row in model.objects.in_bulk([edit["id"] for edit in edits if edit["model"] == name]).values()
    }
    bases = set(KnowledgeBase.objects.values_list("pk", flat=True))
    reversals: list[Edit] = []
    kept = []
    for edit in edits:
        row = current.get((edit["model"], edit["id"]))
        state = state_of(row) if row else None
        if is_as_stored(state, edit["before"]):
            continue
        reversal = Edit(model=edit["model"], id=edit["id"], before=state, after=edit["before"])
        if not is_as_stored(state, edit["after"]) or not _has_room(reversal, bases, reversals):
            kept.append(name_of(edit))
            continue
        reversals.append(reversal | {"after": state_before(edit, state)})
        if edit["model"] == "knowledgebase":
            bases.add(edit["id"] or 0)
    return reversals, kept


def _has_room(edit: Edit, bases: set[int], earlier: Sequence[Edit]) -> bool:
    """Whether the things around it still allow it."""
    state = edit["after"]
    if edit["model"] == "knowledgebase":
        contents = (model.objects.filter(knowledge_base=edit["id"]).count() for model in CONTENT_MODELS)
        return state is not None or sum(contents) == sum(each["model"] != "knowledgesource" for each in earlier)
    if state is None:
        return True
    if edit["model"] == "table":
        namesakes = Table.objects.filter(knowledge_base=state["knowledge_base_id"], name=state["name"])
        if namesakes.exclude(pk=edit["id"] or 0).exists():
            return False
    if "title" in state and _MODELS[edit["model"]](pk=edit["id"], **state).has_namesake():
        return False
    return state["knowledge_base_id"] in bases


def _write(edit: Edit) -> None:
    model, state = _MODELS[edit["model"]], edit["after"]
    if state is None:
        model.objects.filter(pk=edit["id"]).delete()
        return
    if model is KnowledgeSource:  # Its address and its last result are no part of a change.
        for source in model.objects.filter(pk=edit["id"] or 0):
            vars(source).update(state)
            source.save(update_fields=state)
        return
    row = model(pk=edit["id"], **{name: value for name, value in state.items() if name != "inboxes"})
    if model is KnowledgeBase:
        _restore_base(row, state["inboxes"])
        edit["after"] = state_of(row)
    else:
        row.save(force_insert=edit["before"] is None)
        edit["id"] = row.pk


def _restore_base(base: Any, inbox_ids: list[int]) -> None:
    try:
        base.validate_unique(exclude=["id"])
    except ValidationError:  # Another has taken its short name.
        base.slug = ""
        base.clean()
    base.save()
    base.inboxes.set(base.inboxes.model.objects.filter(pk__in=inbox_ids))


def _outdate_replaced_articles(edits: Sequence[Edit], now: datetime) -> None:
    """A dated article replaces others with its question, so lookups that quoted those are stale as well."""
    written = [edit["after"] for edit in edits if edit["model"] == "article" and edit["after"]]
    if dated := [state for state in written if Period.from_json(state) != ALWAYS]:
        questions = {normalize_name(state["question"]) for state in dated}
        neighbours = Article.objects.filter(knowledge_base__in={state["knowledge_base_id"] for state in dated})
        for pk, question in neighbours.filter(updated_at__lt=now).values_list("pk", "question"):
            if normalize_name(question) in questions:
                Article.objects.filter(pk=pk).update(updated_at=now)
