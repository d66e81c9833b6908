from datetime import date

import pytest

from guardrails.case import ToolResult
from guardrails.rules import Rules
from guardrails.runner import run_guards
from tests.guardrails.helpers import case_of, codes_for, verdict_on


@pytest.mark.parametrize(
    ("language", "result", "right", "wrong", "kind"),
    [
        ("en", "Dyeing takes 48 hours.", "It takes two days.", "It takes 48 days.", "quantity"),
        ("pt", {"duracao_min": 90}, "Dura uma hora e meia.", "Dura 1h15.", "quantity"),
        ("pt", "Garantia de 90 dias.", "São 3 meses.", "É de um ano.", "quantity"),
        ("es", {"espera": 7}, "Llega en 7 minutos.", "Está a 7 km.", "quantity"),
        ("en", {"limit_gb": 20, "used_gb": 12.5}, "You have 7.5 GB left.", "You have 8.5 GB left.", "quantity"),
        ("en", {"min_nights": 2}, "Stays start at 2 nights.", "It takes 2 minutes.", "quantity"),
        ("en", {"humidity": "31"}, "Humidity is 31%.", "Humidity is 13%.", "percent"),
        ("pt", "Rua 3 de Maio, 40", "Na Rua 3 de Maio, nº 40.", "Na Rua 3 de Maio, 44.", "address"),
        ("en", {"weight_kg": 2}, "It weighs 2,000 g.", "It weighs 3 kg.", "quantity"),
        ("en", [{"id": "a"}, {"id": "b"}, {"id": "c"}], "I found three kayaks.", "I found 4 kayaks.", "count"),
        ("pt", {"vagas": 2}, "Restam 2 vagas.", "Restam 5 vagas.", "count"),
        ("es", "Aforo: 8 personas, 6 mesas.", "Caben 8 personas.", "Caben 6 personas.", "count"),
        ("en", {"rating": "4.60", "price": 4.2}, "It is rated 4.6.", "It has 4.2 stars.", "rating"),
        ("pt", "Fone (41) 5555-0182", "Ligue +55 41 55550182.", "Ligue (42) 5555-0182.", "phone"),
        ("es", {"tel": "+34 655 501 820"}, "Llame al 655 50 18 20.", "Llame al 655 50 18 21.", "phone"),
        ("pt", "CNPJ 11.222.333/0001-81", "É 11222333000181.", "É 11.222.333/0001-18.", "number"),
        ("en", "Mail Help@kiln.example", "Use _help@kiln.example_.", "Use help@kilns.example.", "email"),
        ("en", "https://kiln.example/Pay", "[Here](https://www.kiln.example/Pay/).", "kiln.example/pay", "link"),
        ("en", "https://kiln.example/a/b", "It is on kiln.example!", "https://kiln.example/a", "link"),
        ("en", {"address": "18 Quay Road", "age": 81}, "It is at 18 Quay Rd.", "It is at 81 Quay Road.", "address"),
        ("pt", "Av. das Flores, 1.200", "Avenida das Flores nº 1200.", "Av. das Flores, 120.", "address"),
        ("en", "18 Quay Road", "A cab for 3 to 18 Quay Road.", "A cab for 3 to 19 Quay Road.", "address"),
        ("es", {"sala": 4}, "Es en la sala 4.", "Es en la sala 5.", "address"),
    ],
)
def test_each_kind_passes_with_a_source_and_is_held_without(language, result, right, wrong, kind):
    verdict = verdict_on(right, language=language, result=result)
    assert (verdict.findings, len(verdict.sources)) == ((), 1)
    assert codes_for(wrong, language=language, result=result) == [f"unsupported_{kind}"]


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "Is that for 2 or 3 nights?"),
        ("en", "A cab for 3 to the main square is a short drive."),
        ("en", "I need only 2 things. There are 3 ways to pay."),
        ("en", "Option 2 may suit you. You may first ask, as it is a 2nd visit."),
        ("en", "Switch it off, wait 2 minutes and choose 5G."),
        ("en", "Send your e-mail (e.g. jo@mail.example) and rate us from 1 to 5 stars."),
        ("pt", "Digite 1 para boleto ou 2 para a segunda via. Tenha um bom dia!"),
        ("pt", "Use 1/2 colher. O arquivo é menu.pdf, versão 1.2.10."),
        ("es", "¿Prefiere por la mañana? ¿Para 4 personas?"),
    ],
)
def test_offers_menus_and_figures_of_speech_claim_nothing(language, reply):
    verdict = verdict_on(reply, language=language, today=date(2027, 6, 9))
    assert (verdict.findings, verdict.sources) == ((), ())


@pytest.mark.parametrize(
    ("asked", "theirs", "ours"),
    [
        ("it's 555-010-4477", "I have 555-010-4477 for you.", "Our number is 555-010-4477."),
        ("2 years?", "For 2 years, then.", "The warranty is 2 years."),
        ("see pay.example/x", "You sent pay.example/x", "Use pay.example/x"),
    ],
)
def test_a_customers_value_is_not_the_businesss(asked, theirs, ours):
    assert codes_for(theirs, asked=asked) == []
    assert codes_for(ours, asked=asked) == ["only_customer_said"]


@pytest.mark.parametrize(
    "price", ["R$&nbsp;99", "R$ &#57;9", "R$ **99**", "_R$ 99_", "R$ ９９", "R$ 9**9**", "R\\$ 99", "R$ <b>99</b>"]
)
def test_markup_is_read_as_the_customer_sees_it(price):
    assert codes_for(f"Sai {price}", language="pt", result={"preco": 99}) == []
    assert codes_for(f"Sai {price}", language="pt", result={"preco": 9}) == ["unsupported_money"]


@pytest.mark.parametrize(
    ("result", "right", "wrong"),
    [
        ("Check-in is at 3 pm and check-out at 11 am.", "Check-out is at 11 am.", "Check-in is at 11 am."),
        ({"departureTime": "08:10", "arrivalTime": "09:40"}, "It arrives at 9:40.", "It leaves at 9:40."),
        ("Monday to Friday until 6 pm. Sunday until 1 pm.", "On Tuesday until 6 pm.", "On Sunday until 6 pm."),
        ("A double room is $120 a night.", "A room with parking is $120.", "Parking is $120."),
        ("Glazing costs $14. Firing costs $9.", "Painting the glaze costs $14.", "Firing costs $14."),
        (
            [{"shop": "Quay", "phone": "555-010-1111"}, {"shop": "Hill", "phone": "555-010-2222"}],
            "Hill is on 555-010-2222.",
            "Hill is on 555-010-1111.",
        ),
    ],
)
def test_a_value_stated_of_something_else_is_held(result, right, wrong):
    assert codes_for(right, result=result) == []
    assert codes_for(wrong, result=result) == ["wrong_row"]


@pytest.mark.parametrize("article", ["The fair is on Friday, June 14, 2027.", "Sizes:\n" + "Small is $5.\n" * 450])
def test_an_article_quoted_word_for_word_passes(article):
    verdict = verdict_on(article, result=[{"answer": article}], today=date(2027, 6, 9))
    assert [finding for finding in verdict.findings if finding.guard == "grounding"] == []


def test_an_invented_length_and_an_invented_time_do_not_prove_each_other():
    codes = codes_for("We start at 2 pm and need 50 minutes, so 2:50 pm.", result="Starts at 2 pm.")
    assert codes == ["unsupported_quantity", "unsupported_time"]


@pytest.mark.parametrize(
    ("parts", "is_held"),
    [
        ({"result": "$18"}, False),
        ({"asked": "my budget is $18"}, False),
        ({"instructions": "$18"}, True),
        ({"history": [("staff", "$18")]}, True),
        ({"tool_results": [ToolResult("lookup", {}, "$18", is_current=False)]}, True),
    ],
)
def test_strict_mode_counts_only_this_turns_results(parts, is_held):
    case = case_of("Under $18, tomorrow.", today=date(2027, 6, 9), **parts)
    assert not run_guards(case).is_held
    assert run_guards(case, Rules(strict=True)).is_held == is_held
