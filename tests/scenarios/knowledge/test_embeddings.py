"""Search and routing by meaning, against a scripted provider whose model knows a few subjects in any language."""

import zlib

import numpy as np
import pytest
from django.core.cache import cache
from django.db import connection

from conversations.models import Alarm, Turn
from plumbing import http
from scenarios.models import Article, Embedding, Provider
from tests.support.hotel import make_scenario
from tests.support.peers import Answer, running_peer

SUBJECTS = [
    ("garagem", "my car"),
    ("wi-fi", "online"),
    ("diária", "a night"),
    ("massagem", "back hurts"),
    ("toalha", "dry myself"),
    ("piscina", "swim"),
]


def vector_of(text):
    noise = np.random.default_rng(zlib.crc32(text.encode())).normal(size=64) / 25
    noise[: len(SUBJECTS)] += [any(word in text.lower() for word in subject) for subject in SUBJECTS]
    return noise.tolist()


def embeddings(request):
    assert (request.path, request.json["model"]) == ("/v1/embeddings", "sense")
    assert all(request.json["input"])
    return Answer(200, {"data": [{"index": n, "embedding": vector_of(t)} for n, t in enumerate(request.json["input"])]})


@pytest.fixture
def embedder(hotel):
    cache.clear()
    base = hotel.inbox.knowledge.get()
    for number in range(12):
        base.articles.create(question=f"Passeio {number}", answer="Trilha com guia.")
    for slug, word in [("spa", "massagem"), ("linen", "toalha"), ("pool", "piscina")]:
        examples = [f"{lead} {word}" for lead in ("quero uma", "preciso de", "tem", "como peço a", "onde acho")]
        hotel.inbox.scenarios.add(make_scenario(slug, name=word, examples=examples, tools=["faq_lookup"]))
    with running_peer() as peer:
        peer.otherwise = embeddings
        Provider.objects.create(slug="sense", name="Sense", base_url=f"{peer.url}/v1", embedding_model="sense")
        yield peer


def embedded(peer):
    texts = [text for request in peer.requests for text in request.json["input"]]
    peer.requests.clear()
    return texts


def found(hotel, query):
    chat = hotel.chat()
    chat.say("oi")
    return [article["answer"] for article in chat.tool("faq_lookup", query=query).json()["result"]]


def test_vectors_are_made_in_the_background_and_only_for_what_changed(hotel, embedder):
    assert embedder.requests == []
    hotel.wait()
    assert len(embedded(embedder)) == Embedding.objects.count() == 15 + 18
    hotel.skip(1)
    article = Article.objects.get(question="Tem garagem?")
    article.answer = "Temos garagem aberta."
    article.save()
    hotel.wait()
    assert (embedded(embedder), Embedding.objects.count()) == (["Tem garagem?\nTemos garagem aberta."], 33)

    provider = Provider.objects.get()
    provider.model, provider.embedding_model = "big", ""
    provider.save()
    hotel.wait()
    assert not Embedding.objects.exists()


def test_a_lookup_finds_by_meaning_across_languages_and_still_abstains(hotel, embedder):
    hotel.wait()
    assert found(hotel, "where do I leave my car?") == ["Temos garagem coberta."]
    assert found(hotel, "do you take cheques?") == []


def test_a_turn_is_routed_by_meaning_with_no_call_under_a_lock_and_none_for_a_keyword(hotel, embedder):
    hotel.wait()
    embedded(embedder)
    depths, hooks = {len(connection.atomic_blocks)}, http.client().event_hooks["request"]
    hooks.append(lambda request: depths.add(len(connection.atomic_blocks)))
    try:
        for text in ("my back hurts a lot today", "quero reservar"):
            hotel.chat().say(text)
    finally:
        hooks.pop()
    routes = Turn.objects.values_list("version__scenario__slug", "route_reason")
    assert (list(routes), len(depths)) == ([("spa", "example"), ("booking", "keyword")], 1)
    assert embedded(embedder) == ["my back hurts a lot today"]
    assert hotel.api("inboxes/hotel/route", {"text": "I need to dry myself"}).json()["scenario"] == "linen"


@pytest.mark.parametrize("fault", [Answer(401), Answer(200, {"data": [{"embedding": "?"}]})])
def test_while_the_provider_fails_words_do_and_staff_are_told(hotel, embedder, fault):
    embedder.otherwise = fault
    chat = hotel.chat()
    chat.say("preciso de uma toalha")
    assert (chat.turn["scenario"]["slug"], found(hotel, "tem garagem?")) == ("linen", ["Temos garagem coberta."])
    assert Alarm.objects.get(cleared_at=None).kind == "embedding"

    embedder.otherwise = embeddings
    hotel.wait(61)
    assert (Embedding.objects.count(), Alarm.objects.filter(kind="embedding", cleared_at=None).exists()) == (33, False)


def test_another_agent_s_provider_is_sent_nothing(hotel, embedder):
    Provider.objects.update(model="big")
    hotel.configure_agent(provider=Provider.objects.create(slug="local", base_url="http://127.0.0.1:9", model="own"))
    assert (found(hotel, "where do I leave my car?"), embedder.requests) == ([], [])


def test_vectors_are_made_again_when_another_model_answers_to_the_same_name(hotel, embedder):
    def longer(request):
        return Answer(
            200, {"data": [one | {"embedding": [*one["embedding"], 0]} for one in embeddings(request).body["data"]]}
        )

    hotel.wait()
    embedder.otherwise = longer
    found(hotel, "is there a spa?")
    hotel.wait()
    assert found(hotel, "where do I leave my car?") == ["Temos garagem coberta."]
