from collections.abc import Iterable

from conversations.agents import AGENT_KINDS
from conversations.models import Agent
from workbench.configuration.keys import Values
from workbench.configuration.sections.base import Section


class Agents(Section[Agent]):
    name = "agents"
    model = Agent

    def needed_fields(self, values: Values) -> Iterable[str]:
        return AGENT_KINDS[values["kind"]].required_fields if "kind" in values else ()
