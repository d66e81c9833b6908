"""Copes with a tool whose system is failing: limits its concurrent calls, and raises and clears its alarm."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm, ToolCall
from plumbing.web_threads import TooManyWaiting, extra_web_thread
from scenarios.tools.definitions import Tool, ToolError

_FEWEST_AT_ONCE = 8
_BUSY = "The tool has too many calls waiting, so this one was not made."

_lock = threading.Lock()
_calls_in_jobs: Counter[str] = Counter()
FAILURES_WHEN_DOWN = 3
# "No such order" may be the customer's slip, but not every time: a wrong path gives the same answer.
FAILURES_OF_ANY_KIND = 10

_REMEMBERED = timedelta(days=7)


@contextmanager
def limit_concurrent_calls(tool: Tool, *, is_in_a_job: bool) -> Iterator[None]:
    """Raises `ToolError` before the call, if the tool has its share of this process's threads."""
    if not tool.calls_out:
        yield
        return
    try:
        with _half_of_the_lane(tool.name) if is_in_a_job else extra_web_thread(f"tool:{tool.name}"):
            yield
    except TooManyWaiting:
        raise ToolError(_BUSY, is_down=True) from None


@contextmanager
def _half_of_the_lane(name: str) -> Iterator[None]:
    """An inbox's share would not do: its other customers may have no need of this tool."""
    with _lock:
        if _calls_in_jobs[name] >= max(settings.JOB_LANES["agents"] // 2, _FEWEST_AT_ONCE):
            raise TooManyWaiting
        _calls_in_jobs[name] += 1
    try:
        yield
    finally:
        with _lock:
            _calls_in_jobs[name] -= 1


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
