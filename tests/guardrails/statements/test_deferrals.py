import pytest

from guardrails.statements.deferrals import admits_not_knowing, offers_a_person


@pytest.mark.parametrize(
    ("language", "reply", "expected"),
    [
        ("pt", "Não tenho essa informação. Posso te passar pra recepção?", (True, True)),
        ("pt", "Não temos sauna. Quer que eu passe o endereço?", (False, False)),
        ("en", "I don't have that information. Would you like me to connect you to Kate?", (True, True)),
        ("en", "We don't have a sauna. Would you like me to book the room?", (False, False)),
        ("es", "No sé si hay sauna. ¿Quieres que te pase con Lucía?", (True, True)),
        ("es", "No se admiten perros. ¿Quieres que reserve?", (False, False)),
    ],
)
def test_a_reply_that_leaves_the_question_to_a_person_is_told_from_a_no(language, reply, expected):
    assert (admits_not_knowing(reply, language), offers_a_person(reply, language)) == expected
