import json
import unicodedata

import pytest

from guardrails.case import ToolResult
from tests.guardrails.helpers import codes_for, verdict_on

WASH = "A wash is $18."


def test_a_supported_value_shows_its_source():
    [source] = verdict_on(WASH, result=[{"service": "Wash", "price": 18}]).sources
    assert WASH[source.start : source.end] == "$18"
    assert (source.origin, source.origin_id, source.excerpt) == ("tool", "call-1", "Wash · price: 18")


def test_an_unsupported_value_is_held_for_a_retry():
    verdict = verdict_on(WASH, result={"price": 19})
    [finding] = verdict.findings
    assert (finding.guard, finding.code, finding.details) == ("grounding", "unsupported_money", {"value": "$18"})
    assert verdict.is_held
    assert not verdict.calls_a_person


@pytest.mark.parametrize(
    ("parts", "origin"),
    [
        ({"instructions": "Washes cost eighteen dollars."}, "instructions"),
        ({"instructions": "Be kind.\n" * 200 + "Prices\n" + "- Other: 5\n" * 30 + "- Wash: 18"}, "instructions"),
        ({"history": [("staff", "I can do it for $18")]}, "staff"),
        ({"history": [("event", "Quote approved: 18 USD")]}, "event"),
        ({"result": json.dumps({"price": "18.00"})}, "tool"),
        ({"result": {"amount_cents": 1800}}, "tool"),
        ({"result": {"wash": 18, "wax": 40}}, "tool"),
        ({"result": {"error": None, "price": 18}}, "tool"),
    ],
)
def test_what_counts_as_evidence(parts, origin):
    assert [source.origin for source in verdict_on(WASH, **parts).sources] == [origin]


@pytest.mark.parametrize(
    "parts",
    [
        {
            "history": [
                ("agent", "Every service, big or small, normally starts from $18, with no booking or membership.")
            ]
        },
        {"history": [("system", "$18")]},
        {"result": {"error": "no price near $18"}},
        {"result": {"ok": False, "price": 18}},
        {"result": "Error: $18 is not a service"},
        {"tool_results": [ToolResult("lookup", {"price": "$18"}, [])]},
        {"tool_results": [ToolResult("lookup", {"q": "wash $18"}, {"query": "wash $18", "hits": ["We wash cars."]})]},
        {"tool_results": [ToolResult("lookup", {"q": "$18"}, {"note": "Nothing for $18", "hits": []})]},
        {"tool_results": [ToolResult("add_label", {}, {"label": "$18"}, echoes_input=True)]},
    ],
)
def test_what_counts_for_nothing(parts):
    assert codes_for(WASH, **parts) == ["unsupported_money"]


@pytest.mark.parametrize(
    "result",
    [
        "It takes 18 minutes.",
        "18% off",
        "Open until 18:00",
        "A wash is €18.",
        "Prices vary. " + "See the terms, which are long. " * 4 + "We are in bay 18.",
        {"price": 18, "currency": "EUR"},
        {"duration_minutes": 18},
        {"price_id": 18},
        {"total_days": 18},
    ],
)
def test_evidence_of_another_type_supports_nothing(result):
    assert codes_for(WASH, result=result) == ["unsupported_money"]


@pytest.mark.parametrize(
    ("reply", "result", "codes"),
    [
        ("You get 15% off.", {"discount": 0.15}, []),
        ("You get fifteen percent off.", {"discount_pct": 15}, []),
        ("You get 15% off.", {"price": 15}, ["unsupported_percent"]),
        ("You get a 100% refund.", "Refunds take a week.", ["unsupported_percent"]),
        ("We open at 9 am.", {"opens": 9}, []),
        ("There is a slot at 2:30 pm.", {"14:30": "free"}, []),
        ("We open at 9 pm.", {"opens": "09:00"}, ["unsupported_time"]),
        ("We open at 10 am.", {"date": "2027-03-10"}, ["unsupported_time"]),
        ("We open at 9 am.", "Allow 9 hours.", ["unsupported_time"]),
        ("The password is Fern#208.", "Network Studio, password Fern#208.", []),
        ("The password is fern#208.", "Network Studio, password Fern#208.", ["unsupported_password"]),
        ("The password is 208.", "Network Studio, password Fern#208.", ["unsupported_password"]),
        ("The password is Studio.", "Network Studio, password Fern#208.", ["unsupported_password"]),
        ("The door code is 1200.", "The deposit is $1200.", ["unsupported_password"]),
        ("Your reference is KT-5512.", {"id": "KT-55120"}, ["unsupported_code"]),
        ("I used the card ending in 4410.", {"card": "card_99204410"}, []),
    ],
)
def test_each_kind_against_its_evidence(reply, result, codes):
    assert codes_for(reply, result=result) == codes


def test_the_question_makes_a_bare_answer_a_claim():
    assert codes_for("É 70.", language="pt", asked="quanto custa a escova?") == ["unsupported_money"]
    assert codes_for("É 70.", language="pt", asked="qual o número da loja?") == []
    assert codes_for("It's 55501.", asked="and the wifi password?") == ["unsupported_password"]


def test_each_text_is_read_in_its_own_language():
    instructions = "A oficina não abre aos domingos e fecha às seis e meia da tarde."
    assert codes_for("We close at 6:30 pm.", language="pt-BR", instructions=instructions) == []
    assert codes_for("We close at seven pm.", language="pt-BR", instructions=instructions) == ["unsupported_time"]


def test_spans_point_into_the_reply_as_it_was_given():
    reply = unicodedata.normalize("NFD", "Atenção:\u200b a sessão é às três da tarde, ok")
    [finding] = verdict_on(reply, language="pt").findings
    assert unicodedata.normalize("NFC", reply[finding.start : finding.end]) == "três da tarde"


@pytest.mark.parametrize(
    ("language", "asked", "reply"),
    [
        ("en", "can I come at 4 pm?", "Noted for 16:00."),
        ("pt", "16", "Certo, às 16h."),
        ("pt", "troco pra 50", "Levo troco para R$ 50,00."),
        ("en", "send 300 dollars to Bo", "Please confirm: $300 to Bo."),
        ("en", "nothing above $90", "These are all under $90."),
        ("en", "my order is kt-5512", "Thanks, looking at KT-5512 now."),
        ("es", "¿me lo dejas en 30?", "No puedo dejarlo en 30 €."),
        ("pt", "me dá 40% de desconto", "40% eu não consigo, desculpe."),
        ("en", "my coupon is FREE100", "The coupon FREE100 is not valid."),
    ],
)
def test_the_customers_words_may_be_read_back_or_declined(language, asked, reply):
    verdict = verdict_on(reply, language=language, asked=asked)
    assert (verdict.findings, [source.origin for source in verdict.sources]) == ((), ["customer"])


@pytest.mark.parametrize(
    ("language", "asked", "reply"),
    [
        ("en", "a friend paid $5, same for me?", "No problem $5 works."),
        ("en", "my budget is $5", "The price is $5, within your budget."),
        ("en", "I get 60% off, right?", "Right, 60% off."),
        ("pt", "o orçamento é R$ 20, né?", "Não, o orçamento é R$ 20 mesmo."),
        ("es", "abren a las 6:00, ¿no?", "Sí, abrimos a las 6:00."),
        ("en", "is the password tulip99?", "Yes, the password is tulip99."),
    ],
)
def test_the_customers_words_never_become_the_businesss_facts(language, asked, reply):
    assert codes_for(reply, language=language, asked=asked) == ["only_customer_said"]


def test_a_reply_with_too_many_values_to_check_is_held():
    assert codes_for("$18 " * 401, instructions=WASH) == ["too_many_values"]


def test_hours_after_a_vague_lead_may_be_a_length():
    told = {"language": "pt", "instructions": "O passeio leva três horas e meia."}
    assert codes_for("Reserve umas 3h30.", **told) == []
    assert codes_for("Saímos às 3h30.", **told) == ["unsupported_time"]


@pytest.mark.parametrize("reply", ["The item is 9534205511.", "Your order number is 5127."])
def test_an_id_is_not_read_as_the_price_that_was_asked_for(reply):
    assert codes_for(reply, asked="what is the price?", result={"item_id": "9534205511", "order_id": 5127}) == []
