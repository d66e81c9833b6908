from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def is_missed(self) -> bool:
        is_over = self.at_most is not None and self.value > self.at_most
        return is_over or (self.at_least is not None and self.value < self.at_least)

    def __str__(self) -> str:
        bounds = [("at most", self.at_most), ("at least", self.at_least)]
        target = "".join(f"   {word} {bound:g}" for word, bound in bounds if bound is not None)
        return f"  {self.what:62}{self.value:9.2f}{target}{'   MISSED' if self.is_missed else ''}"


def print_figures(figures: Iterable[Figure]) -> bool:
    """Says whether any has missed its target."""
    is_missed = False
    for figure in figures:
        print(figure, flush=True)
        is_missed |= figure.is_missed
    return is_missed
