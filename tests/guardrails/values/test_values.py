from decimal import Decimal

import pytest

from tests.guardrails.helpers import claims_in


@pytest.mark.parametrize(
    ("language", "text", "amount"),
    [
        ("pt", "R$ 2.340,90", "2340.90"),
        ("pt", "R$2340.90", "2340.90"),
        ("pt", "R$\u00a0*75*", "75"),
        ("pt", "2.340 reais", "2340"),
        ("pt", "R$ 1,5 mil", "1500"),
        ("pt", "trezentos e dezesseis reais e cinco centavos", "316.05"),
        ("pt", "A revisão custa 320.", "320"),
        ("en", "$2,340.90", "2340.90"),
        ("en", "USD 75", "75"),
        ("en", "65 cents", "0.65"),
        ("en", "a hundred and five dollars", "105"),
        ("en", "twenty-five bucks", "25"),
        ("en", "The fee is 30 pounds", "30"),
        ("es", "2 340,90 €", "2340.90"),
        ("es", "veintiún euros con diez céntimos", "21.10"),
        ("es", "dos millones de pesos", "2000000"),
        ("es", "S/ 40", "40"),
    ],
)
def test_an_amount_is_read(language, text, amount):
    [(kind, _, readings)] = claims_in(text, language)
    assert (kind, readings[0]) == ("money", Decimal(amount))


@pytest.mark.parametrize(
    ("language", "text", "times"),
    [
        ("pt", "16h45", ["16:45"]),
        ("pt", "às 7h", ["07:00"]),
        ("pt", "às sete", ["07:00", "19:00"]),
        ("pt", "quatro e meia da tarde", ["16:30"]),
        ("pt", "às dez e quinze da noite", ["22:15"]),
        ("pt", "meio-dia e meia", ["12:30"]),
        ("pt", "às 19 horas", ["19:00"]),
        ("en", "4:45 p.m.", ["16:45"]),
        ("en", "4.45pm", ["16:45"]),
        ("en", "12 am", ["00:00"]),
        ("en", "7:30", ["07:30", "19:30"]),
        ("en", "07:30", ["07:30"]),
        ("en", "quarter to nine in the morning", ["08:45"]),
        ("en", "six thirty pm", ["18:30"]),
        ("en", "2027-01-05T16:45:00-03:00", ["16:45"]),
        ("es", "las cinco menos cuarto de la tarde", ["16:45"]),
        ("es", "a la una", ["01:00", "13:00"]),
        ("es", "medianoche", ["00:00"]),
    ],
)
def test_a_time_is_read(language, text, times):
    [readings] = [readings for kind, _, readings in claims_in(text, language) if kind == "time"]
    assert [f"{minutes // 60:02}:{minutes % 60:02}" for minutes in readings if isinstance(minutes, int)] == times


@pytest.mark.parametrize(
    ("language", "text", "firsts"),
    [
        ("en", "2-4 pm", [14 * 60, 16 * 60]),
        ("en", "9 to 5 pm", [9 * 60, 17 * 60]),
        ("pt", "das 8 às 18h", [8 * 60, 18 * 60]),
        ("en", "$20-30", [20, 30]),
        ("pt", "de 20 a 30 reais", [20, 30]),
        ("es", "del 10 al 15 % o de 20 a 25 %", [10, 15, 20, 25]),
    ],
)
def test_both_ends_of_a_range_are_claims(language, text, firsts):
    assert [readings[0] for _, _, readings in claims_in(text, language)] == firsts


@pytest.mark.parametrize(
    ("language", "text", "kind", "code"),
    [
        ("pt", "A senha da rede de visitantes é **Lua@77**.", "password", "Lua@77"),
        ("pt", "A senha do cadeado e do armário é 8810", "password", "8810"),
        ("pt", "Senha:\ngirassol", "password", "girassol"),
        ("pt", "Use o cupom PRIMAVERA!", "password", "PRIMAVERA"),
        ("en", 'The password is "go-team!"', "password", "go-team!"),
        ("en", "The code for the side door is 2291.", "password", "2291"),
        ("es", "La contraseña es faro_azul", "password", "faro_azul"),
        ("en", "Your booking is ZX-20931.", "code", "ZX-20931"),
        ("en", "I found order #88120 for you", "code", "88120"),
        ("en", "Your confirmation code is qx7-p2.", "code", "qx7-p2"),
        ("en", "the card ending in 4410", "code", "4410"),
    ],
)
def test_a_code_is_read(language, text, kind, code):
    assert claims_in(text, language) == [(kind, code, (code,))]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("pt", "Pode levar as duas. Escolha uma das 3 opções."),
        ("pt", "É um real prazer, o tecido é 100% algodão."),
        ("pt", "1. Corte\n2. Barba"),
        ("pt", "A senha é enviada por SMS. Mando a senha e instruções."),
        ("pt", "A senha fica no balcão e o almoço é farto."),
        ("pt", "Tome B12. Óleo 10W40. Teste de COVID-19."),
        ("en", "Ask at one of our 2 desks. Keep the count at 1. Mix at a 1:15 ratio."),
        ("en", "Your password is encrypted. The password must have 8 characters."),
        ("en", "Send your order number (e.g. #A1234567)."),
        ("es", "La clave es practicar."),
    ],
)
def test_what_only_looks_like_a_value_is_no_claim(language, text):
    assert claims_in(text, language) == []


@pytest.mark.parametrize(
    ("language", "text", "kinds"),
    [
        ("pt", "Atendimento 24h, com 12h de jejum e resultado em 2h.", ["quantity"] * 3),
        ("pt", "Dia 10/03/2027, sala 12.", ["date", "address"]),
        ("en", "The parcel weighs 10 pounds and ships in 3 to 5 days.", ["quantity"] * 3),
        ("en", "See https://shop.example/p/AB12345?q=50%20off or write to jo1234@shop.example", ["link", "email"]),
        ("es", "Tiene un peso de 20 kg.", ["quantity"]),
    ],
)
def test_a_value_is_not_taken_for_another_kind(language, text, kinds):
    assert [kind for kind, _, _ in claims_in(text, language)] == kinds
