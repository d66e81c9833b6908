"""What a change adds, alters and removes, in words that staff can check."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.template.defaultfilters import filesizeformat
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from plumbing.models import StoredFile
from scenarios.knowledge.edits import Edit, State
from scenarios.knowledge.export import field_titles
from scenarios.knowledge.periods import Period
from scenarios.knowledge.row_names import name_rows
from scenarios.knowledge.table_columns import classify_columns
from scenarios.knowledge.table_rows import Row

Shown = dict[str, str]  # An article or a row, as texts under their titles. The first is its name.


class Detail(NamedTuple):
    title: str
    old: str
    new: str


class Difference(NamedTuple):
    name: str
    details: list[Detail]


@dataclass
class Comparison:
    added: list[Difference] = field(default_factory=list)
    changed: list[Difference] = field(default_factory=list)
    removed: list[Difference] = field(default_factory=list)
    unchanged: int = 0

    def include(self, other: "Comparison") -> None:
        self.added += other.added
        self.changed += other.changed
        self.removed += other.removed
        self.unchanged += other.unchanged

    def show(self, before: Shown, after: Shown, *, name: str = "") -> None:
        title, first = next(iter((after or before).items()))
        name = name or first
        details = [Detail(key, before.get(key, ""), after.get(key, "")) for key in after | before]
        details = [detail for detail in details if detail.old != detail.new]
        if not details:
            self.unchanged += 1
        elif before and after:
            self.changed.append(Difference(name, details))
        else:
            rest = [detail for detail in details if detail.title != title or first not in name]
            (self.added if after else self.removed).append(Difference(name, rest))


def compare_edits(edits: Iterable[Edit]) -> Comparison:
    comparison = Comparison()
    for edit in edits:
        if edit["model"] == "article":
            comparison.show(shown_article(edit["before"]), shown_article(edit["after"]))
        elif edit["model"] == "table":
            _compare_tables(comparison, edit["before"], edit["after"])
        elif edit["model"] in ("knowledgefile", "place"):
            comparison.show(_shown_sendable(edit["before"]), _shown_sendable(edit["after"]))
    return comparison


def _shown_sendable(state: State | None) -> Shown:
    if state is None:
        return {}
    shown = {_("title"): state["title"], _("description"): state["description"]}
    if "file_id" not in state:
        return shown | {_("street address"): state["address"], _("position on the map"): state["position"]}
    file = StoredFile.objects.filter(pk=state["file_id"]).first()
    return shown | {_("file"): f"{file.name} ({filesizeformat(file.size)})" if file else ""}


def shown_article(state: State | None) -> Shown:
    if state is None:
        return {}
    titles = field_titles()
    texts = {"question": state["question"], "answer": state["answer"], "phrasings": "\n".join(state["phrasings"])}
    return {titles[name]: text for name, text in texts.items()} | _shown_period(Period.from_json(state))


def shown_row(row: Row, columns: Sequence[str]) -> Shown:
    return dict(zip(columns, row.cells, strict=True)) | _shown_period(row.period)


def row_titles(columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
    kinds = classify_columns(columns, rows)
    return [", ".join(name.cells_of(row, kinds)) for row, name in zip(rows, name_rows(kinds, rows)[0], strict=True)]


def _shown_period(period: Period) -> Shown:
    return {field_titles()[name]: date_format(date.fromisoformat(day)) for name, day in period.as_json().items()}


def _compare_tables(comparison: Comparison, before: State | None, after: State | None) -> None:
    if before and after:
        comparison.show(_shown_heading(before), _shown_heading(after))
    old, new = (titled_rows(state) for state in (before, after))
    old_columns, new_columns = before["columns"] if before else (), after["columns"] if after else ()
    gone: dict[str, list[Row]] = {}
    for row, title in old.items():
        if row not in new:
            gone.setdefault(title, []).append(row)
    for row, title in new.items():
        if row not in old:
            shown = shown_row(gone[title].pop(0), old_columns) if gone.get(title) else {}
            comparison.show(shown, shown_row(row, new_columns), name=title)
    for title, rows in gone.items():
        for row in rows:
            comparison.show(shown_row(row, old_columns), {}, name=title)


def titled_rows(table: State | None) -> dict[Row, str]:
    """Of a stored edit, only those that were added, changed or removed."""
    if table and "changed_rows" in table:
        return {Row.from_json(one["row"]): one["title"] for one in table["changed_rows"] if one["title"] is not None}
    rows = list(map(Row.from_json, table["rows"])) if table else []
    return dict(zip(rows, row_titles(table["columns"], rows), strict=True)) if table else {}


def _shown_heading(table: State) -> Shown:
    return {_("name"): table["name"], _("description"): table["description"], _("columns"): ", ".join(table["columns"])}
