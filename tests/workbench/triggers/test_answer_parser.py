"""What models write when they are asked for two lists."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenarios.routing.keywords import clean_keywords
from workbench.triggers.answer_parser import TriggerLists, parse_trigger_lists

IDEAS = TriggerLists(["garagem", "carro elétrico"], ["Tem vaga?", "Oi, onde paro o carro?"])
CLEAN = json.dumps(vars(IDEAS), ensure_ascii=False)


@pytest.mark.parametrize(
    "text",
    [
        f'Sure {{name}}! As in {{"keywords": ["..."]}}:\n```json\n{CLEAN}\n```\nAnything else?',
        f'[{{"result": {CLEAN}}}]',
        CLEAN[:-1],
        CLEAN[1:-1],
        CLEAN.replace("]", ",]"),
        CLEAN.replace('"', "'"),
        CLEAN.replace("keywords", "Palavras-chave").replace("examples", "exemplos"),
        '{"keywords": "garagem, carro elétrico; Garagem", "examples": "Tem vaga?, Oi, onde paro o carro?"}',
        '{"keywords": [null, 7, true, ["garagem."], {"keyword": "carro_elétrico", "why": "often"}], '
        '"examples": [{"role": "user", "content": "Tem vaga?"}, "2. Oi, onde paro o carro?", "", "Tem vaga?"]}',
        json.dumps(
            {
                "keywords": [*IDEAS.keywords, "x" * 5000, "uma frase inteira não é palavra-chave", "{{ today }}"],
                "examples": [*IDEAS.examples, "blá " * 500, "nul\x00", "\ud800 solto"],
            }
        ),
        "# Keywords\n- garagem\n- **carro elétrico**\n**Examples:**\n1. “Tem vaga?”\n2. Oi, onde paro o carro?\n\nBye!",
        "Keywords: garagem, carro elétrico\nExample messages:\nTem vaga?\nOi, onde paro o carro?\n\nHope it helps",
    ],
)
def test_the_lists_are_found_however_they_are_written(text):
    assert parse_trigger_lists(text) == IDEAS


@pytest.mark.parametrize(
    "text", ["I cannot suggest keywords for that.", "null", '{"keywords": 3}', '{"keywords": [', '{"a":' * 20_000]
)
def test_an_answer_without_lists_is_refused(text):
    assert parse_trigger_lists(text) is None


@pytest.mark.parametrize("text", [CLEAN, "Keywords:\n- garagem\n- carro elétrico\nExamples:\n- Tem vaga?\n"])
def test_wherever_an_answer_is_cut_no_half_of_an_item_is_kept(text):
    for length in range(len(text)):
        found = parse_trigger_lists(text[:length], is_cut_short=True) or TriggerLists()
        assert set(found.keywords) <= set(IDEAS.keywords)
        assert set(found.examples) <= set(IDEAS.examples)
    assert found.keywords == IDEAS.keywords


PIECES = ['{"keywords": [', '"examples":', "\nKeywords:\n", *"{}[]\"',\\\n", "- ", "vaga", "\\u0000", "\\ud800"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30))
def test_whatever_is_read_can_be_stored_as_it_is_shown(pieces):
    found = parse_trigger_lists("".join(pieces)) or TriggerLists()
    assert clean_keywords(found.keywords) == found.keywords
    assert b"\x00" not in "".join(found.keywords + found.examples).encode()
