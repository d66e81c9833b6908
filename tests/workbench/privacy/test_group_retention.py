"""A group's prompts are searched before its lock is taken, and what happens meanwhile is not missed."""

import pytest
from django.db import connection
from django.utils import timezone

from conversations.models import Attempt, Message
from tests.workbench.privacy.helpers import BRUNO, DAY, ZELIA, tables_holding
from workbench.privacy.retention import PromptCopies, apply_retention


@pytest.fixture
def group(hotel):
    group = hotel.chat(kind="group")
    group.say("A piscina zqxjkwassunto está gelada", sender=ZELIA)
    hotel.skip(1.5 * DAY)
    for text in ("tem sauna", "tem jantar"):
        group.say(text, sender=BRUNO, mentions_bot=True)
        group.reply(f"Anotado: {text}")
    hotel.skip(0.1 * DAY)
    hotel.inbox.retention_days = 1
    return group


def after_the_search(monkeypatch, happen):
    search = PromptCopies.find_clean_attempts

    def interrupted(copies, conversation_id, *, now):
        clean_ids = search(copies, conversation_id, now=now)
        happen()
        return clean_ids

    monkeypatch.setattr(PromptCopies, "find_clean_attempts", interrupted)


def test_only_the_prompts_that_quote_the_batch_are_read_under_the_lock(hotel, group, monkeypatch):
    quoting, clean = Attempt.objects.order_by("pk")
    Attempt.objects.filter(pk=clean.pk).update(prompt={"instructions": "Seja breve."})
    changes, depth, read_under_the_lock = PromptCopies._changes, len(connection.atomic_blocks), []

    def watched(copies, row):
        if len(connection.atomic_blocks) > depth:
            read_under_the_lock.append(row["pk"])
        return changes(copies, row)

    monkeypatch.setattr(PromptCopies, "_changes", watched)
    apply_retention(hotel.inbox, now=timezone.now())
    assert read_under_the_lock == [quoting.pk]
    assert tables_holding() == set()


def test_a_turn_that_starts_after_the_search_is_cleaned_too(hotel, group, monkeypatch):
    after_the_search(monkeypatch, lambda: group.say("e a piscina?", sender=BRUNO, mentions_bot=True))
    apply_retention(hotel.inbox, now=timezone.now())
    assert Attempt.objects.count() == 3
    assert tables_holding() == set()


def test_the_search_is_not_trusted_once_the_batch_has_changed(hotel, group, monkeypatch):
    transcript = "Um áudio zqxjkwtardio, transcrito depois"
    Attempt.objects.update(prompt={"instructions": transcript})
    after_the_search(monkeypatch, lambda: Message.objects.filter(text__contains="gelada").update(text=transcript))
    apply_retention(hotel.inbox, now=timezone.now())
    assert tables_holding() == set()
