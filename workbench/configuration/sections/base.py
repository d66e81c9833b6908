"""The base class of a section: one top-level list of the file, and the model behind it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from plumbing.base_models import Slugged
from workbench.configuration.keys import Key, Values, file_value, model_keys
from workbench.configuration.problems import Place

Row = TypeVar("Row", bound=Slugged)


class Section(Generic[Row]):
    """Handles a model whose fields are the whole entry. A subclass adds the keys that are not fields."""

    name: str
    model: type[Row]
    own_field_keys: dict[str, Key] = {}  # For fields whose type does not say how to read them.
    extra_keys: dict[str, Key] = {}

    @property
    def groups(self) -> tuple[str, ...]:
        """With "a" here, the file has the key `a_b` as `a: {b: …}`."""
        return ()

    @cached_property
    def field_keys(self) -> dict[str, Key]:
        keys = self.own_field_keys | model_keys(self.model, without=self.own_field_keys)
        slug, name = replace(keys.pop("slug"), is_required=True), replace(keys.pop("name"), is_required=False)
        return {"slug": slug, "name": name, **keys}

    @cached_property
    def keys(self) -> dict[str, Key]:
        return self.field_keys | self.extra_keys

    def rows(self) -> QuerySet[Row]:
        return self.model._default_manager.all()

    def rows_to_dump(self) -> list[Row]:
        return sorted(self.rows(), key=lambda row: row.slug)  # Databases disagree about the order of texts.

    def read(self, row: Row) -> Values:
        """The stored entry, secrets included."""
        return {name: file_value(getattr(row, name)) for name in self.field_keys}

    def keys_to_state(self, row: Row) -> Collection[str]:
        """The keys that a dump writes even at their default, since leaving them out would mean something else."""
        return ()

    def comparable(self, name: str, value: Any) -> Any:
        """The value, less whatever makes no difference to it."""
        return value

    def needed_fields(self, values: Values) -> Iterable[str]:
        """The fields that are optional in general, but that this entry cannot work without."""
        return ()

    def validate(self, row: Row, values: Values, place: Place) -> Values:
        """Puts the values in `row` without saving it, and returns them as the model cleaned them."""
        assigned = []
        for name, key in self.field_keys.items():
            if name not in values or name in self._many_to_many:
                continue
            value = values[name]
            if key.refers_to and value is not None:
                value = key.refers_to._default_manager.get(slug=value)
            setattr(row, name, value)
            assigned.append(name)
        unassigned = {field.name for field in row._meta.fields} - set(assigned)
        try:
            row.full_clean(exclude=unassigned)
        except ValidationError as error:
            place.report_invalid(error, ignoring=unassigned)  # Those have been reported already.
        return values | {name: file_value(getattr(row, name)) for name in assigned}

    def work_at_risk(self, stored: Row, values: Values, changed: Collection[str]) -> str:
        """Staff's work that `read` does not show and that saving these values would destroy."""
        return ""

    def save(self, row: Row, values: Values, changed: Collection[str], *, now: datetime) -> None:
        row.save()
        for name in self._many_to_many.intersection(changed):
            related = getattr(row, name)
            related.set(related.model._default_manager.filter(slug__in=values[name]))

    def order_at_risk(self, slugs: list[str]) -> str:
        """A choice of staff's that `apply_order` would undo."""
        return ""

    def apply_order(self, slugs: list[str]) -> dict[str, str]:
        """Applies what the order of the entries means. Returns what that changed, by slug."""
        return {}

    @cached_property
    def _many_to_many(self) -> set[str]:
        return {field.name for field in self.model._meta.many_to_many} & set(self.field_keys)
