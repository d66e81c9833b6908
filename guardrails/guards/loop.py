"""Notice that the agent says again what it has just said."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from guardrails.review import Review
from guardrails.stems import content_stems, synonym_heads
from guardrails.text import WORD, Text
from guardrails.verdict import Effect, Finding

NAME = "loop"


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
        return _ideas(self.reply.folded, self.reply)


def check(review: Review) -> Iterator[Finding]:
    exchanges = _latest_exchanges(review)
    repeats = 0
    while repeats < len(exchanges) - 1 and _ends_in_repeat(exchanges[: len(exchanges) - repeats], review):
        repeats += 1
    if repeats:
        is_stuck = repeats >= review.rules.loop_count
        code, effect = ("stuck_in_loop", Effect.ESCALATE) if is_stuck else ("repeated_reply", Effect.NOTE)
        yield Finding(NAME, code, effect, *review.reply.whole, {"times": str(repeats + 1)})


def _ideas(folded: str, text: Text) -> set[str]:
    heads = synonym_heads(text.language)
    return {heads.get(word, word) for word in content_stems(folded, text.language)}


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
    recent = pairs[-(review.rules.loop_count + 2) :]
    earlier = [Exchange(Text(asked, language), Text(answer, language)) for asked, answer in recent]
    return [*earlier, Exchange(Text(prompt, language), review.reply)]


def _ends_in_repeat(exchanges: list[Exchange], review: Review) -> bool:
    latest = exchanges[-1]
    return _repeats(latest, exchanges[-2], review) and not latest.prompt.find("loop.invitations")


def _repeats(later: Exchange, earlier: Exchange, review: Review) -> bool:
    if later.words == earlier.words:
        return True
    new = later.ideas - earlier.ideas
    if not later.ideas or any(idea.isdigit() for idea in new):
        return False
    return 1 - len(new) / len(later.ideas) >= review.rules.loop_threshold
