"""Each provider's own rules, by a scripted server that refuses what the real one would."""

import json
from dataclasses import astuple

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from conversations.models import Alarm, Attempt
from scenarios.llm import transport
from scenarios.llm.client import complete
from scenarios.llm.completion import read_usage
from scenarios.llm.tool_schemas import wire_schema
from scenarios.models import Provider
from scenarios.tools.mcp.schemas import sanitize_schema
from tests.support.peers import Answer, completion

pytestmark = pytest.mark.one_database

QUESTION = [{"role": "user", "content": "oi"}]
LOOK_UP = ("faq_lookup", {"query": "diária"})
PRICE = "A diária custa R$ 240."


@pytest.fixture(autouse=True)
def no_pause_in_the_thread(monkeypatch):
    monkeypatch.setattr(transport, "_USUAL_PAUSE_SECONDS", 0)


def error(status, message, **fields):
    return Answer(status, {"error": {"message": message, **fields}})


def ask(hotel, text="quanto é a diária?", *, wait=0):
    chat = hotel.chat()
    chat.say(text)
    hotel.wait(wait)
    return chat


TOOLS_NEED_NO_EFFORT = error(
    400,
    "Function tools with reasoning_effort are not supported in /v1/chat/completions. To use function tools, use "
    "/v1/responses or set reasoning_effort to 'none'.",
    param="reasoning_effort",
)


def responses_api(request):
    body = request.json
    assert (request.path, body["store"], "messages" in body) == ("/v1/responses", False, False)
    assert all(tool["name"] and tool["strict"] is False for tool in body["tools"])
    if body.get("reasoning") == {"effort": "none"}:
        return error(400, "Unsupported value: 'none'.", param="reasoning.effort")
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    call = {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "c1",
        "name": "faq_lookup",
        "arguments": '{"query":"diária"}',
    }
    usage = {"input_tokens": 90, "input_tokens_details": {"cached_tokens": 64}, "output_tokens": 30}
    usage["output_tokens_details"] = {"reasoning_tokens": 20}
    if body["input"][-1].get("type") != "function_call_output":
        return Answer(200, {"status": "completed", "error": None, "output": [thought, call], "usage": usage})
    assert (body["input"][-3:-1], body["input"][-1]["call_id"]) == ([thought, call], "c1")
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": PRICE}]}
    return Answer(200, {"status": "completed", "error": None, "output": [message], "usage": usage})


def test_a_model_that_takes_tools_only_with_no_reasoning_pays_for_finding_out_once(hotel, model):
    model.otherwise = lambda r: completion(PRICE) if r.json.get("reasoning_effort") == "none" else TOOLS_NEED_NO_EFFORT
    assert [ask(hotel).heard() for _ in range(2)] == [[PRICE]] * 2
    assert len(model.requests) == 3


@pytest.mark.parametrize("has_chat", [True, False])
def test_a_model_that_takes_tools_only_through_the_responses_api(hotel, model, has_chat):
    def astra(request):
        if request.path == "/v1/responses":
            return responses_api(request)
        if not has_chat:
            return error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
        if request.json.get("reasoning_effort") == "none":
            return error(400, "Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
        return TOOLS_NEED_NO_EFFORT

    model.otherwise = astra
    assert ask(hotel).heard() == [PRICE]
    model.requests.clear()
    assert (ask(hotel).heard(), [request.path for request in model.requests]) == ([PRICE], ["/v1/responses"] * 2)
    tokens = Attempt.objects.values_list("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens")
    assert tokens.last() == (180, 128, 60, 40)


def test_an_effort_that_was_chosen_is_kept_by_moving_to_the_responses_api(hotel, model):
    Provider.objects.update(extra_parameters={"reasoning_effort": "low"})
    model.script, model.otherwise = [TOOLS_NEED_NO_EFFORT], responses_api
    assert (ask(hotel).heard(), model.requests[-1].json["reasoning"]) == ([PRICE], {"effort": "low"})


def test_a_reasoning_model_keeps_its_cap_under_the_other_name(model):
    model.script = [error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."), completion("Oi")]
    complete(Provider.objects.get(), QUESTION, seconds=30, max_tokens=50)
    assert {name: n for name, n in model.requests[1].json.items() if "max" in name} == {"max_completion_tokens": 50}


def test_extra_parameters_headers_and_an_azure_query_are_sent_and_the_headers_never_shown(hotel, model):
    Provider.objects.update(
        base_url=f"{model.url}/openai/deployments/big?api-version=2026-10-01",
        extra_parameters={"top_p": "0.9", "thinking": '{"type": "disabled"}', "user": "shop"},
        secret_headers="api-key: azure-secret-1",
    )
    model.script = [error(401, "Bad key azure-secret-1")]
    ask(hotel)
    [request] = model.requests
    assert request.path == "/openai/deployments/big/chat/completions?api-version=2026-10-01"
    assert [request.json[name] for name in ("top_p", "thinking", "user")] == [0.9, {"type": "disabled"}, "shop"]
    assert (request.headers["api-key"], "azure-secret" in Alarm.objects.get(kind="provider").detail) == (
        "azure-secret-1",
        False,
    )


@pytest.mark.parametrize("parameters", [{"stream": "true"}, {"thinking": "{type: off"}])
def test_extra_parameters_that_would_break_every_request_are_refused(db, parameters):
    with pytest.raises(ValidationError, match=next(iter(parameters))):
        Provider(name="x", base_url="http://x", model="m", extra_parameters=parameters).full_clean()


@pytest.mark.parametrize(
    "fault",
    [
        Answer(429),
        Answer(503),
        Answer(200, {"error": {"code": 502, "message": "Provider returned error"}}),
        Answer(200, {"choices": [{"finish_reason": "error", "error": {"code": 429}, "message": {"content": "A"}}]}),
        error(400, "Failed to call a function.", code="tool_use_failed", failed_generation="set the temperature"),
    ],
)
def test_a_fault_that_passes_parks_nobody_and_changes_no_setting(hotel, model, fault):
    Provider.objects.update(temperature=0.2)
    started = timezone.now()
    model.otherwise = lambda request: fault if (timezone.now() - started).total_seconds() < 8 else completion(PRICE)
    chat = ask(hotel, wait=20)
    assert (chat.heard(), chat.status[0], Alarm.objects.exists()) == ([PRICE], "bot", False)
    assert all("temperature" in request.json for request in model.requests)
    assert len(model.requests) < 20


def test_retry_after_is_honoured_however_long_within_the_deadline(hotel, model):
    model.script = [Answer(429, headers={"Retry-After": "25"}), completion(PRICE)]
    chat = ask(hotel, wait=24)
    assert len(model.requests) == 1
    hotel.wait(2)
    assert chat.heard() == [PRICE]


def test_a_fault_that_lasts_calls_a_person_by_the_deadline(hotel, model):
    model.otherwise = Answer(429)
    chat = ask(hotel, wait=20)
    assert chat.status[0] == "bot"
    hotel.wait(20)
    assert (chat.status, Alarm.objects.filter(kind="provider").exists()) == (("triage", "agent_error"), True)


@pytest.mark.parametrize(
    "fault", [Answer(429, headers={"Retry-After": "600"}), error(429, "", code="insufficient_quota")]
)
def test_nobody_waits_for_a_fault_that_cannot_pass_in_time(hotel, model, fault):
    model.script = [fault]
    assert ask(hotel).status == ("triage", "agent_error")


def test_a_label_is_not_added_twice_across_a_pause(hotel, model):
    label = completion(calls=[("add_label", {"label": "preço"})])
    model.script = [label, Answer(429, headers={"Retry-After": "9"}), label, completion(PRICE)]
    chat = ask(hotel, wait=10)
    assert (chat.heard(), chat.row.tool_calls.filter(repeat_of=None).count()) == ([PRICE], 1)


def test_gemini_as_a_fallback_gets_the_results_and_none_of_the_calls(hotel, model, fallback):
    def gemini(request):
        if any("tool_calls" in message for message in request.json["messages"]):
            return Answer(400, [{"error": {"message": "Function call is missing a thought_signature."}}])
        assert '"tool": "faq_lookup"' in request.json["messages"][-1]["content"]
        return completion(PRICE)

    model.script, fallback.script = [completion(calls=[LOOK_UP]), Answer(401)], [gemini]
    assert ask(hotel).heard() == [PRICE]


def test_deepseek_works_from_the_second_turn_on(hotel, model):
    def deepseek(request):
        if not all(one.get("reasoning_content") for one in request.json["messages"] if one["role"] == "assistant"):
            return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        return completion(["Olá!", PRICE, "Temos garagem."][len(model.accepted())], reasoning_content="hmm")

    model.otherwise = deepseek
    chat = ask(hotel, "oi")
    chat.say("quanto é a diária?")
    chat.say("tem garagem?")
    assert (len(chat.heard()), len(model.requests)) == (3, 4)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Too long.", code="context_length_exceeded"),
        error(400, "the request exceeds the available size", type="exceed_context_size_error"),
    ],
)
def test_a_context_that_is_too_long_is_cut_and_what_fitted_is_remembered(hotel, model, refusal):
    base = hotel.inbox.knowledge.get()
    for number in range(60):
        base.articles.create(question=f"Passeio {number}", answer="Trilha pela mata, com guia e lanche. " * 8)
    model.otherwise = lambda request: refusal if len(request.raw) > 9000 else completion(PRICE)
    assert ask(hotel).heard() == [PRICE]
    assert "240,00" in model.requests[-1].json["messages"][-1]["content"]
    model.requests.clear()
    assert (ask(hotel).heard(), len(model.requests)) == ([PRICE], 1)


def test_one_message_that_can_never_fit_calls_a_person_and_costs_the_next_customer_nothing(hotel, model):
    too_long = error(400, "Too long.", code="context_length_exceeded")
    model.otherwise = lambda request: too_long if len(request.raw) > 9000 else completion(PRICE)
    assert ask(hotel, "garagem " * 2000).status == ("triage", "agent_error")
    assert len(model.requests) == 2
    assert ask(hotel).heard() == [PRICE]
    assert "serra#7315" in model.requests[-1].json["messages"][0]["content"]


def test_a_provider_that_reads_far_less_than_was_sent_raises_an_alarm_until_it_reads_all(hotel, model):
    hotel.configure(house_rules="Responda com simpatia a cada hóspede. " * 500)
    for read, is_alarmed in [(2048, True), (6000, False)]:
        model.script = [answer := completion(PRICE)]
        answer.body["usage"]["prompt_tokens"] = read
        assert ask(hotel).heard() == [PRICE]
        assert Alarm.objects.filter(kind="truncation", cleared_at=None).exists() == is_alarmed
    assert "OLLAMA_CONTEXT_LENGTH" in Alarm.objects.get().detail


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        ({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 910}, (100, 810, 0, 800)),
        ({"prompt_tokens": 100, "completion_tokens": 10, "prompt_cache_hit_tokens": 64}, (100, 10, 64, 0)),
    ],
)
def test_thinking_and_cached_tokens_are_read_wherever_they_stand(usage, counted):
    assert astuple(read_usage({"usage": usage})) == counted


def test_alternatives_at_the_top_of_a_schema_become_one_object():
    by_id = {
        "properties": {"by": {"const": "id"}, "id": {"type": "integer", "exclusiveMinimum": 0}},
        "required": ["by", "id"],
    }
    by_tags = {"properties": {"by": {"const": "tags"}, "tags": {"type": "array"}}, "required": ["by", "tags"]}
    assert wire_schema(sanitize_schema({"oneOf": [by_id, by_tags]})) == {
        "type": "object",
        "required": ["by"],
        "properties": {
            "by": {"anyOf": [{"enum": ["id"]}, {"enum": ["tags"]}]},
            "id": {"type": "integer", "minimum": 0},
            "tags": {"type": "array", "items": {}},
        },
    }


SCHEMAS = st.recursive(
    st.sampled_from([{}, {"type": "array"}, {"type": ["array", "null"]}, {"const": 1}, {"exclusiveMaximum": 3}]),
    lambda inner: st.fixed_dictionaries(
        {},
        optional={
            "properties": st.dictionaries(st.sampled_from("ab"), inner),
            "required": st.just(["a"]),
            "items": inner,
            **dict.fromkeys(("anyOf", "allOf", "oneOf"), st.lists(inner, min_size=1, max_size=2)),
        },
    ),
    max_leaves=6,
)


@given(SCHEMAS)
def test_any_imported_schema_goes_out_in_a_form_that_openai_and_gemini_take(schema):
    def check(part):
        assert not {"const", "exclusiveMaximum"} & part.keys()
        assert "items" in part or "array" not in part.get("type", ())
        return part

    sent = json.loads(json.dumps(wire_schema(sanitize_schema(schema))), object_hook=check)
    Draft202012Validator.check_schema(sent)
    assert (sent["type"], {"anyOf", "allOf", "oneOf", "enum"} & sent.keys()) == ("object", set())
