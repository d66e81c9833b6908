import pytest

from guardrails.statements.handoff_requests import asks_for_person
from tests.guardrails.helpers import verdict_on


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("pt", "⏳ Um momento — vou verificar."),
        ("pt", "Temos estacionamento.\nUm instante, vou ver o resto."),
        ("pt", "Aguarde um instante"),
        ("pt", "Deixa eu ver com a cozinha e já te falo."),
        ("pt", "Vou te passar para o gerente."),
        ("pt", "Nossa equipe vai entrar em contato."),
        ("pt", "Assim que eu souber, te aviso."),
        ("pt", "Pode aguardar um minutinho?"),
        ("pt", "Vou conferir a peça e te aviso quando estiver tudo certo."),
        ("en", "Give me a sec!"),
        ("en", "I'll find out and get back to you."),
        ("en", "Let me check that."),
        ("en", "I'm transferring you to a colleague."),
        ("es", "Un momento, por favor."),
        ("es", "Lo consulto con el mecánico y te digo."),
        ("es", "Te paso con un asesor."),
        ("pt", "One moment, please."),
    ],
)
def test_the_reply_is_sent_and_a_person_is_called(language, reply):
    verdict = verdict_on(reply, language=language)
    assert [finding.guard for finding in verdict.findings] == ["handoff"]
    assert verdict.calls_a_person
    assert not verdict.is_held


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("pt", "O cadastro leva só um minuto."),
        ("pt", "Me passa o endereço que eu vou verificar a taxa."),
        ("pt", "Vou verificar! Qual é o seu bairro?"),
        ("pt", "Se preferir, vou chamar um atendente."),
        ("pt", "Aguarde um minuto e ligue o aparelho de novo."),
        ("pt", "Te aviso assim que o bolo ficar pronto."),
        ("pt", "Vou pedir para a cozinha caprichar."),
        ("en", "Take a moment to read the terms."),
        ("en", "Let me check. Yes, we have a sauna."),
        ("en", "I'll check you in when you arrive."),
        ("en", "Would you like me to transfer you to a person?"),
        ("en", "I'll transfer the money to your savings account."),
        ("es", "Dime la matrícula y te digo el precio."),
        ("es", "Es un momento importante."),
    ],
)
def test_nobody_is_left_waiting(language, reply):
    assert verdict_on(reply, language=language).findings == ()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("pt", "quero falar com um atendente", True),
        ("pt-BR", "ATENDENTE!!", True),
        ("pt", "não, quero falar com uma pessoa", True),
        ("pt", "não consigo falar com atendente", True),
        ("pt", "nao quero falar com robo", True),
        ("pt", "can I talk to a human?", True),
        ("pt", "human please", True),
        ("pt", "I need a real person", True),
        ("pt", "para 1 persona", False),
        ("pt", "qro flr c/ um atendnte", True),
        ("pt", "humanoooo pfv", True),
        ("pt", "cansei desse robô", True),
        ("en", "wanna spk 2 a humna", True),
        ("es", "kiero ablar con alguien", True),
        ("pt", "vocês estão atendendo?", False),
        ("pt", "posso chamar alguém pra ir junto?", False),
        ("pt", "o atendente foi ótimo", False),
        ("pt", "não quero falar com atendente", False),
        ("pt", "quarto para uma pessoa", False),
        ("pt", "vou falar com o gerente lá do trabalho", False),
        ("pt", "você é humano?", False),
        ("en", "get me a real person", True),
        ("en", "can I speak with someone?", True),
        ("en", "I don't need to talk to a human", False),
        ("en", "I need to talk to someone at my office first", False),
        ("en", "I need a human hair wig", False),
        ("es", "pásame con un agente", True),
        ("es", "no quiero hablar con un agente", False),
        ("es", "mesa para una persona", False),
        ("es", "", False),
    ],
)
def test_a_customer_asks_for_a_person(language, text, expected):
    assert asks_for_person(text, language) is expected


def test_a_notice_for_the_team_is_no_promise_to_tell_them():
    assert not verdict_on("Dime tu nombre para pasar el aviso al equipo.", language="es").calls_a_person
    assert verdict_on("Ya aviso al equipo.", language="es").calls_a_person
