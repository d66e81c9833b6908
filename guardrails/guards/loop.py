"""The loop guard: the agent must not keep saying what it has just said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from guardrails.case import Case, HistoryMessage
from guardrails.context import GuardContext
from guardrails.evidence.tool_results import has_failed
from guardrails.guards.base import Guard, Wording
from guardrails.languages import Language
from guardrails.text import Text, split_words
from guardrails.text.stems import stems_among, synonym_heads
from guardrails.verdict import Effect, Finding

NAME = "loop"

LEAST_RETAINED = 0.25  # A reply that keeps less than this of the last one answers a question about it.
PADDED_LENGTH = 4
LONGEST_ANSWER = 600  # An answer to a question of fact stands at the start of its reply.

_QUESTION = re.compile(r"(?:^|(?<=[.!?\n]))[^.!?\n]*\?")
_NEXT_WORD = re.compile(r" {1,3}\w+")
_COUNTED = re.compile(r"(\d+) ([a-z]{3})")
_MID_SENTENCE_CAPITAL = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ]\w+")


@dataclass
class Exchange:
    """One reply of the agent, and what the customer wrote just before it."""

    asked: str
    answer: str | Text
    language: Language

    @cached_property
    def prompt(self) -> Text:
        return Text(self.asked, self.language)

    @cached_property
    def reply(self) -> Text:
        return self.answer if isinstance(self.answer, Text) else Text(self.answer, self.language)

    @property
    def things_asked_for(self) -> set[str]:
        leads = self.reply.language.anywhere("loop.asking").finditer(self.reply.folded)
        things = (_NEXT_WORD.match(self.reply.folded, lead.end()) for lead in leads)
        return self.terms_in(" ".join(thing[0] for thing in things if thing))

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.reply.folded)

    @cached_property
    def terms(self) -> set[str]:
        return self._terms_among(self.words)

    def terms_in(self, folded: str) -> set[str]:
        return self._terms_among(split_words(folded))

    def _terms_among(self, words: list[str]) -> set[str]:
        heads = synonym_heads(self.reply.language)
        return {heads.get(word, word) for word in stems_among(words, self.reply.language)}

    def says(self, key: str) -> set[str]:
        return set(self.reply.language.anywhere(key).findall(self.reply.folded))


def check(context: GuardContext) -> Iterator[Finding]:
    if context.case.has_new_attachment:
        return
    changes = (call for call in context.case.tool_results if call.is_current and call.changes_something)
    if any(not call.echoes_input and not has_failed(call) for call in changes):
        return
    exchanges = _latest_exchanges(context)
    repeats = 0
    while _ends_in_repeat(exchanges[: len(exchanges) - repeats], context.rules.loop_threshold):
        repeats += 1
    if repeats:
        first_effect = Effect.HAND_OFF if context.rules.loop_calls_a_person else Effect.NOTE
        is_stuck = repeats >= context.rules.loop_count
        code, effect = ("stuck_in_loop", Effect.ESCALATE) if is_stuck else ("repeated_reply", first_effect)
        yield Finding(NAME, code, effect, *context.reply.whole, {"times": str(repeats + 1)})


def _latest_exchanges(context: GuardContext) -> list[Exchange]:
    """The last exchanges, oldest first, ending with the reply being checked. One reply's bubbles are joined."""
    history = [message for message in context.case.history[context.case.loops_from :] if message.role != "system"]
    if context.case.is_group:
        history = _with_the_asker(history, context.case)
    pairs: list[tuple[str, str]] = []
    prompt = ""
    for role, run in groupby(history, key=lambda message: message.role):
        text = "\n".join(message.text for message in run)
        if role == "agent":
            pairs.append((prompt, text))
        elif role == "staff":
            pairs.clear()
        prompt = text if role == "customer" else ""
    language = context.language
    recent = pairs[-(context.rules.loop_count + 3) :]
    earlier = [Exchange(asked, answer, language) for asked, answer in recent]
    return [*earlier, Exchange(prompt, context.reply, language)]


def _with_the_asker(history: list[HistoryMessage], case: Case) -> list[HistoryMessage]:
    """Only what passed between the bot and this member, since two members may ask the same thing."""
    asker = next((message.sender for message in case.asked), None)
    senders = {message.id: message.sender for message in case.history if message.sender}
    kept, latest = [], None
    for message in history:
        if message.role == "customer":
            latest = message.sender
        party = senders.get(message.reply_to, latest) if message.role == "agent" else latest
        if message.role not in ("customer", "agent") or party == asker:
            kept.append(message)
    return kept


def _ends_in_repeat(exchanges: list[Exchange], threshold: float) -> bool:
    if len(exchanges) < 2:
        return False
    latest, previous = exchanges[-1], exchanges[-2]
    # Two replies that take turns go nowhere either.
    alternates = len(exchanges) > 3 and _is_same(latest, exchanges[-3]) and _is_same(previous, exchanges[-4])
    return (alternates or _repeats(latest, previous, threshold)) and not _is_called_for(latest, previous)


def _is_same(later: Exchange, earlier: Exchange) -> bool:
    # Lengths come first, so that most older replies are never read.
    lengths = [len(one.answer if isinstance(one.answer, str) else one.answer.raw) for one in (later, earlier)]
    return min(lengths) >= 0.8 * max(lengths) and later.words == earlier.words


def _is_called_for(later: Exchange, earlier: Exchange) -> bool:
    """Whether the customer asked to hear it again, is only taking leave, or got one more plain "yes"."""
    prompt, reply = later.prompt, later.reply
    if prompt.find("loop.invitations") or _answers_the_same_question(later, earlier):
        return True
    if "?" not in reply.raw and prompt.language.anywhere("loop.courtesies").fullmatch(prompt.folded):
        return True
    if "?" in prompt.raw and prompt.folded != earlier.prompt.folded and reply.after(0, "loop.confirmations"):
        return bool(later.terms_in(prompt.folded) & earlier.terms) or len(later.words) <= 4
    is_plain_answer = len(later.words) <= 4 and "?" not in reply.raw and reply.after(0, "loop.plain_answers")
    return bool(is_plain_answer) and prompt.folded != earlier.prompt.folded


def _answers_the_same_question(later: Exchange, earlier: Exchange) -> bool:
    """Whether the customer asked for a fact once more, and was told it once more instead of being put off."""
    prompt, reply = later.prompt, later.reply
    if "?" not in prompt.raw and not prompt.find("loop.question_words"):
        return False
    asked, asked_before = later.terms_in(prompt.folded), later.terms_in(earlier.prompt.folded)
    if 2 * len(asked & asked_before) <= len(asked) and prompt.folded != earlier.prompt.folded:
        return False
    statements = _QUESTION.sub("", reply.folded[:LONGEST_ANSWER])
    if reply.language.anywhere("loop.non_answers").search(statements):
        return False
    names = _MID_SENTENCE_CAPITAL.search(_QUESTION.sub("", reply.raw[:LONGEST_ANSWER]))
    return bool(names or asked & later.terms_in(statements)) or any(character.isdigit() for character in statements)


def _repeats(later: Exchange, earlier: Exchange, threshold: float) -> bool:
    if later.words == earlier.words:
        return bool(later.words) or later.reply.raw == earlier.reply.raw
    kept = len(later.terms & earlier.terms)
    if not kept or kept < LEAST_RETAINED * len(earlier.terms):
        return False
    # A question for one thing ("which day?") is asked again however much politeness is added to it.
    is_padded = len(later.terms) <= PADDED_LENGTH and earlier.terms <= later.terms and "?" in earlier.reply.raw
    if kept < threshold * len(later.terms) and not (is_padded and earlier.terms <= later.things_asked_for):
        return False
    return not _moves_on(later, earlier)


def _moves_on(later: Exchange, earlier: Exchange) -> bool:
    """Whether the few words that differ are the ones that matter."""
    new = later.terms - earlier.terms
    names = Text(" ".join(_MID_SENTENCE_CAPITAL.findall(later.reply.raw)), later.reply.language)
    counts = {thing: count for count, thing in _COUNTED.findall(earlier.reply.folded)}
    recounted = {thing: count for count, thing in _COUNTED.findall(later.reply.folded)}
    return bool(
        any(character.isdigit() for term in new for character in term)
        or any(counts.get(thing, count) != count for thing, count in recounted.items())
        or new & later.terms_in(f"{later.prompt.folded} {names.folded}")
        or ("?" in later.reply.raw and new & later.terms_in(" ".join(later.reply.language.words("loop.asked_for"))))
        or _asks_for_another_thing(later, earlier, new)
        or later.says("loop.turning_words") - earlier.says("loop.turning_words")
        or (earlier.says("loop.negations") ^ later.says("loop.negations") and later.prompt.find("loop.corrections"))
    )


def _asks_for_another_thing(later: Exchange, earlier: Exchange, new: set[str]) -> bool:
    """Whether "which size of pizza?" follows "which flavour of pizza?"."""
    if not new or not earlier.terms - later.terms:
        return False
    shares_only_the_subject = len(later.terms & earlier.terms) == 1 and "?" in later.reply.raw
    return shares_only_the_subject or bool(later.things_asked_for & new)


GUARD = Guard(
    name=NAME,
    title=_("Repeated replies"),
    summary=_("Calls a person when the bot keeps saying or asking the same thing."),
    check=check,
    wordings={
        "repeated_reply": Wording(_("The bot repeated what it had already said.")),
        "stuck_in_loop": Wording(
            _("The bot was about to say the same thing %(times)s times in a row."), "You are repeating yourself."
        ),
    },
)
