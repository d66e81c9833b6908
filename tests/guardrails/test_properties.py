from datetime import date, timedelta
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent
from babel.units import format_unit
from hypothesis import given
from hypothesis import strategies as st

from guardrails.statements.handoff_requests import asks_for_person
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


def assert_only_the_stated_passes(spell, stated, changed, result, language, kind):
    verdict = verdict_on(spell(stated), language=language, result=result)
    assert (verdict.findings, len(verdict.sources)) == ((), 1)
    assert codes_for(spell(changed), language=language, result=result) == [f"unsupported_{kind}"]


def with_digit_changed(digits, place, change):
    place %= len(digits)
    return digits[:place] + str((int(digits[place]) + change) % 10) + digits[place + 1 :]


places, changes = st.integers(0, 20), st.integers(1, 9)
date_styles = st.sampled_from(["short", "medium", "long", "full", "yyyy-MM-dd"])


@given(st.dates(date(2001, 1, 1), date(2080, 1, 1)), locales, date_styles, date_styles, st.sampled_from([1, 10, 366]))
def test_a_date_survives_every_spelling_and_a_shift_is_caught(day, locale, stated, repeated, shift):
    def spell(when):
        return format_date(when, repeated, locale=locale)

    result = {"date": format_date(day, stated, locale=locale)}
    assert_only_the_stated_passes(spell, day, day + timedelta(shift), result, locale, "date")


@given(st.integers(1, 89), changes, locales)
def test_a_percentage_survives_every_spelling(share, change, locale):
    def spell(number):
        return format_percent(number / 100, locale=locale)

    assert_only_the_stated_passes(spell, share, share + change, {"discount": share / 100}, locale, "percent")


@given(
    st.integers(2, 90),
    changes,
    locales,
    st.sampled_from(
        [("day", "hours", 24), ("week", "days", 7), ("kilometer", "meters", 1000), ("kilogram", "g", 1000)]
    ),
)
def test_a_quantity_survives_another_unit(number, change, locale, units):
    unit, smaller, factor = units

    def spell(amount):
        return format_unit(amount, unit, locale=locale)

    result = {f"in_{smaller}": number * factor}
    assert_only_the_stated_passes(spell, number, number + change, result, locale, "quantity")


@given(
    st.integers(1, 30), changes, st.sampled_from([("en", "I found {}."), ("pt", "Achei {}."), ("es", "Encontré {}.")])
)
def test_a_count_of_rows_passes_and_a_larger_one_is_caught(count, change, wording):
    language, layout = wording
    assert_only_the_stated_passes(layout.format, count, count + change, [{"free": True}] * count, language, "count")


@given(
    st.integers(10, 41),
    changes,
    st.sampled_from(
        [("en", "rated {}"), ("en", "{} stars"), ("pt", "nota {}"), ("es", "{} estrellas"), ("es", "{} ⭐")]
    ),
)
def test_a_rating_survives_every_spelling(tenths, change, wording):
    language, layout = wording

    def spell(number):
        return layout.format(format_decimal(number / 10, "0.0", locale=language))

    assert_only_the_stated_passes(spell, tenths, tenths + change, {"rating": tenths / 10}, language, "rating")


phone_layouts = st.sampled_from(["({}) {}-{}", "{} {} {}", "{}{}{}", "+55 {} {}-{}", "+55{}{}{}", "{}-{}-{}"])


@given(st.from_regex(r"[1-9]{2}9[1-9]{8}", fullmatch=True), phone_layouts, phone_layouts, places, changes)
def test_a_phone_survives_every_formatting(digits, stated, repeated, place, change):
    def spell(number, layout=repeated):
        return "Telefone: " + layout.format(number[:2], number[2:7], number[7:])

    changed = digits[0] + with_digit_changed(digits[1:], place, change)
    assert_only_the_stated_passes(spell, digits, changed, spell(digits, stated), "pt", "phone")


@given(
    st.integers(100, 8999).map(str),
    changes,
    st.sampled_from(["{}", "{}.", "({})", "**{}**", "_{}_", "`{}`", "{}!", "- {},"]),
    st.sampled_from(
        [
            ("email", "desk{}@kiln.example"),
            ("link", "https://kiln.example/p/{}"),
            ("link", "www.kiln.example/?id={}"),
            ("address", "{} Quay Road"),
            ("address", "room {}"),
            ("code", "KT-{}"),
        ]
    ),
)
def test_a_contact_or_code_survives_its_surroundings(digits, change, frame, form):
    kind, layout = form

    def spell(number):
        return frame.format(layout.format(number))

    changed = with_digit_changed(digits, -1, change)
    assert_only_the_stated_passes(spell, digits, changed, layout.format(digits), "en", kind)


FRAGMENTS = (
    "May dia 31 / 2027 amanhã sexta days km @ .com https:// + ) &#57; _ ** rated found Rua room "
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
    verdict = verdict_on(
        reply, language=language, history=[("agent", asked)], asked=asked, result=result, today=date(2028, 2, 29)
    )
    assert "guard_crashed" not in [finding.code for finding in verdict.findings]
    assert all(0 <= mark.start <= mark.end <= len(reply) for mark in (*verdict.findings, *verdict.sources))
    assert asks_for_person(asked, language) in (True, False)
