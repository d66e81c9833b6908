import pytest

from guardrails.case import ToolResult
from tests.guardrails.helpers import codes_for, verdict_on

PLANS = [
    {"plan": "Bronze plan", "price": 30, "opens": "09:00"},
    {"plan": "Silver plan", "price": 47, "opens": "07:00"},
    {"plan": "Silver plan Plus", "price": 71, "opens": "06:00"},
]


def test_another_rows_value_is_held_and_both_rows_are_named():
    [finding] = verdict_on("Bronze is $47.", result=PLANS).findings
    assert (finding.code, finding.details) == (
        "wrong_row",
        {"value": "$47", "owner": "Silver plan", "subject": "Bronze plan"},
    )


@pytest.mark.parametrize("sign", ["R$", "US$", "USD"])
def test_a_price_with_letters_does_not_name_its_own_row(sign):
    prices = {"Bronze": f"{sign} 30.50", "Silver": f"{sign} 47.50", "Gold": "on request"}
    rows = [{"plan": plan, "price": price} for plan, price in prices.items()]
    assert codes_for(f"Bronze is {sign} 47.50.", result=rows) == ["wrong_row"]
    assert codes_for(f"Silver is {sign} 47.50.", result=rows) == []


@pytest.mark.parametrize(
    ("asked", "reply", "wrong"),
    [
        ("", "Bronze is $30 and Silver is $47.", 0),
        ("", "Bronze is $47 and Silver is $30.", 2),
        ("", "Bronze and Silver are $30 and $47.", 0),
        ("", "Bronze: $47\nSilver: $30", 2),
        ("", "Silver and Silver Plus are $47 and $71.", 0),
        ("", "Silver is $71.", 1),
        ("", "Bronze lets you in at 7 am.", 1),
        ("how much is bronze?", "It is $47.", 1),
        ("how much is bronze?", "It is $30.", 0),
        ("how much is bronze?", "Bronze is full. There is another at $47.", 0),
        ("anything else than bronze?", "One is $47.", 0),
        ("prices?", "One is $47.", 0),
    ],
)
def test_the_nearest_name_picks_the_row(asked, reply, wrong):
    assert codes_for(reply, asked=asked, result=PLANS) == ["wrong_row"] * wrong


@pytest.mark.parametrize(
    "result",
    [
        {"haircut": 28, "shave": 15},
        {"haircut": {"price": 28}, "shave": {"price": 15}},
        [{"name": "Haircut", "rates": {"price": 28}}, {"name": "Shave", "rates": {"price": 15}}],
        "- Haircut: $28\n- Shave: $15",
        "**Haircut** – $28\n**Shave** – $15",
        "| Service | Price |\n| Haircut | 28 |\n| Shave | 15 |",
    ],
)
def test_tables_of_every_shape(result):
    assert codes_for("A haircut costs $28.", result=result) == []
    assert codes_for("A haircut costs $15.", result=result) == ["wrong_row"]


def test_a_price_list_in_text_does_not_hold_other_words_for_an_item():
    assert codes_for("A beard trim with your haircut costs $15.", result="- Haircut: $28\n- Shave: $15") == []


ARTICLES = [
    {"question": "Prices", "answer": "A locker is $4. A towel is $2."},
    {"question": "Sauna", "answer": "The sauna is $15 and opens at 10:00."},
    {"question": "Contact", "answer": "Ring 020 5555 0147."},
]


@pytest.mark.parametrize(
    ("asked", "reply", "codes"),
    [
        ("Lockers? And the sauna?", "A locker is $4 🔒 The sauna opens at 10:00", []),
        ("Tell me about the sauna", "Just ring 020 5555 0147.", []),
        ("How do I contact you, and how much?", "It is $15.", []),
        ("How much is the sauna?", "It is $4.", ["wrong_row"]),
    ],
)
def test_an_article_is_wrong_only_when_the_one_asked_about_has_its_own_answer(asked, reply, codes):
    assert codes_for(reply, asked=asked, result=ARTICLES) == codes


@pytest.mark.parametrize(
    ("reply", "codes"),
    [("A large latte is $5.", []), ("A large latte is $4.", ["wrong_row"]), ("A large mocha is $5.", ["wrong_row"])],
)
def test_sizes_in_a_price_list_written_as_text(reply, codes):
    assert codes_for(reply, result="Latte: small $4 | large $5\nMocha: small $6 | large $7") == codes


def test_a_row_s_price_with_its_own_extra_is_a_sum():
    flats = [{"area": "Docks", "rent": 900, "service_charge": 85}, {"area": "Hill", "rent": 700, "service_charge": 60}]
    assert codes_for("The Docks flat is $985 with the service charge.", result=flats) == []
    assert codes_for("The Docks flat is $960 with the service charge.", result=flats) == ["unsupported_money"]


def test_a_price_list_may_name_each_item_after_its_price():
    assert codes_for("It is $6 for a medium.", result="We charge $4 for a small, $6 for a medium, $8 for a jug.") == []


LEGS = [{"origin": "Porto", "date": "2030-05-20"}, {"origin": "Faro", "date": "2030-05-25"}]


def test_a_second_date_is_not_taken_for_another_rows():
    assert codes_for("You leave Porto on May 20 and come back on May 25.", result=LEGS) == []
    assert codes_for("You leave Porto on May 25.", result=LEGS) == ["wrong_row"]


def test_the_day_that_was_searched_is_not_taken_for_another_rows():
    search = ToolResult("search_trains", {"origin": "Porto", "date": "2030-05-25"}, [{"train": "Alfa"}])
    calls = [ToolResult("get_trip", {}, LEGS), search]
    assert codes_for("There is a train from Porto on May 25.", tool_results=calls) == []
