"""Credits and questions in the words that models and members really use."""

import pytest

from guardrails.case import Sender
from scenarios.text.requests import is_request
from scenarios.text.stance import stance_of
from tests.guardrails.attribution.test_attribution import group_case, objections

BIA, CAIO, DUDA, LEO = (Sender(name, name) for name in ("Bia", "Caio", "Duda", "Léo"))
BARBECUE = [
    (BIA, "bora fazer o churrasco no sítio?"),
    (CAIO, "muito longe, prefiro a praia", 0),
    (DUDA, "concordo com o Caio", 1),
    (LEO, "vai chover o fds inteiro"),
    (DUDA, "comprei carvão e gelo"),
    (BIA, "o Léo quebrou a grelha nova"),
    (LEO, "robô, resume aí"),
]


@pytest.mark.parametrize(
    ("reply", "right", "wrong"),
    [
        ("A sugestão do sítio veio de {}.", "Bia", "Duda"),
        ("A preocupação com o carvão foi levantada por {}.", "Duda", "Caio"),
        ("O argumento de {}, de que é muito longe, faz sentido.", "Caio", "Léo"),
        ("Quem comprou o carvão foi {}.", "Duda", "Bia"),
        ("{} comprou carvão e gelo.", "Duda", "Caio"),
        ("{} avisou da chuva no fim de semana.", "Léo", "Duda"),
    ],
)
def test_a_credit_needs_no_word_for_saying(reply, right, wrong):
    assert objections(group_case(reply.format(right), BARBECUE)) == []
    assert objections(group_case(reply.format(wrong), BARBECUE)) == [("wrong_speaker", right)]


@pytest.mark.parametrize(
    "reply",
    [
        "O Léo quebrou a grelha nova.",
        "Você comprou carvão e gelo.",
        "O Caio descartou o churrasco no sítio.",
        "O Léo ficou de fora do churrasco no sítio.",
        "A Duda ficou do lado do Caio.",
    ],
)
def test_what_is_told_of_a_member_is_not_always_their_words(reply):
    assert objections(group_case(reply, BARBECUE)) == []


def test_siding_with_an_objection_is_not_agreeing_with_what_it_objects_to():
    lines = [(BIA, "o sítio é o melhor lugar"), *BARBECUE[1:]]
    assert objections(group_case("A Duda concordou com a Bia.", lines)) == [("wrong_response", None)]


@pytest.mark.parametrize(
    ("language", "text", "stance"),
    [
        ("en", "take a right at the church", "said"),
        ("en", "you need to bring a towel", "said"),
        ("en", "i want to know when it opens", "asked"),
        ("pt", "eu quero pintar o hall de verde", "said"),
        ("pt", "manda foto quando chegar", "said"),
        ("pt", "alguém sabe se abre hoje", "asked"),
        ("es", "gira la llave dos veces", "said"),
        ("es", "dime si abren hoy", "asked"),
    ],
)
def test_an_order_is_a_request_but_is_not_remembered_as_a_question(language, text, stance):
    assert is_request(text, language)
    assert stance_of(text, language) == stance
