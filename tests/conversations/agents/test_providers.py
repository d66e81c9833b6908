"""What model providers really do."""

from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations.models import Alarm, Attempt
from plumbing.http import OutboundError
from scenarios.llm.client import complete
from scenarios.llm.completion import read_completion, read_usage, strip_reasoning
from scenarios.models import Provider
from tests.conversations.agents.conftest import API_KEY
from tests.support.peers import HANG, Answer, completion

pytestmark = pytest.mark.one_database

QUESTION = [{"role": "user", "content": "oi"}]


def refusing(option):
    return Answer(400, {"error": {"message": f"Unsupported parameter: '{option}'"}})


def test_a_refused_temperature_is_left_out_from_then_on(hotel, model):
    Provider.objects.update(temperature=0.2)
    model.script = [refusing("temperature"), completion("Olá!"), completion("Bom dia!")]
    for chat in (hotel.chat(), hotel.chat()):
        chat.say("oi")
        assert len(chat.heard()) == 1
    assert ["temperature" in request.json for request in model.requests] == [True, False, False]


def test_without_closed_schemas_on_the_wire_arguments_are_still_checked_in_full(hotel, model):
    extra = ("faq_lookup", {"query": "garagem", "inbox": "other"})
    model.script = [refusing("additionalProperties"), completion(calls=[extra]), completion("Olá!")]
    chat = hotel.chat()
    chat.say("oi")
    assert [b"additionalProperties" in request.raw for request in model.requests[:2]] == [True, False]
    assert [call["status"] for call in chat.record["tool_calls"]] == ["refused"]


@pytest.mark.parametrize("refusal", [refusing("response_format"), Answer(400, b"Bad request")])
def test_json_is_read_from_a_fence_when_the_provider_has_no_json_mode(model, refusal):
    model.script = [refusal, completion('<think>easy</think>Here:\n```json\n{"keywords": ["vaga"]}\n```')]
    assert complete(Provider.objects.get(), QUESTION, seconds=30, as_json=True).json() == {"keywords": ["vaga"]}
    assert ["response_format" in request.json for request in model.requests] == [True, False]


def test_a_400_with_nothing_left_to_drop_is_an_error(model):
    model.script = [refusing("model")]
    with pytest.raises(OutboundError, match="HTTP 400"):
        complete(Provider.objects.get(), QUESTION, seconds=30)


@pytest.mark.parametrize(
    "content",
    [
        "<think>talvez R$ 50?</think>\n\nOlá!",
        "talvez R$ 50?</think>Olá!",
        "<THINKING>a<think>b</think>c</THINKING>Olá!",
        [{"type": "thinking", "text": "talvez"}, {"type": "text", "text": "Olá!"}],
    ],
)
def test_reasoning_never_reaches_a_customer(hotel, model, content):
    model.script = [completion(content)]
    chat = hotel.chat()
    chat.say("oi")
    assert chat.heard() == ["Olá!"]


@pytest.mark.parametrize(
    "answer",
    [
        Answer(200, {"choices": []}),
        Answer(200, {"choices": None}),
        Answer(200, b"<html>Welcome</html>", {"Content-Type": "text/html"}),
        Answer(200, b" " * (1024 * 1024 + 1)),
        completion(None),
        completion("A diária inclui o", finish_reason="length"),
        completion("<think>o cliente quer"),
        completion("x" * 20_001),
    ],
)
def test_an_unusable_answer_goes_to_a_person_and_no_part_of_it_to_the_customer(hotel, model, answer):
    model.script = [answer]
    chat = hotel.chat()
    chat.say("oi")
    assert (chat.heard(), chat.status) == ([], ("triage", "agent_error"))
    assert Attempt.objects.get().error


def test_a_short_retry_after_is_waited_out(hotel, model):
    model.script = [Answer(429, headers={"Retry-After": "0"}), completion("Olá!")]
    chat = hotel.chat()
    chat.say("oi")
    assert (chat.heard(), Alarm.objects.exists()) == (["Olá!"], False)


@pytest.mark.parametrize("fault", [Answer(429, headers={"Retry-After": "20"}), Answer(401), HANG])
def test_the_fallback_answers_and_never_sees_another_provider_s_key(hotel, model, fallback, fault, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
    Provider.objects.filter(slug="main").update(timeout_seconds=1)
    model.script, fallback.script = [fault], [completion("Olá!")]
    chat = hotel.chat()
    chat.say("oi")
    assert (chat.heard(), Attempt.objects.get().model) == (["Olá!"], "small")
    assert "sk-" not in str(fallback.requests[0].headers)
    assert Alarm.objects.get().subject == "main"


def test_the_fallback_continues_from_the_tool_results_without_the_first_provider_s_fields(hotel, model, fallback):
    model.script = [completion(calls=[("faq_lookup", {"query": "diária"})], reasoning_content="hmm"), Answer(401)]
    fallback.script = [completion("A diária custa R$ 240.")]
    chat = hotel.chat()
    chat.say("quanto é a diária?")
    assert (chat.heard(), len(chat.record["tool_calls"])) == (["A diária custa R$ 240."], 1)
    assert b"reasoning_content" not in fallback.requests[0].raw


def test_an_expired_key_raises_an_alarm_for_staff_only_until_the_provider_works_again(hotel, model):
    model.script = [Answer(401, {"error": {"message": f"Key {API_KEY} has expired"}}), completion("Olá!")]
    chat = hotel.chat()
    chat.say("oi")
    alarm = Alarm.objects.get(kind="provider")
    assert (chat.status, "expired" in alarm.detail) == (("triage", "agent_error"), True)
    assert "expired" not in str(hotel.channel.accepted())
    assert API_KEY not in alarm.detail + str(chat.record)

    chat.act("release")
    assert (chat.heard(), Alarm.objects.filter(cleared_at=None).exists()) == (["Olá!"], False)


KEYS = ["choices", "message", "content", "tool_calls", "function", "name", "arguments", "id", "usage", "prompt_tokens"]
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
)


@given(JSON_VALUES, JSON_VALUES, JSON_VALUES)
def test_any_shape_of_answer_is_read_or_refused(content, calls, usage):
    body = {"choices": [{"message": {"content": content, "tool_calls": calls}}], "usage": usage}
    assert min(astuple(read_usage(body))) >= 0
    try:
        answer = read_completion(body)
    except OutboundError:
        return
    assert answer.text or all(call.id for call in answer.calls)


@given(st.lists(st.sampled_from(["<think>secret</think>", "<think>", "</think>", "said "])))
def test_nothing_inside_reasoning_tags_survives(pieces):
    try:
        text = strip_reasoning("".join(pieces))
    except OutboundError:
        assert "<think>" in pieces
    else:
        assert "secret" not in text
        assert "think" not in text
