"""Writes an attempt's prompt with its pieces, and deletes the pieces that no prompt refers to."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import Any

from django.db import connection, transaction

from conversations.models import Attempt, PromptPiece
from conversations.models.prompt import used_piece_ids
from conversations.prompts.packing import Piece, pack, piece_ids
from plumbing.database import autocommit_writes, unflushed_writes

_AT_ONCE = 500
# A turn marks a shared piece with the day as it refers to it, so a sweep that missed that prompt still spares it.
_KEPT_AFTER_USE = timedelta(days=2)

# One statement, which takes the conversation's lock as `locked` does. It locks a shared piece only to mark a new day.
_STORE_ON_POSTGRESQL = """
    WITH held AS (
        SELECT id FROM conversations_conversation WHERE id = %(conversation)s FOR NO KEY UPDATE
    ), attempt AS (
        UPDATE conversations_attempt SET prompt = to_jsonb(%(packed)s::text)
        WHERE id = %(attempt)s AND EXISTS (SELECT FROM held) RETURNING id
    ), given AS (
        SELECT * FROM unnest(%(ids)s::bigint[], %(owners)s::bigint[], %(texts)b::text[]) AS given (id, owner, text)
        WHERE EXISTS (SELECT FROM attempt)
    ), own AS (
        INSERT INTO conversations_promptpiece (id, conversation_id, text)
        SELECT id, owner, text FROM given WHERE owner IS NOT NULL ON CONFLICT (id) DO NOTHING
    )
    INSERT INTO conversations_promptpiece (id, used_on, text)
    SELECT id, %(today)s::date, text FROM given
    WHERE owner IS NULL
        AND (SELECT used_on >= %(today)s::date FROM conversations_promptpiece WHERE id = given.id) IS NOT TRUE
    ORDER BY id ON CONFLICT (id) DO UPDATE SET used_on = greatest(excluded.used_on, conversations_promptpiece.used_on)
"""
_SET_ON_SQLITE = "UPDATE conversations_attempt SET prompt = %s WHERE id = %s"
_ADD_ON_SQLITE = """
    INSERT INTO conversations_promptpiece (id, conversation_id, text, used_on) VALUES (%s, %s, %s, %s)
    ON CONFLICT (id) DO UPDATE SET used_on = excluded.used_on WHERE used_on < excluded.used_on
"""


def store_prompt(
    attempt_id: int, conversation_id: int, prompt: Mapping[str, Any], *, shared: Iterable[str], now: datetime
) -> None:
    """Stores nothing if the attempt has been erased. For `shared`, see `pack`."""
    _store(attempt_id, conversation_id, *pack(prompt, conversation_id, shared), now.date())


def _store(attempt_id: int, conversation_id: int, packed: str, pieces: list[Piece], today: date) -> None:
    if connection.vendor == "sqlite":
        with unflushed_writes(), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_SET_ON_SQLITE, [json.dumps(packed), attempt_id])
            if cursor.rowcount:
                cursor.executemany(_ADD_ON_SQLITE, [(*one, None if one.conversation_id else today) for one in pieces])
        return
    values: dict[str, Any] = {
        "attempt": attempt_id,
        "conversation": conversation_id,
        "packed": packed,
        "today": today,
        "ids": [piece.id for piece in pieces],
        "owners": [piece.conversation_id for piece in pieces],
        "texts": [piece.text for piece in pieces],
    }
    with getattr(connection, "preparing_cursor", connection.cursor)() as cursor:
        cursor.execute(_STORE_ON_POSTGRESQL, values)


def replace_prompt(attempt_id: int, prompt: Mapping[str, Any], *, now: datetime) -> None:
    """It may share only what it shared before. Call this under the lock, and then `delete_unused_pieces`."""
    before, conversation_id = Attempt.objects.values_list("prompt", "turn__conversation").get(pk=attempt_id)
    shared = PromptPiece.objects.filter(pk__in=piece_ids([before]), conversation=None).values_list("text", flat=True)
    packed, pieces = pack(prompt, conversation_id, shared)
    # Marking the shared ones would lock them against other conversations' turns until the caller commits.
    _store(attempt_id, conversation_id, packed, [piece for piece in pieces if piece.conversation_id], now.date())


def delete_unused_pieces(conversation_id: int) -> None:
    """Call this under the conversation's lock, after removing or replacing any of its prompts."""
    pieces = PromptPiece.objects.filter(conversation=conversation_id)
    prompts = Attempt.objects.filter(turn__conversation=conversation_id).values_list("prompt", flat=True)
    unused = list(set(pieces.values_list("pk", flat=True)) - used_piece_ids(list(prompts)))
    for start in range(0, len(unused), _AT_ONCE):
        PromptPiece.objects.filter(pk__in=unused[start : start + _AT_ONCE]).delete()


def delete_unused_shared_pieces(*, now: datetime) -> bool:
    """Needs no lock. Says whether any is left that was used too lately to go."""
    shared = PromptPiece.objects.filter(used_on__isnull=False)
    unused = set(shared.values_list("pk", flat=True))
    for prompts in _every_prompt():
        if not (unused := unused - piece_ids(prompts)):
            return False
    idle, deleted = shared.filter(used_on__lte=now.date() - _KEPT_AFTER_USE), 0
    for pk in unused:  # One at a time: holding several could deadlock with a turn that marks them.
        with autocommit_writes():
            deleted += idle.filter(pk=pk).delete()[0]
    return deleted < len(unused)


def _every_prompt() -> Iterator[list[Any]]:
    attempts, last_id = Attempt.objects.order_by("pk").values_list("pk", "prompt"), 0
    while batch := list(attempts.filter(pk__gt=last_id)[:_AT_ONCE]):
        yield [prompt for _pk, prompt in batch]
        last_id = batch[-1][0]
