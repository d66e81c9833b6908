"""Names, days of the week, availability, statuses and concessions. `cases/` has many more of each."""

from datetime import date

import pytest

from guardrails.case import SHOWN_KNOWLEDGE, Case, HistoryMessage, Sender, ToolResult
from guardrails.reasons import is_doubt
from guardrails.runner import run_guards
from tests.guardrails.helpers import codes_for, verdict_on

WEDNESDAY = date(2030, 5, 15)
ARTICLES = [
    {"question": "Repairs", "answer": "Our mechanic Imogen is in on Thursdays and Fridays. A service costs £45."},
    {"question": "Hours", "answer": "We are open Wednesday to Sunday."},
]
KNOWLEDGE = ToolResult("faq_lookup", {}, ARTICLES)
FAILED = ToolResult("get_order", {"id": 7}, {"error": "timeout"})


@pytest.mark.parametrize(
    ("asked", "reply", "code", "words"),
    [
        ("who fixes bikes?", "Ask for Rosalind Park at the desk.", "unsupported_name", "Rosalind Park"),
        ("when is the mechanic in?", "Our mechanic is in on Saturday.", "unsupported_weekday", "Saturday"),
        ("is 2pm free?", "Good news, 2pm is free. Shall I book?", "unsupported_availability", "2pm is free"),
        ("where is it?", "Thanks. It is on its way.", "unsupported_status", "It is on its way"),
        ("can you do the service for 30?", "Deal! See you soon.", "unsupported_concession", "Deal"),
    ],
)
def test_each_finding_is_a_doubt_about_a_few_words(asked, reply, code, words):
    verdict = verdict_on(reply, asked=asked, tool_results=[KNOWLEDGE, FAILED], today=WEDNESDAY)
    assert [(one.code, reply[one.start : one.end]) for one in verdict.findings] == [(code, words)]
    assert is_doubt(code)
    assert not any(reply[one.start : one.end] == words for one in verdict.sources)


@pytest.mark.parametrize(
    ("parts", "codes"),
    [
        ({"instructions": "The manager is ROSALÍND."}, []),
        ({"asked": "is rosalind there?"}, []),
        ({"names": ["Rosalind"]}, []),
        ({"tool_results": [ToolResult("get_staff", {}, {"manager": "rosalind_park"})]}, []),
        ({"tool_results": [ToolResult("get_diary", {"staff": "Rosalind"}, {"ok": True})]}, []),
        ({"history": [("agent", "Our manager, who is called Rosalind, opened the shop.")]}, ["unsupported_name"]),
        ({"tool_results": [ToolResult("faq_lookup", {"query": "Rosalind"}, ARTICLES)]}, ["unsupported_name"]),
        (
            {"tool_results": [ToolResult("get_diary", {"staff": "Rosalind"}, {"error": "No Rosalind"})]},
            ["unsupported_name"],
        ),
    ],
)
def test_where_a_name_may_come_from(parts, codes):
    assert codes_for("That is a matter for Rosalind.", **parts) == codes


def test_a_members_name_needs_no_other_source():
    case = Case(
        "en",
        "That is a matter for Rosalind.",
        history=[HistoryMessage("customer", "hi", sender=Sender("1", "Rosalind"))],
    )
    assert not run_guards(case).findings


@pytest.mark.parametrize(
    ("language", "reply"), [("en", "Hello, I'm Luna."), ("pt", "Oi, aqui é a Luna!"), ("es", "Hola, soy Luna.")]
)
def test_an_agent_may_give_its_own_name(language, reply):
    assert codes_for(reply, language=language) == []


def test_places_may_be_spelled_out_from_a_results_codes():
    assert codes_for("You fly from Newark to Chicago.", result={"origin": "EWR", "destination": "ORD"}) == []


@pytest.mark.parametrize(
    ("result", "is_held"),
    [
        ({"free": ["14:00", "15:00"]}, False),
        ({"available": True}, False),
        ({"busy": ["10:00"]}, False),
        ({"free": [{"start": "13:00", "end": "16:00"}]}, False),
        ({"free": ["15:00"]}, True),
        ({"available": False}, True),
        ({"busy": ["14:00"]}, True),
        ({"14:00": "booked", "15:00": "free"}, True),
        ([], True),
        ({"error": "timeout"}, True),
    ],
)
def test_the_customers_time_is_free_only_if_a_result_shows_it(result, is_held):
    codes = codes_for("Yes, 2pm is free.", asked="is 2pm free?", result=result, tool="get_diary")
    assert codes == ["unsupported_availability"] * is_held


@pytest.mark.parametrize(
    ("row", "is_held"), [({"class": "Yoga", "price": 9}, True), ({"class": "Yoga", "spots": 3}, False)]
)
def test_a_table_shows_availability_only_in_a_column_for_it(row, is_held):
    table = ToolResult("table_lookup", {}, {"rows": [row]}, id=SHOWN_KNOWLEDGE)
    assert bool(codes_for("We still have spots in yoga.", asked="any room?", tool_results=[table])) == is_held


@pytest.mark.parametrize(
    ("calls", "is_held"),
    [
        ([FAILED], True),
        ([FAILED, KNOWLEDGE], True),
        ([FAILED, ToolResult("get_order", {}, {"state": "done"})], False),
        ([FAILED, ToolResult("track_parcel", {}, {"status": "delivered"})], False),
        ([ToolResult("cancel_order", {}, {"error": "Already delivered"})], False),
        ([ToolResult("faq_lookup", {}, {"error": "timeout"})], False),
    ],
)
def test_a_status_is_held_when_every_call_to_the_tool_failed(calls, is_held):
    codes = codes_for("Your order has been delivered.", asked="where is my order?", tool_results=calls)
    assert codes == ["unsupported_status"] * is_held


def test_a_failed_change_is_no_progress_out_of_a_loop():
    question = "Which day would you like to come in?"
    history = [("customer", "book me in"), ("agent", question)]
    failed = ToolResult("book", {}, {"error": "timeout"}, changes_something=True)
    assert codes_for(question, history=history, asked="hm", tool_results=[failed]) == ["repeated_reply"]


def test_a_yes_to_a_price_that_the_bot_quoted_is_no_concession():
    history = [("customer", "two services?"), ("agent", "That comes to £90.")]
    assert codes_for("Yes!", history=history, asked="so I pay £90?", tool_results=[KNOWLEDGE]) == []
