"""Suggestions through the API: what is offered, what it would catch, and every way in which a provider misbehaves."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from scenarios.models import Provider, Scenario
from tests.conversations.agents.conftest import API_KEY
from tests.conversations.agents.test_providers import refusing
from tests.support.hotel import post
from tests.support.peers import HANG, Answer, completion
from tests.workbench.triggers.conftest import history, ideas
from workbench.triggers import preview

pytestmark = pytest.mark.one_database

ROUTE = "scenarios/parking/suggest-triggers"
GOOD = '{"keywords": ["manobrista"], "examples": ["Onde deixo o carro?"]}'


def texts(response, kind="keywords"):
    return [suggestion["text"] for suggestion in response.json()[kind]]


def test_only_new_triggers_are_offered_and_nothing_is_saved(hotel, model, parking):
    Scenario.objects.filter(pk=parking.pk).update(description="Só no rascunho.")
    before = Scenario.objects.get(pk=parking.pk).content()
    keywords = ["VAGAS", "selfpark", "empregos", "garagem", "Garagens", "vaga coberta", *(f"k{n}" for n in range(99))]
    model.script = [ideas(keywords, ["oi tem GARAGEM coberta", "Cabe uma van?", "cabe uma van", "Vaga coberta"])]
    response = hotel.api(ROUTE, {})
    assert (texts(response)[:3], len(texts(response))) == (["garagem", "vaga coberta", "k0"], 15)
    assert texts(response, "examples") == ["Cabe uma van?"]
    prompt = str(model.requests[0].json["messages"])
    assert all(part in prompt for part in ["Só no rascunho.", "O manobrista guarda a chave.", "Portuguese"])
    assert Scenario.objects.get(pk=parking.pk).content() == before

    assert post(f"/api/v1/{ROUTE}", {}).status_code == 401
    assert hotel.api("scenarios/nothing/suggest-triggers", {}).status_code == 404
    assert hotel.api(ROUTE, {"inbox": "nowhere"}).json()["error"]["field"] == "inbox"


def test_each_suggestion_is_tried_on_recent_real_customer_messages(hotel, model, parking):
    history(hotel.inbox, "manobrista, há muito tempo")
    hotel.clock.shift(timedelta(days=91))
    history(hotel.inbox, "manobrista de teste", is_trial=True)
    history(hotel.inbox, "nota sobre o manobrista", role="note")
    history(hotel.inbox, "Tem MANOBRISTAS?", "reservar o manobrista", "vaga com manobrista", "emprego de manobrista")
    history(hotel.inbox, "cabe uma van grande aí?", *(f"o hotel {number}" for number in range(10)))
    model.script = [ideas(["manobrista", "hotel", "por favor", "Wi-Fi"], ["Cabe uma van grande?"])]
    found = hotel.api(ROUTE, {}).json()
    valet, broad, please, wifi = found["keywords"]
    assert (found["messages_read"], valet["catches"], valet["too_broad"]) == (15, 3, False)
    assert valet["samples"] == ["reservar o manobrista", "Tem MANOBRISTAS?", "vaga com manobrista"]
    assert {loss["scenario"]: loss["messages"] for loss in valet["taken_from"]} == {"booking": 1, "general": 1}
    assert (broad["too_broad"], please["too_broad"], wifi["also_in"]) == (True, True, ["internet"])
    assert found["examples"][0]["samples"] == ["cabe uma van grande aí?"]


def test_a_longer_history_costs_no_more(hotel, parking, monkeypatch):
    monkeypatch.setattr(preview, "MOST_MESSAGES", 5)
    costs = []
    for _ in range(2):
        for _ in range(3):
            history(hotel.inbox, "garagem", "garagem?")
        with CaptureQueriesContext(connection) as queries:
            costs.append((hotel.api(ROUTE, {}).json()["messages_read"], len(queries)))
    assert costs[0] == costs[1]
    assert costs[0][0] == 5


def test_with_no_provider_distinctive_words_come_from_the_examples(hotel, parking):
    response = hotel.api(ROUTE, {})
    assert (response.status_code, texts(response), response.json()["model"]) == (200, ["garagem", "coberta"], None)
    assert "words from the draft's examples" in response.json()["notice"]


@pytest.mark.parametrize(
    "script",
    [
        [refusing("response_format"), refusing("temperature"), refusing("max_tokens"), completion(f"```{GOOD}```")],
        [refusing("additionalProperties"), completion(f'<think>{{"keywords": ["hmm"]}}</think>{GOOD}')],
        [Answer(429, headers={"Retry-After": "0"}), completion(calls=[("answer", GOOD)])],
        [Answer(500, headers={"Retry-After": "0"}), completion(GOOD[:-2] + ', "Quanto cus', finish_reason="length")],
    ],
)
def test_a_provider_s_quirks_are_worked_round(hotel, model, parking, script):
    Provider.objects.update(temperature=0.2)
    model.script = [*script]
    response = hotel.api(ROUTE, {})
    assert (texts(response), texts(response, "examples")) == (["manobrista"], ["Onde deixo o carro?"])


def test_a_prompt_that_does_not_fit_the_model_is_shortened(hotel, model, parking):
    Scenario.objects.update(instructions="Estacione. " * 2000)
    model.otherwise = lambda request: Answer(400, b"context size") if len(request.raw) > 8000 else completion(GOOD)
    assert texts(hotel.api(ROUTE, {})) == ["manobrista"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(401, {"error": f"{API_KEY} expired, see https://inside.example"}), "key_refused"),
        (Answer(404), "refused"),
        (Answer(429, headers={"Retry-After": "600"}), "busy"),
        (HANG, "timeout"),
        (Answer(200, {"choices": None}), "unusable"),
        (Answer(200, {"choices": []}), "unusable"),
        (completion(None), "unusable"),
        (completion("Não sei."), "unusable"),
        (completion('{"keywords": ["manob', finish_reason="length"), "unusable"),
        (completion(f"<think>{GOOD}"), "unusable"),
        (completion(f"<think>{GOOD}", finish_reason="length"), "unusable"),
        (completion(calls=[("search", "{oops"), ("other", {})]), "unusable"),
    ],
)
def test_a_failure_is_named_and_words_from_the_examples_are_still_offered(hotel, model, parking, answer, cause):
    Provider.objects.update(timeout_seconds=1 if answer is HANG else 45)
    model.script = [answer]
    response = hotel.api(ROUTE, {})
    assert (response.status_code, response.json()["error"]["code"]) == (502, f"provider_{cause}")
    assert texts(response) == ["garagem", "coberta"]
    assert API_KEY not in response.text
    assert "http" not in response.text


def test_the_agent_s_own_provider_is_asked_and_then_its_fallback(hotel, model, parking):
    own = Provider.objects.create(slug="own", base_url=f"{model.url}/own", model="small")
    hotel.configure_agent(provider=own, fallback_provider=Provider.objects.get(slug="main"))
    model.script = [Answer(401), completion(GOOD)]
    assert hotel.api(ROUTE, {}).json()["model"] == "big"
    assert [request.json["model"] for request in model.requests] == ["small", "big"]
