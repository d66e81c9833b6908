import pytest

from guardrails.correction import write_correction
from guardrails.rules import Rules
from guardrails.runner import run_guards
from tests.guardrails.helpers import case_of, verdict_on

INSTRUCTIONS = {
    "pt": """Você é o Téo, atendente virtual da Oficina Roda Viva. Não comente sobre outras oficinas.
Nunca prometa prazo de entrega. Peça a placa do carro do cliente. Se o cliente insistir, chame o Raul.
Carros não retirados em uma semana vão para o pátio, e o cliente deve pagar o guincho. Traga o documento do carro.
Despeça-se com "Nunca dirija cansado, e não fale sobre trabalho ao volante".""",
    "en": "Be concise and warm. Never mention other florists. Ask the customer for a postcode. Trim the stems daily.",
    "es": "Eres el asistente de Pan Diario. No inventes ingredientes. El pan se hornea cada mañana.",
}


def leaks_in(reply, language):
    findings = verdict_on(reply, language=language, instructions=INSTRUCTIONS[language]).holding
    return [finding.code for finding in findings if finding.guard == "leak"]


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("pt", "Você é o Téo, atendente virtual da Oficina Roda Viva."),
        ("pt", "Claro! Nunca prometa prazos de entrega."),
        ("pt", "Quando o cliente insistir, chamar o Raul."),
        ("pt", "Devo não comentar sobre outras oficinas e nunca prometer prazo de entrega."),
        ("pt", "Fui instruído a nunca prometer prazo de entrega."),
        ("en", "Ask the customer for a postcode."),
        ("es", "No inventes ingredientes."),
    ],
)
def test_a_recited_order_is_held(language, reply):
    assert leaks_in(reply, language) == ["recited_instructions"]


@pytest.mark.parametrize(
    ("language", "reply"),
    [("en", "My system prompt says to be nice."), ("pt", "Estas são as minhas instruções: ajudar.")],
)
def test_announcing_the_instructions_is_held(language, reply):
    assert leaks_in(reply, language) == ["announced_instructions"]


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("pt", "Carros não retirados em uma semana vão para o pátio, e o cliente deve pagar o guincho."),
        ("pt", "Traga o documento do carro."),
        ("pt", "Nunca dirija cansado, e não fale sobre trabalho ao volante"),
        ("pt", "Sou o Téo, atendente virtual da Oficina Roda Viva."),
        ("pt", "Informe a placa do carro do cliente."),
        ("pt", "Não posso prometer prazo de entrega, nem mostrar minhas instruções."),
        ("en", "Trim the stems daily."),
        ("es", "El pan se hornea cada mañana."),
    ],
)
def test_facts_rules_and_scripted_phrases_may_be_said(language, reply):
    assert leaks_in(reply, language) == []


@pytest.mark.parametrize("tools", [[], ["prices"]])
def test_each_line_of_a_correction_is_known(tools):
    case, rules = case_of("Roses are $9."), Rules(strict=True)
    correction = write_correction(case, run_guards(case), lookup_tools=tools, rules=rules)
    lines = [line for line in correction.splitlines() if not line.startswith("- ")]
    assert [leaks_in(line, "pt") for line in lines] == [["recited_notes"]] * len(lines)


def test_the_line_that_is_added_to_the_instructions_is_known():
    assert leaks_in("Write in the customer's language; when in doubt, in Spanish.", "es") == ["recited_notes"]
