"""Prepared queries lean on Django's private attributes, so they are held against plain ones."""

from datetime import datetime, timedelta
from uuid import UUID

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations.models import Attempt, Message
from plumbing.models import Job
from plumbing.prepared import insert, prepared, prepared_write, save_fields


def as_data(row):
    related = {name: other and as_data(other) for name, other in row._state.fields_cache.items() if name != "turn"}
    return {name: value for name, value in vars(row).items() if name != "_state"} | related


@pytest.mark.parametrize(
    "shape",
    [
        lambda rows: rows,
        lambda rows: rows.only("text"),
        lambda rows: rows.select_related("conversation__inbox__policy", "sender", "reply_to").defer("attachments"),
        lambda rows: rows.values_list("created_at", "uid", "conversation__inbox__secret", "attachments"),
    ],
)
def test_it_reads_what_the_plain_query_reads(hotel, shape):
    def query(text: str, since: datetime):
        return shape(Message.objects.filter(text=text, created_at__gte=since))

    read, began = prepared(query), timezone.now()
    for text in ("100% 'certo' %s", "outra", "outra"):
        hotel.chat().post(text, attachments=[{"type": "file", "name": text}])
    for text, since, count in [("100% 'certo' %s", began, 1), ("outra", began, 2), ("outra", began + timedelta(1), 0)]:
        found, expected = (
            [row if isinstance(row, tuple) else as_data(row) for row in rows]
            for rows in (read(text, since), query(text, since))
        )
        assert (found, len(found)) == (expected, count)


def test_a_write_takes_new_arguments_each_time_and_counts_its_rows(hotel):
    @prepared_write
    def note(uid: UUID, error: str):
        Attempt.objects.filter(uid=uid).update(error=error)

    for _ in range(2):
        hotel.chat().say("oi")
    one, other = Attempt.objects.all()
    assert [note(one.uid, "first"), note(other.uid, "100%"), note(UUID(int=0), "none")] == [1, 1, 0]
    assert [attempt.error for attempt in Attempt.objects.all()] == ["first", "100%"]


@pytest.mark.django_db
def test_the_first_run_of_a_prepared_write_can_be_logged():
    """As every query is with ROTEIRO_DEBUG."""

    @prepared_write
    def crash(subject_id: int):
        Job.objects.filter(subject_id=subject_id).update(crashes=1)

    Job.objects.create(kind="chore", subject_id=7)
    with CaptureQueriesContext(connection) as queries:
        assert [crash(7), crash(8)] == [1, 0]
    assert len(queries) == 2


def test_saving_fields_writes_those_alone_and_keeps_null_apart_from_json(hotel):
    hotel.chat().say("oi")
    attempt = Attempt.objects.get()
    for prompt in ({"a": [None, "%s"]}, None):
        attempt.prompt, attempt.provider_id, attempt.error = prompt, None, "not saved"
        save_fields(attempt, "prompt", "provider_id")
        assert Attempt.objects.values_list("prompt", "error").get(prompt__isnull=prompt is None) == (prompt, "")


def test_an_insert_stores_what_save_would(hotel):
    (chat := hotel.chat()).post("oi")
    fields = {"conversation": chat.row, "role": "note", "status": "received", "created_at": timezone.now()}
    fields |= {"uid": UUID(int=7), "text": "Ação 100%", "attachments": [{"name": None}]}
    rows = [Message.objects.create(**fields), insert(Message(**fields))]
    saved, inserted = ({**Message.objects.values().get(pk=row.pk), "id": 0} for row in rows)
    assert (inserted, bool(inserted["search_keys"])) == (saved, True)
