import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenarios.routing.choices import Candidate, Choice, example_texts
from scenarios.routing.router import Router

CLINIC = [
    Candidate("reception", examples=["Onde fica a clínica?", "Tem estacionamento?", "Vocês aceitam convênio?"]),
    Candidate(
        "booking",
        keywords=["agendar"],
        exclusions=["exame"],
        examples=["Bom dia, quero marcar uma consulta", "Tem horário com a dentista dia 12?", "Preciso de uma limpeza"],
    ),
    Candidate("results", keywords=["laudo"], examples=["Meu exame ficou pronto?", "Quero o resultado do exame"]),
    Candidate("billing", keywords=["boleto"]),
]
ROUTER = Router(CLINIC, "pt", default="reception")


def goes(text, router=ROUTER, **options):
    choice = router.choose(text, **options)
    return choice.key, choice.reason


def test_a_keyword_beats_examples_which_beat_the_current_scenario_and_the_default():
    assert goes("Meu exame ficou pronto? E o boleto?", sticky="booking") == ("billing", "keyword")
    assert ROUTER.choose("o exame ja ta pronto?", sticky="billing") == Choice(
        "results", "example", ("Meu exame ficou pronto?",)
    )
    assert goes("qria marcar consuta pra minha filha") == ("booking", "example")
    assert goes("vcs tem estacionamento aí?", sticky="billing") == ("reception", "example")
    assert goes("qual a capital da França?", sticky="billing") == ("billing", "sticky")
    assert goes("qual a capital da França?", sticky="switched-off") == ("reception", "default")


@pytest.mark.parametrize("answer", ["sim, dia 12", "dia 12", "com a dentista", "uma limpeza", "ok, obrigada", "👍", ""])
def test_an_answer_to_the_bot_stays_where_it_is(answer):
    assert goes(answer, sticky="billing") == ("billing", "sticky")
    assert goes(answer, sticky="reception") == ("reception", "default")


def test_one_scenario_with_two_examples_takes_only_what_is_like_them():
    examples = ["Hello, I would like to cancel my order", "Can I get a refund?"]
    router = Router([Candidate("refunds", examples=examples), Candidate("other")], "en", default="other")
    assert [goes(text, router)[0] for text in ["please cancel the order", "i want a refund"]] == ["refunds"] * 2
    for text in ["Hello", "I would like to", "I would like to see the menu", "Can I get a pizza?", "my"]:
        assert goes(text, router) == ("other", "default"), text


def test_a_greeting_is_routed_only_to_a_scenario_that_lists_greetings():
    assert goes("Bom dia!") == ("reception", "default")
    assert goes("bom dia", Router([*CLINIC, Candidate("hello", examples=["Oi", "Bom dia"])], "pt"))[0] == "hello"


def test_an_exclusion_stops_keywords_examples_and_stickiness_but_not_the_default():
    assert goes("agendar exames e pagar boleto") == ("billing", "keyword")
    assert goes("quero marcar uma consulta de exame")[0] != "booking"
    assert goes("é para um exame", sticky="booking")[0] != "booking"
    nested = [Candidate("long", ["cancelar reserva"], exclusions=["voo"]), Candidate("short", ["reserva"])]
    router = Router(nested, "pt", default="long")
    assert goes("cancelar reserva do voo", router) == ("short", "keyword")
    assert goes("e o voo?", router) == ("long", "default")


def test_the_order_of_scenarios_and_of_earlier_messages_changes_nothing():
    texts = ["tem horário amanhã?", "resultado", "onde fica?", "consulta do exame"]
    fresh = Router(reversed(CLINIC), "pt", default="reception")
    assert [fresh.explain(text) for text in reversed(texts)][::-1] == [ROUTER.explain(text) for text in texts]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=30), max_size=3), st.text(max_size=30), st.sampled_from(["pt", "en", "ja"]))
def test_any_examples_and_message_get_an_answer(examples, text, language):
    router = Router([Candidate("a", examples=examples), Candidate("b")], language, default="b")
    assert {router.choose(each).key for each in [text, *examples]} <= {"a", "b"}


SUBJECTS = ["reception", "booking", "results", "something else"]


def embedding(subject, shared=0.0):
    """`shared` is the cosine between unrelated texts, which differs from one model to another."""
    vector = np.zeros(len(SUBJECTS) + 1, dtype=np.float32)
    vector[SUBJECTS.index(subject)], vector[-1] = (1 - shared) ** 0.5, shared**0.5
    return vector


def embeddings(shared=0.0):
    return {text: embedding(each.key, shared) for each in CLINIC for text in example_texts([each])}


def test_the_texts_to_embed_are_the_examples_and_the_names_of_scenarios_that_have_any():
    candidates = [
        Candidate("a", examples=["x", "y"], name="A"),
        Candidate("b", examples=["x"]),
        Candidate("c", name="C"),
    ]
    assert example_texts(candidates) == ["x", "y", "A"]


@pytest.mark.parametrize("shared", [0, 0.2, 0.8])
def test_meaning_routes_another_language_on_any_models_scale(shared):
    router = Router(CLINIC, "pt", default="reception", vectors=embeddings(shared))
    text, vector = "are my lab findings back yet?", embedding("results", shared)
    assert goes(text, router) == ("reception", "default")
    assert goes(text, router, vector=vector) == ("results", "example")
    assert router.explain(text, sticky="billing", vector=vector).choice.key == "results"
    assert goes("who won the match?", router, vector=embedding("something else", shared)) == ("reception", "default")


@pytest.mark.parametrize(
    "answer", ["sim, dia 12", "sim, pode ser amanhã de manhã", "o de cima", "ok, obrigada", "👍", ""]
)
def test_meaning_does_not_move_an_answer_to_the_bot(answer):
    router = Router(CLINIC, "pt", default="reception", vectors=embeddings())
    assert goes(answer, router, sticky="billing", vector=embedding("booking")) == ("billing", "sticky")


def test_only_words_count_unless_every_vector_is_there_and_of_one_length():
    text, vector, whole = "o exame ja ta pronto?", embedding("booking"), embeddings()
    first, *_ = whole
    lacking = {example: whole[example] for example in whole if example != first}
    for vectors, of_text in [
        (whole, None),
        (whole, vector[1:]),
        (lacking, vector),
        (whole | {first: vector[1:]}, vector),
    ]:
        router = Router(CLINIC, "pt", default="reception", vectors=vectors)
        assert router.explain(text, vector=of_text) == ROUTER.explain(text)


def test_examples_that_all_mean_the_same_still_route_by_their_words():
    vector = embedding("results")
    router = Router(CLINIC, "pt", vectors=dict.fromkeys(example_texts(CLINIC), vector))
    assert goes("Meu exame ficou pronto?", router, vector=vector) == ("results", "example")
