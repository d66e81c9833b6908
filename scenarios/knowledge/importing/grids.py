"""Reads a sheet, or a document's grid, as tables or as articles. Each guess is a question that staff may answer."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from plumbing.documents.blocks import Paragraph
from plumbing.spreadsheets.sheet import Sheet
from plumbing.text import locale_of
from scenarios.knowledge.export import field_titles
from scenarios.knowledge.importing.articles import guess_article_roles, read_articles, without_titles
from scenarios.knowledge.importing.layout import Layout, find_layout
from scenarios.knowledge.importing.notices import left_out_notices, merge_notices
from scenarios.knowledge.importing.pieces import Content, Piece, piece_key, short_digest
from scenarios.knowledge.importing.questions import Answers, Questions
from scenarios.knowledge.importing.records import DATE_ROLES, SKIP, Records, read_records
from scenarios.knowledge.importing.row_groups import group_rows
from scenarios.knowledge.importing.sections import Passage, split_text
from scenarios.knowledge.importing.sheet_parts import split_tables
from scenarios.knowledge.importing.table_match import (
    COLUMN,
    column_role,
    guess_table_roles,
    new_column_names,
    table_named,
    table_to_update,
)
from scenarios.knowledge.importing.tables import plan_table
from scenarios.knowledge.table_columns import has_currency
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, KnowledgeBase, Table

_NEW_TABLE = "new"
_LONGEST_NAME, _LONGEST_DESCRIPTION = 190, 500
_HAS_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What the reading of a grid depends on, besides the grid."""

    base: KnowledgeBase
    language: str
    answers: Answers
    own: Mapping[str, Content]  # What came from an older copy of the source, by key.
    others: list[Content]  # The rest of the base. What a grid updates is taken out, so that no other does too.
    is_previewed: bool


@dataclass
class Reading:
    """What was made of one grid."""

    title: str
    questions: Questions
    pieces: list[Piece] = field(default_factory=list)
    texts: list[Passage] = field(default_factory=list)  # What fits in no table.
    removed: list[Article] = field(default_factory=list)  # If the file is to replace all of the base's articles.
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    needs_a_look: bool = False  # At its columns.


def is_spreadsheet(sheet: Sheet) -> bool:
    """Its rows can be put right in the file, so a fault in one stops the import. A document's grid becomes text."""
    return bool(sheet.separator or sheet.all_names)


def read_grid(passage: Passage, setting: Setting, *, is_alone: bool) -> Iterator[Reading]:
    """`is_alone` says that the source has no other grid."""
    sheet = passage.sheet
    assert sheet is not None
    name = sheet.name if sheet.name and not is_alone else passage.title
    key = "" if is_alone and is_spreadsheet(sheet) else f"{sheet.name}\n{passage.key}"
    key = sheet.name if key and sheet.name else key
    parts = split_tables(sheet, expected=_expected(setting)) if is_spreadsheet(sheet) else []
    first = Questions(setting.answers, short_digest(key))
    if len(parts) > 1 and _guess_kind(find_layout(sheet), setting) == "table":
        answers = {"yes": _("Several tables"), "no": _("No, it is all one table")}
        if first.ask("parts", _("This sheet holds"), answers, "yes") == "yes":
            for number, part in enumerate(parts):
                questions = Questions(setting.answers, short_digest([key, number]), [] if number else first.asked)
                titled = replace(passage, key=f"{key}\n{number}", title=part.title or name, sheet=part.sheet)
                yield _read(titled, setting, questions, typed="")
            return
    typed = setting.answers.given.get("name", "") if is_alone else ""
    yield _read(replace(passage, key=key, title=typed or name), setting, first, typed=typed)


def _read(passage: Passage, setting: Setting, questions: Questions, *, typed: str) -> Reading:
    sheet = passage.sheet
    assert sheet is not None
    reading = Reading(passage.title, questions)
    layout = find_layout(sheet, expected=_expected(setting))
    if not is_spreadsheet(sheet) and _starts_with_data(layout):
        layout = find_layout(sheet, heading_row=0)
    kinds = {
        "table": _("A table"),
        "articles": _("Questions and their answers"),
        "text": _("Plain text"),
        SKIP: _("Do not import"),
    }
    guess = _guess_kind(layout, setting) if is_spreadsheet(sheet) or _is_tabular(layout) else "text"
    kind = questions.ask("kind", _("Read it as"), kinds, guess, is_folded=True)
    if kind in ("table", "articles"):
        if (row := questions.ask_heading_row(layout.headings.number)) != layout.headings.number:
            layout = find_layout(sheet, heading_row=row)
        if kind == "table":
            _read_table(reading, passage, layout, setting, typed)
        else:
            _read_articles(reading, passage, without_titles(layout), setting)
        reading.needs_a_look |= bool(reading.problems)
        reading.notices[:0] = left_out_notices(layout)
    if reading.problems and not is_spreadsheet(sheet):
        notice = _("It is kept as text, since it does not fit a table. %(problem)s") % {"problem": reading.problems[0]}
        reading, kind = Reading(passage.title, questions, notices=[notice]), "text"
    if kind == "text":
        reading.texts = _as_text(passage, [line.texts for line in sheet.lines])
    return reading


def _expected(setting: Setting) -> list[str]:
    return [name for row in (*setting.own.values(), *setting.others) if isinstance(row, Table) for name in row.columns]


def _guess_kind(layout: Layout, setting: Setting) -> str:
    has_questions = {"question", "answer"} <= set(guess_article_roles(layout).values())
    return setting.answers.given.get("kind") or ("articles" if has_questions else "table")


def _is_tabular(layout: Layout) -> bool:
    """Documents also use grids for boxes and for columns of text."""
    return len(layout.columns) > 1 and len(layout.lines) + bool(layout.headings.cells) > 1


def _starts_with_data(layout: Layout) -> bool:
    """As "Monday | 9 to 5" does. Figures over a column of prices are headings: "2 guests"."""
    cells = [(at, cell) for at, cell in enumerate(layout.headings.cells) if cell]
    if not cells or all(cell.is_bold for _at, cell in cells):
        return False
    return cells[0][1].text.endswith(":") or any(
        _HAS_DIGIT.search(cell.text) and not any(has_currency(line.at(at).text) for line in layout.lines)
        for at, cell in cells[1:]
    )


def _as_text(passage: Passage, lines: list[list[str]]) -> list[Passage]:
    text = Paragraph("\n".join(" | ".join(filter(None, texts)) for texts in lines))
    parts = split_text([text], key=f"{passage.key}\ngrid", title=passage.title, address="")
    return [replace(part, place=passage.place) for part in parts]


def _read_articles(reading: Reading, passage: Passage, layout: Layout, setting: Setting) -> None:
    assert passage.sheet is not None
    others = [row for row in setting.others if isinstance(row, Article) and is_spreadsheet(passage.sheet)]
    is_replacing = bool(others) and _ask_mode(reading, "articles", "update") == "replace"
    roles = guess_article_roles(layout)
    if not is_spreadsheet(passage.sheet) and any(roles[column.index] == SKIP for column in layout.columns):
        _read_table(reading, passage, layout, setting, "")  # An article has no place for the other columns.
        return
    records = _records(reading, passage, layout, setting, roles, {c.index: field_titles() for c in layout.columns})
    own = [row for row in setting.own.values() if isinstance(row, Article)]
    updates, reading.problems = read_articles(setting.base, records, [*own, *others], ignore_dates=is_replacing)
    foreign = {row.pk for row in others}
    for stored, updated, fresh in updates:
        key = piece_key(Article, f"{normalize_name(fresh.question)}\n{fresh.period.as_json()}")
        if stored and stored.pk in foreign:
            reading.pieces.append(Piece(key, updated, passage.place, target=stored))
        else:
            reading.pieces.append(Piece(key, fresh, passage.place))
    paired = {stored.pk for stored, _updated, _fresh in updates if stored}
    reading.removed = [row for row in others if is_replacing and row.pk not in paired]
    taken = paired | {row.pk for row in reading.removed}
    setting.others[:] = [row for row in setting.others if isinstance(row, Table) or row.pk not in taken]
    if any(_HAS_DIGIT.search(text) for line in layout.above for text in line.texts):
        reading.texts = _as_text(passage, [line.texts for line in layout.above])


def _read_table(reading: Reading, passage: Passage, layout: Layout, setting: Setting, typed: str) -> None:
    assert passage.sheet is not None
    key, questions = piece_key(Table, passage.key), reading.questions
    new = Table(knowledge_base=setting.base, name=passage.title[-_LONGEST_NAME:].strip())
    own = setting.own.get(key)
    table = _ask_target(reading, layout, setting, new, own, typed) if is_spreadsheet(passage.sheet) else new
    is_replacing = not table.pk or _ask_mode(reading, table.pk, "replace" if table is own else "update") == "replace"
    table = new if table is own and is_replacing else table
    for_customers = translation.override(locale_of(setting.language))  # They read the names that columns are given.
    group = for_customers(group_rows)
    grouping = group(layout, table, sections=None, fill_names=None)
    sections, fill_names = questions.ask_about_rows(grouping)
    if (sections, fill_names) != (grouping.has_sections, grouping.fills_names):
        grouping = group(layout, table, sections=sections, fill_names=fill_names)
    layout = grouping.layout
    with for_customers:
        roles, names = guess_table_roles(layout, table), new_column_names(layout)
    if not is_spreadsheet(passage.sheet):
        names = _distinct(names)
        roles = {at: role if role in DATE_ROLES else column_role(names[at]) for at, role in roles.items()}
    offered = {at: _table_roles(table, name) for at, name in names.items()}
    records = _records(reading, passage, layout, setting, roles, offered, about=table.pk)
    plan = plan_table(table, records, replace=is_replacing)
    reading.problems, reading.notices = plan.problems, [*reading.notices, *plan.notices]
    if plan.problems or not plan.table:
        return
    if not layout.headings.number and is_spreadsheet(passage.sheet):
        reading.notices.append(_("The file seems to have no headings, so its first row is imported too."))
    if table.pk and table is not own:
        reading.notices += merge_notices(layout)
        setting.others.remove(table)
        is_whole = len(plan.table.rows) == len(records.rows) and set(map(column_role, table.columns)) <= {
            *records.roles
        }
        reading.pieces = [Piece(key, plan.table, passage.place, table, plan, is_replacing or is_whole)]
        return
    above = [line.texts for line in layout.above if line.texts != [passage.title]]
    if len(description := "; ".join(" ".join(texts) for texts in above)) <= _LONGEST_DESCRIPTION:
        plan.table.description = " ".join(description.split())
    else:
        reading.texts = _as_text(passage, above)
    reading.pieces = [Piece(key, plan.table, passage.place)]


def _ask_target(reading: Reading, layout: Layout, setting: Setting, new: Table, own: Any, typed: str) -> Table:
    """Nobody's table is guessed at unless staff will see the guess, and another source's only if they named it."""
    tables = [row for row in setting.others if isinstance(row, Table)]
    guess = table_named(typed, tables) if typed else None
    if not (own or typed) and setting.is_previewed:
        guess = table_to_update(layout, new.name, [table for table in tables if not table.source_id])
    offered = {str(table.pk): table for table in tables} | {_NEW_TABLE: own or new}
    titles = {
        value: table.name if table.pk else _("New table “%(name)s”") % {"name": new} for value, table in offered.items()
    }
    if not tables:
        return offered[_NEW_TABLE]
    return offered[reading.questions.ask("table", _("Import into"), titles, str(guess.pk) if guess else _NEW_TABLE)]


def _ask_mode(reading: Reading, about: object, guess: str) -> str:
    modes = {"update": _("Keep it: only add and update"), "replace": _("Remove it: the file replaces everything")}
    return reading.questions.ask("mode", _("What is here already but not in the file"), modes, guess, about=about)


def _records(
    reading: Reading,
    passage: Passage,
    layout: Layout,
    setting: Setting,
    guesses: dict[int, str],
    offered: Mapping[int, dict[str, str]],
    about: int | None = None,
) -> Records:
    assert passage.sheet is not None
    roles = reading.questions.ask_about_columns(layout, guesses, offered, about=about)
    records = read_records(layout, roles)
    if records.needs_date_order:
        usual = "month_first" if setting.language.startswith("en") else "day_first"
        order = reading.questions.ask_date_order("" if is_spreadsheet(passage.sheet) else usual)
        records = read_records(layout, roles, date_order=order)
    is_left_out = any(roles[column.index] == SKIP and column.sample for column in layout.columns)
    reading.needs_a_look = is_left_out
    notice = _("“%(heading)s” in the file goes into the column “%(name)s”.")
    for column in layout.columns if about else ():
        name = roles[column.index].removeprefix(COLUMN)
        if name != roles[column.index] and column.heading and normalize_name(column.heading) != normalize_name(name):
            reading.notices.append(notice % {"heading": column.heading, "name": name})
    return records


def _distinct(names: dict[int, str]) -> dict[int, str]:
    said = list(map(normalize_name, names.values()))
    counts = [said[:position].count(name) for position, name in enumerate(said)]
    return {
        at: f"{name} ({count + 1})" if count else name for (at, name), count in zip(names.items(), counts, strict=True)
    }


def _table_roles(table: Table, name: str) -> dict[str, str]:
    titles = {column_role(stored): stored for stored in table.columns}
    if normalize_name(name) not in map(normalize_name, table.columns):
        titles[column_role(name)] = _("New column “%(name)s”") % {"name": name}
    return titles | {role: field_titles()[role] for role in DATE_ROLES}
