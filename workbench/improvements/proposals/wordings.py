"""Verifies what stands for customers' messages in a proposal: questions, phrasings, examples and keywords."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from scenarios.knowledge.questions import looks_like_question
from scenarios.routing.keywords import KeywordIndex, Trigger
from scenarios.text.words import words
from workbench.drafting.sentences import split_sentences
from workbench.drafting.verification import adds_a_number, adds_a_value
from workbench.drafting.wording import is_an_order, subject_roots, term_roots
from workbench.improvements.proposals.material import Material
from workbench.improvements.proposals.notes import Note, NoteKind
from workbench.triggers.answer_parser import is_valid_keyword
from workbench.triggers.vocabulary import is_everyday, new_keywords

_LONGEST = 150
_MOST_KEYWORDS = 5
_MOST_NEW_WORDS_IN_A_QUESTION = 5
_LINK_OR_MARKUP = re.compile(r"[@{}<>_\ufffd]|://|\w\.[^\W\d]{2}")


def verify_wordings(offered: Iterable[str], material: Material, source: str, notes: list[Note]) -> list[str]:
    """Phrasings or examples. They only find things: no agent or customer reads them."""
    kept = []
    for text in offered:
        if material.personal.found_in(text):
            notes.append(Note(NoteKind.PERSONAL))
        elif _is_plain(text, source):
            kept.append(text)
        else:
            notes.append(Note(NoteKind.NOT_FROM_STAFF, text[:_LONGEST]))
    return kept


def common_customer_wordings(material: Material, source: str) -> list[str]:
    """The customers' own questions, where each word is in `source` or another's question, and so identifies nobody."""
    roots = [subject_roots(question, material.language) for question in material.customer_questions]
    uses = Counter(root for each in roots for root in each)
    known = subject_roots(source, material.language) | {root for root, count in uses.items() if count > 1}
    pairs = zip(material.customer_questions, roots, strict=True)
    return [question for question, its in pairs if its and its <= known and _is_plain(question, "")]


def choose_question(offered: Sequence[str], material: Material, answer: str) -> str:
    """The first that only asks. Agents read an article's question, and the guards take it as evidence."""
    language, source = material.language, "\n".join([answer, *material.staff_sentences])
    discussed = subject_roots("\n".join([source, *material.customer_questions]), language)
    for text in [*offered, *material.customer_questions]:
        roots = subject_roots(text, language)
        new_roots = roots - subject_roots(source, language)
        if (
            _is_plain(text, answer)
            and not re.search(r"[.!?;:] ", text)
            and (roots & discussed or not roots)
            and looks_like_question(text, language)
            and not is_an_order(text, language)
            and len(new_roots) <= _MOST_NEW_WORDS_IN_A_QUESTION
            and term_roots(text, language) <= term_roots(source, language)
            and not material.personal.found_in(text)
            and not adds_a_value(f"{text.rstrip('?')}?", source, language)
        ):
            return text
    return split_sentences(answer)[0][:_LONGEST]


def verify_keywords(offered: Iterable[str], material: Material, notes: list[Note]) -> list[str]:
    """A keyword beats every example, so one customer's word is not enough to make one."""
    assert material.scenario is not None
    language, scenario = material.language, material.scenario
    others = material.inbox.all_scenarios().exclude(pk=scenario.pk)
    elsewhere = [text for other in others for text in (*other.keywords, *other.examples)]
    own = "\n".join([scenario.name, scenario.instructions, *scenario.examples, *material.staff_sentences])
    kept = []
    for keyword in verify_wordings(offered, material, material.wish, notes):
        finds = KeywordIndex([Trigger("", [keyword])], language).find
        is_vouched_for = (
            material.cause is None or finds(own) or sum(map(bool, map(finds, material.customer_questions))) > 1
        )
        is_narrow = is_valid_keyword(keyword) and not is_everyday(keyword, language) and not any(map(finds, elsewhere))
        if is_vouched_for and is_narrow:
            kept.append(keyword)
        else:
            notes.append(Note(NoteKind.TOO_WIDE, keyword))
    return new_keywords(kept, scenario.keywords, language, most=_MOST_KEYWORDS)


def _is_plain(text: str, source: str) -> bool:
    return (
        bool(words(text))
        and len(text) <= _LONGEST
        and not (_LINK_OR_MARKUP.search(text) or adds_a_number(text, source))
    )
