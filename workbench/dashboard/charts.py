"""Charts in plain HTML, drawn by `admin/dashboard/bars.html` and `columns.html`. They know nothing of the figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plumbing.admin.display import Tone
from workbench.dashboard.formats import format_number, format_short_number


@dataclass(frozen=True)
class Point:
    label: str
    value: int
    url: str = ""
    note: str = ""
    tone: Tone = "plain"
    size: str = "0"  # A percentage for CSS, which the chart works out.

    @property
    def text(self) -> str:
        return format_number(self.value)


@dataclass(frozen=True)
class ColumnChart:
    title: str
    points: list[Point]
    scale: list[str]  # From the top down.
    marks: list[str]  # The labels of the first, middle and last points.


def bar_chart(points: Sequence[Point], *, whole: int = 0) -> list[Point]:
    """A labelled bar for each point, as a share of `whole`, or else of the longest."""
    return _sized(points, whole or max((point.value for point in points), default=0))


def column_chart(title: str, points: Sequence[Point]) -> ColumnChart:
    """A series over time, with a table of its numbers for those who cannot see or point at a column."""
    half = _round_up(max(1, *((point.value + 1) // 2 for point in points)))
    marks = [points[place].label for place in (0, len(points) // 2, -1)]
    return ColumnChart(title, _sized(points, 2 * half), [format_short_number(n * half) for n in (2, 1, 0)], marks)


def _sized(points: Sequence[Point], top: int) -> list[Point]:
    return [replace(point, size=f"{100 * point.value / (top or 1):.1f}") for point in points]


def _round_up(least: int) -> int:
    """To a number that is easy to read on a scale."""
    unit = 10 ** (len(str(least)) - 1)
    return next(tenths * unit // 10 for tenths in (10, 15, 20, 30, 40, 50, 60, 80, 100) if tenths * unit // 10 >= least)
