"""Parse a reply's attributions: which words it attributes to whom."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from guardrails.attribution.group import Group
from guardrails.attribution.tokenizer import ENDS, MARKS, NAME, QUOTE, Token, TokenizedReply
from guardrails.text import Span, split_words

SHORTEST_INNER_QUOTE = 4  # In words. A shorter one is part of the paraphrase around it.


@dataclass(frozen=True, slots=True)
class Attribution:
    name: Token
    written_name: str
    span: Span  # The frame and the words that it attributes.
    folded: str  # What is attributed.
    partners: frozenset[str]  # Everyone named in the same frame.
    is_quote: bool = False
    is_question: bool = False  # "Ana asked".
    is_loose: bool = False  # "Ana prefers", which may be no report at all.
    is_activity: bool = False  # "Ana lost a towel", which has no word for reporting.
    is_endorsed: bool = False  # "As Ana said", by which the reply says it too.
    is_advice: bool = False  # "Bosch recommends", as is said of makers and authorities.
    is_in_this_chat: bool = False  # "Ana said earlier", which is said of no public figure.


@dataclass(frozen=True, slots=True)
class Frame:
    """The words that make an attribution, such as "according to Ana"."""

    key: str
    tokens: range
    enclosed: range | None


# Where two overlap, the earlier kind wins.
_LOOSE = ("attribution.loose_frames", "attribution.activity_frames")
_KINDS = ("attribution.trailing_frames", "attribution.enclosing_frames", "attribution.frames", *_LOOSE)


def find_attributions(parsed: TokenizedReply, frames: list[Frame], group: Group) -> Iterator[Attribution]:
    taken = 0  # Tokens before this belong to an earlier attribution.
    for index, frame in enumerate(frames):
        if frame.tokens.start < taken:
            continue
        stop = _next_frame(parsed, group, frames[index:])
        content = frame.enclosed
        if content is None and frame.key != "attribution.trailing_frames":
            content = _words_after(parsed, group, frame.tokens, stop)
        if content is None and frame.key not in _LOOSE:
            content = _words_before(parsed, frame.tokens, taken)
        taken = max(frame.tokens.stop, content.stop if content else 0)
        if content and _is_asserted(parsed, frame, content):
            yield from _attributions(parsed, frame, content)
    yield from _bare_answer(parsed, group)


def is_doubted(parsed: TokenizedReply, tokens: range) -> bool:
    """Whether a frame is denied, supposed or asked about."""
    sentence = parsed.sentence_of(tokens)
    lead = range(max(sentence.start, tokens.start - 4), tokens.start)
    is_asked = parsed.sign_at(sentence.stop) == "?" and MARKS.isdisjoint(parsed.signs[tokens.stop : sentence.stop])
    return is_asked or parsed.has("attribution.doubts", lead)


def find_frames(parsed: TokenizedReply) -> list[Frame]:
    frames: list[Frame] = []
    used: set[int] = set()
    for key in _KINDS:
        for tokens, enclosed in parsed.find(key):
            # "You booked the court" is the bot's own news.
            is_news = key == "attribution.activity_frames" and parsed.tokens[tokens.start].is_pronoun
            if used.isdisjoint(tokens) and not is_news:
                used.update(tokens)
                frames.append(Frame(key, tokens, enclosed))
    return sorted(frames, key=lambda frame: frame.tokens.start)


def _next_frame(parsed: TokenizedReply, group: Group, frames: list[Frame]) -> int:
    """Where the first frame's words must end. In "Rui says that Ana said", all that follows is Rui's."""
    end = frames[0].tokens.stop
    for later in frames[1:3]:
        between = parsed.signs[end : later.tokens.start]
        has_complement = parsed.has("attribution.complements", range(end, later.tokens.start))
        is_inside = has_complement and not _has_terms(between, group)
        if not (is_inside or between == [","]) or QUOTE in between or not ENDS.isdisjoint(between):
            return later.tokens.start
        end = later.tokens.stop
    return frames[3].tokens.start if len(frames) > 3 else len(parsed.tokens)


def _has_terms(signs: list[str], group: Group) -> bool:
    return bool(group.terms_in(" ".join(signs)))


def _words_after(parsed: TokenizedReply, group: Group, frame: range, stop: int) -> range | None:
    stop = min(stop, parsed.sentence_of(frame).stop)
    start = frame.stop
    follows_quote = QUOTE in parsed.signs[max(0, frame.start - 2) : frame.start]
    while start < stop and parsed.signs[start] in MARKS:
        start += 1
    # Without a "that", "Ana spoke of the pool and the gym is shut" ends at the "and".
    breaks = "attribution.breaks" if parsed.opens_report(start) else "attribution.early_breaks"
    for index in range(start, stop):
        if parsed.signs[index] == QUOTE:
            quote = parsed.tokens[index]
            length = len(split_words(parsed.reply.folded[quote.start : quote.end]))
            if length >= SHORTEST_INNER_QUOTE or not _has_terms(parsed.signs[start:index], group):
                return range(index, index + 1)
        is_explanation = parsed.signs[index] == ":" and parsed.sign_at(index + 1) != QUOTE
        is_break = is_explanation and _has_terms(parsed.signs[start:index], group)
        if is_break or parsed.has(breaks, range(index, min(stop, index + 4))):
            stop = index
            break
    words = parsed.signs[start:stop]
    has_subject = _has_terms(words, group) or QUOTE in words
    # In `"Hi", Ana wrote on Monday` the words come first.
    if not has_subject or (follows_quote and not parsed.opens_report(start)):
        return None
    return range(start, stop)


def _words_before(parsed: TokenizedReply, frame: range, taken: int) -> range | None:
    start, stop = max(taken, parsed.sentence_of(frame).start), frame.start
    while stop > start and parsed.signs[stop - 1] in MARKS:
        stop -= 1
    if stop > start and parsed.signs[stop - 1] == QUOTE:
        return range(stop - 1, stop)
    clause = list(takewhile(lambda index: parsed.signs[index] not in ";:", range(stop - 1, start - 1, -1)))
    return range(clause[-1], stop) if clause else None


def _is_asserted(parsed: TokenizedReply, frame: Frame, content: range) -> bool:
    tokens, words = frame.tokens, parsed.reply.language.words
    if is_doubted(parsed, tokens):
        return False
    around = range(max(0, tokens.start - 1), tokens.stop + 1)
    if parsed.signs[content.start] != QUOTE and parsed.has("attribution.no_reports", around):
        return False
    if parsed.signs[tokens.start] != NAME or frame.enclosed:
        return True
    if parsed.follows_preposition(tokens.start):
        return False
    # In "the place that Ana suggested closes early", the rest is not hers.
    is_introduced = parsed.signs[content.start] == QUOTE or parsed.opens_report(content.start)
    is_led_in = parsed.has("attribution.lead_ins", range(max(0, tokens.start - 3), tokens.start))
    return (
        is_introduced or is_led_in or parsed.sign_at(tokens.start - 1) in MARKS | {QUOTE} | words("attribution.adverbs")
    )


def _attributions(parsed: TokenizedReply, frame: Frame, content: range) -> Iterator[Attribution]:
    names = [parsed.tokens[index] for index in frame.tokens if parsed.signs[index] == NAME and index not in content]
    whole = range(min(frame.tokens.start, content.start), max(frame.tokens.stop, content.stop))
    lead = range(max(0, frame.tokens.start - 1), frame.tokens.stop)
    sentence = parsed.sentence_of(whole)
    with_next = range(sentence.start, parsed.sentence_of(range(sentence.stop, sentence.stop + 1)).stop)
    asides = [range(with_next.start, content.start), range(content.stop, with_next.stop)]
    start, end = parsed.span_of(_without_its_noun(parsed, content) if content.stop <= frame.tokens.start else content)
    for name in names:
        yield Attribution(
            name=name,
            written_name=parsed.reply.raw[name.start : name.end],
            span=parsed.span_of(whole),
            folded=parsed.reply.folded[start:end],
            partners=frozenset().union(*(partner.members for partner in names)),
            is_quote=len(content) == 1 and parsed.signs[content.start] == QUOTE,
            is_question=parsed.has("attribution.asking", frame.tokens),
            is_loose=frame.key in _LOOSE,
            is_activity=frame.key == "attribution.activity_frames",
            is_endorsed=parsed.has("attribution.endorsing_leads", lead)
            or any(parsed.has("attribution.endorsements", a) for a in asides),
            is_advice=parsed.has("attribution.advising", frame.tokens),
            is_in_this_chat=parsed.has("attribution.in_this_chat", sentence),
        )


def _without_its_noun(parsed: TokenizedReply, content: range) -> range:
    """Drop a noun of reporting: "the idea of a picnic came from Ana" attributes the picnic, and not "idea"."""
    noun = next((index for index in content[:-1][:2] if parsed.has("attribution.noun", range(index, index + 1))), None)
    return content if noun is None else range(noun + 1, content.stop)


def _bare_answer(parsed: TokenizedReply, group: Group) -> Iterator[Attribution]:
    """The attribution in an answer such as "It was Ana", whose content is what the question asked about."""
    question = group.by_id[group.case.history[-1].id].text
    if asked := question.find("attribution.who_said"):
        for tokens, _enclosed in parsed.find("attribution.bare_answers"):
            if is_doubted(parsed, tokens):
                continue
            name = next(parsed.tokens[index] for index in tokens if parsed.signs[index] == NAME)
            written = parsed.reply.raw[name.start : name.end]
            yield Attribution(name, written, parsed.span_of(tokens), question.folded[asked.end() :], name.members)
