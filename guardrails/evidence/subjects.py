"""Tell when a value is in the evidence, but as something else: another column, another day or another subject."""

from functools import cache

from guardrails.evidence.index import Evidence
from guardrails.evidence.passage import Fact, Mismatch
from guardrails.evidence.price_lists import subject_words
from guardrails.languages import all_languages
from guardrails.text import Span, Text
from guardrails.values.days import days_of
from guardrails.values.kinds import Claim
from guardrails.values.money import MONEY
from guardrails.values.named_days import find_named_days
from guardrails.values.times import TIME
from guardrails.values.value import spaced_key, values_in

OPPOSITES = (("check_in", "check_out"), ("opening", "closing"), ("departure", "arrival"))
MOST_RIVALS = 60


def mismatch_in_subject(reply: Text, claim: Claim, fact: Fact, evidence: Evidence) -> Mismatch | None:
    if claim.kind is TIME:
        return _opposite_column(reply, claim, fact) or _other_weekday(reply, claim, fact)
    if claim.kind is MONEY and not fact.passage.is_field:
        return _other_subject(reply, claim, fact) or _priced_elsewhere(reply, claim, fact, evidence)
    return None


def _key_text(fact: Fact) -> Text:
    label = fact.passage.label
    return Text(spaced_key(label.key) if label else "", fact.passage.language)


def _opposite_column(reply: Text, claim: Claim, fact: Fact) -> Mismatch | None:
    """A time given for the opposite column: the check-out as the check-in."""
    if not reply.before(claim.value.start, "columns.any"):
        return None
    for pair in OPPOSITES:
        for said, opposite in (pair, pair[::-1]):
            if not (lead := reply.before(claim.value.start, f"columns.{said}")):
                continue
            subject, text = reply.raw[slice(*lead.span(1))], fact.passage.text
            if stated := text.before(fact.value.start, f"columns.{opposite}"):
                return Mismatch(text.raw[slice(*stated.span(1))], subject)
            key = _key_text(fact)
            if len(text.extract(TIME.find)) <= 1 and _names(key, opposite) and not _names(key, said):
                return Mismatch(key.raw, subject)
    return None


def _names(key: Text, column: str) -> bool:
    return any(language.anywhere(f"columns.{column}").search(key.folded) for language in all_languages().values())


def _other_weekday(reply: Text, claim: Claim, fact: Fact) -> Mismatch | None:
    """A time given for another weekday: Monday's hours for Sunday."""
    said, said_name = _weekdays_of(reply, claim.value.start)
    if not said:
        return None
    stated, stated_name = _weekdays_of(fact.passage.text, fact.value.start)
    if not stated:
        key = _key_text(fact)
        stated, stated_name = _weekdays_in(key, key.whole)
    return Mismatch(stated_name, said_name) if stated and said.isdisjoint(stated) else None


def _weekdays_of(text: Text, position: int) -> tuple[set[int], str]:
    """The days that a time is given for: those of its sentence, or of its part between semicolons."""
    start, end = text.sentence_at(position)
    if text.find("columns.exceptions", (start, end)):
        return set(), ""
    following = text.folded.find(";", position, end)
    start = max(start, text.folded.rfind(";", start, position))
    return _weekdays_in(text, (start, end if following < 0 else following))


def _weekdays_in(text: Text, span: Span) -> tuple[set[int], str]:
    values = values_in(text, find_named_days, span)
    weekdays = [day.weekday for value in values for day in days_of(value)]
    if not values or None in weekdays:
        return set(), ""
    return {day for day in weekdays if day is not None}, text.raw[values[0].start : values[0].end]


@cache
def _subject_of_word() -> dict[str, str]:
    return {
        word: key
        for language in all_languages().values()
        for key in language.entries
        if key.startswith("subjects.")
        for word in language.words(key)
    }


def _subjects(text: Text, span: Span) -> dict[str, str]:
    known = _subject_of_word()
    return {known[word]: word for word in text.words_in(span) if word in known}


def _other_subject(reply: Text, claim: Claim, fact: Fact) -> Mismatch | None:
    """A price given for another subject: the room's as the parking's."""
    said = _subjects(reply, (reply.clause_at(claim.value.start)[0], claim.value.start))
    if not said:
        return None
    text = fact.passage.text
    stated = _subjects(text, text.sentence_at(fact.value.start))
    if not stated or stated.keys() & _subjects(reply, reply.sentence_at(claim.value.start)):
        return None
    # What follows "with" is thrown in, and is not what has the price.
    if reply.find("columns.extras", reply.clause_at(claim.value.start)):
        return None
    return Mismatch(next(iter(stated.values())), next(iter(said.values())))


def _priced_elsewhere(reply: Text, claim: Claim, fact: Fact, evidence: Evidence) -> Mismatch | None:
    """A price from a sentence with no word of the reply, while another sentence prices what the reply names."""
    said = subject_words(reply, (reply.clause_at(claim.value.start)[0], claim.value.start))
    text, row = fact.passage.text, fact.passage.row
    stated = subject_words(text, text.sentence_at(fact.value.start)) if said else set()
    if not stated or not stated.isdisjoint(subject_words(reply, reply.line_at(claim.value.start))):
        return None
    title = Text(" ".join([_key_text(fact).raw, *(row.names[:1] if row else ())]), text.language)
    asked = subject_words(reply.preceding)
    if not stated.isdisjoint(asked) or (title.raw not in text.raw and said & subject_words(title)):
        return None
    for rival in evidence.facts(MONEY)[:MOST_RIVALS]:
        other = rival.passage.text
        lead = other.clause_at(rival.value.start)[0], rival.value.start
        if not rival.value.agrees_with(claim.value) and said <= subject_words(other, lead):
            owner = text.raw[text.sentence_at(fact.value.start)[0] : fact.value.end]
            return Mismatch(owner.strip()[-80:], other.raw[slice(*lead)].strip())
    return None
