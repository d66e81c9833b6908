"""Edits that come at once, or from machines whose clocks differ."""

import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from plumbing.database import write_transaction
from scenarios.knowledge import changes
from scenarios.knowledge.editing import save_article
from scenarios.knowledge.lookup import Scope, look_up_articles
from scenarios.models import Article, KnowledgeBase
from tests.conversations.engine.test_races import at_once


def test_an_edit_by_a_slower_clock_reaches_the_next_lookup(base):
    sauna = base.articles.create(question="Tem sauna?", answer="Sim.")
    ahead = base.articles.create(question="Tem academia?", answer="Sim.")
    Article.objects.filter(pk=ahead.pk).update(updated_at=timezone.now() + timedelta(seconds=30))
    Article.objects.filter(pk=sauna.pk).update(updated_at=timezone.now() - timedelta(days=1))
    scope = Scope(
        bases=list(KnowledgeBase.objects.values_list("pk", flat=True)), language="pt-br", today=timezone.localdate()
    )
    assert look_up_articles("Tem sauna?", scope).result[0]["answer"] == "Sim."

    sauna.answer = "Está em reforma."
    save_article(sauna, author=None, now=timezone.now())
    assert look_up_articles("Tem sauna?", scope).result[0]["answer"] == "Está em reforma."


@pytest.mark.django_db(transaction=True)
def test_undoing_the_oldest_change_while_a_save_drops_it_does_not_deadlock(base, monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time.")
    monkeypatch.setattr(changes, "KEPT_PER_BASE", 1)
    edit = {"author": None, "now": timezone.now()}
    oldest = save_article(Article(knowledge_base=base, question="Tem sauna?", answer="Sim."), **edit)
    lock_bases, base_is_held, undo_has_begun = changes.lock_bases, threading.Event(), threading.Event()
    monkeypatch.setattr(changes, "lock_bases", lambda ids: (undo_has_begun.set(), lock_bases(ids)))

    def save():
        with write_transaction():
            lock_bases([base.pk])
            base_is_held.set()
            undo_has_begun.wait(30)
            return save_article(Article(knowledge_base=base, question="Tem academia?", answer="Sim."), **edit)

    def undo():
        base_is_held.wait(30)
        return changes.undo_change(oldest.pk, **edit)

    saved, undoing = at_once(save, undo)
    assert saved
    assert undoing.change
    assert not base.articles.filter(question="Tem sauna?").exists()
