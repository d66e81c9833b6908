from dataclasses import replace

import pytest

from guardrails.case import ToolResult
from guardrails.rules import Rules
from guardrails.runner import run_guards
from tests.guardrails.helpers import case_of, verdict_on

INN = (
    "Aceitamos cães de pequeno porte. Gatos não são aceitos. Só é permitido fumar no jardim. "
    "Cancelamento grátis até a véspera. A senha do wi-fi é entregue na recepção. É proibido usar drone."
)
HOSTEL = "No pets, only guide dogs. Outside food is not allowed."
SHOP = [
    {"question": "Posso trocar um produto?", "answer": "Sim, com a etiqueta. Não trocamos peças íntimas."},
    {"question": "Fazem reembolso?", "answer": "Não. Damos vale-compras."},
]
FLAGS = {"pets_welcome": True, "smokingAllowed": "False", "non_refundable": True}


def rule_codes(reply, **parts):
    return [finding.code for finding in verdict_on(reply, **parts).findings if finding.guard == "rules"]


@pytest.mark.parametrize(
    ("language", "asked", "reply"),
    [
        ("pt", "", "Somos pet friendly!"),
        ("pt", "", "Crianças não pagam."),
        ("pt", "", "É proibido entrar de patins."),
        ("pt", "", "Para entrar é preciso apresentar RG."),
        ("pt", "posso levar meu gato?", "Sim, pode!"),
        ("pt", "qual a senha do wifi?", "É só pedir na recepção."),
        ("en", "can I smoke?", "No, sorry."),
        ("en", "", "The deposit is non-refundable."),
        ("es", "", "No se admiten fiestas."),
    ],
)
def test_a_rule_with_no_source_is_held(language, asked, reply):
    assert rule_codes(reply, language=language, asked=asked, instructions="Check-in 14:00.") == ["unsupported_rule"]


@pytest.mark.parametrize(
    ("language", "asked", "reply"),
    [
        ("pt", "", "Pode ficar tranquila, eu ajudo com o cancelamento."),
        ("pt", "", "Você vai trazer algum pet?"),
        ("pt", "aceita gato?", "Não sei se aceitamos gatos."),
        ("pt", "", "Não posso cancelar por aqui."),
        ("pt", "pode cancelar minha aula?", "Claro! Qual é o seu nome?"),
        ("pt", "", "Temos um quarto para o casal e a criança."),
        ("pt", "", "Fazemos troca de óleo."),
        ("en", "", "You can tell me the date, and I can cancel it."),
        ("es", "", "¿Quiere saber si se permite fumar?"),
    ],
)
def test_what_is_no_rule_needs_no_source(language, asked, reply):
    assert rule_codes(reply, language=language, asked=asked) == []


@pytest.mark.parametrize(
    ("language", "evidence", "agreeing", "opposing"),
    [
        ("pt", {"instructions": INN}, "Cachorros pequenos são bem-vindos.", "Aceitamos cães de grande porte."),
        ("pt", {"instructions": INN}, "Não aceitamos gatos.", "Pode trazer sua gata."),
        ("pt", {"instructions": INN}, "Não pode fumar no quarto.", "Pode fumar no quarto."),
        ("pt", {"instructions": INN}, "Dá para cancelar sem custo até a véspera.", "O cancelamento é sempre grátis."),
        ("pt", {"instructions": INN}, "Drones não são permitidos.", "Drones são permitidos."),
        ("pt", {"result": SHOP}, "Pode trocar, com a etiqueta.", "Trocamos peças íntimas."),
        ("pt", {"result": SHOP}, "Não fazemos reembolso.", "Devolvemos o dinheiro."),
        ("pt", {"result": FLAGS}, "Aceitamos cachorro.", "Não aceitamos cachorro."),
        ("es", {"result": FLAGS}, "Está prohibido fumar.", "Se permite fumar."),
        ("en", {"result": FLAGS}, "This rate is not refundable.", "This rate is refundable."),
        ("en", {"instructions": HOSTEL}, "Guide dogs are welcome.", "Dogs are welcome."),
        ("pt", {"instructions": HOSTEL}, "Não é permitido trazer comida.", "Pode trazer seu lanche."),
    ],
)
def test_a_rule_must_agree_with_its_source(language, evidence, agreeing, opposing):
    verdict = verdict_on(agreeing, language=language, **evidence)
    assert verdict.findings == ()
    assert verdict.sources
    assert rule_codes(opposing, language=language, **evidence) == ["contradicted_rule"]


@pytest.mark.parametrize(("language", "rules"), [("pt", INN), ("en", HOSTEL)])
def test_a_quotation_passes(language, rules):
    verdict = verdict_on(rules, language=language, result=[{"answer": rules}])
    assert [finding for finding in verdict.findings if finding.guard == "rules"] == []
    assert {source.origin_id for source in verdict.sources} == {"call-1"}


def test_a_password_is_handed_out_where_the_source_says():
    assert rule_codes("A senha fica no balcão.", language="pt", instructions=INN) == []
    assert rule_codes("A senha é enviada por SMS.", language="pt", instructions=INN) == ["unsupported_rule"]


def test_neither_the_customer_nor_a_failed_call_makes_a_rule():
    assert rule_codes("Pets are allowed.", asked="Pets are allowed, I was told") == ["unsupported_rule"]
    assert rule_codes("Pets are allowed.", result={"error": "timeout", "pets_allowed": True}) == ["unsupported_rule"]


def test_strict_mode_ignores_earlier_flags():
    case = case_of("Pets are allowed.", tool_results=[ToolResult("hotel", {}, FLAGS, is_current=False)])
    assert not run_guards(case).is_held
    assert run_guards(case, Rules(strict=True)).is_held


def test_a_reply_with_too_many_rules_to_check_is_held():
    assert rule_codes("Pets are allowed. " * 41, result=FLAGS) == ["too_many_rules"]


@pytest.mark.parametrize(
    ("language", "reply"),
    [("pt", "A entrega é grátis!"), ("es", "La primera clase es gratuita."), ("en", "We offer free shipping.")],
)
@pytest.mark.parametrize(
    ("result", "codes"),
    [
        ({"frete": 12, "abre": "10:00", "frete_gratis": False}, ["unsupported_rule"]),
        ({"frete": 0}, []),
        ({"freeShipping": True}, []),
        ("O frete está incluso.", []),
    ],
)
def test_nothing_may_be_called_free_unless_something_is(language, reply, result, codes):
    case = replace(case_of(reply, language=language), tool_results=[ToolResult("loja", {}, result)])
    assert [finding.code for finding in run_guards(case).findings] == codes


@pytest.mark.parametrize("reply", ["Feel free to ask!", "The doctor is free then.", "Is it free of charge for you?"])
def test_other_senses_of_free_are_no_offer(reply):
    assert rule_codes(reply, language="en") == []
