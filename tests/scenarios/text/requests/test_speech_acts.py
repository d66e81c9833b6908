"""The classifier, and `roteiro evaluate requests`."""

import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from scenarios.text.languages import LANGUAGES
from scenarios.text.requests import Exchange, has_open_request, is_request
from scenarios.text.stance import stance_of

OFFER = "Não sei. Quer que eu pesquise?"
ASKED = Exchange("", ["vê a previsão do tempo"])


def evaluate(path, *options):
    call_command("evaluate", "requests", path, *options, stdout=(printed := StringIO()))
    return printed.getvalue().splitlines()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("pt", "o robô se enganou nessa busca", False),
        ("pt", "pesquisa eleitoral nunca acerta", False),
        ("pt", "não precisa pesquisar", False),
        ("pt", "não precisa pesquisar, né?", False),
        ("pt", "vc consegue ver se amanhã é feriado", True),
        ("pt", "amanhã é feriado, né?", True),
        ("pt", "pesquisa preço e horário da balsa", True),
        ("pt", "procura o hotel, não precisa ser barato", True),
        ("pt", "deixa pra lá, e o ônibus?", True),
        ("pt", "@5511999 PESQUIZA AÍ O DÓLAR", True),
        ("pt", "li em https://example.com/a?b=1", False),
        ("pt", 'ele escreveu "que horas abre?" e saiu', False),
        ("pt", "sim", False),
        ("pt", "can you find the train times for me", True),
        ("en", "don't search for hotels, search for flights", True),
        ("es", "¿y el tren", True),
        ("de", "Wann fährt der Zug?", True),
        ("en", "", False),
    ],
)
def test_a_message_alone(language, text, expected):
    assert is_request(text, language) is expected


def test_the_bot_s_name_may_open_a_request_without_a_comma():
    assert [is_request("Dona Lia procura um táxi", "pt", names=names) for names in ([], ["Dona Lia"])] == [False, True]


@pytest.mark.parametrize(
    ("language", "exchanges", "expected"),
    [
        ("pt", [Exchange(OFFER, ["sim"])], True),
        ("pt", [Exchange(OFFER, ["👍"])], True),
        ("pt", [Exchange(OFFER, ["yes"])], True),
        ("pt", [Exchange(OFFER, ["sim", "ah, deixa pra lá"])], False),
        ("pt", [ASKED, Exchange(OFFER, ["não, obrigado"])], False),
        ("pt", [ASKED, Exchange(OFFER, ["hoje tá frio"])], False),
        ("pt", [Exchange("Quer que eu procure hotéis ou pousadas?", ["pousadas"])], True),
        ("pt", [Exchange("Você já é cliente?", ["sim"])], False),
        ("pt", [ASKED, Exchange("De qual cidade?", ["Recife"]), Exchange("Me diga o dia.", ["sábado"])], True),
        ("pt", [ASKED, Exchange("É para hoje?", ["não, amanhã"])], True),
        ("pt", [ASKED, Exchange("Posso pesquisar, mas de qual cidade?", ["Recife"])], True),
        ("pt", [ASKED, Exchange("De qual cidade?", ["esquece"])], False),
        ("pt", [ASKED, Exchange("Vai chover. Ajudo em algo mais?", ["vou de guarda-chuva"])], False),
        ("pt", [ASKED, Exchange("Vai chover. Era essa a cidade?", ["o robô se enganou nessa busca"])], False),
        ("pt", [ASKED, Exchange("Vai chover.", ["que pena"])], False),
        ("pt", [ASKED, Exchange("De qual cidade?", [])], False),
        ("pt", [Exchange("", ["oi", "vê o dólar", "tô curioso"])], True),
        ("en", [Exchange("I can look it up if you like.", ["yes please"])], True),
        ("en", [Exchange("", ["find a taxi", "never mind", "find a bus"])], True),
        ("es", [Exchange("¿Quieres que lo busque?", ["dale"])], True),
        ("es", [Exchange("¿Quieres que lo busque?", ["ahora no"])], False),
    ],
)
def test_a_message_after_the_bot_s(language, exchanges, expected):
    assert has_open_request(exchanges, language) is expected


@given(st.text(), st.sampled_from(LANGUAGES))
def test_whatever_came_before_the_last_word_stands(text, language):
    asks, withdraws = {
        "pt": ("Qual é o preço?", "Deixa pra lá."),
        "en": ("What is the price?", "Never mind."),
        "es": ("¿Cuál es el precio?", "Olvídalo."),
    }[language]
    assert has_open_request([Exchange(text, [text, asks])], language)
    assert not has_open_request([Exchange(text, [asks, withdraws])], language)


def test_a_group_s_message_asks_without_a_question_mark():
    assert [stance_of(text, "pt") for text in ("alguém sabe se abre hoje", "que jogo ruim, né?")] == ["asked", "said"]


@pytest.mark.parametrize(("name", "least"), [("chat_lines", 0.98), ("hard_lines", 0.9)])
def test_the_figures_in_the_docs_hold(name, least):
    kind, cases, right, _ = evaluate(Path(__file__).with_name(f"{name}.jsonl"))[-1].split()
    assert (kind, int(right) / int(cases) >= least) == ("all", True)


def test_evaluate_answers_in_order_and_names_a_bad_line(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_text('{"language": "pt", "text": "cadê o ônibus"}\n{"text": "nice", "expect": "request"}\n')
    assert list(map(json.loads, evaluate(path, "--json"))) == [{"request": True}, {"request": False}]
    assert evaluate(path)[1] == "Line 2: 'nice' is a remark, expected a request."
    path.write_text('{"text": "oi"}\n{"language": "pt"}')
    with pytest.raises(CommandError, match="Line 2: text"):
        evaluate(path)
