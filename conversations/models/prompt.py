"""How an attempt's prompt and its record of knowledge are stored. `conversations/prompts` writes and removes them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from django.db import models
from django.db.models.query_utils import DeferredAttribute

from conversations.models.conversation import Conversation
from conversations.prompts.packing import piece_ids, unpack
from plumbing.fields import sparse_index


class PromptPiece(models.Model):
    """A part of some prompts' JSON, stored once. It belongs to one conversation, or is the business's and shared."""

    id = models.BigIntegerField(primary_key=True)  # A digest of the text and the conversation.
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, null=True, related_name="prompt_pieces", db_index=False
    )
    used_on = models.DateField(null=True)  # Only of a shared piece: the latest day on which a prompt was given it.
    text = models.TextField()

    class Meta:
        default_permissions = ()
        indexes = [
            sparse_index("conversation", name="prompt_piece_owner"),
            sparse_index("used_on", name="prompt_piece_shared"),
        ]

    def __str__(self) -> str:
        return str(self.pk)


def unpack_prompts(stored: Sequence[Any]) -> list[Any]:
    """Values of the column `Attempt.prompt` as they were sent, in two queries at most."""
    texts = _texts(piece_ids(stored, only_groups=True))
    texts |= _texts(piece_ids([*stored, *texts.values()]) - texts.keys())

    def unpacked(value: Any) -> Any:
        try:
            return unpack(value, texts) if isinstance(value, str) else value
        except KeyError:  # It has been erased since the attempt was read.
            return None

    return list(map(unpacked, stored))


def used_piece_ids(stored: Sequence[Any]) -> set[int]:
    return piece_ids([*stored, *_texts(piece_ids(stored, only_groups=True)).values()])


def _texts(ids: set[int]) -> dict[int, str]:
    return {pk: piece.text for pk, piece in PromptPiece.objects.only("text").in_bulk(ids).items()}


class _Unpacking(DeferredAttribute):
    def __get__(self, instance: Any, cls: Any = None) -> Any:
        if instance is None:
            return self
        stored = super().__get__(instance, cls)
        if not isinstance(stored, str):
            return stored
        unpacked = instance.__dict__.setdefault("_unpacked_prompts", {})
        if stored not in unpacked:
            [unpacked[stored]] = unpack_prompts([stored])
        return unpacked[stored]

    def __set__(self, instance: Any, value: Any) -> None:
        instance.__dict__[self.field.attname] = value


class PromptField(models.JSONField):
    """The column holds a packed prompt, which is a string. The attribute reads its pieces, and gives it as it was sent.

    `values()` gives what the column holds: pass that to `unpack_prompts`.
    """

    descriptor_class = _Unpacking

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        return model_instance.__dict__[self.attname]


class ShownKnowledgeField(models.JSONField):
    """A record from `Catalogue.record_of`. The column holds each run of numbers as its first and last."""

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(_with_lists_changed(value, _as_runs))

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return _with_lists_changed(super().from_db_value(value, expression, connection), _from_runs)


def _with_lists_changed(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists_changed(item, change) for key, item in value.items()}
    return change(value) if isinstance(value, list) else value


def _as_runs(numbers: list[int]) -> list[int | list[int]]:
    runs = ([number for _at, number in run] for _gap, run in groupby(enumerate(numbers), lambda one: one[1] - one[0]))
    return [[run[0], run[-1]] if len(run) > 1 else run[0] for run in runs]


def _from_runs(runs: list[int | list[int]]) -> list[int]:
    return [number for run in runs for number in (range(run[0], run[1] + 1) if isinstance(run, list) else [run])]
