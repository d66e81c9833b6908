"""The plain data of "What to improve": a cause, and the cases behind it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from scenarios.models import Scenario

_KEY_DIGITS = 16


class CauseKind(TextChoices):
    MISSING_ANSWER = "answer", _("The bot does not know the answer")
    HELD_CLAIM = "held", _("Replies were held")
    INSTRUCTIONS = "instructions", _("A scenario needs a look")
    WRONG_SCENARIO = "routing", _("Messages went to the wrong scenario")
    FAILURE = "failure", _("Something is failing")
    ASKED_FOR_PERSON = "person", _("Customers asked for a person")


@dataclass(frozen=True)
class Case:
    """One turn that went wrong. Its texts may hold personal details."""

    conversation_id: int
    turn_id: int
    at: datetime
    asked: str  # By the customer.
    bot_said: str = ""  # Or would have said, if it was held or drafted.
    staff_said: str = ""  # What staff answered, or changed the draft to.
    staff_message_id: int | None = None  # The first message of `staff_said`.
    question: str = ""  # The part of `asked` that went unanswered.
    query: str = ""  # The agent's own words for `question`.


@dataclass(frozen=True)
class Cause:
    key: str  # Fit for a URL, and without any customer's words.
    kind: CauseKind
    title: str  # Without personal details.
    inbox: Inbox
    cases: tuple[Case, ...]  # One for each conversation, the most typical first.
    scenario: Scenario | None = None  # The one to change. For `WRONG_SCENARIO`, the one that should have answered.
    tool: str = ""  # For a `FAILURE`: the tool that fails, or else
    reason: str = ""  # the `TriageReason`.
    digests: frozenset[str] = frozenset()  # What "Ignore" stores: one for each wording that it groups.
    is_ignored: bool = False

    @property
    def count(self) -> int:
        return len(self.cases)

    @property
    def last_at(self) -> datetime:
        return max(case.at for case in self.cases)

    @property
    def keys(self) -> set[str]:
        """Every key that finds it. `key` is that of its oldest wording, which leaves the period one day."""
        return {self.key, *(make_key(self.kind, digest) for digest in self.digests)}


def make_key(kind: CauseKind, digest: str) -> str:
    return f"{kind}-{digest[:_KEY_DIGITS]}"
