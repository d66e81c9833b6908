"""ORM queries that are turned into SQL once, for the few that every message runs.

Django takes longer to build a query than the database does to answer it. A prepared function is called only once,
with a placeholder for each argument, so it may put its arguments in the query but must not look at them.
Arguments are positional, and annotated as `int`, `str`, `datetime` or `UUID`.
"""

import inspect
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.utils import CursorWrapper
from django.db.models.base import ModelState
from django.db.models.sql import InsertQuery

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=models.Model)

_PLACEHOLDER = re.compile("%[%s]")
_PLAIN_WORD = re.compile("[a-z_]*")
_FIELDS: dict[Any, type[models.Field]] = {
    int: models.BigIntegerField,
    int | None: models.BigIntegerField,
    str: models.TextField,
    datetime: models.DateTimeField,
    UUID: models.UUIDField,
}


def prepared(build: Callable[Arguments, models.QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """For a function that returns models, or the tuples of `values_list`."""
    select = cache(lambda: _Select(_with_slots(build)))
    return lambda *arguments: select().rows(arguments)  # type: ignore[return-value]


def prepared_write(write: Callable[Arguments, object]) -> Callable[Arguments, int]:
    """For a function that runs one UPDATE, DELETE or INSERT. The result is the number of rows."""
    return _replaying(lambda: _with_slots(write))


def save_fields(row: models.Model, *names: str) -> None:
    """Like `save(update_fields=…)`, for fields that need no `pre_save`. A row that has gone is no error."""
    if names:
        _updater(type(row), names)(row.pk, *(getattr(row, name) for name in names))


def insert(row: Stored) -> Stored:
    """Like `save` for a new row, without signals."""
    fields, statement = _inserter(type(row))
    with statement.run([field.pre_save(row, True) for field in fields]) as cursor:
        row.pk = cursor.fetchone()[0] if cursor.description else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


@lru_cache(maxsize=256)
def _updater(model: Any, names: tuple[str, ...]) -> Callable[..., int]:
    slots = {name: _Slot(position, model._meta.get_field(name)) for position, name in enumerate(names, start=1)}
    return _replaying(lambda: model._base_manager.filter(pk=_Slot(0, model._meta.pk)).update(**slots))


@cache
def _inserter(model: Any) -> tuple[list[models.Field], "_Statement"]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    slots = {field.attname: _Slot(position, field) for position, field in enumerate(fields)}
    query = InsertQuery(model)
    query.insert_values(fields, [model(**slots)], raw=True)
    compiler: Any = query.get_compiler(DEFAULT_DB_ALIAS)
    compiler.returning_fields = [model._meta.pk]
    [(sql, parameters)] = compiler.as_sql()
    return fields, _Statement(sql, parameters)


def _replaying(write: Callable[[], object]) -> Callable[..., int]:
    """The first call runs through the ORM, and later ones repeat its SQL."""
    recorded: list[_Statement] = []

    def run(*arguments: Any) -> int:
        if recorded:
            with recorded[0].run(arguments) as cursor:
                return cursor.rowcount

        ran = []

        def record(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: dict[str, Any]) -> Any:
            if not parameters:  # Such as BEGIN.
                return execute(sql, parameters, many, context)
            result = execute(sql, _bound(parameters, arguments), many, context)
            ran.append((_Statement(sql, parameters), context["cursor"].rowcount))
            return result

        with connections[DEFAULT_DB_ALIAS].execute_wrapper(record):
            write()
        [(statement, count)] = ran
        recorded.append(statement)
        return count

    return run


class _Slot(models.Expression):
    """Stays in the query's parameters, to be swapped for an argument."""

    def __init__(self, position: int, field: models.Field) -> None:
        super().__init__(output_field=field)
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def __conform__(self, protocol: Any) -> str:
        """How SQLite shows it in Django's debug log, which is given the first run's parameters before the swap."""
        return f"argument {self.position}"


def _with_slots(function: Callable[..., Row]) -> Row:
    parameters = inspect.signature(function).parameters.values()
    return function(*(_Slot(position, _FIELDS[one.annotation]()) for position, one in enumerate(parameters)))


def _bound(parameters: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [
        one.output_field.get_db_prep_save(arguments[one.position], connection) if type(one) is _Slot else one
        for one in parameters
    ]


class _Statement:
    """Constants are written into the SQL. As parameters they would make a database plan it anew on each run, since
    whether a partial index serves depends on them."""

    def __init__(self, sql: str, parameters: Sequence[Any]) -> None:
        literals = list(map(_literal, parameters))
        pieces = iter(literals)
        self._sql = _PLACEHOLDER.sub(lambda found: found[0] if found[0] == "%%" else next(pieces) or "%s", sql)
        self._parameters = [one for one, literal in zip(parameters, literals, strict=True) if not literal]

    def run(self, arguments: Sequence[Any]) -> CursorWrapper:
        connection = connections[DEFAULT_DB_ALIAS]
        cursor = getattr(connection, "preparing_cursor", connection.cursor)()
        cursor.execute(self._sql, _bound(self._parameters, arguments))
        return cursor


def _literal(value: Any) -> str:
    """Empty for anything that would need escaping."""
    return f"'{value}'" if isinstance(value, str) and _PLAIN_WORD.fullmatch(value) else ""


class _Select:
    """Reads rows as Django's `ModelIterable` does, through the same private attributes. A test compares the two."""

    def __init__(self, queryset: Any) -> None:
        self._compiler = compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._statement = _Statement(*compiler.as_sql())
        self._converters = compiler.get_converters([column for column, *_ in compiler.select])
        self._loader = _Loader(compiler.klass_info, compiler.select) if queryset.query.default_cols else None

    def rows(self, arguments: Sequence[Any]) -> list[Any]:
        with self._statement.run(arguments) as cursor:
            rows = self._compiler.apply_converters(cursor.fetchall(), self._converters)
        return list(map(self._loader.load if self._loader else tuple, rows))


class _Loader:
    """Makes an instance and its related ones from a row. It skips `__init__`, which takes longer than the query."""

    def __init__(self, info: dict[str, Any], select: Sequence[Any]) -> None:
        self._model, self._info = info["model"], info
        self._columns = {select[index][0].target.attname: index for index in info["select_fields"]}
        self._pk_column = self._columns[self._model._meta.pk.attname]
        self._related = [_Loader(related, select) for related in info.get("related_klass_infos", ())]

    def load(self, row: Sequence[Any]) -> Any:
        if row[self._pk_column] is None:
            return None
        instance = self._model.__new__(self._model)
        instance.__dict__.update({name: row[index] for name, index in self._columns.items()}, _state=ModelState())
        instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
        for loader in self._related:
            related = loader.load(row)
            loader._info["local_setter"](instance, related)
            if related is not None:
                loader._info["remote_setter"](related, instance)
        return instance
