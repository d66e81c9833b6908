from decimal import Decimal

from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from guardrails.person import asks_for_person
from tests.guardrails.helpers import codes_for, verdict_on

languages = st.sampled_from(["pt", "en", "es"])
locales = st.sampled_from(["pt_BR", "pt_PT", "en_US", "en_IE", "es_ES", "es_MX"])
amounts = st.integers(1, 99_999_999).map(lambda cents: Decimal(cents) / 100)
minutes_of_day = st.integers(0, 24 * 60 - 1)


def price(amount, locale):
    return format_currency(amount, "EUR", locale=locale)


def clock_spellings(minutes_after_midnight):
    hour, minutes = divmod(minutes_after_midnight, 60)
    half = "am" if hour < 12 else "pm"
    return [f"{hour:02}:{minutes:02}", f"{hour % 12 or 12}:{minutes:02} {half}", f"{hour}h{minutes:02}"]


@given(amounts, locales, locales, languages)
def test_an_amount_survives_every_spelling(amount, stated, repeated, language):
    for evidence in (price(amount, stated), {"price": float(amount)}):
        verdict = verdict_on(price(amount, repeated), language=language, result=evidence)
        assert (verdict.findings, len(verdict.sources)) == ((), 1)


@given(amounts, locales, languages, st.integers(0, 7), st.integers(1, 9))
def test_a_changed_digit_is_caught(amount, locale, language, place, change):
    changed = amount + Decimal(change * 10**place) / 100
    codes = codes_for(price(changed, locale), language=language, result=price(amount, locale))
    assert codes == ["unsupported_money"]


@given(minutes_of_day, st.sampled_from([0, 1, 10, 60, 720]), st.integers(0, 2))
def test_a_time_survives_every_spelling_and_a_shift_is_caught(time, shift, style):
    evidence = clock_spellings(time)[style]
    for spelling in clock_spellings((time + shift) % (24 * 60)):
        assert codes_for(spelling, language="pt", result=evidence) == (["unsupported_time"] if shift else [])


@given(st.from_regex(r"[A-Za-z]{4,8}[#@_-]?[0-9]{2,4}", fullmatch=True))
def test_a_password_must_keep_its_case(password):
    evidence = f"Password: {password}"
    assert codes_for(f"The password is {password}.", result=evidence) == []
    assert codes_for(f"The password is {password.swapcase()}.", result=evidence) == ["unsupported_password"]


FRAGMENTS = (
    "R$ $ € % 0 1 12 000 , . : - h pm às mil um two e é senha password is total 3x \n * ( İ ß ² ٣ \u0301 \u200b \0"
)
texts = st.lists(st.sampled_from([*FRAGMENTS.split(" "), " ", " "]) | st.text(max_size=3), max_size=20).map("".join)
results = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["price", "time", "a", ""]), inner),
    max_leaves=6,
)


@given(texts, texts, results, languages)
def test_no_input_crashes_a_guard(reply, asked, result, language):
    verdict = verdict_on(reply, language=language, history=[("agent", asked)], asked=asked, result=result)
    assert "guard_crashed" not in [finding.code for finding in verdict.findings]
    assert all(0 <= mark.start <= mark.end <= len(reply) for mark in (*verdict.findings, *verdict.sources))
    assert asks_for_person(asked, language) in (True, False)
