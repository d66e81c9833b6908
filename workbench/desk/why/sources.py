"""Joins each value of a reply to the place on the page where its source is shown."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from conversations.models import Attempt
from guardrails.verdict_html import ORIGINS, Mark

INSTRUCTIONS = "instructions"
_SAID = ("staff", "event", "customer")


@dataclass(frozen=True)
class SourcedValue:
    start: int
    end: int
    value: str
    origin: str
    excerpt: str
    anchor: str  # Of its own line, under the reply.
    source: str  # The anchor of what it was taken from. Empty for a sum or a day, and when that is gone.
    is_source_gone: bool

    @property
    def mark(self) -> Mark:
        return Mark(self.start, self.end, self.origin, f"#{self.source or self.anchor}")


def cited_calls(attempts: Iterable[Attempt]) -> set[int]:
    return _cited(attempts, ["tool"])


def cited_messages(attempts: Iterable[Attempt]) -> set[int]:
    return _cited(attempts, _SAID)


def origin_of(source: Mapping[str, Any], members: Mapping[str, str] | None) -> str:
    """Where a value came from, in words. In a group, `members` has the author of each message by its id."""
    if members is None or source["origin"] != "customer":
        return str(ORIGINS.get(source["origin"], source["origin"]))
    name = members.get(source.get("origin_id", ""))
    return _("written by %(name)s") % {"name": name} if name else _("written by a member of the group")


def sourced_values(attempt: Attempt, anchors: Collection[str], members: Mapping[str, str] | None) -> list[SourcedValue]:
    facts = []
    claims = [source for source in attempt.sources if source.get("is_claim")]
    shown = [source for source in attempt.sources if not any(_repeats(source, claim) for claim in claims)]
    for number, source in enumerate(sorted(shown, key=lambda source: source["start"])):
        start, end, origin = source["start"], source["end"], source["origin"]
        wanted = _anchor(origin, source.get("origin_id", ""))
        if value := attempt.reply_text[start:end]:
            facts.append(
                SourcedValue(
                    start=start,
                    end=end,
                    value=value,
                    origin=origin_of(source, members),
                    excerpt=source.get("excerpt", ""),
                    anchor=f"fact-{attempt.number}-{number}",
                    source=wanted if wanted in anchors else "",
                    is_source_gone=bool(wanted) and wanted not in anchors,
                )
            )
    return facts


def _repeats(source: Mapping[str, Any], claim: Mapping[str, Any]) -> bool:
    """Whether it is only a value within a claim, whose quotation says better where it is from."""
    is_within = claim["start"] <= source["start"] and source["end"] <= claim["end"]
    return is_within and source["origin"] == claim["origin"] and not source.get("is_claim")


def _anchor(origin: str, origin_id: str) -> str:
    if origin == "tool":
        return f"call-{origin_id}"
    if origin == "knowledge":
        return origin_id
    if origin in _SAID:
        return f"message-{origin_id}"
    return INSTRUCTIONS if origin == INSTRUCTIONS else ""


def _cited(attempts: Iterable[Attempt], origins: Collection[str]) -> set[int]:
    ids = (source.get("origin_id", "") for a in attempts for source in a.sources if source["origin"] in origins)
    return {int(origin_id) for origin_id in ids if origin_id.isdecimal()}
