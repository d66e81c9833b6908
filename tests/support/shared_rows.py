"""Rows that are slow to make, made once for a class or module of tests."""

from contextlib import contextmanager

from django.db import transaction


@contextmanager
def shared_rows(django_db_blocker, make):
    """Each test's transaction nests in this one, so none of them may be marked `transaction=True`."""
    block = transaction.atomic()
    block._from_testcase = True  # As Django marks a test's own, so that the file storage may be used.
    with django_db_blocker.unblock(), block:
        made = make()
        with django_db_blocker.block():
            yield made
        transaction.set_rollback(True)
