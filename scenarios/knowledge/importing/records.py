"""A sheet's rows, with each cell under the role that its column was given."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from django.utils.translation import gettext as _

from plumbing.spreadsheets.dates import Order, infer_date_order, possible_dates
from plumbing.spreadsheets.sheet import Cell
from scenarios.knowledge.importing.layout import Layout
from scenarios.knowledge.periods import Period
from scenarios.models.knowledge import ENDS_BEFORE_IT_STARTS
from scenarios.models.table import in_row

Roles = Mapping[int, str]  # By column: a field's name, `SKIP`, or "" while nobody has said.

SKIP = "skip"
DATE_ROLES = ("valid_from", "valid_until")
REPEATABLE_ROLES = (SKIP, "phrasings")

_NEVER_LINKED = ("question", "phrasings")
_NO_DATE = {"", "-", "–", "—"}


@dataclass(frozen=True)
class Record:
    number: int
    texts: dict[str, str]  # By role.
    period: Period


@dataclass
class Records:
    roles: list[str]  # Those in use, from left to right.
    rows: list[Record] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    needs_date_order: bool = False

    def period(self, record: Record, stored: Period) -> Period:
        """What the file has no column for stays as it is."""
        return Period(*(getattr(record.period if role in self.roles else stored, role) for role in DATE_ROLES))


def read_records(layout: Layout, roles: Roles, *, date_order: Order | None = None) -> Records:
    columns = [column for column in layout.columns if roles.get(column.index, "") not in ("", SKIP)]
    records = Records([roles[column.index] for column in columns], problems=_role_problems(layout, roles))
    if records.problems:
        return records
    dated = [column for column in columns if roles[column.index] in DATE_ROLES]
    order = date_order or infer_date_order(line.at(column.index) for line in layout.lines for column in dated)
    usual_length = min((len(line.cells) for line in layout.lines), default=0)
    for line in layout.lines:
        cells = [column.cell_in(line) for column in columns]
        if not any(cells):
            continue
        problems = [
            _("In column %(column)s, %(problem)s") % {"column": column.letter, "problem": problem}
            for column, cell in zip(columns, cells, strict=True)
            if (problem := cell.problem)
        ]
        if (
            layout.separator
            and layout.headings.cells
            and len(line.cells) > max(len(layout.headings.cells), usual_length)
        ):
            problems.append(_split_cell(layout))
        days = {roles[column.index]: _day(line.at(column.index), order, records, problems) for column in dated}
        if (period := Period(**days)).is_backwards:
            problems.append(str(ENDS_BEFORE_IT_STARTS))
        records.problems += [in_row(line.number, problem) for problem in problems]
        if not problems:
            records.rows.append(Record(line.number, _texts(cells, records.roles), period))
    if not records.rows and not records.problems:
        records.problems.append(_("The file has nothing below its headings."))
    return records


def _role_problems(layout: Layout, roles: Roles) -> list[str]:
    problems = []
    uses = Counter(roles.values())
    for column in layout.columns:
        role, details = roles.get(column.index, ""), {"column": column.letter}
        if role and uses[role] > 1 and role not in REPEATABLE_ROLES:
            problems.append(_("Column %(column)s is used for the same thing as another column.") % details)
        elif not role and (error := layout.headings.at(column.index).problem):
            problem = _("In column %(column)s, %(problem)s") % {**details, "problem": error}
            problems.append(in_row(layout.headings.number, problem))
        elif not role and (column.heading or not layout.headings.cells):
            named = {"column": f"{column.letter} ({column.heading})" if column.heading else column.letter}
            problems.append(_("Say what column %(column)s holds, or choose not to import it.") % named)
        elif not role:
            number = next(line.number for line in layout.lines if line.at(column.index))
            problem = _("Column %(column)s has a value but no heading. Give it one, or choose not to import it.")
            is_split = layout.separator and column.index >= len(layout.headings.cells) > 0
            problems.append(in_row(number, _split_cell(layout) if is_split else problem % details))
    return problems


def _split_cell(layout: Layout) -> str:
    problem = _("It has more cells than there are headings. Put quotation marks around text that holds “%(sign)s”.")
    return problem % {"sign": layout.separator}


def _texts(cells: list[Cell], roles: list[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for role, cell in zip(roles, cells, strict=True):
        text = f"{cell.text.rstrip('.:')}: {cell.link}" if cell.link and role not in _NEVER_LINKED else cell.text
        texts[role] = f"{texts[role]}\n{text}".strip() if role in texts else text
    if "question" in roles and (link := cells[roles.index("question")].link) and texts.get("answer"):
        texts["answer"] += "" if link in texts["answer"] else f"\n{link}"
    return texts


def _day(cell: Cell, order: Order | None, records: Records, problems: list[str]) -> date | None:
    if cell.text in _NO_DATE:
        return None
    found, details = possible_dates(cell), {"text": cell.text[:40]}
    if order in found or (not order and len(set(found.values())) == 1):
        return found[order] if order else next(iter(found.values()))
    if not found:
        problems.append(_("“%(text)s” is not a date. Write the day, month and year, as in 2030-01-31.") % details)
    elif order:
        problems.append(_("“%(text)s” has its day and month in the other order.") % details)
    else:
        problems.append(_("“%(text)s” can be read in two ways. Choose how this file writes dates.") % details)
        records.needs_date_order = True
    return None
