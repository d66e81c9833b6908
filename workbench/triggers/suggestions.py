"""Suggests keywords and examples for a draft, and adds those that staff accept."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypedDict

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.utils.text import Truncator

from conversations.models import Inbox, Message
from plumbing.database import write_transaction
from plumbing.text import storable
from scenarios.editing import lock_scenario, save_draft
from scenarios.models import Scenario
from scenarios.routing.choices import Candidate
from scenarios.routing.keywords import clean_keywords
from scenarios.routing.live import live_candidates
from workbench.triggers.answer_parser import TriggerLists
from workbench.triggers.llm_request import MOST_EXAMPLES, MOST_KEYWORDS, request_triggers
from workbench.triggers.preview import CHARACTERS_READ, CaughtMessages, preview_triggers
from workbench.triggers.vocabulary import distinctive_words, is_everyday, new_examples, new_keywords

# A keyword is too broad if it takes this share of all recent messages from other scenarios, and at least this many.
_BROAD_SHARE = 0.2
_BROAD_COUNT = 10
_CHARACTERS_SHOWN = 200


class Loss(TypedDict):
    scenario: str
    name: str
    messages: int


class Suggestion(TypedDict):
    text: str
    catches: int
    taken_from: list[Loss]
    sample_ids: list[int]
    too_broad: bool
    also_in: list[str]  # The names of other scenarios that have this very trigger.


class Suggestions(TypedDict):
    keywords: list[Suggestion]
    examples: list[Suggestion]
    language: str
    model: str  # Empty when the keywords are only words from the draft's examples.
    problem: str
    detail: str
    messages_read: int


def inboxes_to_preview(scenario: Scenario, within: QuerySet[Inbox]) -> list[Inbox]:
    """The inboxes that use the scenario, or all of them for one that is not in use yet."""
    using = [inbox.pk for inbox in scenario.inboxes_using()]
    inboxes = within.filter(pk__in=using) if using else within
    return list(inboxes.select_related("default_scenario", "agent").order_by("pk"))


def suggest_triggers(
    scenario: Scenario,
    *,
    inbox: Inbox | None,
    inboxes: Sequence[Inbox],
    now: datetime,
    on_answer: Callable[[], object] = lambda: None,
) -> Suggestions:
    """Suggest triggers, outside any transaction. `inbox` gives the language and provider, `inboxes` the messages."""
    language = inbox.language if inbox else settings.LANGUAGE_CODE
    answer = request_triggers(inbox, scenario, language)
    on_answer()

    neighbours = Scenario.objects.filter(Q(inboxes__in=inboxes) | Q(default_in__in=inboxes)).exclude(pk=scenario.pk)
    others = live_candidates(Scenario.objects.filter(pk__in=neighbours.values("pk")))
    ideas = answer.parsed or _without_a_model(scenario, others, language)
    known = [*scenario.keywords, *scenario.exclusions]
    keywords = new_keywords(ideas.keywords, known, language, most=MOST_KEYWORDS)
    examples = new_examples(ideas.examples, [*scenario.examples, *known, *keywords], language)[:MOST_EXAMPLES]

    seen = preview_triggers(scenario, inboxes, keywords, examples, now=now)
    names = {other.key: other.name for other in others}
    broad_from = max(_BROAD_COUNT, _BROAD_SHARE * seen.messages_read)
    broad = {text for text, catch in seen.keywords.items() if catch.taken_from.total() >= broad_from}
    broad |= {text for text in keywords if is_everyday(text, language)}
    keyword_owners = _owners(keywords, others, lambda other: new_keywords(keywords, other.keywords, language))
    example_owners = _owners(examples, others, lambda other: new_examples(examples, other.examples, language))
    return Suggestions(
        keywords=[_suggest(text, seen.keywords[text], names, keyword_owners[text], text in broad) for text in keywords],
        examples=[_suggest(text, seen.examples[text], names, example_owners[text]) for text in examples],
        language=language,
        model=answer.model,
        problem=answer.problem,
        detail=answer.detail,
        messages_read=seen.messages_read,
    )


def _without_a_model(scenario: Scenario, others: Sequence[Candidate], language: str) -> TriggerLists:
    elsewhere = (text for other in others for text in (*other.keywords, *other.examples))
    return TriggerLists(keywords=distinctive_words(scenario.examples, elsewhere, language))


def _owners(
    texts: Sequence[str], others: Sequence[Candidate], new_to: Callable[[Candidate], list[str]]
) -> dict[str, list[str]]:
    lacking = [(other.name, new_to(other)) for other in others if texts]
    return {text: [name for name, lacks in lacking if text not in lacks] for text in texts}


def _suggest(
    text: str, catch: CaughtMessages, names: dict[str, str], also_in: list[str], too_broad: bool = False
) -> Suggestion:
    losses = catch.taken_from.most_common()
    return Suggestion(
        text=text,
        catches=catch.count,
        taken_from=[Loss(scenario=slug, name=names.get(slug, slug), messages=count) for slug, count in losses],
        sample_ids=catch.sample_ids,
        too_broad=too_broad,
        also_in=also_in,
    )


def with_samples(found: Suggestions, readable: QuerySet[Inbox]) -> dict[str, Any]:
    """Add each suggestion's sample messages, read afresh so that an erased one is gone here too."""
    ids = {pk for suggestion in (*found["keywords"], *found["examples"]) for pk in suggestion["sample_ids"]}
    messages = Message.objects.filter(pk__in=ids, conversation__inbox__in=readable).exclude(text="")
    texts = {
        pk: Truncator(" ".join(text.split())).chars(_CHARACTERS_SHOWN)
        for pk, text in messages.values_list("pk", Left("text", CHARACTERS_READ))
    }
    lists = {
        name: [{**one, "samples": [texts[pk] for pk in one["sample_ids"] if pk in texts]} for one in suggestions]
        for name, suggestions in (("keywords", found["keywords"]), ("examples", found["examples"]))
    }
    return {**found, **lists}


def add_triggers(
    scenario: Scenario, keywords: Sequence[str], examples: Sequence[str], *, language: str, by: User, now: datetime
) -> int:
    """Add to the draft as it is now, whoever has edited it meanwhile. Returns how many it did not have."""
    keywords = clean_keywords(map(storable, keywords))
    examples = [line for example in examples if (line := " ".join(storable(example).split()))]
    with write_transaction():
        draft = lock_scenario(scenario.pk)
        keywords = new_keywords(keywords, draft.keywords, language)
        examples = new_examples(examples, draft.examples, language)
        draft.keywords += keywords
        draft.examples += examples
        save_draft(draft, now=now, by=by)
    return len(keywords) + len(examples)
