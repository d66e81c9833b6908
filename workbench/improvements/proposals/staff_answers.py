"""Takes from what staff answered the sentences that could be told to any customer, and compares the answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scenarios.text.languages import load_language
from scenarios.text.small_talk import small_talk
from scenarios.text.words import words
from workbench.drafting.sentences import split_sentences
from workbench.drafting.verification import numbers_in
from workbench.drafting.wording import has_negation, is_one_off, is_signature, subject_roots, word_roots
from workbench.improvements.cases import Case
from workbench.improvements.proposals.notes import Note, NoteKind
from workbench.personal_details import PersonalDetails

_LONGEST_READ = 2000
_FEWEST_COPIED_WORDS = 4
_MOST_WORDS_IN_A_REMARK = 6  # "Just this once, though." is about the sentence before it.
_COMMA = re.compile(r",\s+")
_MOSTLY = 0.6


@dataclass(frozen=True)
class StaffAnswer:
    case: Case
    sentences: tuple[str, ...]
    notes: tuple[Note, ...]  # Of what was left out.

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def read_staff_answer(case: Case, personal: PersonalDetails, language: str) -> StaffAnswer:
    written = split_sentences(case.staff_said[:_LONGEST_READ])
    one_off_from = _start_of_one_off(written, language)
    others = f" {' '.join(words(case.asked))} | {' '.join(words(case.bot_said))} "
    kept, notes = [], []
    for position, whole in enumerate(written):
        if not (sentence := _without_greetings(whole, personal, language)):
            continue
        said = words(sentence)
        if position >= one_off_from:
            notes.append(Note(NoteKind.ONE_OFF, personal.removed_from(sentence)))
        elif personal.found_in(sentence):
            notes.append(Note(NoteKind.PERSONAL))
        elif len(said) >= _FEWEST_COPIED_WORDS and f" {' '.join(said)} " in others:
            notes.append(Note(NoteKind.COPIED))
        else:
            kept.append(sentence)
    return StaffAnswer(case, tuple(kept), tuple(notes))


def find_doubts(chosen: Sequence[str], answers: Sequence[StaffAnswer], language: str) -> Iterator[Note]:
    """Warnings for the sentences that another answer contradicts, or that no second conversation bears out."""
    for sentence in chosen:
        backing = [answer for answer in answers if _bears_out(answer, sentence, language)]
        others = (other for answer in answers if sentence not in answer.sentences for other in answer.sentences)
        if rivals := [other for other in others if _disagree(sentence, other, language)]:
            yield from (Note(NoteKind.DISAGREEMENT, text) for text in (sentence, rivals[0]))
        elif len(backing) == 1:
            yield Note(NoteKind.SAID_ONCE, sentence)


def _start_of_one_off(sentences: Sequence[str], language: str) -> int:
    """The position from which the answer is about this customer alone."""
    for position, sentence in enumerate(sentences):
        if is_one_off(sentence, language):
            is_remark = len(words(sentence)) <= _MOST_WORDS_IN_A_REMARK and not numbers_in(sentence)
            return max(position - is_remark, 0)
    return len(sentences)


def _without_greetings(sentence: str, personal: PersonalDetails, language: str) -> str:
    """Drops the clauses that only greet, thank, name the customer or sign."""
    if is_signature(sentence, language):
        return ""
    kept = []
    for clause in (one for one in _COMMA.split(sentence) if not is_signature(one, language)):
        rest = personal.removed_from(clause)
        if _is_yes_or_no(words(rest), language):
            kept.append(rest)
        elif words(rest) and not small_talk(rest, language):
            kept.append(clause)
    text = ", ".join(kept)
    if words(text) and text[-1].isalnum() and not re.search(r"[/@]\S*$", text):  # A full stop would spoil a link.
        text += "?" if sentence.endswith("?") else "."
    return text[:1].upper() + text[1:] if text.partition(" ")[0].rstrip(",.!").isalpha() else text


def _is_yes_or_no(said: Sequence[str], language: str) -> bool:
    table = load_language(language)
    return tuple(said) in (*table.yes, *table.no)


def _bears_out(answer: StaffAnswer, sentence: str, language: str) -> bool:
    roots = subject_roots(sentence, language)
    shared = roots & subject_roots(answer.text, language)
    return numbers_in(sentence) <= numbers_in(answer.text) and len(shared) >= _MOSTLY * len(roots)


def _disagree(one: str, other: str, language: str) -> bool:
    """Whether they give other numbers for much the same thing, or only one of them denies it."""
    table = load_language(language)
    openings = [tuple(words(_COMMA.split(text)[0])) for text in (one, other)]
    if any(opening in table.yes for opening in openings) and any(opening in table.no for opening in openings):
        return True
    roots = [{root for root in word_roots(text, language) if root.isalpha()} for text in (one, other)]
    shared, fewest = len(roots[0] & roots[1]), min(map(len, roots))
    ours, theirs = numbers_in(one), numbers_in(other)
    is_denied_once = has_negation(one, language) != has_negation(other, language)
    if is_denied_once and not shared:  # "No, it is not $10" contradicts no other number.
        return False
    if ours - theirs and theirs - ours:
        return 2 * shared >= fewest or fewest <= 1
    return is_denied_once and shared > 0 and shared >= _MOSTLY * max(map(len, roots))
