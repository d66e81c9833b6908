"""A base's sources, with which of its articles and tables came from each and what was last taken."""

from collections import defaultdict
from typing import Any

from django.core.exceptions import ValidationError

from plumbing.url_secrets import is_masked_form, mask_url
from scenarios.knowledge.importing.pieces import BODY, Content, digests_of
from scenarios.models import Article, KnowledgeBase, KnowledgeSource, Table
from workbench.configuration.keys import (
    Key,
    Values,
    parse_boolean,
    parse_list,
    parse_mapping,
    parse_named_texts,
    parse_text,
)
from workbench.configuration.problems import Place

_UNSTATED = [field.name for field in KnowledgeSource._meta.fields if not field.editable]
_PIECE_KEYS = {
    "key": Key(parse_text, is_required=True),
    "title": Key(parse_text, ""),  # The article's question or the table's name. Empty if staff deleted it.
    "place": Key(parse_text, ""),
    "digests": Key(parse_text, is_required=True),
}


def _parse_pieces(raw: Any, place: Place) -> list[Values]:
    return [parse_mapping(item, _PIECE_KEYS, place.item(index)) for index, item in enumerate(parse_list(raw, place))]


_SOURCE_KEYS = {
    "name": Key(parse_text, is_required=True),
    "url": Key(parse_text, ""),
    "keep_in_step": Key(parse_boolean, False),
    "choices": Key(parse_named_texts, {}),
    "pieces": Key(_parse_pieces, [], item_keys=_PIECE_KEYS),
}


def _parse_sources(raw: Any, place: Place) -> list[Values]:
    sources = []
    for index, item in enumerate(parse_list(raw, place)):
        values = parse_mapping(item, _SOURCE_KEYS, here := place.item(index))
        try:
            KnowledgeSource(name=values.get("name", "-"), url=values.get("url", "")).clean_fields(exclude=_UNSTATED)
            for piece in values.get("pieces", ()):
                link = Article(source_key=piece.get("key", ""), source_place=piece.get("place", ""))
                link.clean_fields(exclude=["knowledge_base", "question", "answer"])
        except ValidationError as error:
            here.report(" ".join(error.messages))
        sources.append(values)
    return sources


SOURCES = Key(_parse_sources, [], is_kept=True, item_keys=_SOURCE_KEYS)


def read_sources(base: KnowledgeBase) -> list[Values]:
    """With their addresses masked."""
    rows = {(row.source_id, row.source_key): row for row in _contents(base)}

    def piece(key: str, digests: str, row: Content | None) -> Values:
        return {"key": key, "title": str(row or ""), "place": row.source_place if row else "", "digests": digests}

    return [
        {
            "name": source.name,
            "url": mask_url(source.url),
            "keep_in_step": source.keep_in_step,
            "choices": dict(sorted(source.choices.items())),
            "pieces": [piece(key, last, rows.get((source.pk, key))) for key, last in sorted(source.pieces.items())],
        }
        for source in base.sources.in_use()
    ]


def comparable_sources(sources: list[Values]) -> list[Values]:
    return sorted((each | {"url": mask_url(each["url"])} for each in sources), key=lambda each: each["name"])


def save_sources(base: KnowledgeBase, sources: list[Values]) -> None:
    """Call it once the articles and tables are saved. A masked address stands for the stored one."""
    stored = {source.name: source for source in base.sources.in_use()}
    base.sources.in_use().update(is_in_use=False, keep_in_step=False, pieces={})
    titled = defaultdict(list)
    for row in _contents(base):
        titled[row._meta.model_name, str(row)].append(row)
    for model in (Article, Table):
        model.objects.filter(knowledge_base=base).update(source=None, source_key="", source_place="")
    for values in sources:
        source = stored.pop(values["name"], None) or KnowledgeSource(knowledge_base=base, name=values["name"])
        source.url = source.url if is_masked_form(values["url"], source.url) else values["url"]
        source.is_in_use, source.keep_in_step = True, values["keep_in_step"] and bool(source.url)
        source.pieces = {piece["key"]: piece["digests"] for piece in values["pieces"]}
        source.choices = values["choices"]
        source.save()
        for piece in values["pieces"]:
            if rows := titled[piece["key"].partition("-")[0], piece["title"]]:
                taken = piece["digests"].split()[BODY : BODY + 1]
                rows.remove(row := next((each for each in rows if digests_of(each)[BODY] in taken), rows[0]))
                link = {"source": source, "source_key": piece["key"], "source_place": piece["place"]}
                type(row).objects.filter(pk=row.pk).update(**link)


def _contents(base: KnowledgeBase) -> list[Content]:
    return [*base.articles.all(), *base.tables.all()]
