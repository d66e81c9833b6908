"""What agents get from tables and dated articles, and what the guards then let them say."""

from datetime import UTC, date, datetime

import pytest
from django.utils import timezone

from conversations.models import Finding, ToolCall
from scenarios.knowledge.editing import delete_knowledge, save_article, save_table
from scenarios.knowledge.freshness import fresh_calls, has_changed_since
from scenarios.knowledge.periods import Period
from scenarios.knowledge.table_rows import Row
from scenarios.models import Article
from tests.scenarios.knowledge.helpers import JANUARY, make_prices, make_table
from tests.support.hotel import make_knowledge, make_scenario


@pytest.fixture
def prices(hotel, base):
    hotel.configure(default_scenario=make_scenario("prices", tools=["faq_lookup", "table_lookup"]))
    hotel.configure(time_zone="America/Sao_Paulo")
    hotel.configure_agent(max_tool_calls=100)
    tours = [("Passeio de barco", "R$ 135,00", "09:30"), ("Aluguel de bicicleta", "R$ 45,00", ""), ("A-102", "7", "")]
    make_table(base, "Extras", ["Serviço", "Preço", "Saída"], *tours, description="Passeios e aluguéis")
    return make_prices(base)


def asking(hotel, text="Quanto fica?"):
    chat = hotel.chat()
    chat.say(text)
    return chat


def look_up(chat, tool="table_lookup", **arguments):
    return chat.tool(tool, **arguments).json()["result"]


def values(result):
    return [list(row.values())[1] for rows in result["rows"].values() for row in rows]


def test_rows_are_found_as_customers_ask_and_only_in_the_inboxs_own_tables(hotel, prices):
    make_table(make_knowledge("north", {}), "Norte", ["Item", "Preço"], ("Caiaque", "R$ 1"), ("Casal", "R$ 2"))
    chat = asking(hotel)
    expected = {
        "qto custa o quarto de CASAL?": ["R$ 320,50"],
        "suite familia": ["R$ 1.250,00"],
        "solteiro e casal": ["R$ 189,90", "R$ 320,50"],
        "preços dos quartos": ["R$ 189,90", "R$ 320,50", "R$ 1.250,00"],
        "alugam bicicletas?": ["R$ 45,00"],
        "bicicelta": ["R$ 45,00"],
        "a-102": ["7"],
        "que horas sai o barco?": ["R$ 135,00"],
        "que horas é o quarto de casal?": [],
        "quanto custa o quarto presidencial?": [],
        "quero cancelar o passeio de barco": [],
        "caiaque": [],
        "bom dia": [],
    }
    assert {query: values(look_up(chat, query=query)) for query in expected} == expected
    assert look_up(chat, query="piscina") == {
        "rows": {},
        "left_out_count": 0,
        "tables": {"Extras": "Passeios e aluguéis", "Quartos": "Quarto, Diária"},
    }
    assert values(look_up(chat, table="extras")) == ["R$ 135,00", "R$ 45,00", "7"]
    assert values(look_up(chat, table="Norte")) == []


def test_a_long_table_is_cut_and_the_count_of_the_rest_is_no_price(hotel, base, prices):
    make_table(base, "Vinhos", ["Vinho", "Preço"], *((f"Tinto {n}", f"R$ {500 + n},00") for n in range(97)))
    chat = asking(hotel)
    result = look_up(chat, query="vinho tinto")
    assert (len(values(result)), result["left_out_count"]) == (20, 77)
    assert values(look_up(chat, query="tinto 42")) == ["R$ 542,00"]
    assert chat.reply("O vinho custa R$ 77,00.") == "retry"


@pytest.mark.parametrize(
    ("reply", "finding"),
    [
        ("O quarto de casal sai por R$ 320,50 e a suíte família por R$ 1.250.", None),
        ("O quarto de casal sai por R$ 189,90.", "wrong_row"),
        ("O solteiro sai por R$ 1.250,00.", "wrong_row"),
        ("O quarto de casal sai por R$ 455,00.", "unsupported_money"),  # January's.
    ],
)
def test_the_guards_hold_another_rows_price(hotel, prices, reply, finding):
    chat = asking(hotel)
    look_up(chat, query="quartos")
    assert chat.reply(reply) == ("retry" if finding else "accepted")
    assert [found.code for found in Finding.objects.all()] == ([finding] if finding else [])


def test_a_dated_row_replaces_the_usual_one_on_the_days_asked_about(hotel, base, prices):
    new_year = Row(("Casal", "R$ 900,00"), Period(date(2031, 1, 1), date(2031, 1, 2)))
    prices.rows += [new_year.as_json(), Row(("Casal", "R$ 1,00"), Period(None, date(2030, 3, 11))).as_json()]
    prices.save()
    chat = asking(hotel, "Quanto fica o casal em 15 de janeiro?")
    assert "other dates" in look_up(chat, query="casal")["note"]
    assert values(look_up(chat, query="casal", date="2031-01-02")) == ["R$ 900,00"]
    assert values(look_up(chat, query="casal em janeiro")) == ["R$ 455,00", "R$ 900,00"]
    assert values(look_up(chat, query="casal de 30/01 a 02/02")) == ["R$ 320,50", "R$ 455,00"]
    assert values(look_up(chat, query="casal", date="2030-03-01")) == ["R$ 320,50"]  # The past is not for sale.
    assert "YYYY-MM-DD" in chat.tool("table_lookup", query="casal", date="01/02/2031").json()["error"]["message"]
    assert look_up(chat, query="casal dia 15 de janeiro")["rows"] == {
        "Quartos": [{"Quarto": "Casal", "Diária": "R$ 455,00", "valid_from": "2031-01-01", "valid_until": "2031-01-31"}]
    }
    assert chat.reply("De 1 a 31 de janeiro o casal sai por R$ 455,00.") == "accepted"


def test_articles_hold_by_the_inboxs_calendar_and_so_do_results(hotel, base, prices):
    def answers():
        return [found["answer"] for found in look_up(asking(hotel), "faq_lookup", query="tem estacionamento?")]

    def holding():
        return fresh_calls(ToolCall.objects.all(), today=timezone.localdate(timezone=hotel.inbox.zone))

    day = date(2030, 3, 13)
    base.articles.create(question="Tem garagem?", answer="Fechada para obras.", valid_from=day, valid_until=day)
    hotel.clock.move_to(datetime(2030, 3, 13, 2, 59, tzinfo=UTC))  # Still the 12th in São Paulo.
    assert answers() == ["Temos garagem coberta."]
    assert len(holding()) == 1
    hotel.skip(120)
    assert holding() == []
    assert answers() == ["Fechada para obras."]
    hotel.skip(24 * 3600)
    assert holding() == []
    assert answers() == ["Temos garagem coberta."]


def test_a_result_is_stale_once_what_it_quoted_changes(hotel, base, prices):
    chat = asking(hotel)
    for tool, query in [("table_lookup", "casal"), ("table_lookup", "barco"), ("faq_lookup", "garagem")]:
        look_up(chat, tool, query=query)
    before = timezone.now()
    hotel.skip(1)

    def holding():
        return [call.arguments["query"] for call in fresh_calls(ToolCall.objects.all(), today=before.date())]

    assert save_table(prices, author=None, now=timezone.now()) is None
    assert (holding(), has_changed_since(hotel.inbox.knowledge.all(), before)) == (["casal", "barco", "garagem"], False)
    prices.rows = prices.rows[1:]
    save_table(prices, author=None, now=timezone.now())
    assert (holding(), has_changed_since(hotel.inbox.knowledge.all(), before)) == (["barco", "garagem"], True)
    delete_knowledge(base.tables.get(name="Extras"), author=None, now=timezone.now())
    assert holding() == ["garagem"]
    exception = Article(knowledge_base=base, question="tem garagem", answer="Fechada.", valid_until=JANUARY.last)
    save_article(exception, author=None, now=timezone.now())
    assert holding() == []


def test_yesterdays_price_is_held_once_the_table_has_changed(hotel, prices):
    chat = asking(hotel)
    look_up(chat, query="casal")
    hotel.skip(1)
    prices.rows[1]["cells"][1] = "R$ 340,00"
    save_table(prices, author=None, now=timezone.now())
    assert chat.reply("O casal sai por R$ 320,50.") == "retry"
    look_up(chat, query="casal")
    assert chat.reply("O casal sai por R$ 340,00.") == "accepted"


def test_the_agent_with_no_model_quotes_rows(hotel, prices):
    hotel.configure_agent(kind="faq")
    assert asking(hotel, "Tem garagem? Quanto é o passeio de barco?").heard() == [
        "Temos garagem coberta.\n\nPasseio de barco: R$ 135,00 — Saída: 09:30"
    ]
    [january] = asking(hotel, "quanto custa o casal em janeiro?").heard()
    assert january.startswith("Casal — Diária: R$ 455,00 (")
    assert "2031" in january
    assert asking(hotel, "O passeio de barco aceita cachorro?").status == ("triage", "agent_handoff")
