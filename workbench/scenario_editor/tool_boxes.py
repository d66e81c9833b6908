"""The editor's list of tools, each with its switch "Only when the customer asks"."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.utils.html import format_html

from scenarios.tools.definitions import TOOLS, Tool, waits_by_default


def tool_choices(tools: Iterable[Tool]) -> list[tuple[str, str]]:
    """With each tool's own name, since instructions refer to it by that."""
    label = "{}<small>{} ({})</small>"
    return [(tool.name, format_html(label, tool.title, tool.summary, tool.name)) for tool in tools]


class ToolBoxes(forms.CheckboxSelectMultiple):
    template_name = "roteiro/widgets/tool_boxes.html"
    switches: Mapping[str, bool] = {}  # A tool that is not here shows its default.

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        built_in = TOOLS.get(value)
        return super().create_option(name, value, *args, **kwargs) | {
            "only_when_asked": self.switches.get(value, waits_by_default(value)),
            "warning": built_in.why_not_ready() if built_in and built_in.why_not_ready else "",
        }
