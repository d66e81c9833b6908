"""The router's input and output types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _

from scenarios.routing.keywords import KeywordMatch

MAX_EXAMPLES = 200  # Of one scenario. Later ones are not learnt from.


class RouteReason(models.TextChoices):
    KEYWORD = "keyword", _("A keyword matched")
    EXAMPLE = "example", _("The message is like this scenario's examples")
    CHOSEN = "chosen", _("It was chosen for this trial")
    STICKY = "sticky", _("The conversation was already in this scenario")
    DEFAULT = "default", _("Nothing matched, so the inbox's default answered")


@dataclass(frozen=True)
class Candidate:
    key: str
    keywords: Sequence[str] = ()
    exclusions: Sequence[str] = ()
    examples: Sequence[str] = ()
    priority: int = 0
    name: str = ""  # Counts as one more example, if there are any.

    @property
    def texts(self) -> list[str]:
        """What the router learns the scenario from."""
        return list(dict.fromkeys([*self.examples[:MAX_EXAMPLES], self.name])) if self.examples else []


def example_texts(candidates: Iterable[Candidate]) -> list[str]:
    """Every text that needs a vector before a router can go by meaning."""
    return list(dict.fromkeys(text for candidate in candidates for text in candidate.texts if text.strip()))


@dataclass(frozen=True)
class Choice:
    key: str | None  # None if it falls to the default and there is none.
    reason: RouteReason
    matched: tuple[str, ...] = ()  # The keywords found, or the nearest example.


@dataclass(frozen=True)
class Likeness:
    """How much a message is like one candidate's examples."""

    key: str
    score: float
    nearest: tuple[str, ...]
    is_sure: bool = False


@dataclass(frozen=True)
class Explanation:
    choice: Choice
    keywords: Sequence[KeywordMatch]  # Best first, as are the likenesses. Neither holds what is ruled out.
    likenesses: Sequence[Likeness]
    ruled_out: Sequence[KeywordMatch]
