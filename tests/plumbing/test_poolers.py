"""A pooler gives each transaction any of its connections, so nothing may be left on one."""

from pathlib import Path

import environ
import pytest
from django.db import connection

from config.database import database_settings
from conversations.models import Label


@pytest.mark.parametrize(("query", "threshold"), [("", 0), ("?prepare_threshold=off", None)])
def test_prepared_statements_can_be_switched_off(monkeypatch, query, threshold):
    monkeypatch.setenv("DATABASE_URL", f"postgres://roteiro@127.0.0.1/roteiro{query}")
    assert database_settings(environ.Env(), Path("data"))["OPTIONS"]["prepare_threshold"] == threshold


@pytest.mark.django_db
def test_reading_rows_one_by_one_leaves_no_cursor_on_the_server():
    if connection.vendor != "postgresql":
        pytest.skip("Poolers are for PostgreSQL.")
    Label.objects.create(name="vip", slug="vip")
    rows = Label.objects.iterator()
    next(rows)
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM pg_cursors")
        assert cursor.fetchall() == []
