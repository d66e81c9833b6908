"""The tables as they were after some set of migrations, which need not be this release's."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from config.operations.backups.archive import BackupError
from plumbing.fields import encrypted_fields


class Schema:
    def __init__(self, migrations: Iterable[Sequence[str]]) -> None:
        applied = {(app, name) for app, name in migrations}
        self._executor = MigrationExecutor(connection, _settle_constraints)
        loader = self._executor.loader
        squashes = {key: set(migration.replaces) for key, migration in loader.replacements.items()}
        if unknown := applied.difference(loader.disk_migrations, *squashes.values()):
            app, name = min(unknown)
            raise BackupError(f"The data is from a later release, with the migration {app}.{name}. Upgrade Roteiro.")
        if any(parts & applied and parts - applied for parts in squashes.values()):
            # The data is from the middle of what has since been squashed.
            loader.replace_migrations = False  # type: ignore[attr-defined]
            loader.build_graph()
            applied -= squashes.keys()
        else:
            applied |= {key for key, parts in squashes.items() if parts <= applied}
        nodes = [node for key, node in loader.graph.node_map.items() if key in applied]
        followed = {parent.key for node in nodes for parent in node.parents if parent.key[0] == node.key[0]}
        self._latest = sorted({node.key for node in nodes} - followed)

    def models(self) -> dict[str, type[Model]]:
        """By table. Those with secrets come first, so that a wrong key is found before millions of rows are read."""
        found = self._executor.loader.project_state(self._latest).apps.get_models(include_auto_created=True)
        stored = [model for model in found if model._meta.managed and not model._meta.proxy]
        stored.sort(key=lambda model: (not encrypted_fields(model), model._meta.db_table))
        return {model._meta.db_table: model for model in stored}

    def create(self) -> None:
        """The database must have had no tables when this schema was read."""
        self._executor.migrate(self._latest)


def applied_migrations() -> list[list[str]]:
    """Those of apps that are no longer installed are left out, as their tables are."""
    installed = {app.label for app in apps.get_app_configs()}
    return sorted([app, name] for app, name in MigrationRecorder(connection).applied_migrations() if app in installed)


def upgrade() -> None:
    executor = MigrationExecutor(connection, _settle_constraints)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _settle_constraints(action: str, *details: Any) -> None:
    """A restore is one transaction, and PostgreSQL will not alter a table whose rows still await their checks."""
    if action == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()


def our_tables() -> list[str]:
    """Of any release. The database may hold another program's too."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [table for table in connection.introspection.table_names() if table.startswith(prefixes)]


def has_rows(table: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
        return cursor.fetchone() is not None
