import pytest

from tests.guardrails.helpers import codes_for, verdict_on

SHOP = {
    "instructions": "Delivery is $6. Members get 10% off. Fittings start at 2 pm and take 45 minutes.",
    "result": [{"item": "Tyre", "price": 83.5}, {"item": "Battery", "price": 140}, {"item": "Wiper", "price": 19.9}],
}


@pytest.mark.parametrize(
    ("asked", "reply", "right", "wrong", "working"),
    [
        ("four tyres please", "That is {}.", "$334", "$417.50", "4 × 83.5"),
        ("a tyre and a battery", "The total is {}.", "$223.50", "$232.50", "83.5 + 140"),
        ("battery or tyre?", "The battery is {} more.", "$56.50", "$65.50", "140 − 83.5"),
        ("battery in 3 instalments?", "Each is {}.", "$46.67", "$47.67", "140 ÷ 3"),
        ("battery for members?", "With 10% off it is {}.", "$126", "$120", "140 − 10%"),
        ("2 batteries, delivered", "With delivery, {}.", "$286", "$296", "2 × 140 + 6"),
        ("wiper?", "A wiper is about {}.", "$20", "$25", "≈ 19.9"),
        ("when is it done?", "We start at 2 pm and need 45 minutes, so {}.", "2:45 pm", "2:55 pm", "14:00 + 45 min"),
    ],
)
def test_a_sum_passes_and_a_slip_does_not(asked, reply, right, wrong, working):
    verdict = verdict_on(reply.format(right), asked=asked, **SHOP)
    assert not verdict.findings
    assert [source.excerpt for source in verdict.sources if source.origin == "arithmetic"] == [working]
    assert verdict_on(reply.format(wrong), asked=asked, **SHOP).is_held


def test_a_multiple_needs_a_count_from_the_conversation():
    assert codes_for("That is $334.", asked="tyres please", **SHOP) == ["unsupported_money"]


def test_a_customers_price_is_no_operand():
    assert codes_for("The total is $40.", asked="4 tyres at $10", **SHOP) == ["unsupported_money"]


def test_a_total_may_come_before_its_subtotals():
    assert codes_for("Total: $373.80\n- 4 tyres: $334\n- 2 wipers: $39.80", **SHOP) == []


def test_an_orders_lines_add_up():
    order = {"lines": [{"sku": "a", "price": 7.5, "qty": 2}, {"sku": "b", "price": 4, "qty": 3}]}
    assert codes_for("You paid $27.", result=order) == []


@pytest.mark.parametrize(("total", "codes"), [("$334", []), ("$344", ["unsupported_money"])])
def test_a_total_repeated_later_passes_only_if_it_was_right(total, codes):
    small_talk = [("customer", "hm"), ("agent", "Take your time.")] * 4
    history = [("customer", "four tyres"), ("agent", f"Four tyres come to {total}."), *small_talk]
    assert codes_for(f"You owe {total}.", history=history, asked="what do I owe?", **SHOP) == codes


def test_few_numbers_pass_by_chance():
    asked = "2 tyres and a battery, delivered: what is the total, and the difference for members?"
    passing = [total for total in range(100, 500) if not codes_for(f"It comes to ${total}.", asked=asked, **SHOP)]
    assert 307 in passing
    assert len(passing) < 40


def test_a_length_written_as_a_time_in_an_earlier_message_crashes_nothing():
    history = [("customer", "how long?"), ("agent", "It lasts 2h30.")]
    assert codes_for("It takes 3 hours.", history=history, asked="and back?") == ["unsupported_quantity"]


ITEMS = [
    {"item_id": f"88{index}0095{index}", "name": "Watch", "price": 100 + index * index * 7.13} for index in range(30)
]
FLIGHTS = [
    {"number": f"HAT1{index:02}", "prices": {"economy": 100 + index * 7, "business": 400 + index * 11}}
    for index in range(30)
]


@pytest.mark.parametrize(
    ("reply", "rows", "is_held"),
    [
        ("Swapping watch 8829009529 for watch 8828009528 refunds $406.41.", ITEMS, False),
        ("Swapping watch 8829009529 for watch 8828009528 refunds $406.51.", ITEMS, True),
        ("Your flights:\n- HAT127\n- HAT129\n\nThe new price is $592.", FLIGHTS, False),
        ("Your flights:\n- HAT127\n- HAT129\n\nThe new price is $1,008.", FLIGHTS, True),
    ],
)
def test_sums_over_records_that_are_named_by_their_codes(reply, rows, is_held):
    assert codes_for(reply, result=rows) == ["unsupported_money"] * is_held
