"""Limits a tool's concurrent calls, so that one whose system hangs cannot hold every web or job thread."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from plumbing.web_threads import TooManyWaiting, extra_web_thread
from scenarios.tools.definitions import Tool, ToolError

_FEWEST_AT_ONCE = 8
_BUSY = "The tool has too many calls waiting, so this one was not made."

_lock = threading.Lock()
_calls_in_jobs: Counter[str] = Counter()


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
