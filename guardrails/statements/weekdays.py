"""Find days of the week that a reply gives for something, where its source gives other days."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.utils.functional import cached_property

from guardrails.context import GuardContext
from guardrails.evidence.passage import Passage
from guardrails.statements.assertions import assertion_at, has_reservations, opening_yes
from guardrails.text import Span, Text
from guardrails.text.stems import roots_of
from guardrails.values.dates import DATE
from guardrails.values.days import dates_of, day_of, days_of
from guardrails.values.named_days import find_named_days
from guardrails.values.quantities import DAY, QUANTITY, quantities_of
from guardrails.values.value import Value, values_in

MOST_DAYS = 30
MOST_SCHEDULES = 200
IN_SENTENCE, IN_ARTICLE = 2, 1  # What a shared word is worth, by how near the days it stands.
CLEAR_LEAD = 2

_CAPITALISED = re.compile("[A-ZÀ-Þ][a-zß-ÿ]{2,30}")
_INNER_NAME = re.compile(rf"(?:(?<=[a-zß-ÿ,] )|(?<=[DS]r\. )|(?<=[DS]ra\. )){_CAPITALISED.pattern}")


@dataclass(eq=False)
class _Schedule:
    """A sentence of the evidence that names days of the week."""

    passage: Passage
    span: Span
    named: set[int]
    given: set[int]  # Without those on which it says that nothing happens.

    @property
    def source(self) -> object:
        """What it is read together with: its article, or else its few lines."""
        return self.passage.row if self.passage.is_in_article else self.passage

    @cached_property
    def words(self) -> frozenset[str]:
        return _subject(self.passage.text, self.span)

    @cached_property
    def wider_words(self) -> frozenset[str]:
        row = self.passage.row
        texts = [text for text in row.record.values() if type(text) is str] if row else [self.passage.content]
        return roots_of("\n".join(texts), self.passage.language)


def find_unsupported_weekdays(context: GuardContext) -> Iterator[Span]:
    reply = context.reply
    if not reply.extract(find_named_days):
        return
    check = _WeekdayCheck(context)
    for value in reply.extract(DATE.find)[:MOST_DAYS]:
        if _is_stated(reply, value) and (days := check.weekdays_of(value)) and check.is_unsupported(value, days):
            yield value.span


def _is_stated(reply: Text, value: Value) -> bool:
    """Whether it asserts one day, "on Mondays" or a range. A date has its own source; "the weekend" is too loose."""
    day = day_of(value)
    if not day.is_relative or (value.is_tentative and day.weeks) or day.offset not in (None, 1):
        return False
    if len(value.readings) > 1 and not day_of(value).weeks and not days_of(value)[-1].weeks:
        return False
    is_short = reply.folded[value.start : value.end] in reply.language.meanings("dates.short_weekdays")
    if is_short and reply.before(value.start, "weekdays.ordinal_leads"):
        return False
    if reply.language.anywhere("weekdays.farewells").fullmatch(
        reply.folded[reply.clause_at(value.start)[0] : value.start].strip()
    ):
        return False
    clause = assertion_at(reply, value.start)
    return clause is not None and clause.tags.isdisjoint({"parting", "regret"}) and not _is_closed(reply, value)


def _is_closed(text: Text, value: Value) -> bool:
    """Whether the day is given as closed. In "Sunday and Monday we are closed" the word comes after the list."""
    start, end = text.sentence_at(value.start)
    for turn in text.language.anywhere("weekdays.turns").finditer(text.folded, start, end):
        if turn.end() <= value.start:
            start = turn.start()
        elif turn.start() >= value.end:
            end = min(end, turn.start())
    return text.find("weekdays.closed", (start, end)) is not None


def _subject(text: Text, span: Span) -> frozenset[str]:
    days = (text.folded[value.start : value.end] for value in text.extract(find_named_days))
    roots = roots_of(text.folded[slice(*span)], text.language) - roots_of(" ".join(days), text.language)
    return frozenset(root for root in roots if len(root) > 2)


class _WeekdayCheck:
    def __init__(self, context: GuardContext) -> None:
        self.reply, self.evidence, self.today = context.reply, context.evidence, context.case.today

    def weekdays_of(self, value: Value) -> set[int]:
        named = {day.weekday for day in days_of(value) if day.weekday is not None}
        return named or {when.weekday() for when in dates_of(value, self.today)[:1]}

    def is_unsupported(self, value: Value, days: set[int]) -> bool:
        if days <= self._dated or self._is_worked_out(value):
            return False
        is_tomorrow = day_of(value).offset is not None
        is_theirs = days <= self._asked
        if is_theirs or is_tomorrow:
            # Their own day is only read back, unless the reply says yes to it.
            if not opening_yes(self.reply) or has_reservations(self.reply):
                return False
        elif not any(days & schedule.named for schedule in self._schedules):
            return not self._is_contrast(value, self._schedules) and not (self.today and days == {self.today.weekday()})
        own = self._of_person_named(value) or self._best_fitting(value, is_theirs or is_tomorrow)
        return bool(own) and not days <= _given_by(own) and not self._is_contrast(value, own)

    def _is_worked_out(self, value: Value) -> bool:
        """Whether the day follows from a term in days, as that of a delivery does. Ways of counting them vary."""
        reply = self.reply
        sentence = reply.sentence_at(value.start)
        lengths = values_in(reply, QUANTITY.find, sentence)
        if reply.mentions("time.outcomes", sentence):
            lengths += [fact.value for fact in self.evidence.facts(QUANTITY)]
        sizes = (quantities_of(length)[0] for length in lengths if not length.is_tentative)
        is_one_day = len(value.readings) == 1 and bool(day_of(value).weeks)
        return is_one_day and any(size.dimension == "time" and DAY <= size.amount <= 14 * DAY for size in sizes)

    def _is_contrast(self, value: Value, schedules: list[_Schedule]) -> bool:
        """Whether the reply gives the source's days in full, so that this one is about what holds on the others."""
        others = (other for other in self.reply.extract(find_named_days) if not value.start <= other.start < value.end)
        stated = {day for other in others for day in self.weekdays_of(other)}
        return any(schedule.given and schedule.given <= stated for schedule in schedules)

    def _of_person_named(self, value: Value) -> list[_Schedule]:
        """The schedules of whoever the day's sentence names: those with the name, or just after it."""
        words = _CAPITALISED.findall(self.reply.raw, *self.reply.sentence_at(value.start))
        names = {word for word in words if not Text(word, self.reply.language).extract(find_named_days)}

        def has_name(schedule: _Schedule) -> bool:
            text, (start, end) = schedule.passage.text, schedule.span
            return not names.isdisjoint(_INNER_NAME.findall(text.raw, text.sentence_at(max(0, start - 2))[0], end))

        return self._with_neighbours(list(filter(has_name, self._schedules)))

    def _best_fitting(self, value: Value, is_asked: bool) -> list[_Schedule]:
        """The schedules that fit the exchange far better than any that has the day."""
        reply, days = self.reply, self.weekdays_of(value)
        said = _subject(reply, reply.sentence_at(value.start))
        asked = _subject(reply.preceding, reply.preceding.whole)
        # A yes to their day needs a source that is about the very question.
        words = said & asked if is_asked else said | asked | _subject(reply, reply.whole)

        def fit(schedule: _Schedule) -> int:
            return sum(IN_SENTENCE if word in schedule.words else IN_ARTICLE for word in words & schedule.wider_words)

        fits = {schedule: fit(schedule) for schedule in self._schedules}
        best = max(fits, key=fits.__getitem__, default=None)
        rival = max((fits[one] for one in fits if days <= one.given), default=0)
        if best is None or fits[best] < max(rival + CLEAR_LEAD, 2 * rival):
            return []
        return self._with_neighbours([best])

    def _with_neighbours(self, schedules: list[_Schedule]) -> list[_Schedule]:
        sources = [schedule.source for schedule in schedules]
        return [schedule for schedule in self._schedules if schedule.source in sources]

    @cached_property
    def _schedules(self) -> list[_Schedule]:
        return list(islice(self._find_schedules(), MOST_SCHEDULES))

    def _find_schedules(self) -> Iterator[_Schedule]:
        for passage in self.evidence.passages:
            text = passage.text
            by_sentence: dict[Span, _Schedule] = {}
            spans = (Value(start, end, ()) for start, end, _ in text.phrases("weekdays.spans"))
            for value in (*text.extract(find_named_days), *spans):
                if value.readings:
                    days = {day.weekday for day in days_of(value) if day.weekday is not None}
                else:
                    days = set(text.language.meanings("weekdays.spans")[text.folded[value.start : value.end]])
                span = text.sentence_at(value.start)
                schedule = by_sentence.setdefault(span, _Schedule(passage, span, set(), set()))
                schedule.named |= days
                schedule.given |= set() if _is_closed(text, value) else days
            yield from (schedule for schedule in by_sentence.values() if schedule.named)

    @cached_property
    def _dated(self) -> set[int]:
        """The days that a result's fields, an event or staff speak of, which are about this customer."""
        own = (passage for passage in self.evidence.passages if passage.origin != "instructions")
        values = (value for passage in own if not passage.is_in_article for value in passage.values(DATE))
        searched = self.evidence.searched_for(DATE, self.reply.language)
        clock = Text(self.evidence.case.clock, self.reply.language).extract(DATE.find)
        return {day for value in (*values, *searched, *clock) for day in self.weekdays_of(value)}

    @cached_property
    def _asked(self) -> set[int]:
        """The weekdays that the customer named, and those of the dates that the reply itself gives."""
        theirs = (value for passage in self.evidence.customer_passages for value in passage.values(DATE))
        dates = (value for value in self.reply.extract(DATE.find) if day_of(value).day)
        return {day for value in (*theirs, *dates) for day in self.weekdays_of(value)}


def _given_by(schedules: list[_Schedule]) -> set[int]:
    given = {day for schedule in schedules for day in schedule.given}
    # "Closed on Mondays", with no more said, gives all the other days.
    return given or set(range(7)).difference(*(schedule.named for schedule in schedules))
