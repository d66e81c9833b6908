"""Saves and deletes bases and their contents. Each returns the change to undo, or None if nothing was different."""

from copy import copy
from datetime import datetime
from typing import Any

from plumbing.database import write_transaction
from scenarios.knowledge.changes import CONTENT_MODELS, Content, Stored, edit_of, lock_bases, make_change
from scenarios.knowledge.edits import Edit
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, KnowledgeFile, KnowledgeSource, Place, Table
from scenarios.models.table import validate_grid


def save_article(article: Article, *, author: Any, now: datetime) -> KnowledgeChange | None:
    """Takes a new or an edited article. Raises `ValidationError`."""
    article.full_clean()
    return _save(article, author, now)


def save_table(table: Table, *, author: Any, now: datetime) -> KnowledgeChange | None:
    """Takes a new or an edited table. Raises `ValidationError`."""
    table.full_clean()
    validate_grid(table.columns, table.read_rows())
    return _save(table, author, now)


def save_sendable(row: KnowledgeFile | Place, *, author: Any, now: datetime) -> KnowledgeChange | None:
    """Takes a new or an edited file or place. Raises `ValidationError`."""
    row.full_clean()
    return _save(row, author, now)


def delete_knowledge(row: Stored, *, author: Any, now: datetime) -> KnowledgeChange | None:
    """Deletes one thing in a base, or a base with all that is in it, or a source with all that came from it."""
    base_id = row.pk if isinstance(row, KnowledgeBase) else row.knowledge_base_id
    with write_transaction():
        lock_bases([base_id])
        contents: list[Stored] = []
        if isinstance(row, KnowledgeBase):
            contents = [stored for model in CONTENT_MODELS for stored in model.objects.filter(knowledge_base=row)]
        edits = [edit_of(stored, None) for stored in contents]
        if isinstance(row, KnowledgeSource):
            pieces = (model.objects.filter(knowledge_base=base_id, source=row) for model in (Article, Table))
            edits += [edit_of(piece, None) for rows in pieces for piece in rows]
            edits += map(_out_of_use, KnowledgeSource.objects.filter(pk=row.pk))
        else:
            edits += map(_out_of_use, row.sources.in_use() if isinstance(row, KnowledgeBase) else ())
            edits += [edit_of(stored, None) for stored in type(row).objects.filter(pk=row.pk)]
        action = KnowledgeChange.Action.DELETED
        return make_change(edits, action=action, subject=str(row), base_id=base_id, author=author, now=now)


def set_keep_in_step(source: KnowledgeSource, is_on: bool, *, author: Any, now: datetime) -> KnowledgeChange | None:
    with write_transaction():
        lock_bases([base_id := source.knowledge_base_id])
        after = copy(before := KnowledgeSource.objects.get(pk=source.pk))
        after.keep_in_step = is_on and before.is_in_use and bool(before.url)
        edits, action = [edit_of(before, after)], KnowledgeChange.Action.EDITED
        return make_change(edits, action=action, subject=before.name, base_id=base_id, author=author, now=now)


def _out_of_use(source: KnowledgeSource) -> Edit:
    after = copy(source)
    after.is_in_use, after.keep_in_step, after.pieces, after.choices = False, False, {}, {}
    return edit_of(source, after)


def _save(row: Content, author: Any, now: datetime) -> KnowledgeChange | None:
    with write_transaction():
        lock_bases([row.knowledge_base_id])
        stored = type(row).objects.filter(pk=row.pk).first() if row.pk else None
        edit = edit_of(stored, row)
        action = KnowledgeChange.Action.EDITED if stored else KnowledgeChange.Action.ADDED
        change = make_change(
            [edit], action=action, subject=str(row), base_id=row.knowledge_base_id, author=author, now=now
        )
    row.pk = edit["id"]
    row.refresh_from_db()
    return change
