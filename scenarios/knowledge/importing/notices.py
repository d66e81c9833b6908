"""What the preview points out: what was left out of the file, and values that customers may misread."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import Line
from scenarios.knowledge.importing.layout import Layout
from scenarios.knowledge.importing.records import DATE_ROLES, Records
from scenarios.knowledge.importing.row_groups import TOTAL
from scenarios.knowledge.importing.table_match import column_role
from scenarios.knowledge.table_columns import amount_in, has_currency, is_bare_number
from scenarios.models import Table
from scenarios.models.table import in_row

# A number or a date that has two readings, and what Excel leaves of a long number or a broken formula.
_DOUBTFUL = re.compile(
    r"[1-9]\d{0,2}[.,]\d{3}|(?:0?[1-9]|1[0-2])/(?:0?[1-9]|1[0-2])/\d{2,4}|\d[.,]\d+E\+\d+|#[A-Z/0]+[!?]|#N/[AD]|#{3,}"
)
_UNFORMATTED = re.compile(r"\d+[.,](?:\d|\d{4,})")
_SHOWN = 3


def left_out_notices(layout: Layout) -> list[str]:
    hidden, struck = (
        _("It is hidden in the file and is left out: %(text)s"),
        _("“%(text)s” is struck through and is left out."),
    )
    return [
        *_first_few(in_row(line.number, hidden % {"text": _summary(line)}) for line in layout.hidden_lines),
        *_first_few(
            in_row(line.number, _("It is struck through and is left out: %(text)s") % {"text": _summary(line)})
            for line in layout.struck_lines
        ),
        *_first_few(
            in_row(line.number, struck % {"text": cell.struck[:80]})
            for line in layout.lines
            for cell in line.cells
            if cell.struck and not cell.is_merged_left
        ),
    ]


def merge_notices(layout: Layout) -> list[str]:
    """A table that is only updated has no place for the file's titles."""
    notice = _("Row %(row)s is above the headings and is left out: %(text)s")
    return [notice % {"row": line.number, "text": _summary(line)} for line in layout.above[:5]]


def table_notices(before: Table, after: Table, records: Records, prices: Sequence[str]) -> list[str]:
    """`prices` are the names of the columns that hold them."""
    notices = []
    if before.pk and (added := [name for name in after.columns if name not in before.columns]):
        notices.append(_("The table gains these columns: %(names)s.") % {"names": ", ".join(added)})
    if lost := [name for name in before.columns if name not in after.columns]:
        notices.append(_("The table loses these columns: %(names)s.") % {"names": ", ".join(lost)})
    if kept := [name for name in prices if column_role(name) not in records.roles]:
        notices.append(
            _("These columns are not in the file, and keep their old prices: %(names)s.") % {"names": ", ".join(kept)}
        )
    total = _("It looks like a total. If it is not an item, remove it from the file.")
    notices += [in_row(row.number, total) for row in records.rows[-2:] if any(map(TOTAL.match, row.texts.values()))]
    naming, nameless = column_role(after.columns[0]), _("It has nothing under “%(name)s”, which names each item.")
    notices += _first_few(
        in_row(record.number, nameless % {"name": after.columns[0]})
        for record in records.rows
        if record.texts.get(naming) == ""
    )
    doubt = _("“%(text)s” is kept exactly as written. Check that customers will read it as you mean it.")
    notices += _first_few(
        in_row(record.number, doubt % {"text": text})
        for record in records.rows
        for role, text in record.texts.items()
        if role not in DATE_ROLES and _DOUBTFUL.fullmatch(text)
    )
    return [*notices, *_first_few(_zeros(records, prices)), *_first_few(_unformatted(before, records, prices))]


def _zeros(records: Records, prices: Sequence[str]) -> Iterator[str]:
    zero = _("“%(text)s” is a price of zero. Write “Free” or the real price, or leave the cell empty.")
    for role in map(column_role, prices):
        zeros = {text for text in {record.texts.get(role, "") for record in records.rows} if _is_zero(text)}
        for record in records.rows if zeros else ():
            if record.texts[role] in zeros:
                yield in_row(record.number, zero % {"text": record.texts[role]})


def _is_zero(text: str) -> bool:
    """Excel's accounting format shows it as "R$ -"."""
    return (has_currency(text) or is_bare_number(text)) and not amount_in(text)


def _unformatted(before: Table, records: Records, prices: Sequence[str]) -> Iterator[str]:
    unlike = _(
        "“%(text)s” is not written like the other prices, such as “%(example)s”. Customers will read it as it is."
    )
    bare = _("“%(text)s” has no currency or cents. Customers will read it as it is.")
    for name in prices:
        given = {record.number: record.texts.get(column_role(name), "") for record in records.rows}
        stored = [row["cells"][before.columns.index(name)] for row in before.rows] if name in before.columns else []
        example = next((text for text in (*stored[:50], *given.values()) if has_currency(text) and amount_in(text)), "")
        for number, text in given.items():
            if example and is_bare_number(text):
                yield in_row(number, unlike % {"text": text, "example": example})
            elif _UNFORMATTED.fullmatch(text):
                yield in_row(number, bare % {"text": text})


def _first_few(notices: Iterable[str]) -> list[str]:
    found = list(islice(notices, _SHOWN + 1))
    return (
        found
        if len(found) <= _SHOWN
        else [*found[: _SHOWN - 1], f"{found[_SHOWN - 1]} {_('There are more like these.')}"]
    )


def _summary(line: Line) -> str:
    return " · ".join(filter(None, (cell.text or cell.struck for cell in line.cells if not cell.is_merged_left)))[:80]
