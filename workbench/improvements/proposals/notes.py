"""What the checks tell staff about a proposal: what they left out, and what deserves a second look."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

_MOST_QUOTES = 4


class NoteKind(TextChoices):
    DISAGREEMENT = "disagreement", _("The team's answers seem to differ. Check which is right before you accept:")
    SAID_ONCE = "said_once", _("This was said to only one customer. Check that it holds for everyone:")
    LIMIT_REMOVED = "limit_removed", _("This changes a line that limits what the bot does. Check that it may go:")
    ONE_OFF = "one_off", _("Left out, since it reads like an exception or a promise to one customer:")
    PERSONAL = "personal", _("Something was left out because it held a personal detail.")
    NOT_FROM_STAFF = "not_from_staff", _("Left out, since nobody on the team wrote it:")
    COPIED = "copied", _("Words that the team only repeated from the bot or a customer were left out.")
    UNRELATED = "unrelated", _("The model wanted to change this too. It was kept, since it is about something else:")
    TOO_MUCH = "too_much", _("The model rewrote too much of the instructions, so its edit was refused.")
    TOO_WIDE = "too_wide", _("Left out, since this keyword could catch messages about other things:")
    NO_ANSWER = "no_answer", _("The team has given no answer here that could be told to every customer.")
    GONE = "gone", _("These conversations are no longer among what to improve.")


WARNINGS = (NoteKind.DISAGREEMENT, NoteKind.SAID_ONCE, NoteKind.LIMIT_REMOVED)


class Note(NamedTuple):
    kind: str
    quote: str = ""  # Never with a personal detail.


def group_notes(notes: Iterable[Sequence[str]]) -> list[tuple[NoteKind, list[str]]]:
    """Each kind that occurs, warnings first, with a few of its quotes."""
    quotes: dict[str, dict[str, None]] = {}
    for kind, quote in notes:
        quotes.setdefault(kind, {})[quote] = None
    return [(kind, [*filter(None, quotes[kind])][:_MOST_QUOTES]) for kind in NoteKind if kind in quotes]
