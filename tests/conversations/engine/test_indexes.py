"""Deleting a row must not read a whole table to find what points at it."""

import pytest
from django.db import connection

from conversations.models import Conversation, ConversationLabel, Finding, Message, StateChange, ToolCall


@pytest.mark.django_db
@pytest.mark.parametrize("ids", [[1], list(range(1, 500))], ids=["one", "many"])
@pytest.mark.parametrize(
    ("model", "field"),
    [
        (Message, "reply_to"),
        (Message, "user"),
        (ToolCall, "repeat_of"),
        (Finding, "marked_wrong_by"),
        (StateChange, "by"),
        (Conversation, "assignee"),
        (ConversationLabel, "content_object"),
    ],
)
def test_a_key_without_the_usual_index_is_still_looked_up(model, field, ids):
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL enable_seqscan = off")

    plan = model._base_manager.filter(**{f"{field}__in": ids}).order_by().explain()

    assert "SEARCH" in plan or "Index" in plan
