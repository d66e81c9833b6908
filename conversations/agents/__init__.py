"""Agents turn a `Briefing` into a `Reply`, and know nothing of the engine. Outside ones are in `connectors`."""

from conversations.agents.base import AgentKind
from plumbing.registry import Registry

AGENT_KINDS: Registry[AgentKind] = Registry()
# Templates by a field of `Agent`. Each is shown on the page of an agent whose kind has that field.
AGENT_PANELS: Registry[str] = Registry()
