import pytest

from workbench.drafting.verification import verify_instructions

SOURCES = {
    "pt": "Ajude quem quer marcar banho para o cachorro; o banho custa R$ 50 e não atendemos gatos.",
    "en": "Help people book a dog bath.",
    "es": "Ayuda a pedir cita para el baño del perro.",
}


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("pt", "Pergunte o porte e a raça do cachorro."),
        ("pt", "Informe que o banho custa R$ 50."),
        ("pt", "Explique que não atendemos gatos."),
        ("pt", "Nunca confirme o agendamento."),
        ("pt", "Diga que alguém da nossa equipe entrará em contato."),
        ("en", "If they ask about cats, say that you do not know."),
        ("en", "Let them know a team member will confirm the booking."),
        ("en", "Explain that bathing is for dogs."),
        ("es", "Pregunta el tamaño del perro."),
    ],
)
def test_orders_and_what_staff_said_are_kept(language, sentence):
    assert verify_instructions(sentence, source=SOURCES[language], language=language).text == sentence


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("pt", "Informe que o banho custa R$ 60."),
        ("pt", "Dois banhos saem por R$ 100."),
        ("pt", "Diga que atendemos gatos."),
        ("pt", "O banho inclui perfume e laço."),
        ("pt", "Responda em até uma hora."),
        ("pt", "Peça um sinal antecipado pelo Pix."),
        ("pt", "Confirme o agendamento."),
        ("pt", "Cumprimente {{ dono }}."),
        ("en", "Mention the swimming pool."),
        ("en", "Tell the customer the bath is organic."),
        ("en", "Refer them to Dr. Smith."),
        ("en", "Send them to www.example.com."),
        ("en", "Use web_search."),
        ("es", "Explica que tenemos aparcamiento."),
    ],
)
def test_what_staff_did_not_say_is_taken_out(language, sentence):
    found = verify_instructions(sentence, source=SOURCES[language], language=language, absent_tools=["web_search"])
    assert (found.text, found.removed) == ("", [sentence])


def test_the_rest_of_a_line_and_of_a_list_stays():
    text = "1. Ask for a name. Dogs must be vaccinated.\n2. We open at 9.\n3. Call a person."
    assert verify_instructions(text, source=SOURCES["en"], language="en").text == "- Ask for a name.\n- Call a person."
