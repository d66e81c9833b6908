"""The tools that a scenario can enable. The packages that implement them register them here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from django_stubs_ext import StrOrPromise


class ToolError(Exception):
    """A tool could not do its job. The message goes to the agent."""


@dataclass(frozen=True)
class ToolOutput:
    result: Any
    # The knowledge that it quotes. The result is stale once any of that is edited, or its last day has passed.
    article_ids: tuple[int, ...] = ()
    table_ids: tuple[int, ...] = ()
    holds_until: date | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    title: StrOrPromise  # For staff.
    summary: StrOrPromise  # For staff.
    description: str  # For the agent.
    parameters: Mapping[str, Any]  # A JSON Schema.
    run: Callable[..., ToolOutput]
    changes_something: bool
    echoes_input: bool = False  # Its result repeats its arguments, so it is no evidence.


TOOLS: dict[str, Tool] = {}


def register_tool(tool: Tool) -> None:
    TOOLS[tool.name] = tool


def find_tools(names: Iterable[str]) -> list[Tool]:
    return [TOOLS[name] for name in dict.fromkeys(names) if name in TOOLS]
