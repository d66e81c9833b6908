"""Verifies a model's edits to a scenario's instructions."""

import re
from collections import Counter

from django.conf import settings

from scenarios.tools.catalogue import all_tools
from workbench.drafting.sentences import edit_sentences, split_sentences
from workbench.drafting.verification import numbers_in, verify_instructions
from workbench.drafting.wording import has_negation, stated_roots, subject_roots, term_roots
from workbench.improvements.proposals.material import Material
from workbench.improvements.proposals.notes import Note, NoteKind
from workbench.improvements.proposals.staff_answers import StaffAnswer, find_doubts

_MOST_EDITS_FOR_A_CAUSE = 3
_MOST_EDITS_FOR_A_WISH = 8
_LONGEST_EDIT = 600


def verify_edits(edits: list[tuple[int, str]], material: Material, notes: list[Note]) -> str:
    """The instructions with the edits that pass. A sentence stays as it was unless all that replaces it passes."""
    assert material.scenario is not None
    instructions, sentences = material.scenario.instructions, dict(enumerate(material.instruction_sentences, start=1))
    edits = [(number, text) for number, text in edits if text != sentences.get(number, "") and number <= len(sentences)]
    most = _MOST_EDITS_FOR_A_CAUSE if material.cause else _MOST_EDITS_FOR_A_WISH
    if len(edits) > most or any(len(text) > _LONGEST_EDIT + len(sentences.get(number, "")) for number, text in edits):
        notes.append(Note(NoteKind.TOO_MUCH))
        return instructions
    replacements, added = {}, []
    for number, text in edits:
        old = sentences.get(number, "")
        if old and material.cause and not _is_about_the_cause(old, material):
            notes.append(Note(NoteKind.UNRELATED, old))
        elif material.personal.found_in(text):
            notes.append(Note(NoteKind.PERSONAL))
        elif text and not _is_from_staff(text, old, material):
            notes.append(Note(NoteKind.NOT_FROM_STAFF, text))
        else:
            notes += _warnings(old, text, material)
            if old:
                replacements[number - 1] = text
            else:
                added.append(text)
    edited = edit_sentences(instructions, replacements, " ".join(added))
    if not edited or len(edited) > settings.MAX_INSTRUCTION_CHARACTERS:
        notes.append(Note(NoteKind.TOO_MUCH))
        return instructions
    return edited


def _is_about_the_cause(sentence: str, material: Material) -> bool:
    """One customer's words are never enough, and a prohibition needs staff to have spoken of its subject."""
    language, answers = material.language, material.answers
    roots = subject_roots(sentence, language)
    answered = Counter(root for answer in answers for root in subject_roots(answer.text, language) & roots)
    raised = Counter(
        root
        for answer in answers
        for root in subject_roots(f"{answer.case.asked} {answer.case.bot_said}", language) & roots
    )
    if has_negation(sentence, language):
        return any(count > 1 or raised[root] for root, count in answered.items())
    is_widely_raised = any(count > max(len(answers) / 2, 1) for count in raised.values())
    return bool(answered) or is_widely_raised or any(_takes_back(answer, sentence, language) for answer in answers)


def _takes_back(answer: StaffAnswer, sentence: str, language: str) -> bool:
    """Whether the bot made an offer that the sentence has, and staff answered without it or denied it."""
    offered = _terms(sentence, language) & _terms(answer.case.bot_said, language)
    affirmed = " ".join(one for one in answer.sentences if not has_negation(one, language))
    return bool(answer.case.staff_said and offered - _terms(affirmed, language))


def _terms(text: str, language: str) -> set[str]:
    return term_roots(text, language) | set(re.findall(r"(\d+) ?%", text))


def _is_from_staff(text: str, old: str, material: Material) -> bool:
    assert material.scenario is not None
    language, scenario = material.language, material.scenario
    # For a cause, the rest of the instructions is no source: a prohibition there has the words to order its opposite.
    written = [old, *material.staff_sentences] if material.cause else [material.wish, *material.instruction_sentences]
    source = "\n".join(written)
    absent = [tool.name for tool in all_tools() if tool.name not in scenario.tools and "_" in tool.name]
    if verify_instructions(text, source=source, language=language, absent_tools=absent).removed:
        return False
    forbidden = {root for root, is_denied in stated_roots(text, language) if is_denied} & term_roots(text, language)
    return material.cause is None or subject_roots(text, language) - forbidden <= subject_roots(source, language)


def _warnings(old: str, text: str, material: Material) -> list[Note]:
    """For a limit that goes, and for doubtful answers of staff that the new text draws on."""
    language = material.language
    new_roots, new_numbers = (
        subject_roots(text, language) - subject_roots(old, language),
        numbers_in(text) - numbers_in(old),
    )
    drawn_on = [
        sentence
        for sentence in material.staff_sentences
        if new_numbers & numbers_in(sentence) or new_roots & subject_roots(sentence, language)
    ]
    is_limit_removed = has_negation(old, language) and old not in split_sentences(text)
    return [*[Note(NoteKind.LIMIT_REMOVED, old)] * is_limit_removed, *find_doubts(drawn_on, material.answers, language)]
