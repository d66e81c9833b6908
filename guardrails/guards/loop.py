"""Notice that the agent says again what it has just said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from guardrails.guard import Guard, Wording
from guardrails.review import Review
from guardrails.stems import content_stems, synonym_heads
from guardrails.text import WORD, Text
from guardrails.verdict import Effect, Finding

NAME = "loop"

LEAST_RETAINED = 0.25  # A reply that keeps less than this of the last one answers a question about it.

_COUNTED = re.compile(r"(\d+) ([a-z]{3})")
_MID_SENTENCE_CAPITAL = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ]\w+")


@dataclass
class Exchange:
    """One reply of the agent, and what the customer wrote just before it."""

    prompt: Text
    reply: Text

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.reply.folded)

    @cached_property
    def ideas(self) -> set[str]:
        return self.ideas_in(self.reply.folded)

    def ideas_in(self, folded: str) -> set[str]:
        heads = synonym_heads(self.reply.language)
        return {heads.get(word, word) for word in content_stems(folded, self.reply.language)}

    def says(self, key: str) -> set[str]:
        return set(self.reply.language.anywhere(key).findall(self.reply.folded))


def check(review: Review) -> Iterator[Finding]:
    if any(call.is_current and call.changes_something for call in review.case.tool_results):
        return
    exchanges = _latest_exchanges(review)
    repeats = 0
    while _ends_in_repeat(exchanges[: len(exchanges) - repeats], review.rules.loop_threshold):
        repeats += 1
    if repeats:
        is_stuck = repeats >= review.rules.loop_count
        code, effect = ("stuck_in_loop", Effect.ESCALATE) if is_stuck else ("repeated_reply", Effect.NOTE)
        yield Finding(NAME, code, effect, *review.reply.whole, {"times": str(repeats + 1)})


def _latest_exchanges(review: Review) -> list[Exchange]:
    """Oldest first, ending with the reply under review. The bubbles of one reply are joined."""
    history = [said for said in review.case.history[review.case.loops_from :] if said.role != "system"]
    pairs: list[tuple[str, str]] = []
    prompt = ""
    for role, run in groupby(history, key=lambda said: said.role):
        text = "\n".join(said.text for said in run)
        if role == "agent":
            pairs.append((prompt, text))
        elif role == "staff":
            pairs.clear()
        prompt = text if role == "customer" else ""
    language = review.language
    recent = pairs[-(review.rules.loop_count + 3) :]
    earlier = [Exchange(Text(asked, language), Text(answer, language)) for asked, answer in recent]
    return [*earlier, Exchange(Text(prompt, language), review.reply)]


def _ends_in_repeat(exchanges: list[Exchange], threshold: float) -> bool:
    if len(exchanges) < 2:
        return False
    latest, previous = exchanges[-1], exchanges[-2]
    # Two replies that take turns go nowhere either.
    alternates = len(exchanges) > 3 and latest.words == exchanges[-3].words and previous.words == exchanges[-4].words
    return (alternates or _repeats(latest, previous, threshold)) and not _is_called_for(latest, previous)


def _is_called_for(later: Exchange, earlier: Exchange) -> bool:
    """Whether the customer asked to hear it again, is only taking leave, or got one more plain "yes"."""
    prompt, reply = later.prompt, later.reply
    if prompt.find("loop.invitations"):
        return True
    if "?" not in reply.raw and prompt.language.anywhere("loop.courtesies").fullmatch(prompt.folded):
        return True
    is_plain_answer = len(later.words) <= 4 and "?" not in reply.raw and reply.after(0, "loop.plain_answers")
    return bool(is_plain_answer) and prompt.folded != earlier.prompt.folded


def _repeats(later: Exchange, earlier: Exchange, threshold: float) -> bool:
    if later.words == earlier.words:
        return bool(later.words) or later.reply.raw == earlier.reply.raw
    kept = len(later.ideas & earlier.ideas)
    if not kept or kept < threshold * len(later.ideas) or kept < LEAST_RETAINED * len(earlier.ideas):
        return False
    return not _moves_on(later, earlier)


def _moves_on(later: Exchange, earlier: Exchange) -> bool:
    """Whether the few words that differ are the ones that matter."""
    new = later.ideas - earlier.ideas
    names = Text(" ".join(_MID_SENTENCE_CAPITAL.findall(later.reply.raw)), later.reply.language)
    counts = {thing: count for count, thing in _COUNTED.findall(earlier.reply.folded)}
    recounted = {thing: count for count, thing in _COUNTED.findall(later.reply.folded)}
    return bool(
        any(character.isdigit() for idea in new for character in idea)
        or any(counts.get(thing, count) != count for thing, count in recounted.items())
        or new & later.ideas_in(f"{later.prompt.folded} {names.folded}")
        or ("?" in later.reply.raw and new & later.ideas_in(" ".join(later.reply.language.words("loop.asked_for"))))
        or later.says("loop.turning_words") - earlier.says("loop.turning_words")
        or (earlier.says("loop.negations") ^ later.says("loop.negations") and later.prompt.find("loop.corrections"))
    )


GUARD = Guard(
    name=NAME,
    title=_("Repeated replies"),
    summary=_("Calls a person when the bot keeps saying or asking the same thing."),
    check=check,
    wordings={
        "repeated_reply": Wording(_("The agent repeated what it had already said.")),
        "stuck_in_loop": Wording(
            _("The agent was about to say the same thing %(times)s times in a row."), "You are repeating yourself."
        ),
    },
)
