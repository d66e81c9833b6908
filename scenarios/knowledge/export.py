"""Knowledge as rows under headings that an import recognises."""

from collections.abc import Sequence

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from plumbing.spreadsheets.writing import Value
from scenarios.models import KnowledgeBase, Table


def field_titles() -> dict[str, str]:
    titles = {
        "question": _("question"),
        "answer": _("answer"),
        "phrasings": _("other ways to ask"),
        "valid_from": _("valid from"),
        "valid_until": _("valid until"),
    }
    return {field: capfirst(title) for field, title in titles.items()}


def article_rows(base: KnowledgeBase) -> list[Sequence[Value]]:
    return [
        [*field_titles().values()],
        *([a.question, a.answer, "\n".join(a.phrasings), a.valid_from, a.valid_until] for a in base.articles.all()),
    ]


def table_rows(table: Table) -> list[Sequence[Value]]:
    titles = field_titles()
    return [
        [*table.columns, titles["valid_from"], titles["valid_until"]],
        *([*row.cells, row.period.valid_from, row.period.valid_until] for row in table.read_rows()),
    ]
