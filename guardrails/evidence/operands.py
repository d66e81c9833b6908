"""Operands: the numbers that a conversation is about, from which a reply may derive another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice, pairwise
from typing import TypeVar

from django.utils.functional import cached_property

from guardrails.evidence.customer import is_own_amount
from guardrails.evidence.index import Evidence
from guardrails.evidence.named_records import NamedRecords
from guardrails.evidence.passage import Fact, Row, facts_in
from guardrails.evidence.relevance import Relevance
from guardrails.evidence.rows import RowCheck, stems_of_name
from guardrails.languages import words_of_all_languages
from guardrails.text import Span, Text
from guardrails.values.counts import COUNT
from guardrails.values.dates import DATE
from guardrails.values.days import dates_of, day_of
from guardrails.values.fields import classify_field
from guardrails.values.kinds import Claim, find_claims
from guardrails.values.money import MONEY
from guardrails.values.numbers import find_numerals, stands_alone
from guardrails.values.percent import PERCENT
from guardrails.values.quantities import QUANTITY, quantities_of
from guardrails.values.times import TIME
from guardrails.values.value import Value, ValueKind, values_in

T = TypeVar("T")

# Every extra operand lets more wrong numbers pass by chance, and makes the search longer.
MOST_SHOWN = 12
MOST_DISCUSSED = 10
MOST_COLUMNS = 8
MOST_COUNTS = 4
MOST_SHARES = 3
LARGEST_COUNT = 400
FEW_FACTS = 8
MOST_FIELDS = 4
MOST_RANKED = 300  # Facts whose words are compared with the reply's.
RECENT_QUESTIONS = 4
ANY_NEW_YEAR = date(2000, 1, 1)  # The distance between two dates hardly depends on the year.


@dataclass(frozen=True, slots=True)
class Operands:
    shown: list[Decimal]  # Supported amounts of the reply itself, in its order.
    discussed: list[Decimal]  # Amounts from the evidence that the conversation is about.
    columns: list[list[Decimal]]  # The prices of each short list in the evidence, such as an order's items.
    counts: list[int]
    shares: list[Decimal]  # Percentages.


class OperandFinder:
    def __init__(self, reply: Text, evidence: Evidence, rows: RowCheck, relevance: Relevance) -> None:
        self.reply = reply
        self.evidence = evidence
        self.rows = rows
        self.relevance = relevance
        self._questions = evidence.customer_passages[:RECENT_QUESTIONS]
        self._by_kind: dict[str, list[Fact]] = {}
        self._few: dict[tuple[str, str], tuple[list[Fact], list[Fact]]] = {}

    def operands_for(self, claim: Claim, supported: Iterable[Claim]) -> Operands:
        position = claim.value.start
        nearest = sorted(supported, key=lambda other: abs(other.value.start - position))
        amounts = [other.value for other in nearest if other.kind is MONEY and other.value.shares_unit(claim.value)]
        shown = sorted(amounts[:MOST_SHOWN], key=lambda value: value.start)
        discussed = (fact.value for fact in self._discussed_amounts if fact.value.shares_unit(claim.value))
        shares = [other.value for other in nearest if other.kind is PERCENT] or self._discussed_shares
        counts = sorted(self._reply_counts, key=lambda count: abs(count[0] - position))
        return Operands(
            shown=[value.number for value in shown],
            discussed=_first_distinct((value.number for value in discussed), MOST_DISCUSSED),
            columns=self._columns,
            counts=_first_distinct([*(count for _, count in counts[:3]), *self._discussed_counts], MOST_COUNTS),
            shares=_first_distinct((value.number for value in shares if value.number != 100), MOST_SHARES),
        )

    @cached_property
    def records(self) -> NamedRecords:
        prices = [fact for fact in self._facts(MONEY) if fact.passage.is_field and not _may_be_count(fact)]
        return NamedRecords(self.reply, self.evidence, prices)

    def time_ranges(self) -> Iterator[tuple[int, int]]:
        """Where each "from 3 to 4 pm" starts and ends, in the articles that the exchange is most about."""
        for one, other in pairwise(fact for entry in self.relevance.articles[:1] for fact in entry.facts(TIME)):
            start, end, text = one.value.readings[0], other.value.readings[0], one.passage.text
            joiner = text.after(one.value.end, "time.range_joiners") if one.passage is other.passage else None
            if joiner and other.value.start - joiner.end() < 2 and isinstance(start, int) and isinstance(end, int):
                yield start, end

    def counts_before(self, claim: Claim) -> list[int]:
        """The counts earlier in the claim's sentence that have no unit: the two of "two lessons make 100 minutes"."""
        start = self.reply.sentence_at(claim.value.start)[0]
        measures = {value.start for value in self.reply.extract(QUANTITY.find)}
        return [count for at, count in self._reply_counts if start <= at < claim.value.start and at not in measures]

    @cached_property
    def own_amounts(self) -> list[Decimal]:
        """The sums of money of their own that the customer has just listed, such as a couple's incomes."""
        question = self.reply.preceding
        numerals = [numeral for numeral in question.extract(find_numerals) if not numeral.in_words][:MOST_COUNTS]
        values = [Value(one.start, one.end, one.readings) for one in numerals if stands_alone(question, one)]
        return [one.number for one in values] if values and is_own_amount(question, values[0], self.evidence) else []

    def _facts(self, kind: ValueKind) -> list[Fact]:
        """The facts of a kind, without articles on other subjects, whose numbers would make sums by chance."""
        if kind.name not in self._by_kind:
            others = (passage for passage in self.evidence.passages if not passage.is_in_article)
            relevant = (passage for entry in self.relevance.articles for passage in entry.passages)
            self._by_kind[kind.name] = [*facts_in(relevant, kind), *facts_in(others, kind)]
        return self._by_kind[kind.name]

    @cached_property
    def _discussed_amounts(self) -> list[Fact]:
        """The prices of a row that is named, those quoted lately, and all of them where there are only a few."""
        facts = [fact for fact in self._facts(MONEY) if fact.value.number and not _may_be_count(fact)]
        by_row: dict[Row, list[Fact]] = {}
        loose = []
        for fact in facts:
            if row := _listed_row(fact):
                by_row.setdefault(row, []).append(fact)
            else:
                loose.append(fact)
        texts = (self.reply, *self.evidence.recent[:2])
        rows = dict.fromkeys(row for text in texts for row in by_row if self.rows.is_mentioned(row, text))
        named = [fact for row in self.relevance.narrowed(list(rows)) for fact in self._in_named_columns(by_row[row])]
        rest = facts if not named and len(facts) <= FEW_FACTS else loose
        on_topic = self._on_topic(loose)
        is_few = len(rest) <= FEW_FACTS and not (named and on_topic)
        return [*self.quoted(MONEY), *named, *on_topic, *(rest if is_few else ())]

    def _in_named_columns(self, facts: list[Fact]) -> list[Fact]:
        """The facts in the columns that are named: of a pizza's three prices, that of the size ordered."""
        keys = ((fact, fact.passage.label.key if fact.passage.label else "") for fact in facts)
        named = [fact for fact, key in keys if stems_of_name(key, self.reply.language) & self._topic]
        if named and self.reply.find("columns.extras"):  # "With the service charge" is on top of the row's own price.
            return [fact for fact in facts if fact in named or not fact.value.is_tentative]
        return named or facts

    @cached_property
    def _topic(self) -> frozenset[str]:
        """The words of the reply and of the question that it answers."""
        words = (word for text in (self.reply, self.reply.preceding) for word in self.rows.words_of(text, text.whole))
        return frozenset(word for word in words if len(word) > 2 and not word.isdigit())

    @cached_property
    def _columns(self) -> list[list[Decimal]]:
        columns: dict[tuple[int, str], list[Decimal]] = {}
        for fact in self._facts(MONEY):
            row, label = fact.passage.row, fact.passage.label
            is_in_short_list = row and len(row.siblings) <= FEW_FACTS
            if row and is_in_short_list and label and label.key in row.record and not fact.value.is_tentative:
                columns.setdefault((id(row.siblings), label.key), []).append(fact.value.number * _quantity(row))
        return list(columns.values())[:MOST_COLUMNS]

    @cached_property
    def _discussed_shares(self) -> list[Value]:
        def stated(facts: list[Fact]) -> list[Fact]:
            return [fact for fact in facts if not (fact.value.is_tentative and fact.passage.is_field)]

        # A deposit or a discount is often set in another article than the price.
        near, on_topic = stated(self._facts(PERCENT)), self._on_topic(stated(self.evidence.facts(PERCENT)))
        return [fact.value for fact in (*self.quoted(PERCENT), *(near if len(near) <= 2 else ()), *on_topic)]

    def quoted(self, kind: ValueKind) -> Iterator[Fact]:
        """Facts that a recent message repeats. A message adds no value of its own."""
        for message in self.evidence.recent:
            for value in message.extract(kind.find)[:MOST_SHOWN]:
                facts = (fact for fact in self.evidence.matching_facts(kind, value) if not _may_be_count(fact))
                yield from islice(facts, 1)

    def from_customer(self, kind: ValueKind) -> list[Value]:
        """The values of a kind in the customer's latest messages, newest first."""
        return [value for passage in self._questions for value in passage.values(kind)[:MOST_SHOWN]]

    def known(self, kind: ValueKind, dimension: str = "") -> list[Value]:
        return [*self.from_customer(kind), *self.from_evidence(kind, dimension)]

    def from_evidence(self, kind: ValueKind, dimension: str = "", about: Span | None = None) -> list[Value]:
        """The evidence's values of a kind: its fields if they are few, and its prose on the topic of the reply.

        `about` narrows the topic to one stretch of the reply.
        """
        if (kind.name, dimension) not in self._few:
            facts = [fact for fact in self._facts(kind) if not fact.value.is_tentative]
            if dimension:
                facts = [fact for fact in facts if quantities_of(fact.value)[0].dimension == dimension]
            fields = list({fact.value.readings[0]: fact for fact in facts if fact.passage.is_field}.values())
            prose = [fact for fact in facts if not fact.passage.is_field]
            fields = fields if len(fields) <= MOST_FIELDS else self._in_named_rows(facts)
            self._few[kind.name, dimension] = fields, prose
        fields, prose = self._few[kind.name, dimension]
        if about:
            words = self.rows.words_of(self.reply, about)
            prose = [fact for fact in prose[:MOST_RANKED] if len(self._words_around(fact) & words) > 1]
        is_all_there_is = len(prose) <= MOST_FIELDS and all(fact.passage.origin != "instructions" for fact in prose)
        return [fact.value for fact in (*fields, *(prose if is_all_there_is else self._on_topic(prose)))]

    def _words_around(self, fact: Fact) -> frozenset[str]:
        text = fact.passage.text
        return self.rows.words_of(text, text.clause_at(fact.value.start))

    def _in_named_rows(self, facts: list[Fact]) -> list[Fact]:
        """The first fields that stand in no table, or in a row that the reply names."""
        rows = ((fact, _listed_row(fact)) for fact in facts[:MOST_RANKED] if fact.passage.is_field)
        return [fact for fact, row in rows if row is None or self.rows.is_mentioned(row, self.reply)][:MOST_FIELDS]

    def stay_lengths(self) -> Iterator[int]:
        """The nights that "from the 10th to the 13th" implies, or the days of "Friday and Saturday"."""
        today = self.evidence.case.today
        texts = (self.reply, *(passage.text for passage in self._questions))
        for text in texts:
            values = text.extract(DATE.find)
            days = [day_of(value) for value in values]
            if len(values) == 1 and not days[0].weeks and len(values[0].readings) > 3:  # "Friday to Sunday"
                yield len(values[0].readings) - 3
            elif len(values) == 2:
                first, last = (dates_of(value, today or ANY_NEW_YEAR) for value in values)
                nights = [(end - start).days for start in first[:1] for end in last if end > start]
                is_list = text.raw[values[0].end : values[1].start].strip() == text.language.entries["numbers.joiner"]
                yield from [2] if is_list and nights[:1] == [1] else nights[:1]

    def _on_topic(self, facts: list[Fact]) -> list[Fact]:
        """The facts whose clause shares most words with the reply and with the message that it answers."""

        def closeness(fact: Fact) -> int:
            return len(self._words_around(fact) & self._topic)

        return sorted(filter(closeness, facts[:MOST_RANKED]), key=closeness, reverse=True)[: FEW_FACTS // 2]

    @cached_property
    def _reply_counts(self) -> list[tuple[int, int]]:
        return list(_counts_in(self.reply))

    @cached_property
    def _discussed_counts(self) -> list[int]:
        """Counts that the reply leaves unsaid. Where it states its own, the customer's are only a second guess."""
        said = (count for passage in self._questions for _, count in _counts_in(passage.text))
        listed = (
            int(passage.content)
            for passage in self.evidence.passages
            if passage.label
            and passage.content.isdecimal()
            and len(passage.content) < 3
            and not (passage.row and len(passage.row.siblings) > 1)
            and classify_field(passage.label.key) == "count"
        )
        counts = (*self.stay_lengths(), *said, *listed, *self._pack_sizes())
        return [count for count in counts if 1 < count <= LARGEST_COUNT]

    def _pack_sizes(self) -> Iterator[int]:
        """The 5 of "a pack of 5 sessions costs 190", when the exchange is about that price."""
        for fact in self._on_topic([fact for fact in self._facts(MONEY) if not fact.passage.is_field])[:2]:
            text = fact.passage.text
            counts = values_in(text, COUNT.find, text.clause_at(fact.value.start))
            yield from (int(count.number) for count in counts if count.units)


def _listed_row(fact: Fact) -> Row | None:
    """The nearest row around a fact that has others beside it."""
    row = None if fact.passage.is_in_article else fact.passage.row
    while row and len(row.siblings) < 2:
        row = row.parent
    return row


def _may_be_count(fact: Fact) -> bool:
    """Whether a price is only a guess, like the 3 of {"seats": {"economy": 3}}, and too weak to build a sum on."""
    outer_keys = fact.passage.label.outer_keys if fact.passage.label else ()
    return bool(fact.value.is_tentative and outer_keys and classify_field(outer_keys[0]) == "count")


def _quantity(row: Row) -> int:
    keys = words_of_all_languages("fields.quantity")
    return next((count for key, count in row.record.items() if key in keys and type(count) is int), 1)


def _first_distinct(numbers: Iterable[T], limit: int) -> list[T]:
    return list(dict.fromkeys(numbers))[:limit]


def _counts_in(text: Text) -> Iterator[tuple[int, int]]:
    """Positions and values of the numbers that count something: "3 noites", "em 6x", "× 2", "a couple"."""
    others = [one.value for one in text.extract(find_claims) if one.kind is not QUANTITY and one.kind is not COUNT]
    taken = {position for value in others for position in range(value.start, value.end)}
    measured = {value.start for value in text.extract(QUANTITY.find)}
    measured.update(value.start for value in text.extract(COUNT.find) if value.units)
    for numeral in text.extract(find_numerals):
        count = numeral.whole
        if count is None or not 1 < count <= LARGEST_COUNT or numeral.start in taken:
            continue
        is_factor = text.after(numeral.end, "sums.times") or text.before(numeral.start, "sums.times")
        is_bare = stands_alone(text, numeral) and not _is_date_or_marker(text, numeral.start, numeral.end)
        if is_factor or numeral.start in measured or is_bare:
            yield numeral.start, count
    for start, _, count in text.phrases("sums.counts"):
        yield start, count


def _is_date_or_marker(text: Text, start: int, end: int) -> bool:
    starts_line = not text.folded[text.line_at(start)[0] : start].strip()
    is_marker = starts_line and text.folded[end : end + 1] in (".", ")")
    lead = text.before(start, "time.not_after")
    # "For 4" may be an hour and "the 4" a day, but not before a noun: "for 4 deliveries".
    is_plain = lead and lead[1] in text.language.words("words.common") and not text.after(end, "time.endings")
    return is_marker or bool((lead and not is_plain) or text.after(end, "sums.not_counted"))
