from datetime import date

import pytest

from guardrails.case import Case, ToolResult
from guardrails.runner import run_guards
from tests.guardrails.helpers import codes_for, verdict_on

WEDNESDAY = date(2027, 6, 9)
VISIT = {"visit": "2027-06-14"}


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "It is on Monday, June 14th."),
        ("en", "It is on the fourteenth of June."),
        ("en", "It is on the 14th."),
        ("en", "It is next Monday."),
        ("pt", "Fica para segunda, 14/06."),
        ("pt", "Fica para o dia 14."),
        ("pt", "Fica para catorze de junho de 2027."),
        ("es", "Es el lunes 14 de junio."),
    ],
)
def test_a_date_has_its_source_in_any_spelling(language, reply):
    verdict = verdict_on(reply, language=language, result=VISIT, today=WEDNESDAY)
    assert (verdict.findings, [source.origin for source in verdict.sources]) == ((), ["tool"])


@pytest.mark.parametrize(
    "reply", ["It is on June 15.", "It is on June 14, 2028.", "It is on Friday.", "It is tomorrow."]
)
def test_another_day_than_the_tools_is_held(reply):
    assert codes_for(reply, result=VISIT, today=WEDNESDAY) == ["unsupported_date"]


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "It is Tuesday, June 14."),
        ("pt", "É amanhã, dia 14."),
        ("es", "Hoy es jueves."),
        ("en", "June 14 (Sunday)"),
    ],
)
def test_a_day_that_contradicts_the_date_beside_it_is_held(language, reply):
    assert codes_for(reply, language=language, result=VISIT, today=WEDNESDAY) == ["contradictory_date"]


@pytest.mark.parametrize(
    ("language", "reply", "day"),
    [("en", "See you tomorrow.", "10"), ("pt", "Hoje é quarta, 9 de junho.", "09"), ("es", "Hasta el viernes.", "11")],
)
def test_the_calendar_supports_relative_days(language, reply, day):
    [source] = verdict_on(reply, language=language, today=WEDNESDAY).sources
    assert (source.origin, source.excerpt) == ("calendar", f"2027-06-{day}")


@pytest.mark.parametrize(
    ("language", "asked", "right", "wrong"),
    [
        ("pt", "pode ser sexta?", "Anotado: 11/06.", "Anotado: 12/06."),
        ("en", "the 3rd please", "July 3, noted.", "July 4, noted."),
        ("es", "del 2 al 5 de agosto", "Entrada el 02/08.", "Entrada el 03/08."),
        ("en", "in 10 days", "That is June 19.", "That is June 20."),
    ],
)
def test_the_customers_date_may_be_read_back(language, asked, right, wrong):
    assert codes_for(right, language=language, asked=asked, today=WEDNESDAY) == []
    assert codes_for(wrong, language=language, asked=asked, today=WEDNESDAY) == ["unsupported_date"]


@pytest.mark.parametrize(
    ("length", "end"), [("3 days", "June 12"), ("3 business days", "June 14"), ("1 month", "July 9")]
)
def test_a_date_may_follow_from_a_stated_length(length, end):
    repair = f"A repair takes {length}."
    assert codes_for(f"It takes {length}, so until {end}.", result=repair, today=WEDNESDAY) == []
    assert codes_for(f"It takes {length}, so until June 17.", result=repair, today=WEDNESDAY) == ["unsupported_date"]


def test_a_range_of_dates_implies_its_nights():
    stay = {"asked": "from the 10th to the 13th", "result": {"price": 70}, "today": WEDNESDAY}
    assert codes_for("That is $210.", **stay) == []
    assert codes_for("That is 3 nights.", **stay) == []
    assert codes_for("That is 4 nights.", **stay) == ["unsupported_quantity"]
    assert codes_for("That is $350.", **stay) == ["unsupported_money"]


@pytest.mark.parametrize(
    ("reply", "codes"),
    [
        ("Tenho quarta, dia 13.", []),
        ("Tenho terça, dia 13.", ["contradictory_date"]),
        ("Tenho dia 15/03.", ["unsupported_date"]),
    ],
)
def test_a_date_takes_its_month_from_its_source_and_no_support_from_weekly_hours(reply, codes):
    slots = ToolResult("agenda", {}, [{"data": "2030-03-13"}])
    case = Case("pt", reply, "Atendemos de segunda a sexta.", tool_results=[slots], today=date(2030, 3, 11))
    assert [finding.code for finding in run_guards(case).findings] == codes
