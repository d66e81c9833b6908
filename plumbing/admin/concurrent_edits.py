"""Merges concurrent edits, so that a page which was opened earlier does not undo what has been saved since.

The page carries a digest of each field as it was then. On saving, a field that only one side changed keeps that change.
Tick boxes are merged one by one, mappings key by key, and tables item by item. Where both sides changed the same thing,
nothing is saved until the person has seen the difference and chosen.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django import forms
from django.core import signing
from django.db.models import Model
from django.utils import timezone
from django.utils.formats import localize
from django.utils.translation import gettext as _

from plumbing.diff import FieldChange, compare_items, compare_texts

_SALT = "roteiro.opened-page"
_TICK_BOXES = (forms.MultipleChoiceField, forms.ModelMultipleChoiceField)


@dataclass(frozen=True)
class OpenedPage:
    """A row as someone's page showed it."""

    digests: dict[str, Any]  # By field: one digest, or one for each key of a mapping.
    timestamp: float
    parts: dict[str, Any] | None = None  # For the fields that can be split, a digest of each part.

    @property
    def at(self) -> datetime:
        return datetime.fromtimestamp(self.timestamp, UTC)

    @property
    def token(self) -> str:
        return signing.dumps(vars(self), salt=_SALT, compress=True)


@dataclass(frozen=True)
class Conflict:
    changes: list[FieldChange]  # One, from what is saved to what was typed.
    options: list[tuple[str, str, bool]]  # Each has its value, its label and whether it was chosen.

    @property
    def is_settled(self) -> bool:
        return any(is_chosen for _value, _label, is_chosen in self.options)


class MergingForm(forms.ModelForm):
    """Goes first among a form's bases, so that the form's own `clean` sees the merged values.

    A field takes part if it has a stored value in `initial`, which secrets never do. One whose value is neither text
    nor a list of texts may define `as_text(value)` for the comparison that the person is shown. To be merged part by
    part, it defines `split(value)`, which gives a mapping, and `join(parts, saved, typed)`.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.conflicts: list[Conflict] = []
        self.kept_fields: list[str] = []  # Those in which someone else's change was kept.
        self._untouched: set[str] = set()

    @cached_property
    def opened(self) -> OpenedPage:
        stored = self._stored_values()
        if not (token := self.data.get("opened")):
            digests = {name: _digests(value) for name, value in stored.items()}
            fields = {name: self.fields[name] for name in stored}
            parts = {name: _digests(one.split(stored[name])) for name, one in fields.items() if hasattr(one, "split")}
            return OpenedPage(digests, timezone.now().timestamp(), parts)
        try:
            return OpenedPage(**signing.loads(token, salt=_SALT))
        except signing.BadSignature:  # The secret key has been changed. Matching nothing, every difference is asked.
            return OpenedPage(dict.fromkeys(stored), timezone.now().timestamp())

    @cached_property
    def changed_data(self) -> list[str]:
        return [name for name in super().changed_data if name not in self._untouched]

    def clean(self) -> dict[str, Any] | None:
        for name, saved in self._stored_values().items():
            self._merge_field(name, saved)
        if not all(conflict.is_settled for conflict in self.conflicts):
            self.add_error(None, _("Nothing was saved yet. Choose above what to keep, and save again."))
        return super().clean()

    def _stored_values(self) -> dict[str, Any]:
        return {name: _plain(field, self.initial[name]) for name, field in self.fields.items() if name in self.initial}

    def _merge_field(self, name: str, saved: Any) -> None:
        field = self.fields[name]
        if isinstance(field, forms.ChoiceField):  # As posted, since the old choice may be on offer no longer.
            typed = _plain(field, self[name].data)
        elif name in self.cleaned_data:
            typed = self.cleaned_data[name]
        else:
            return
        # A field that the page did not have must not read as emptied.
        first = self.opened.digests.get(name, _digests(typed))
        if _digests(typed) == first:
            self._untouched.add(name)
            merged = saved
        elif _digests(saved) == first:
            return
        else:
            merged, theirs = (
                self._merge_value(name, first, saved, typed, on_clash=side) for side in ("mine", "theirs")
            )
            if _digest(merged) != _digest(theirs):
                self._set_value(name, self._record_conflict(name, saved, theirs=theirs, mine=merged))
                return
        if _digest(merged) != _digest(typed):
            self.kept_fields.append(name)
        self._set_value(name, merged)

    def _merge_value(self, name: str, first: Any, saved: Any, typed: Any, *, on_clash: str) -> Any:
        field: Any = self.fields[name]
        if first_parts := (self.opened.parts or {}).get(name):
            parts = _merge(first_parts, field.split(saved), field.split(typed), on_clash=on_clash)
            with suppress(forms.ValidationError):  # The parts do not fit together, so the choice is of the whole.
                return field.join(parts, saved, typed)
        return _merge(first, saved, typed, on_clash=on_clash)

    def _record_conflict(self, name: str, saved: Any, *, theirs: Any, mine: Any) -> Any:
        """Records the conflict, and gives the value that was chosen for it, or else the person's own."""
        field, label = self.fields[name], self[name].label
        outcomes = {"mine": (_("Keep mine"), mine), "theirs": (_("Keep what was saved"), theirs)}
        if _is_lines(theirs) and _is_lines(mine):
            outcomes["both"] = (_("Keep both"), [*theirs, *(line for line in mine if line not in theirs)])
            change = FieldChange(name, label, compare_items(theirs, mine), is_list=True)
        else:
            change = FieldChange(name, label, compare_texts(_as_text(field, theirs), _as_text(field, mine)))
        # A choice names what it was made against, so it does not hold for a third change.
        offered = {f"{choice}:{_digest(saved)}": outcome for choice, outcome in outcomes.items()}
        chosen = self.data.get(f"keep_{name}")
        self.conflicts.append(Conflict([change], [(key, text, key == chosen) for key, (text, _v) in offered.items()]))
        return offered[chosen][1] if chosen in offered else mine

    def _set_value(self, name: str, value: Any) -> None:
        field: Any = self.fields[name]
        if isinstance(field, _TICK_BOXES):
            offered = _labels_by_choice(field)
            value = [key for key in value if key in offered]
        self.errors.pop(name, None)
        try:
            self.cleaned_data[name] = field.clean(value) if isinstance(field, forms.ChoiceField) else value
        except forms.ValidationError as error:
            self.add_error(name, error)


def with_merging(form_class: Any) -> Any:
    return type(form_class)(form_class.__name__, (MergingForm, form_class), {"Meta": form_class.Meta})


def _merge(first: Any, saved: Any, typed: Any, *, on_clash: str) -> Any:
    if isinstance(saved, dict) and isinstance(typed, dict) and isinstance(first, dict | str):
        was = first if isinstance(first, dict) else {}  # An empty mapping has the digest of any empty value.
        gone = object()
        merged = {}
        for key in saved | typed:
            theirs, mine = (_digest(side[key]) if key in side else None for side in (saved, typed))
            keeps_mine = mine != was.get(key) and (theirs == was.get(key) or on_clash == "mine")
            merged[key] = (typed if keeps_mine else saved).get(key, gone)
        return {key: value for key, value in merged.items() if value is not gone}
    return typed if on_clash == "mine" else saved


def _plain(field: forms.Field, value: Any) -> Any:
    """A choice as it is posted, and tick boxes as a mapping of those that are ticked."""
    if isinstance(field, _TICK_BOXES):
        return {_choice_key(item): True for item in value or ()}
    return _choice_key(value) if isinstance(field, forms.ChoiceField) else value


def _choice_key(value: Any) -> str:
    return "" if value is None else str(value.pk if isinstance(value, Model) else value)


def _labels_by_choice(field: Any) -> dict[str, str]:
    return {str(key): str(label) for key, label in field.choices}


def _digests(value: Any) -> Any:
    return {key: _digest(item) for key, item in value.items()} if isinstance(value, dict) and value else _digest(value)


def _digest(value: Any) -> str:
    """Blind to what a trip through the browser changes, or an untouched field would count as edited."""
    if isinstance(value, str):
        value = "\n".join(value.splitlines()).strip()
    elif _is_lines(value):
        value = [line.strip() for item in value for line in item.splitlines() if line.strip()]
    written = json.dumps(None if value in ("", [], {}) else value, sort_keys=True, default=str)
    return hashlib.sha256(written.encode()).hexdigest()[:16]


def _is_lines(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _as_text(field: Any, value: Any) -> str:
    if hasattr(field, "as_text"):
        return field.as_text(value)
    if isinstance(field, forms.ChoiceField):
        labels = _labels_by_choice(field)
        return ", ".join(labels.get(key, "") for key in (value if isinstance(value, dict) else [value]))
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return "" if value is None else "\n".join(str(localize(field.prepare_value(value))).splitlines())
