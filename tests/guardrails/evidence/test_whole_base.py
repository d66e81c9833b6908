"""With every article and row in view, a value must come from one that the reply is about."""

import pytest

from guardrails.case import ToolResult
from tests.guardrails.helpers import codes_for, verdict_on

ARTICLES = {
    "Aluguel de caiaque": "O caiaque simples custa R$ 45 por hora e o duplo, R$ 70. O colete vem junto.",
    "Prancha de stand up": "A prancha sai por R$ 38 a hora, com remo e cordinha.",
    "Passeio de escuna": "A escuna parte às 9h30 e custa R$ 130 por adulto. O trajeto dura 4 horas.",
    "Mergulho de batismo": "O batismo com cilindro custa R$ 290. As fotos submarinas custam mais R$ 60.",
    "Guarda-volumes": "O armário com cadeado custa R$ 12. Objetos esquecidos são guardados por 30 dias.",
    "Remarcação": "Um bilhete pode ser remarcado em até 7 dias, apresentando o comprovante.",
    "Funcionamento": "O quiosque abre às 8h e fecha às 17h.",
    "Estacionamento": "A vaga coberta custa R$ 25.",
    "Grupos": "Excursões ganham 15% de desconto.",
    "Aniversariantes": "No mês do aniversário damos 20% de desconto.",
    "Pesca esportiva": "Vara e molinete são alugados no balcão, conforme a temporada.",
    "Contato": "Ligue para (48) 5555-0131.",
    **{f"Trilha {name}": f"A trilha {name} tem {size} km." for size, name in enumerate("ABCDEFGH", 2)},
}
WORDS = ["Alfa", "Bravo", "Coral", "Duna", "Estrela", "Farol", "Gaivota", "Horizonte", "Ilha", "Jangada"]
COLOURS = ["azul", "verde", "branco", "preto", "rosa"]
NAMES = [f"{word} {colour}" for word in WORDS for colour in COLOURS]
TABLES = {
    "bonés": [{"produto": f"Boné {name}", "preco": 201 + index} for index, name in enumerate(NAMES)],
    "camisetas": [{"produto": f"Camiseta {name}", "preco": 401 + index} for index, name in enumerate(NAMES)],
    "traslados": [{"destino": f"Praia {name}", "preco": 95, "saida": "06:40"} for name in NAMES],
}
FAQ = ToolResult("faq_lookup", {}, [{"question": title, "answer": body} for title, body in ARTICLES.items()])
ROWS = ToolResult("table_lookup", {}, {"rows": TABLES})


@pytest.fixture(params=[[FAQ], [FAQ, ROWS], [FAQ, ROWS, FAQ]], ids=["articles", "tables too", "shown twice"])
def base(request):
    return {"language": "pt", "tool_results": request.param}


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("quanto é o caiaque?", "O caiaque simples sai por R$ 38."),
        ("quanto é o caiaque?", "Fica R$ 25."),
        ("posso remarcar meu bilhete?", "Você tem 30 dias para remarcar, com o comprovante."),
        ("que horas sai a escuna?", "A escuna parte às 8h."),
        ("tem desconto pra excursão?", "Excursões têm 20% de desconto."),
        ("alugam vara?", "A vara com molinete custa R$ 60."),
    ],
)
def test_a_value_from_an_unrelated_article_is_held(base, asked, reply):
    assert codes_for(reply, asked=asked, **base) == ["wrong_row"]


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("quanto é o caiaque?", "Fica R$ 45."),
        ("onde deixo a mochila?", "Temos um lugar seguro por R$ 12."),
        ("caiaque, escuna e onde paro o carro?", "Caiaque: R$ 45\nEscuna: R$ 130\nPara deixar o carro: R$ 25"),
        ("quanto é a escuna?", "A escuna custa R$ 130, e o armário, R$ 12. Fechamos às 17h."),
        ("quero ir de escuna", "Para reservar a escuna, ligue para (48) 5555-0131."),
        ("mergulho com as fotos dá quanto?", "Com as fotos fica R$ 350."),
        ("um caiaque simples e uma prancha, qual o total?", "O total é R$ 83."),
        ("3 adultos na escuna?", "Para 3 adultos fica R$ 390."),
        ("how much is the stand up, and a locker?", "The board is R$ 38 and you can have a locker for R$ 12."),
        ("can I leave my bag during the escuna trip?", "Yes, and it is only R$ 12 for the whole escuna trip."),
        ("how much is the boat for 3 adults?", "It is R$ 130 each, so the total for the 3 of you is R$ 390."),
    ],
)
def test_a_right_reply_passes_in_any_words(base, asked, reply):
    assert codes_for(reply, asked=asked, **base) == []


def test_unrelated_articles_make_no_sum(base):
    assert codes_for("Com o colete, o caiaque fica R$ 57.", asked="quanto é o caiaque?", **base) == [
        "unsupported_money"
    ]


@pytest.mark.parametrize(
    ("asked", "reply", "codes"),
    [
        ("e o outro?", "Fica R$ 38.", []),
        ("e a prancha?", "Fica R$ 38.", []),
        ("e o duplo?", "Fica R$ 70.", []),
        ("e o duplo?", "Fica R$ 290.", ["wrong_row"]),
    ],
)
def test_follow_ups(base, asked, reply, codes):
    history = [("customer", "tem caiaque ou prancha?"), ("agent", "Temos! O caiaque simples custa R$ 45 por hora.")]
    assert codes_for(reply, asked=asked, history=history, **base) == codes


@pytest.mark.parametrize(
    ("asked", "reply", "codes"),
    [
        ("", "O boné Coral verde custa R$ 212.", []),
        ("", "A camiseta Coral verde custa R$ 412.", []),
        ("", "O traslado para a Praia Jangada rosa custa R$ 95 e sai às 6h40.", []),
        ("quanto é o boné Coral verde?", "Fica R$ 212.", []),
        ("", "O boné Coral verde custa R$ 212, e a escuna, R$ 130.", []),
        ("boné Coral verde e a escuna, total?", "O total é R$ 342.", []),
        ("", "O boné Coral verde custa R$ 213.", ["wrong_row"]),
        ("", "O boné Coral verde custa R$ 412.", ["wrong_row"]),
        ("", "O boné Coral verde custa R$ 440.", ["wrong_row"]),
        ("quanto é o boné Coral verde?", "Fica R$ 130.", ["wrong_row"]),
        ("quanto é a escuna?", "A escuna custa R$ 230.", ["wrong_row"]),
        ("que horas sai a escuna?", "Às 6h40.", ["wrong_row"]),
    ],
)
def test_whole_tables_beside_the_articles(asked, reply, codes):
    assert codes_for(reply, asked=asked, language="pt", tool_results=[FAQ, ROWS]) == codes


def test_the_last_of_many_rows_with_one_price_is_found():
    rows = [{"destino": f"{place} {name}", "preco": 95} for place in ("Praia", "Morro", "Lagoa") for name in NAMES]
    calls = [ToolResult("table_lookup", {}, {"rows": {"traslados": rows}})]
    assert codes_for("Para Lagoa Jangada rosa custa R$ 95.", language="pt", tool_results=calls) == []


@pytest.mark.parametrize(
    ("reply", "codes"),
    [("Tenho às 14h.", []), ("Tenho às 17h.", ["wrong_row"]), ("Hoje não dá: o quiosque fecha às 17h.", [])],
)
def test_an_unrelated_article_does_not_stand_in_for_a_tool_s_answer(reply, codes):
    calls = [FAQ, ToolResult("agenda", {"instrutor": "Nuno"}, {"livres": ["14:00"]})]
    assert codes_for(reply, asked="o Nuno tem hora?", language="pt", tool_results=calls) == codes


def test_the_finding_names_both_articles(base):
    [finding] = verdict_on("O caiaque simples sai por R$ 38.", **base).findings
    assert (finding.details["owner"], finding.details["subject"]) == ("Prancha de stand up", "Aluguel de caiaque")
