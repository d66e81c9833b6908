"""Raise an alarm for a tool that keeps failing, and clear it when the tool works."""

from datetime import datetime, timedelta

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm, ToolCall
from scenarios.tools.definitions import Tool, ToolError

FAILURES_WHEN_DOWN = 3
# "No such order" may be the customer's slip, but not every time: a wrong path gives the same answer.
FAILURES_OF_ANY_KIND = 10

_REMEMBERED = timedelta(days=7)


def record_tool_success(tool: Tool, *, now: datetime) -> None:
    if tool.calls_out:
        clear_alarm(Alarm.Kind.TOOL, tool.name, now=now)


def record_tool_failure(tool: Tool, error: ToolError, *, now: datetime) -> None:
    """Call it once the failed call has been stored."""
    if not tool.calls_out:
        return
    needed = FAILURES_WHEN_DOWN if error.is_down else FAILURES_OF_ANY_KIND
    ran = ToolCall.objects.filter(
        tool=tool.name,
        repeat_of=None,
        status__in=[ToolCall.Status.OK, ToolCall.Status.FAILED],
        started_at__gte=now - _REMEMBERED,
    )
    if list(ran.order_by("-pk").values_list("status", flat=True)[:needed]) == [ToolCall.Status.FAILED] * needed:
        raise_alarm(Alarm.Kind.TOOL, tool.name, f"{error}\n{error.advice}".strip(), now=now)
