"""What an import would contradict, in the knowledge that is read with it or in itself."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from django.db.models import QuerySet

from scenarios.knowledge.contradictions import Contradiction, find_contradictions
from scenarios.knowledge.edits import Edit
from scenarios.knowledge.importing.sources import language_of
from scenarios.knowledge.price_conflicts import bases_read_with, describe_conflicts
from scenarios.models import Article, KnowledgeBase, Table


class Conflicts(NamedTuple):
    price_conflicts: list[str]  # Among tables.
    contradictions: list[Contradiction]


def conflicts_of_import(
    base: KnowledgeBase, edits: Sequence[Edit], *, among: QuerySet[KnowledgeBase], today: date
) -> Conflicts:
    """`among` are the bases whose texts may be shown."""
    bases = bases_read_with(base.pk or 0, among=among)

    def written_and_kept(model: Any) -> tuple[list[Any], list[Any]]:
        own = [edit for edit in edits if edit["model"] == model._meta.model_name]
        replaced = {edit["id"] for edit in own}
        written = [model(pk=edit["id"], **edit["after"]) for edit in own if edit["after"]]
        stored = model.objects.filter(knowledge_base__in=bases).select_related("source") if edits else ()
        return written, [row for row in stored if row.pk not in replaced]

    tables, other_tables = written_and_kept(Table)
    articles, other_articles = written_and_kept(Article)
    new, stored = [*tables, *articles], [*other_tables, *other_articles]
    return Conflicts(
        describe_conflicts(tables, others=other_tables, today=today),
        find_contradictions(new, stored, language=language_of(base), today=today),
    )
