from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import connection, transaction

from plumbing.backends import pool
from plumbing.database import release_connection, write_transaction
from plumbing.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


def test_many_threads_share_few_connections(monkeypatch):
    release_connection()
    monkeypatch.setattr(pool, "_slots", pool.new_slots(3))
    pool.close_idle_connections()

    def work(number):
        with write_transaction():
            Job.objects.create(kind="chore", subject_id=number)
        used = connection.connection
        release_connection()
        return used

    with ThreadPoolExecutor(20) as threads:
        used = set(threads.map(work, range(100)))
    monkeypatch.undo()
    assert (Job.objects.count(), len(used) <= 3) == (100, True)


def test_a_connection_that_died_while_spare_is_replaced():
    connection.ensure_connection()
    dead = connection.connection
    release_connection()
    dead.close()
    assert (Job.objects.count(), connection.connection is dead) == (0, False)


def test_an_unfinished_transaction_is_never_handed_on():
    with transaction.atomic():
        Job.objects.create(kind="chore", subject_id=1)
        connection.close()
    assert Job.objects.count() == 0


def test_a_connection_that_the_server_has_just_ended_is_replaced(monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no server")
    monkeypatch.setattr(pool, "_TRUSTED_SECONDS", 3600)
    connection.ensure_connection()
    ended, parameters = connection.connection, connection.get_connection_params()
    release_connection()
    with psycopg.connect(**parameters) as other:
        other.execute("SELECT pg_terminate_backend(%s, 10000)", [ended.info.backend_pid])
    assert (Job.objects.count(), connection.connection is ended) == (0, False)
