"""Which of a table's columns hold prices, and which say what a row is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from statistics import median

from scenarios.knowledge.table_rows import Row, normalize_name
from scenarios.text.languages import column_kind

_NUMBER = r"\d{1,3}(?:[ \xa0\u202f]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
_CURRENCY = r"(?:\b[A-Z]{1,3})?\$|[€£¥]|\b(?:BRL|USD|EUR|GBP|ARS|MXN|CLP|COP|PEN|CHF|S/|reais|euros?|pesos|dollars)"
_MONEY = re.compile(
    rf"(?:{_CURRENCY})\s*(?:{_NUMBER}|[-–](?!\s*\d))|(?<![\d.,])(?:{_NUMBER})\s*(?:{_CURRENCY})(?!\s*\d|\w)",
    re.IGNORECASE,
)
_ANY_NUMBER = re.compile(_NUMBER)
_BARE_NUMBER = re.compile(rf"-?(?:{_NUMBER})")
_DECIMALS = re.compile(r"[.,](\d\d?)$")
_LONGEST_PRICE = 40  # In characters. A longer cell is a remark that mentions one.
_LARGEST_COUNT = 12
_SAMPLE = 200


def has_currency(text: str) -> bool:
    return len(text) <= _LONGEST_PRICE and bool(_MONEY.search(text))


def is_bare_number(text: str) -> bool:
    return len(text) <= _LONGEST_PRICE and bool(_BARE_NUMBER.fullmatch(text))


def is_amount(text: str) -> bool:
    return is_bare_number(text) or has_currency(text)


@lru_cache(maxsize=4096)
def amount_in(text: str) -> Decimal | None:
    """The same for "R$ 1.200,00", "$1,200" and "1200"."""
    money = _MONEY.search(text) if len(text) <= _LONGEST_PRICE else None
    found = _ANY_NUMBER.search(money[0]) if money else _ANY_NUMBER.search(text) if is_bare_number(text) else None
    if not found:
        return None
    whole, decimals, *_rest = (*_DECIMALS.split(found[0]), "")
    return Decimal(f"{re.sub(r'[^0-9]', '', whole) or 0}.{decimals}")


@lru_cache(maxsize=16_384)
def label_of(text: str, *, is_price: bool = False) -> str:
    """What a cell says besides any price: "por hora" of "R$ 30 por hora"."""
    rest, count = _MONEY.subn(" ", text)
    if is_price and not count:
        rest, count = _ANY_NUMBER.subn(" ", text, count=1)
    return normalize_name(rest) if count or not is_price else ""


@dataclass(frozen=True)
class ColumnKinds:
    """Positions in a table's columns."""

    item: tuple[int, ...]  # In every row's name.
    variants: tuple[int, ...]  # In a row's name if it takes them to tell it from another, in this order.
    prices: tuple[int, ...]
    remarks: tuple[int, ...]

    def label(self, row: Row, column: int) -> str:
        return label_of(row.cells[column], is_price=column in self.prices)


def classify_columns(columns: Sequence[str], rows: Sequence[Row]) -> ColumnKinds:
    kinds, prices = list(map(column_kind, columns)), price_columns(columns, rows)
    labels = [index for index in range(len(columns)) if index not in prices]
    # The first column names the item whatever its heading, unless it only numbers the rows.
    if len(labels) > 1 and _is_numbering(labels[0], columns, rows):
        labels.pop(0)
    if labels and kinds[labels[0]] == "measure":  # "Size, Flavour, Price" is about flavours.
        labels.sort(key=lambda index: kinds[index] != "item")
    first, second = [*(kinds[index] for index in labels), "", ""][:2]
    is_grouped = (first == "group" and second not in ("measure", "remark", "bookkeeping")) or (
        first == "" and second == "item"
    )
    item = tuple(labels[: 2 if is_grouped else 1])
    variants = [index for index in labels[len(item) :] if kinds[index] not in ("remark", "bookkeeping")]
    remarks = tuple(index for index in labels[len(item) :] if kinds[index] == "remark")
    return ColumnKinds(item, (*variants, *remarks, *prices), prices, remarks)


def price_columns(columns: Sequence[str], rows: Sequence[Row]) -> tuple[int, ...]:
    """A column of plain numbers counts too, unless its heading or a price beside it shows that it is a count."""
    sample = rows[:: len(rows) // _SAMPLE + 1]
    certain, numeric = {}, {}
    for index, heading in enumerate(columns):
        cells, kind = [row.cells[index] for row in sample if row.cells[index]], column_kind(heading)
        amounts = [amount for cell in cells if (amount := amount_in(cell)) is not None]
        if index == 0 and (kind != "price" or len(amounts) * 2 <= len(cells)):
            continue
        if kind == "price" or (kind != "remark" and sum(map(has_currency, cells)) * 3 >= len(cells) > 0):
            certain[index] = median(amounts) if amounts else Decimal(0)
        elif kind not in ("measure", "code", "remark", "bookkeeping", "item") and len(amounts) * 2 >= len(cells) > 0:
            numeric[index] = max(amounts)

    def is_count(index: int) -> bool:
        return any(numeric[index] <= _LARGEST_COUNT or (index < at and numeric[index] < certain[at]) for at in certain)

    return tuple(sorted([*certain, *(index for index in numeric if not is_count(index))]))


def _is_numbering(index: int, columns: Sequence[str], rows: Sequence[Row]) -> bool:
    is_headed_so = column_kind(columns[index]) == "bookkeeping" or columns[index] == "#"
    return is_headed_so and all(row.cells[index].isdecimal() and len(row.cells[index]) < 5 for row in rows[:_SAMPLE])
