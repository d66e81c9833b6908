"""Tests a new article or example, and explains why the next customer would still not get it."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.utils.translation import gettext as _

from conversations.engine.routing import explain_route, route_in_inbox
from conversations.models import Inbox
from conversations.tools.builtin import look_up
from guardrails.statements.handoff_requests import asks_for_person
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, Scenario, ScenarioVersion
from scenarios.routing.choices import MAX_EXAMPLES, RouteReason
from workbench.triggers.warnings import shortened


def article_obstacles(inbox: Inbox, article: Article, questions: Sequence[str], *, now: datetime) -> Iterator[str]:
    """Why the bot would not give this article for each question. Nothing, if it would."""
    for question in questions:
        found = look_up(inbox, question, now=now)
        names = {"question": shortened(question)}
        if article.pk not in found.article_ids:
            problem = _("The bot still does not find it for “%(question)s”. Check its wording and its dates.")
            yield problem % names
        elif normalize_name(first := found.result[0]["question"]) != normalize_name(article.question):
            problem = _("For “%(question)s”, the bot finds another article first: “%(other)s”.")
            yield problem % (names | {"other": shortened(first)})
        elif route := route_in_inbox(inbox, question):
            version = ScenarioVersion.objects.only("name", "tools").get(pk=route.version_id)
            if "faq_lookup" not in version.tools:
                problem = _("“%(question)s” goes to the scenario “%(name)s”, which may not search the articles.")
                yield problem % (names | {"name": version.name})


def example_obstacle(inbox: Inbox, draft: Scenario, text: str, *, sticky: str | None) -> str:
    """Why `text` would not reach this scenario even with its draft published. Empty, if it would."""
    if asks_for_person(text, inbox.language):
        return _("This message asks for a person, so it will still go to triage, whatever the examples say.")
    router, why = explain_route(inbox, text, draft=draft, sticky=sticky)
    if why.choice.key == draft.slug:
        return "" if draft.enabled else _("“%(name)s” is switched off, so it gets no messages.") % {"name": draft.name}
    names = {"name": draft.name, "other": router.candidates[why.choice.key].name if why.choice.key else ""}
    if ruled_out := next((match for match in why.ruled_out if match.key == draft.slug), None):
        problem = _("Even after publishing, “%(words)s” will keep this message out of “%(name)s”: it rules it out.")
        return problem % (names | {"words": ", ".join(ruled_out.matched)})
    if why.choice.reason == RouteReason.KEYWORD:
        problem = _(
            "Even after publishing, the keyword “%(words)s” will send this message to “%(other)s”, because a keyword "
            "beats any example. Take it out of that scenario, or give “%(name)s” a longer one."
        )
        return problem % (names | {"words": ", ".join(why.choice.matched)})
    if len(draft.examples) > MAX_EXAMPLES:
        problem = _("Only the first %(count)d examples of “%(name)s” are used. Delete some to make room for this one.")
        return problem % (names | {"count": MAX_EXAMPLES})
    if why.choice.reason == RouteReason.EXAMPLE:
        problem = _("Even after publishing, this message will go to “%(other)s”, which has the example “%(example)s”.")
        return problem % (names | {"example": shortened("".join(why.choice.matched))})
    return (
        _("This example is not yet enough to bring the message to “%(name)s”. Add more like it, or a keyword.") % names
    )
