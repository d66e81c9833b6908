"""Finds two prices that hold for one item on one day, in one table or in two that the same inbox reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations, islice

from django.db.models import Q, QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from scenarios.knowledge.periods import Period
from scenarios.knowledge.row_names import RowName, name_rows
from scenarios.knowledge.table_columns import amount_in, classify_columns
from scenarios.knowledge.table_rows import Row, normalize_name
from scenarios.models import KnowledgeBase, Table
from scenarios.text.languages import column_kind, price_qualifiers

_MOST_SHOWN = 10


class _Prices:
    """One table's rows that have a price and have not expired, by item and then by name."""

    def __init__(self, table: Table, today: date) -> None:
        self.table, self.today, rows = table, today, table.read_rows()
        self.kinds = kinds = classify_columns(table.columns, rows)
        # "Price" and "Valor" are the same price, and "High season" is another.
        self.qualifiers = {column: price_qualifiers(table.columns[column]) for column in kinds.prices}
        labels = [column for column in (*kinds.item, *kinds.variants) if column not in kinds.prices]
        self.measures = {
            normalize_name(table.columns[column]): column
            for column in labels
            if column not in kinds.item and column_kind(table.columns[column]) not in ("remark", "code")
        }
        # Another table may have no codes, or its own.
        is_coded = len(labels) > 1 and column_kind(table.columns[labels[0]]) == "code"
        described = sorted(labels[1:], key=lambda column: column_kind(table.columns[column]) != "item")
        naming = described[:1] if is_coded else kinds.item[-1:]
        self.items: dict[str, dict[RowName, list[Row]]] = defaultdict(lambda: defaultdict(list))
        # A remark on only one of two rows does not tell a customer which price is theirs.
        names = name_rows(kinds, rows, ignore_blank_remarks=True)[0]
        for row, name in zip(rows, names, strict=True) if kinds.prices and naming else ():
            if row.period.last >= today and (item := kinds.label(row, naming[0])):
                self.items[item][name].append(row)

    def offers(self, name: RowName, rows: list[Row]) -> list["_Offer"]:
        periods = {row.period for row in rows}
        return [_Offer(self, name, row, periods) for row in dict.fromkeys(rows)]

    def variant(self, name: RowName) -> frozenset[str]:
        return frozenset(name.labels[len(self.kinds.item) :]) - {""}


@dataclass(frozen=True, eq=False)
class _Offer:
    source: _Prices
    name: RowName
    row: Row
    rivals: set[Period]

    @property
    def prices(self) -> dict[int, str]:
        return {column: self.row.cells[column] for column in self.source.kinds.prices if self.row.cells[column]}


def describe_conflicts(
    tables: Sequence[Table], *, today: date, others: Sequence[Table] = (), only_together: bool = False
) -> list[str]:
    """A sentence for each conflict in `tables`, among them, or between them and `others`. The first few only.

    With `only_together`, two tables conflict only if one inbox reads both.
    """
    own, rest = ([_Prices(table, today) for table in each] for each in (tables, others))

    def conflicts() -> Iterator[str]:
        for position, prices in enumerate(own):
            yield from _within(prices)
            for other in (*own[position + 1 :], *rest):
                if not only_together or _are_read_together(prices.table, other.table):
                    yield from _between(prices, other)

    found = list(islice(conflicts(), _MOST_SHOWN + 1))
    return found if len(found) <= _MOST_SHOWN else [*found[:_MOST_SHOWN], _("There are more like these.")]


def bases_read_with(base_id: int, *, among: QuerySet[KnowledgeBase]) -> QuerySet[KnowledgeBase]:
    """The base, and those that share an inbox with it."""
    return KnowledgeBase.objects.filter(Q(pk=base_id) | Q(inboxes__knowledge=base_id, pk__in=among.values("pk")))


def tables_read_with(table: Table, *, among: QuerySet[KnowledgeBase]) -> list[Table]:
    bases = bases_read_with(table.knowledge_base_id, among=among)
    return list(Table.objects.filter(knowledge_base__in=bases).exclude(pk=table.pk))


def _are_read_together(one: Table, other: Table) -> bool:
    first, second = one.knowledge_base, other.knowledge_base
    return first == second or not set(first.inboxes.all()).isdisjoint(second.inboxes.all())


def _within(prices: _Prices) -> Iterator[str]:
    twins = [pair for pair in combinations(prices.qualifiers, 2) if len({*map(prices.qualifiers.get, pair)}) == 1]
    for names in prices.items.values():
        for name, rows in names.items():
            offers = prices.offers(name, rows) if twins or len(rows) > 1 else []
            in_one_row = (
                _sentence(offer, offer, left, right)
                for offer in offers
                for left, right in twins
                if _differ(offer.row.cells[left], offer.row.cells[right])
            )
            in_two_rows = (
                _sentence(one, other, column, column)
                for one, other in _on_the_same_day(offers)
                for column in prices.kinds.prices
                if _differ(one.row.cells[column], other.row.cells[column])
            )
            if sentence := next(in_one_row, None) or next(in_two_rows, None):
                yield sentence


def _between(ours: _Prices, theirs: _Prices) -> Iterator[str]:
    for item, our_names in ours.items.items():
        if item not in theirs.items:
            continue
        by_variant: dict[frozenset[str], tuple[list[_Offer], list[_Offer]]] = defaultdict(lambda: ([], []))
        for side, prices, names in ((0, ours, our_names), (1, theirs, theirs.items[item])):
            for name, rows in names.items():
                by_variant[prices.variant(name)][side].extend(prices.offers(name, rows))
        # A table that lists the item once may mean any of the variants that the other lists.
        plain = by_variant[frozenset()]
        groups = [group for variant, group in by_variant.items() if variant]
        for side in (0, 1):
            if plain[side] and not plain[1 - side]:
                varied = [offer for group in groups for offer in group[1 - side]]
                amounts = {amount_in(price) for offer in varied for price in offer.prices.values()}
                unlike = [offer for offer in plain[side] if amounts.isdisjoint(map(amount_in, offer.prices.values()))]
                groups.append((unlike, varied) if side == 0 else (varied, unlike))
        for left, right in (plain, *groups):
            pairs = _on_the_same_day([*left, *right]) if left and right else ()
            ordered = ((a, b) if a.source is ours else (b, a) for a, b in pairs if a.source is not b.source)
            if sentence := next(filter(None, (_disagreement(*pair) for pair in ordered)), None):
                yield sentence


def _disagreement(one: _Offer, other: _Offer) -> str:
    """Of rows in two tables. One whose dates lie within the other's is an offer, and the agent is told its dates."""
    if one.row.period.covers(other.row.period) != other.row.period.covers(one.row.period):
        return ""
    for heading, column in one.source.measures.items():
        if (at := other.source.measures.get(heading)) is not None:
            labels = {one.source.kinds.label(one.row, column), other.source.kinds.label(other.row, at)}
            if len(labels - {""}) > 1:
                return ""
    ours, theirs = one.prices, other.prices
    pairs = [(a, b) for a in ours for b in theirs]
    if alike := [(a, b) for a, b in pairs if one.source.qualifiers[a] == other.source.qualifiers[b]]:
        pairs = [(a, b) for a, b in alike if _differ(ours[a], theirs[b])]
    else:  # A plain "Price" stands against every column of the other table, and agrees if any has it.
        pairs = [(a, b) for a, b in pairs if not (one.source.qualifiers[a] and other.source.qualifiers[b])]
        pairs = pairs if all(_differ(ours[a], theirs[b]) for a, b in pairs) else []
    return _sentence(one, other, *pairs[0]) if pairs else ""


def _on_the_same_day(offers: Iterable[_Offer]) -> Iterator[tuple[_Offer, _Offer]]:
    """Pairs that both hold on some day to come, when neither is replaced by a row with narrower dates."""
    current: list[_Offer] = []
    seen = set()
    for offer in sorted(offers, key=lambda offer: offer.row.period.first):
        if (key := (offer.source, offer.name, offer.row.period, *offer.prices.items())) in seen:
            continue
        seen.add(key)
        current = [earlier for earlier in current if earlier.row.period.last >= offer.row.period.first]
        for earlier in current:
            days = _shared_days(earlier, offer)
            if all(each.row.period.applies(days, each.rivals) for each in (earlier, offer)):
                yield earlier, offer
        current.append(offer)


def _shared_days(one: _Offer, other: _Offer) -> Period:
    first = max(one.row.period.first, other.row.period.first, one.source.today)
    return Period(first, min(one.row.period.last, other.row.period.last))


def _differ(one: str, other: str) -> bool:
    if amount_in(one) is not None and amount_in(other) is not None:
        return amount_in(one) != amount_in(other)
    return bool(one and other) and normalize_name(one) != normalize_name(other)


def _sentence(one: _Offer, other: _Offer, our_column: int, their_column: int) -> str:
    def where(offer: _Offer, column: int) -> str:
        table = offer.source.table
        return table.name if len(offer.source.kinds.prices) == 1 else f"{table.name}, {table.columns[column]}"

    named = max(one, other, key=lambda offer: len(offer.name.labels))
    details = {
        "item": ", ".join(named.name.cells_of(named.row, named.source.kinds)),
        "one": f"{one.row.cells[our_column]} ({where(one, our_column)})",
        "other": f"{other.row.cells[their_column]} ({where(other, their_column)})",
        "day": date_format(first := _shared_days(one, other).first, "SHORT_DATE_FORMAT"),
    }
    if first > one.source.today:
        return _("On %(day)s, “%(item)s” has two prices: %(one)s and %(other)s.") % details
    return _("“%(item)s” has two prices: %(one)s and %(other)s.") % details
