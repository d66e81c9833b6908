"""The preview's questions, each with Roteiro's guess, and what staff have answered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from plumbing.spreadsheets.dates import Order
from scenarios.knowledge.importing.layout import Layout
from scenarios.knowledge.importing.pieces import short_digest
from scenarios.knowledge.importing.records import SKIP
from scenarios.knowledge.importing.row_groups import Grouping


@dataclass(frozen=True)
class Question:
    field: str
    label: str
    options: dict[str, str]  # Empty where the answer is a number.
    answer: str
    guess: str
    is_folded: bool = False
    hint: str = ""


@dataclass
class Answers:
    given: Mapping[str, Any]
    corrections: dict[str, str] = field(default_factory=dict)  # Those that were asked for, and differ from the guess.
    date_order: str = ""  # For every grid, from a program, which does not know the questions' fields.


@dataclass
class Questions:
    """About one grid. A field is named after what its question is about, so the answer lapses when that changes."""

    answers: Answers
    grid: str
    asked: list[Question] = field(default_factory=list)

    @property
    def in_view(self) -> list[Question]:
        return [question for question in self.asked if not question.is_folded]

    @property
    def folded(self) -> list[Question]:
        return [question for question in self.asked if question.is_folded]

    def ask(
        self,
        name: str,
        label: str,
        options: dict[str, str],
        guess: str,
        *,
        about: object = "",
        preset: str = "",
        **shown: Any,
    ) -> str:
        key = f"{self.grid}.{short_digest(about, 4)}.{name}"
        answer = str(self.answers.given.get(key) or preset or guess)
        if answer not in options and (options or not (answer.isdecimal() and len(answer) < 7)):
            answer = guess
        if answer != guess:
            self.answers.corrections[key] = answer
        self.asked.append(Question(key, label, options, answer, guess, **shown))
        return answer

    def ask_heading_row(self, guess: int) -> int:
        label, hint = _("Row with the headings"), _("0 if the file has none.")
        return int(self.ask("heading_row", label, {}, str(guess), is_folded=True, hint=hint))

    def ask_date_order(self, guess: str) -> Order | None:
        orders = {"day_first": _("1 February 2030"), "month_first": _("2 January 2030")}
        options = orders if guess else {"": _("Choose…"), **orders}
        answer: Any = self.ask(
            "date_order", _("In this file, 01/02/2030 means"), options, guess, preset=self.answers.date_order
        )
        return answer or None

    def ask_about_rows(self, guess: Grouping) -> tuple[bool, bool]:
        """Whether lone names are sections' titles, and whether rows with no name take the one above."""
        sections, fill_names = guess.has_sections, guess.fills_names
        if guess.lone_name:
            label = _("A row with only a name, such as “%(name)s”, is") % {"name": guess.lone_name}
            options = {"yes": _("The title of the rows below it"), "no": _("An item with no price")}
            sections = self.ask("sections", label, options, "yes" if sections else "no") == "yes"
        if guess.nameless:
            label = _("A row with no name, such as row %(row)s,") % {"row": guess.nameless[0]}
            options = {"yes": _("Belongs to the item above it"), "no": _("Stays without a name")}
            fill_names = self.ask("names", label, options, "yes" if fill_names else "no") == "yes"
        return sections, fill_names

    def ask_about_columns(
        self, layout: Layout, guesses: Mapping[int, str], offered: Mapping[int, dict[str, str]], *, about: object
    ) -> dict[int, str]:
        """The role of each column."""
        return {
            column.index: self.ask(
                f"role-{column.index}",
                " · ".join(filter(None, [column.letter, Truncator(column.heading).chars(60)])),
                {"": _("Choose…"), **offered[column.index], SKIP: _("Do not import")},
                guesses[column.index],
                about=[about, column.heading],
                is_folded=True,
                hint=f"{_('Hidden in the file.') if column.is_hidden else ''} {Truncator(column.sample).chars(60)}",
            )
            for column in layout.columns
        }
