"""A model's JSON that is cut off or in doubt is never made to look whole."""

import pytest

from scenarios.llm.completion import UnusableAnswer, read_completion

pytestmark = pytest.mark.one_database

NOT_WHOLE = [
    '{"claims": [',
    '{"claims": [}',
    '{"room": "suite", "nights": 1',
    '```json\n{"room": "sui\n```',
    '```json\n{"claims": []}\n```\nOn second thoughts:\n```json\n{"claims": [{"text": "R$ 90"}]}\n```',
    '```json\n{"claims": []}\n```\nOn second thoughts:\n```json\n{"claims": [{"te',
]


def answered(**message):
    return read_completion({"choices": [{"message": message, "finish_reason": "stop"}]})


@pytest.mark.parametrize("text", NOT_WHOLE)
def test_it_is_no_verdict(text):
    with pytest.raises(UnusableAnswer):
        answered(content=text).json()


@pytest.mark.parametrize("text", NOT_WHOLE)
def test_as_arguments_it_stays_text_for_the_gateway_to_refuse(text):
    (call,) = answered(tool_calls=[{"function": {"name": "book", "arguments": text}}]).calls
    assert call.arguments == text


def test_fenced_json_may_quote_a_fence():
    assert answered(content='```json\n{"text": "Pix: ```abc```"}\n```').json() == {"text": "Pix: ```abc```"}
