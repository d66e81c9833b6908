"""Business hours: how they are written, how they count, and what a customer is told outside them."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.hours.notation import DAYS, OpeningPeriod, format_periods, parse_closure, parse_periods
from conversations.hours.schedule import Schedule
from conversations.models import Inbox
from guardrails.models import Policy
from plumbing.admin.display import page_url
from tests.workbench.admin.pages import read, submit, words
from tests.workbench.configuration.commands import bakery, load, refusal

pytestmark = pytest.mark.one_database

STEP = timedelta(minutes=30)
CLOCK_CHANGES = [
    ("America/New_York", date(2030, 3, 10)),
    ("America/New_York", date(2030, 11, 3)),
    ("America/Sao_Paulo", date(2017, 10, 15)),  # Had no midnight.
    ("America/Sao_Paulo", date(2018, 2, 18)),
    ("Australia/Lord_Howe", date(2030, 4, 7)),  # By half an hour.
    ("Asia/Kolkata", date(2030, 12, 31)),
]
periods = st.builds(lambda at, long: OpeningPeriod(30 * at, 30 * (at + long)), st.integers(0, 47), st.integers(1, 48))


def test_periods_are_read_as_people_write_them():
    for typed, stored in {
        "das 9h às 12h e 13h30 até as 18h": "09:00-12:00, 13:30-18:00",
        "1pm to 5:30 p.m.; 8.15 – 12": "08:15-12:00, 13:00-17:30",
        "22h às 2h": "22:00-02:00",
        "10am-2am": "10:00-02:00",
        "18:00-00:00": "18:00-24:00",
        "24 horas": "00:00-24:00",
        "Fechado": "",
    }.items():
        assert format_periods(parse_periods(typed)) == stored
    for typed in ["9-5", "2-6pm", "9-12, 11-14", "25-26", "9:75-10", "13pm-2pm", "9", "de manhã"]:
        with pytest.raises(ValidationError):
            parse_periods(typed)


@given(periods, st.text("0129:-.hap ,", max_size=12))
def test_what_is_stored_reads_back_and_other_text_is_read_or_refused(period, noise):
    assert parse_periods(str(period)) == [period]
    with suppress(ValidationError):
        assert parse_periods(format_periods(parse_periods(noise))) == parse_periods(noise)
    with suppress(ValidationError):
        assert parse_closure(str(parse_closure(noise))) == parse_closure(noise)


@settings(max_examples=60)
@given(
    st.sampled_from(CLOCK_CHANGES),
    st.lists(st.lists(periods, max_size=2).map(sorted), min_size=7, max_size=7).filter(any),
    st.sets(st.integers(-2, 2), max_size=2),
    st.integers(-48, 96),
    st.integers(1, 60),
)
def test_the_arithmetic_agrees_with_watching_the_clock(change, week, closed_offsets, now_step, steps):
    zone, day = ZoneInfo(change[0]), change[1]
    week = [both if len(both) < 2 or both[0].closes <= both[1].opens else both[:1] for both in week]
    closed = {day + timedelta(days=offset) for offset in closed_offsets}
    hours = Schedule.read(zone, dict(zip(DAYS, map(format_periods, week), strict=True)), [*map(str, closed)])
    now = datetime(day.year, day.month, day.day, tzinfo=UTC) + now_step * STEP

    open_at, wall = [], None
    for moment in (now + step * STEP for step in range(-240, 144)):
        shown = moment.astimezone(zone).replace(tzinfo=None)
        wall = max(wall or shown, shown)  # Putting the clocks back reopens nothing.
        minute = wall.hour * 60 + wall.minute
        days = [(wall.date(), minute), (wall.date() - timedelta(days=1), minute + 24 * 60)]
        if any(p.opens <= at < p.closes for on, at in days if on not in closed for p in week[on.weekday()]):
            open_at.append(moment)

    assert hours.is_open(now) == (now in open_at)
    past, future = [at for at in open_at if at < now], [at for at in open_at if at >= now]
    assert hours.next_open(now) == future[0] if future else hours.next_open(now) >= now + 144 * STEP
    counted = hours.count_back(now, steps * STEP)
    assert counted == past[-steps] if len(past) >= steps else counted < now - 240 * STEP


def test_a_wait_counts_across_a_weekend_and_a_yearly_break():
    inbox = Inbox(time_zone="Europe/Lisbon", business_hours=dict.fromkeys(DAYS[:5], "09:00-18:00"))
    inbox.closed_dates = ["12-23..01-03"]
    monday = datetime(2031, 1, 6, 9, 10, tzinfo=UTC)
    assert inbox.overdue_before(monday) == datetime(2030, 12, 20, 17, 40, tzinfo=UTC)
    assert Inbox().overdue_before(monday) == monday - STEP
    inbox.closed_dates = ["01-01..12-31"]
    assert inbox.hours.next_open(monday) is None


@pytest.mark.parametrize(
    ("language", "hours", "closed", "ending"),
    [  # It is Tuesday 12 March, and noon in São Paulo.
        ("en", {"tuesday": "09:00-12:00, 13:30-18:00"}, [], "will be back today at 1:30 PM."),
        ("pt", {"wednesday": "09:00-18:00"}, [], "volta amanhã às 09:00."),
        ("es", {"saturday": "01:00-06:00"}, [], "vuelve el sábado a la 1:00."),
        ("pt", {"monday": "08:00-18:00"}, ["03-18"], "volta em 25 de março, às 08:00."),
    ],
)
def test_the_notice_says_once_when_someone_will_be_back(hotel, language, hours, closed, ending):
    policy = Policy.objects.create(slug="own", name="Own", handoff_notice="Um momento!")
    hotel.configure(language=language, business_hours=hours, closed_dates=closed, time_zone="America/Sao_Paulo")
    hotel.configure(policy=policy)
    chat = hotel.chat()
    chat.say("oi")
    chat.reply(type="handoff", reason="Não sei")
    chat.say("alô?")
    (notice,) = chat.heard("system")
    assert notice.startswith("Um momento!\n\n")
    assert notice.endswith(ending)


def test_the_hours_follow_the_bots_own_words_and_a_draft_but_not_an_open_desk(hotel):
    def notices(text, **fields):
        chat = hotel.chat()
        chat.say("oi")
        chat.reply(text, **fields)
        assert chat.status[0] == "triage"
        return chat.heard("system")

    away = ["Nossa equipe não está disponível no momento e volta amanhã às 09:00."]
    hotel.configure(business_hours={"wednesday": "09:00-18:00"})
    assert notices("Vou chamar a recepção.", type="handoff") == away
    assert notices("Um instante, vou verificar.") == away
    hotel.configure(mode="draft_only")
    assert notices("Olá!") == away
    hotel.configure(business_hours={"tuesday": "09:00-18:00"})
    assert notices("Olá!") == []


def test_staff_edit_the_hours_and_lose_nothing_to_a_mistake(hotel, sign_in):
    publisher, url = sign_in(roles=["Publisher"]), page_url(hotel.inbox)
    typed = {"business_hours-monday": "9h às 12h, 13h às 18h", "business_hours-friday": "9-5<i>"}
    typed |= {"closed_dates-1-first": "2031-12-31", "closed_dates-1-last": "2032-02-29", "closed_dates-1-yearly": "on"}
    typed |= {"closed_dates-7-first": "2030-04-19"}
    refused = submit(publisher, url, **typed)
    assert "Friday: “9-5<i>” is not a period" in words(refused)
    assert "<i>" not in refused.text
    assert all(f'value="{text}"' in refused.text for text in ("9h às 12h, 13h às 18h", "2032-02-29", "2030-04-19"))

    submit(publisher, url, **typed | {"business_hours-friday": ""})
    submit(publisher, url)  # What the page shows is saved as the same.
    hotel.inbox.refresh_from_db()
    assert hotel.inbox.business_hours == {"monday": "09:00-12:00, 13:00-18:00"}
    assert hotel.inbox.closed_dates == ["12-31..02-29", "2030-04-19"]
    assert "December 31 – February 29" in read(sign_in(roles=["Editor"]), hotel.inbox)

    submit(publisher, url, **{"business_hours-monday": "", "closed_dates-1-first": "", "closed_dates-1-last": ""})
    hotel.inbox.refresh_from_db()
    assert (hotel.inbox.business_hours, hotel.inbox.closed_dates) == ({}, ["2030-04-19"])


def test_the_file_names_what_is_wrong_with_the_hours(db):
    file = bakery()
    file["inboxes"][0] |= {"business_hours": {"mon": "9-18"}, "closed_dates": ["25/12"]}
    hours, dates = refusal(file)
    assert "“mon” is not a day" in hours
    assert "“25/12” is not a date" in dates
    file["inboxes"][0] |= {"business_hours": {"sunday": "closed", "monday": "9-18"}, "closed_dates": ["12-25", "01-01"]}
    load(file)
    assert "0 changed" in load(file)
