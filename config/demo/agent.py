"""Chooses the demo's agent from the environment."""

import os

from django.core.exceptions import ValidationError

from config.demo.ownership import DemoEntry
from conversations.models import Agent
from scenarios.models import Provider
from workbench.configuration.sections import Agents, Providers

FAQ_AGENT, LLM_AGENT, PROVIDER = "demo-faq", "demo-llm", "demo"

_OPENAI_URL = "https://api.openai.com/v1"
_USUAL_MODEL = "gpt-6-luna"
_VARIABLES = {"base_url": "OPENAI_BASE_URL", "api_key": "OPENAI_API_KEY", "model": "ROTEIRO_LLM_MODEL"}


def choose_agent() -> tuple[Agent | None, list[str]]:
    """The agent that should answer, unless staff have removed it, and what to tell whoever started the demo."""
    faq_agent = DemoEntry(Agents(), FAQ_AGENT).find()
    given = {field: os.environ.get(variable, "").strip() for field, variable in _VARIABLES.items()}
    if not given["base_url"] and not given["api_key"]:
        return faq_agent, [
            "To have a model answer, set OPENAI_API_KEY or OPENAI_BASE_URL, and ROTEIRO_LLM_MODEL, then start again."
        ]

    connection = given | {"base_url": given["base_url"] or _OPENAI_URL, "model": given["model"] or _USUAL_MODEL}
    try:
        Provider(name=PROVIDER, **connection).clean_fields()
    except ValidationError as error:
        problems = error.message_dict.items()
        return faq_agent, [f"{_VARIABLES[field]} cannot be used. {' '.join(messages)}" for field, messages in problems]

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
    return llm_agent, [] if given["model"] else ["Set ROTEIRO_LLM_MODEL to choose another model."]
