import json
from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from scenarios.models import Article, KnowledgeBase
from workbench.configuration.keys import Key, Values, model_keys, parse_list, parse_mapping
from workbench.configuration.problems import Place
from workbench.configuration.sections.base import Section

ARTICLE_KEYS = model_keys(Article, without=["knowledge_base"])


def _parse_articles(raw: Any, place: Place) -> list[Values]:
    articles = []
    for index, item in enumerate(parse_list(raw, place)):
        values = parse_mapping(item, ARTICLE_KEYS, place.item(index))
        try:
            Article(**values).full_clean(exclude={"knowledge_base", *ARTICLE_KEYS} - set(values))
        except ValidationError as error:
            place.item(index).report_invalid(error)
        articles.append(values)
    return articles


class Knowledge(Section[KnowledgeBase]):
    """The list of articles is the base's whole content, in no particular order."""

    name = "knowledge"
    model = KnowledgeBase
    extra_keys = {"articles": Key(_parse_articles, is_required=True, item_keys=ARTICLE_KEYS)}

    def read(self, row: KnowledgeBase) -> Values:
        return super().read(row) | {"articles": [_read_article(article) for article in row.articles.all()]}

    def comparable(self, name: str, value: Any) -> Any:
        return sorted(map(_whole_article, value)) if name == "articles" else value

    def save(self, row: KnowledgeBase, values: Values, changed: Collection[str], *, now: datetime) -> None:
        super().save(row, values, changed, now=now)
        # Saving an article makes every lookup that quoted it stale, so those that are the same are left alone.
        _same, wanted, stored = _pair(values["articles"], list(row.articles.all()), by=_whole_article)
        edited, added, removed = _pair(wanted, stored, by=lambda article: article["question"])
        row.articles.filter(pk__in=[article.pk for article in removed]).delete()
        for article_values, article in edited:
            for name, value in article_values.items():
                setattr(article, name, value)
            article.save()
        Article.objects.bulk_create(Article(knowledge_base=row, **article_values) for article_values in added)


def _read_article(article: Article) -> Values:
    return {name: getattr(article, name) for name in ARTICLE_KEYS}


def _whole_article(values: Values) -> str:
    stated = {name: value for name, value in values.items() if value != ARTICLE_KEYS[name].default}
    return json.dumps(stated, sort_keys=True)


def _pair(
    wanted: list[Values], stored: list[Article], *, by: Callable[[Values], str]
) -> tuple[list[tuple[Values, Article]], list[Values], list[Article]]:
    """The pairs that agree `by`, and what is left over on each side."""
    candidates = defaultdict(list)
    for article in stored:
        candidates[by(_read_article(article))].append(article)
    pairs, unpaired = [], []
    for values in wanted:
        if matches := candidates[by(values)]:
            pairs.append((values, matches.pop(0)))
        else:
            unpaired.append(values)
    return pairs, unpaired, [article for matches in candidates.values() for article in matches]
