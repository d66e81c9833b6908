"""A `Searchable` model has a `SearchKeysField` named `search_keys`, a `SearchIndex` and a `SearchableQuerySet`."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import models, transaction

from plumbing.search.keys import keys_of_text

Row = TypeVar("Row", bound=models.Model)

# PostgreSQL's index files each key under its row's block of ids. A search reads blocks from the newest and stops when
# it has enough, so a common word costs the same however long the history is.
BLOCK_SIZE = 16_384
INDEXED_KEYS = f"""string_to_array(replace(search_keys, ' ', ' ' || (id / {BLOCK_SIZE})::text) COLLATE "C", ' ')"""


class SearchKeysField(models.TextField):
    """The keys of some of the row's other fields, each after a space. They live and die with the row."""

    def __init__(self, *, sources: Iterable[str], options: dict[str, int] | None = None, **kwargs: Any) -> None:
        self.sources, self.options = list(sources), options or {}
        super().__init__(**{**kwargs, "editable": False, "blank": True})

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        return name, path, args, {**kwargs, "sources": self.sources, "options": self.options}

    def keys_for(self, *texts: str) -> str:
        """For whoever writes rows with SQL: the column's value, given the sources in order."""
        return "".join(f" {key}" for key in sorted(keys_of_text("\n".join(texts), **self.options)))

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        keys = self.keys_for(*(getattr(model_instance, name) for name in self.sources))
        setattr(model_instance, self.attname, keys)
        return keys


class SearchIndex(models.Index):
    """An inverted index on PostgreSQL, with no extension. For SQLite, see `sqlite_index`."""

    def create_sql(self, model: Any, schema_editor: Any, using: str = "", **kwargs: Any) -> Any:
        if schema_editor.connection.vendor != "postgresql":
            return ""
        name, table = map(schema_editor.quote_name, (self.name, model._meta.db_table))
        # A list of pending entries would be read again for every block.
        return f"CREATE INDEX {name} ON {table} USING gin (({INDEXED_KEYS})) WITH (fastupdate = off)"

    def remove_sql(self, model: Any, schema_editor: Any, **kwargs: Any) -> Any:
        is_there = schema_editor.connection.vendor == "postgresql"
        return super().remove_sql(model, schema_editor, **kwargs) if is_there else ""


class SearchableQuerySet(models.QuerySet[Row]):
    def update(self, **values: Any) -> int:
        """Text that is overwritten in bulk must not stay findable."""
        if values.keys().isdisjoint(_keys_field(self.model).sources):
            return super().update(**values)
        with transaction.atomic(savepoint=False):
            changed = list(self.values_list("pk", flat=True))
            count = super().update(**values)
            refresh_search_keys(self.model, changed)
        return count


class Searchable(models.Model):
    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        named = options.get("update_fields")
        if named and not set(named).isdisjoint(_keys_field(type(self)).sources):
            options["update_fields"] = [*named, "search_keys"]
        super().save(**options)


def refresh_search_keys(model: type[models.Model], ids: list[int]) -> None:
    field, rows, batch = _keys_field(model), model._base_manager, 500
    for start in range(0, len(ids), batch):
        for pk, *texts in rows.filter(pk__in=ids[start : start + batch]).values_list("pk", *field.sources):
            rows.filter(pk=pk).update(search_keys=field.keys_for(*texts))


def _keys_field(model: Any) -> SearchKeysField:
    return model._meta.get_field("search_keys")
