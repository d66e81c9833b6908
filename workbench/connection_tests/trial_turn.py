"""Plays one trial turn that gives the agent a reason to call a tool."""

from datetime import datetime

from django.contrib.auth.models import User

from conversations.engine.trials import say_in_trial, start_trial
from conversations.models import Conversation, Inbox
from conversations.tools.builtin import look_up
from guardrails.person import asks_for_person
from plumbing.database import write_transaction
from scenarios.models import Article, Scenario, ScenarioVersion
from scenarios.publishing import freeze_draft
from workbench.connection_tests.readiness import LOOKUP_TOOLS, lookup_version

_MOST_ARTICLES_TRIED = 10
_ANY_QUESTION = {"en": "When are you open?", "pt": "Qual é o horário de vocês?", "es": "¿Cuál es su horario?"}
_WITH_A_TOOL = (
    "First call {tool} with the customer's question. Then answer briefly from its result, or say it is not there."
)
_WITH_NO_TOOL = "Greet the customer in one short sentence."


def play_trial_turn(inbox: Inbox, *, by: User, now: datetime) -> Conversation:
    question = _question(inbox, now)
    with write_transaction():
        conversation = start_trial(inbox, now=now, draft=_script(inbox, now), skips_routing=True, by=by)
        say_in_trial(conversation, question, now=now)
    return conversation


def _script(inbox: Inbox, now: datetime) -> ScenarioVersion:
    """Stands in for a real scenario, whose own instructions might hold the answer and leave the tool unused."""
    live = lookup_version(inbox)
    tools = [tool for tool in LOOKUP_TOOLS if live and tool in live.tools][:1]
    real = live.scenario if live else inbox.default_scenario
    instructions = _WITH_A_TOOL.format(tool=tools[0]) if tools else _WITH_NO_TOOL
    unsaved = Scenario(pk=real.pk, slug=real.slug, name=real.name, instructions=instructions, tools=tools)
    return freeze_draft(unsaved, now=now)


def _question(inbox: Inbox, now: datetime) -> str:
    """One that the inbox's knowledge answers today, if there is any."""
    articles = Article.objects.filter(knowledge_base__in=inbox.knowledge.all())
    for question in articles.values_list("question", flat=True)[:_MOST_ARTICLES_TRIED]:
        if not asks_for_person(question, inbox.language) and look_up(inbox, question, now=now).result:
            return question
    return _ANY_QUESTION[inbox.language]
