"""Questions to try, drawn from an inbox's own knowledge with no model."""

from collections.abc import Collection, Iterator
from itertools import chain, islice, zip_longest

from django.utils import translation
from django.utils.translation import gettext as _

from conversations.models import Inbox
from scenarios.knowledge.row_names import name_rows
from scenarios.knowledge.table_columns import classify_columns
from scenarios.models import Article, Table

_MOST_OFFERED = 6
_MOST_READ = 40  # Of articles, of tables, and of each table's rows.
_LONGEST = 100


def suggest_questions(inbox: Inbox, *, asked: Collection[str]) -> list[str]:
    """Prices and articles take turns, as do the tables, so that a few questions reach many sources."""
    bases = inbox.knowledge_ids()
    tables = Table.objects.filter(knowledge_base__in=bases)[:_MOST_READ]
    titles = Article.objects.filter(knowledge_base__in=bases).values_list("question", flat=True)[:_MOST_READ]
    with translation.override(inbox.locale):
        prices = _interleave(*map(_price_questions, tables))
        articles = [_as_question(title) for title in sorted(titles, key=lambda title: not title.endswith("?"))]
        fresh = (one for one in _interleave(prices, iter(articles)) if one not in asked and len(one) <= _LONGEST)
        return list(islice(dict.fromkeys(fresh), _MOST_OFFERED))


def _as_question(title: str) -> str:
    """A document's heading, such as "Parking", is asked as customers do: "Parking?"."""
    return title if title.endswith("?") else f"{title.rstrip('.:! ')}?"


def _price_questions(table: Table) -> Iterator[str]:
    rows = table.read_rows()[:_MOST_READ]
    kinds = classify_columns(table.columns, rows)
    if not (kinds.prices and kinds.item):
        return
    for row, name in zip(rows, name_rows(kinds, rows)[0], strict=True):
        item = " ".join(name.cells_of(row, kinds))
        if item and not row.period.valid_from and not row.period.valid_until:
            is_ordinary_word = item[1:] == item[1:].lower()
            yield _("How much is %(item)s?") % {"item": item.lower() if is_ordinary_word else item}


def _interleave(*sources: Iterator[str]) -> Iterator[str]:
    return filter(None, chain.from_iterable(zip_longest(*sources)))
