"""Find where a reply credits words to someone, and which words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from guardrails.attribution.group import Group
from guardrails.attribution.tokenizer import ENDS, MARKS, NAME, QUOTE, Outline, Token
from guardrails.text import Span, split_words

SHORTEST_INNER_QUOTE = 4  # In words. A shorter one is part of the paraphrase around it.


@dataclass(frozen=True, slots=True)
class Credit:
    name: Token
    written_name: str
    span: Span  # The frame and the words that it credits.
    folded: str  # What is credited.
    partners: frozenset[str]  # Everyone credited in the same breath.
    is_quote: bool = False
    is_question: bool = False  # "Ana asked".
    is_loose: bool = False  # "Ana prefers", which may be no report at all.
    is_a_doing: bool = False  # "Ana lost a towel", which has no word for reporting.
    is_endorsed: bool = False  # "As Ana said", by which the reply says it too.
    is_advice: bool = False  # "Bosch recommends", as is said of makers and authorities.
    is_placed_here: bool = False  # "Ana said earlier", which is said of no public figure.


@dataclass(frozen=True, slots=True)
class Frame:
    """The words that do the crediting, such as "according to Ana"."""

    key: str
    tokens: range
    enclosed: range | None


# Where two overlap, the earlier kind wins.
_LOOSE = ("credits.loose", "credits.doings")
_KINDS = ("credits.closing", "credits.enclosing", "credits.frames", *_LOOSE)


def find_credits(outline: Outline, frames: list[Frame], group: Group) -> Iterator[Credit]:
    taken = 0  # Tokens before this belong to an earlier credit.
    for index, frame in enumerate(frames):
        if frame.tokens.start < taken:
            continue
        stop = _next_frame(outline, group, frames[index:])
        content = frame.enclosed
        if content is None and frame.key != "credits.closing":
            content = _words_after(outline, group, frame.tokens, stop)
        if content is None and frame.key not in _LOOSE:
            content = _words_before(outline, frame.tokens, taken)
        taken = max(frame.tokens.stop, content.stop if content else 0)
        if content and _is_asserted(outline, frame, content):
            yield from _credits(outline, frame, content)
    yield from _bare_answer(outline, group)


def is_doubted(outline: Outline, tokens: range) -> bool:
    """Whether a frame is denied, supposed or asked about."""
    sentence = outline.sentence_of(tokens)
    lead = range(max(sentence.start, tokens.start - 4), tokens.start)
    is_asked = outline.sign_at(sentence.stop) == "?" and MARKS.isdisjoint(outline.signs[tokens.stop : sentence.stop])
    return is_asked or outline.has("credits.doubts", lead)


def find_frames(outline: Outline) -> list[Frame]:
    frames: list[Frame] = []
    used: set[int] = set()
    for key in _KINDS:
        for tokens, enclosed in outline.find(key):
            # "You booked the court" is the bot's own news.
            is_news = key == "credits.doings" and outline.tokens[tokens.start].is_pronoun
            if used.isdisjoint(tokens) and not is_news:
                used.update(tokens)
                frames.append(Frame(key, tokens, enclosed))
    return sorted(frames, key=lambda frame: frame.tokens.start)


def _next_frame(outline: Outline, group: Group, frames: list[Frame]) -> int:
    """Where the first frame's words must end. In "Rui says that Ana said", all that follows is Rui's."""
    end = frames[0].tokens.stop
    for later in frames[1:3]:
        between = outline.signs[end : later.tokens.start]
        is_inside = outline.has("credits.complements", range(end, later.tokens.start)) and not _has_ideas(
            between, group
        )
        if not (is_inside or between == [","]) or QUOTE in between or not ENDS.isdisjoint(between):
            return later.tokens.start
        end = later.tokens.stop
    return frames[3].tokens.start if len(frames) > 3 else len(outline.tokens)


def _has_ideas(signs: list[str], group: Group) -> bool:
    return bool(group.ideas_in(" ".join(signs)))


def _words_after(outline: Outline, group: Group, frame: range, stop: int) -> range | None:
    stop = min(stop, outline.sentence_of(frame).stop)
    start = frame.stop
    follows_quote = QUOTE in outline.signs[max(0, frame.start - 2) : frame.start]
    while start < stop and outline.signs[start] in MARKS:
        start += 1
    # Without a "that", "Ana spoke of the pool and the gym is shut" ends at the "and".
    breaks = "credits.breaks" if outline.has("credits.complements", range(start, start + 1)) else "credits.early_breaks"
    for index in range(start, stop):
        if outline.signs[index] == QUOTE:
            quote = outline.tokens[index]
            length = len(split_words(outline.reply.folded[quote.start : quote.end]))
            if length >= SHORTEST_INNER_QUOTE or not _has_ideas(outline.signs[start:index], group):
                return range(index, index + 1)
        is_explanation = outline.signs[index] == ":" and outline.sign_at(index + 1) != QUOTE
        is_break = is_explanation and _has_ideas(outline.signs[start:index], group)
        if is_break or outline.has(breaks, range(index, min(stop, index + 4))):
            stop = index
            break
    words = outline.signs[start:stop]
    has_subject = _has_ideas(words, group) or QUOTE in words
    # In `"Hi", Ana wrote on Monday` the words come first.
    if not has_subject or (follows_quote and not outline.has("credits.complements", range(start, start + 1))):
        return None
    return range(start, stop)


def _words_before(outline: Outline, frame: range, taken: int) -> range | None:
    start, stop = max(taken, outline.sentence_of(frame).start), frame.start
    while stop > start and outline.signs[stop - 1] in MARKS:
        stop -= 1
    if stop > start and outline.signs[stop - 1] == QUOTE:
        return range(stop - 1, stop)
    clause = list(takewhile(lambda index: outline.signs[index] not in ";:", range(stop - 1, start - 1, -1)))
    return range(clause[-1], stop) if clause else None


def _is_asserted(outline: Outline, frame: Frame, content: range) -> bool:
    tokens, words = frame.tokens, outline.reply.language.words
    if is_doubted(outline, tokens):
        return False
    around = range(max(0, tokens.start - 1), tokens.stop + 1)
    if outline.signs[content.start] != QUOTE and outline.has("credits.no_reports", around):
        return False
    if outline.signs[tokens.start] != NAME or frame.enclosed:
        return True
    previous = outline.sign_at(tokens.start - 1)
    if previous in words("credits.prepositions"):  # "The doctor of Ana said".
        return False
    # In "the place that Ana suggested closes early", the rest is not hers.
    is_introduced = outline.signs[content.start] == QUOTE or outline.has("credits.complements", content[:1])
    is_led_in = outline.has("credits.lead_ins", range(max(0, tokens.start - 3), tokens.start))
    return is_introduced or is_led_in or previous in MARKS | {QUOTE} | words("credits.adverbs")


def _credits(outline: Outline, frame: Frame, content: range) -> Iterator[Credit]:
    names = [outline.tokens[index] for index in frame.tokens if outline.signs[index] == NAME and index not in content]
    whole = range(min(frame.tokens.start, content.start), max(frame.tokens.stop, content.stop))
    lead = range(max(0, frame.tokens.start - 1), frame.tokens.stop)
    sentence = outline.sentence_of(whole)
    with_next = range(sentence.start, outline.sentence_of(range(sentence.stop, sentence.stop + 1)).stop)
    asides = [range(with_next.start, content.start), range(content.stop, with_next.stop)]
    start, end = outline.span_of(_without_its_noun(outline, content) if content.stop <= frame.tokens.start else content)
    for name in names:
        yield Credit(
            name=name,
            written_name=outline.reply.raw[name.start : name.end],
            span=outline.span_of(whole),
            folded=outline.reply.folded[start:end],
            partners=frozenset().union(*(partner.members for partner in names)),
            is_quote=len(content) == 1 and outline.signs[content.start] == QUOTE,
            is_question=outline.has("credits.asking", frame.tokens),
            is_loose=frame.key in _LOOSE,
            is_a_doing=frame.key == "credits.doings",
            is_endorsed=outline.has("credits.likewise", lead)
            or any(outline.has("credits.vouching", a) for a in asides),
            is_advice=outline.has("credits.advising", frame.tokens),
            is_placed_here=outline.has("credits.in_this_chat", sentence),
        )


def _without_its_noun(outline: Outline, content: range) -> range:
    """In "the idea of a picnic came from Ana", she is credited with the picnic and not with the word "idea"."""
    noun = next((index for index in content[:-1][:2] if outline.has("credits.noun", range(index, index + 1))), None)
    return content if noun is None else range(noun + 1, content.stop)


def _bare_answer(outline: Outline, group: Group) -> Iterator[Credit]:
    """An answer such as "It was Ana" credits her with what the question asked about."""
    question = group.by_id[group.case.history[-1].id].text
    if asked := question.find("credits.who_said"):
        for tokens, _enclosed in outline.find("credits.bare_answers"):
            if is_doubted(outline, tokens):
                continue
            name = next(outline.tokens[index] for index in tokens if outline.signs[index] == NAME)
            written = outline.reply.raw[name.start : name.end]
            yield Credit(name, written, outline.span_of(tokens), question.folded[asked.end() :], name.members)
