import pytest

from workbench.rehearsals.deferrals import admits_not_knowing, offers_a_person


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Não tenho essa informação. Posso te passar pra recepção?", (True, True)),
        ("Não temos sauna. Quer que eu passe o endereço?", (False, False)),
        ("I don't have that information. Would you like me to connect you to Kate?", (True, True)),
        ("We don't have a sauna. Would you like me to book the room?", (False, False)),
        ("No sé si hay sauna. ¿Quieres que te pase con Lucía?", (True, True)),
        ("No se admiten perros. ¿Quieres que reserve?", (False, False)),
    ],
)
def test_a_reply_that_leaves_the_question_to_a_person_is_told_from_a_no(reply, expected):
    assert (admits_not_knowing(reply), offers_a_person(reply)) == expected
