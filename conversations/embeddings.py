"""Which provider embeds for an inbox, the call for a customer's message, and the job that embeds what staff wrote."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.core.cache import cache
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.utils import timezone

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Agent, Alarm, Inbox
from plumbing.database import autocommit_writes
from plumbing.http import OutboundError
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from plumbing.prepared import prepared
from plumbing.web_threads import TooManyWaiting, extra_web_thread
from scenarios.embeddings import Embedder, QueryEmbedding, drop_other_sizes, embedding_digest, sync_embeddings
from scenarios.knowledge.indexes import articles_in, tables_in
from scenarios.llm.embeddings import embed
from scenarios.llm.providers import default_provider
from scenarios.models import Article, Embedding, KnowledgeBase, Provider, Scenario, Table
from scenarios.routing.choices import example_texts
from scenarios.routing.live import candidate_of, live_candidates

EMBED_JOB = "embed_texts"

_WHOLE_INSTALLATION = 0  # The job's subject.
_JOB_SECONDS = 60
_AFTER_A_FAILURE = timedelta(minutes=1)
_QUERY_SECONDS = 3  # A customer is waiting, and words alone will do.
_QUERY_KEPT_SECONDS = 120  # Routing, the knowledge in view and a second attempt all ask about the same text.
_REST_SECONDS = 30  # After a failure, so that not every customer waits for it.


def embedding_provider(agent: Agent) -> Provider | None:
    """It sees customers' messages, so it is one of the agent's own, or else one that writes for no agent."""
    if not (able := providers_that_embed()):
        return None
    own_ids = [agent.provider_id or getattr(default_provider(), "pk", None), agent.fallback_provider_id]
    own = (provider for pk in own_ids for provider in able if provider.pk == pk)
    return next(own, None) or next((provider for provider in able if not provider.model), None)


@prepared
def providers_that_embed() -> QuerySet[Provider]:
    return Provider.objects.exclude(embedding_model="")


def embedder_for(inbox: Inbox) -> Embedder:
    """Never call it under a conversation's lock."""
    return partial(_embed_query, inbox)


def _embed_query(inbox: Inbox, text: str) -> QueryEmbedding | None:
    if not (text.strip() and providers_that_embed() and (provider := embedding_provider(inbox.agent))):
        return None
    import numpy as np

    key = f"embedding:{embedding_digest(provider, text)}"
    failing_key = f"embedding-failed:{embedding_digest(provider, '')}"
    if kept := cache.get(key):
        return QueryEmbedding(provider, np.frombuffer(bytes.fromhex(kept), np.float32))
    if cache.get(failing_key):
        return None
    try:
        with extra_web_thread(f"embedder:{provider.pk}"):
            [vector] = embed(provider, [text], seconds=_QUERY_SECONDS)
    except TooManyWaiting:
        return None
    except OutboundError as error:
        cache.set(failing_key, True, _REST_SECONDS)
        detail = f"HTTP {error.status}." if error.status else str(error)  # A refusal may quote the customer.
        raise_alarm(Alarm.Kind.EMBEDDING, provider.slug, detail, now=timezone.now())
        return None
    clear_alarm(Alarm.Kind.EMBEDDING, provider.slug, now=timezone.now())
    if drop_other_sizes(provider, vector):
        schedule_embedding(now=timezone.now())
    cache.set(key, vector.tobytes().hex(), _QUERY_KEPT_SECONDS)
    return QueryEmbedding(provider, vector)


def register_embedding_job() -> None:
    JOB_KINDS.register(EMBED_JOB, JobKind("agents", _embed_what_changed))
    for model in (Article, Table, KnowledgeBase, Scenario, Inbox, Agent, Provider):
        post_save.connect(_wake, sender=model)


def schedule_embedding(*, now: datetime) -> None:
    with autocommit_writes():
        schedule(EMBED_JOB, _WHOLE_INSTALLATION, at=now)


def _wake(instance: Any, **signal: Any) -> None:
    """Only says "look now", whichever way the row was saved. The job works out what is missing."""
    if providers_that_embed() or (isinstance(instance, Provider) and Embedding.objects.exists()):
        schedule_embedding(now=timezone.now())


def _embed_what_changed(lease: Lease) -> None:
    wanted: dict[Provider | None, set[str]] = defaultdict(set)
    for inbox in Inbox.objects.select_related("agent"):
        if provider := embedding_provider(inbox.agent):
            wanted[provider].update(_texts_of(inbox))
    for provider in Provider.objects.all():
        try:
            if not sync_embeddings(provider, wanted[provider], seconds=_JOB_SECONDS):
                schedule_embedding(now=timezone.now())
        except OutboundError as error:
            raise_alarm(Alarm.Kind.EMBEDDING, provider.slug, str(error), now=timezone.now())
            schedule_embedding(now=timezone.now() + _AFTER_A_FAILURE)
        else:
            clear_alarm(Alarm.Kind.EMBEDDING, provider.slug, now=timezone.now())


def _texts_of(inbox: Inbox) -> Iterator[str]:
    """Drafts' examples too, so that a trial routes as the published scenario will."""
    bases, scenarios = inbox.knowledge_ids(), inbox.all_scenarios()
    yield from (entry.text for entry in articles_in(bases, inbox.language).entries.values())
    yield from tables_in(bases, inbox.language).index.texts
    yield from example_texts([*live_candidates(scenarios), *(candidate_of(draft.slug, draft) for draft in scenarios)])
