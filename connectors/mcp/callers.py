"""Identifies the MCP server's caller, which decides the tools that it sees and the attempt that a call is for."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Q
from django.utils.crypto import constant_time_compare

from conversations.agents.base import ToolOutcome
from conversations.contact_details.for_agents import with_details_tool
from conversations.engine.tokens import find_attempt
from conversations.models import Agent, Conversation, Experiment, Inbox, Trial
from conversations.tools.gateway import BAD_TOKEN, call_tool
from scenarios.models import Scenario, ScenarioVersion
from scenarios.tools.catalogue import find_tools
from scenarios.tools.definitions import TOOLS, Tool, with_companions

TURN_TOKEN = "turn_token"

_TURN_TOKEN_SCHEMA = {"type": "string", "description": "The token that you were given for this turn, copied exactly."}
_NO_TOKEN = f"Pass the token that you were given for this turn as the argument `{TURN_TOKEN}`."
_WRONG_TOKEN = f"This `{TURN_TOKEN}` belongs to no turn of yours. Copy this turn's token exactly."
_IN_PLACE_OF_A_TOKEN = "[token]"


@dataclass(frozen=True, repr=False)
class TokenHolder:
    """A client that connects anew for each attempt, with that attempt's token."""

    token: str
    version: ScenarioVersion | None
    inbox_ids: list[int]  # Its conversation's, unless that has just been erased.

    def tools(self) -> list[Tool]:
        return _find_tools(with_companions(self.version.tools) if self.version else [], self.inbox_ids)

    def schema_of(self, tool: Tool) -> dict[str, Any]:
        return dict(tool.parameters)

    def call(self, name: str, arguments: dict[str, Any], *, now: datetime) -> ToolOutcome:
        return _call(self.token, name, arguments, now=now)


@dataclass(frozen=True)
class KeyHolder:
    """A client that stays connected with an agent's fixed key, and names the attempt in each call."""

    agent_ids: list[int]  # One program may serve as several agents, with the same key.

    def tools(self) -> list[Tool]:
        """Such a client may list only once, so it gets the built-in tools and the drafts' before any is published."""
        inbox_ids = list(Inbox.objects.filter(agent__in=self.agent_ids).values_list("pk", flat=True))
        return _find_tools([*TOOLS, *sorted(_tools_in_reach(inbox_ids))], inbox_ids)

    def schema_of(self, tool: Tool) -> dict[str, Any]:
        schema = tool.parameters
        return {
            **schema,
            "properties": {**schema.get("properties", {}), TURN_TOKEN: _TURN_TOKEN_SCHEMA},
            "required": list(dict.fromkeys([*schema.get("required", []), TURN_TOKEN])),
        }

    def call(self, name: str, arguments: dict[str, Any], *, now: datetime) -> ToolOutcome:
        given = arguments.get(TURN_TOKEN)
        if not isinstance(given, str) or not (token := given.strip()):
            return ToolOutcome(error_code=BAD_TOKEN, error=_NO_TOKEN)
        attempt = find_attempt(token)
        if attempt is None or attempt.turn.agent_id not in self.agent_ids:
            return ToolOutcome(error_code=BAD_TOKEN, error=_WRONG_TOKEN)
        return _call(token, name, arguments, now=now)


Caller = TokenHolder | KeyHolder


def identify_caller(bearer: str) -> Caller | None:
    if not bearer:
        return None
    if attempt := find_attempt(bearer):
        version = ScenarioVersion.with_trials.filter(pk=attempt.turn.version_id or 0).first()
        inbox_ids = Conversation.with_trials.filter(pk=attempt.turn.conversation_id).values_list("inbox", flat=True)
        return TokenHolder(bearer, version, list(inbox_ids))
    # Keys are encrypted with a random salt, so the database cannot do the comparing.
    keys = Agent.objects.exclude(mcp_key="").values_list("pk", "mcp_key")
    agent_ids = [pk for pk, key in keys if constant_time_compare(key, bearer)]
    return KeyHolder(agent_ids) if agent_ids else None


def _find_tools(names: list[str], inbox_ids: list[int]) -> list[Tool]:
    """The gateway checks a call against the contact fields of its own inbox."""
    lists = Inbox.objects.filter(pk__in=inbox_ids).order_by("pk").values_list("contact_fields", flat=True)
    return with_details_tool(find_tools(names, inbox_ids), [field for fields in lists for field in fields])


def _tools_in_reach(inbox_ids: list[int]) -> set[str]:
    """The tools of every draft, live version, experiment arm and trial that these inboxes can meet."""
    inboxes = Inbox.objects.filter(pk__in=inbox_ids)
    experiments = Experiment.objects.filter(inbox__in=inboxes, ended_at=None)
    scenarios = Scenario.objects.filter(
        Q(pk__in=inboxes.values("default_scenario"))
        | Q(pk__in=inboxes.values("scenarios"))
        | Q(pk__in=experiments.values("scenario_b"))
    )
    versions = ScenarioVersion.with_trials.filter(
        Q(pk__in=scenarios.values("live_version"))
        | Q(pk__in=experiments.values("version_a"))
        | Q(pk__in=experiments.values("version_b"))
        | Q(pk__in=Trial.objects.filter(conversation__inbox__in=inboxes).values("draft"))
    )
    lists = [*scenarios.values_list("tools", flat=True), *versions.values_list("tools", flat=True)]
    return {name for names in lists for name in names}


def _call(token: str, name: str, arguments: dict[str, Any], *, now: datetime) -> ToolOutcome:
    own = {key: value for key, value in arguments.items() if key != TURN_TOKEN}
    return call_tool(token, _redact(token, name), _redact(token, own), now=now)


def _redact(token: str, value: Any) -> Any:
    """Removes the token: a model that copies it may put it anywhere, and the call is stored and may be sent on."""
    if isinstance(value, str):
        return value.replace(token, _IN_PLACE_OF_A_TOKEN)
    if isinstance(value, dict):
        return {_redact(token, key): _redact(token, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redact(token, item) for item in value]
    return value
