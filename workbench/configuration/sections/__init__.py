"""The sections of the file, in the order that they load: an entry may refer only to the sections above its own."""

from typing import Any

from workbench.configuration.sections.agents import Agents, Providers
from workbench.configuration.sections.alerts import AlertRecipients
from workbench.configuration.sections.base import Section
from workbench.configuration.sections.experiments import Experiments
from workbench.configuration.sections.inboxes import Inboxes
from workbench.configuration.sections.knowledge import Knowledge
from workbench.configuration.sections.saved_replies import SavedReplies
from workbench.configuration.sections.scenarios import Policies, Rehearsals, Scenarios
from workbench.configuration.sections.tools import McpServers, Tools

SECTIONS: list[Section[Any]] = [
    Providers(),
    Agents(),
    Knowledge(),
    Policies(),
    McpServers(),
    Tools(),
    Scenarios(),
    Inboxes(),
    Experiments(),
    Rehearsals(),
    AlertRecipients(),
    SavedReplies(),
]
