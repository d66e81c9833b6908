from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from plumbing.jobs.queue import run_due_jobs
from scenarios.knowledge.importing.batches import confirm_batch, plan_batch
from scenarios.knowledge.importing.pending import READ_JOB, start_import
from scenarios.knowledge.importing.plan import PlanChanged
from scenarios.models import KnowledgeBase, KnowledgeChange, KnowledgeImport


@pytest.mark.django_db(transaction=True)
def test_one_file_confirmed_in_three_tabs_at_once_is_imported_once():
    base, now, together = KnowledgeBase.objects.create(slug="shop", name="Shop"), timezone.now(), Barrier(3)
    for _sent in range(2):
        start_import(base, content=b"# Frete\n\nCusta R$ 9.", name="regras.md", author=None, now=now)
    run_due_jobs(only=Q(kind=READ_JOB))
    first, second = KnowledgeImport.objects.select_related("source")
    tabs = [(pending, plan_batch(base, [pending]).digest) for pending in (first, first, second)]

    def confirm(tab):
        together.wait()
        with suppress(PlanChanged):
            confirm_batch(base, [tab[0]], digest=tab[1], author=None, now=now)
        connection.close()

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(confirm, tabs))
    assert (base.articles.count(), base.sources.in_use().count(), KnowledgeChange.objects.count()) == (1, 1, 1)
