"""Chooses the demo's agent from the environment."""

import os

from django.core.exceptions import ValidationError

from config.demo.ownership import DemoEntry
from conversations.models import Agent
from scenarios.llm.environment import PROVIDER_VARIABLES, connection_in_environment
from scenarios.models import Provider
from workbench.configuration.sections import Agents, Providers

FAQ_AGENT, LLM_AGENT, PROVIDER = "demo-faq", "demo-llm", "demo"


def choose_agent() -> tuple[Agent | None, list[str]]:
    """The agent that should answer, unless staff have removed it, and what to tell whoever started the demo."""
    faq_agent = DemoEntry(Agents(), FAQ_AGENT).find()
    if (connection := connection_in_environment()) is None:
        return faq_agent, [
            "To have a model answer, set OPENAI_API_KEY or OPENAI_BASE_URL, and ROTEIRO_LLM_MODEL, then start again."
        ]

    try:
        Provider(name=PROVIDER, **connection).clean_fields()
    except ValidationError as error:
        problems = error.message_dict.items()
        return faq_agent, [
            f"{PROVIDER_VARIABLES[field]} cannot be used. {' '.join(messages)}" for field, messages in problems
        ]

    # The provider is not loaded from a file, whose first provider would become the installation's default.
    provider, agent = DemoEntry(Providers(), PROVIDER), DemoEntry(Agents(), LLM_AGENT)
    provider.create_once(name="Demo", **connection)
    if stored_provider := provider.find():
        agent.create_once(name="Demo (LLM)", kind="llm", provider=stored_provider)
    if not (llm_agent := agent.find()):
        return faq_agent, [
            f'The model in the environment is not used: staff removed the provider "{PROVIDER}" or the agent '
            f'"{LLM_AGENT}", or have their own by that name.'
        ]
    # All three together, so that a key is never sent to an address that it was not given for.
    if not provider.update_unless_edited(**connection):
        return llm_agent, [f'Staff have edited the provider "{PROVIDER}", so it does not follow the environment.']
    is_chosen = os.environ.get(PROVIDER_VARIABLES["model"], "").strip()
    return llm_agent, [] if is_chosen else ["Set ROTEIRO_LLM_MODEL to choose another model."]
