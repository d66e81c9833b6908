"""Parse the actions that a text claims have been done: "your table is booked"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from guardrails.languages import Language
from guardrails.statements.clauses import Clause, language_for, sentences_of, words_in
from guardrails.statements.lexicon import Lexicon, PhraseMatch, Tags, plain
from guardrails.text import Span, Text

# Verbs that take their meaning from their object: "payment confirmed", "booking made".
VAGUE = frozenset({"confirm", "complete", "create", "receive", "approve"})
# What a vague verb does to each object. The first that is present decides.
ACTION_TYPES_BY_OBJECT = {
    "a_cancellation": "cancel",
    "a_refund": "refund",
    "a_change": "change",
    "an_exchange": "exchange",
    "a_payment": "pay",
    "a_booking": "book",
    "an_order": "order",
    "a_dispatch": "send",
    "a_record": "register",
    "a_document": "issue",
}
OBJECTS = frozenset({*ACTION_TYPES_BY_OBJECT, "an_address", "a_contact", "a_confirmation", "a_reminder"})
_LIST_ITEM = re.compile(r" {0,8}(?:[-•*]|\d{1,2}[.)]) ")
_FINITE = frozenset({"did", "done", "we_did", "it_did", "just"})  # A text with none of these claims nothing.
_UNREAL = frozenset({"not", "future", "if", "doubt", "reported"})


@dataclass(frozen=True, slots=True)
class Action:
    type: str
    objects: frozenset[str]
    span: Span
    is_final: bool  # It says "confirmed", which something still pending is not.
    is_own: bool  # The writer says that they did it.


@cache
def action_lexicon(language: Language) -> Lexicon:
    """The lexicon of actions. Each verb is given as a stem, and takes every ending of the language."""
    verbs, endings = language.entries["actions.verbs"], language.entries["actions.endings"]

    def spelled(stems: str, suffixes: str) -> str:
        return " ".join(
            f"={stem}{suffix[1:]}" if suffix[0] == "=" else stem + suffix.strip("-")
            for stem in stems.split()
            for suffix in suffixes.split()
        )

    by_type = {action_type: spelled(stems, " ".join(endings.values())) for action_type, stems in verbs.items()}
    by_form = {form: spelled(" ".join(verbs.values()), suffixes) for form, suffixes in endings.items()}
    tables = [language.entries[key] for key in ("grammar.words", "actions.cues", "actions.objects")]
    irregular = [dict.fromkeys(tags.split("_"), words) for tags, words in language.entries["actions.irregular"].items()]
    return Lexicon([by_type, by_form, *irregular, *tables])


def action_type_of(tags: frozenset[str], language: Language) -> str:
    return next((action_type for action_type in language.entries["actions.verbs"] if action_type in tags), "")


def find_actions(text: Text) -> Iterator[Action]:
    tags = map(action_lexicon(text.language).tags_opened_by, text.extract(words_in))
    if all(map(_FINITE.isdisjoint, tags)):
        return
    language = language_for(text, action_lexicon)
    sentences = list(sentences_of(text, action_lexicon(language)))
    # While it asks for a confirmation, "your table is booked for two" only reads the request back.
    reads_back = any("read_back" in clause.tags for sentence in sentences for clause in sentence)
    for sentence in _without_listed_conditions(sentences, text):
        is_supposed = reads_back
        earlier: Clause | None = None
        is_opening, subject = True, frozenset[str]()
        for clause in sentence:
            is_supposed = is_supposed or clause.starts_with("if", "general")
            is_general = is_supposed or bool(clause.tags & {"general", "if"})
            if earlier and _stays_unreal(clause, earlier):
                continue
            earlier = clause
            has_verb = clause.tags & {"was", "is", "i_have", "did", "we_did", "it_did", "just", "left"}
            # Further on, a lone participle describes something: "R$ 90, paid on arrival".
            may_claim = (has_verb or is_opening or clause.tags & OBJECTS) and "aside" not in clause.tags
            subject = clause.tags & OBJECTS or subject  # "Your booking, for Friday, is confirmed."
            actions = list(_actions_in(clause, subject, text, language, is_general)) if may_claim else []
            is_opening = bool(actions) or (is_opening and len(clause.words) <= 2)
            yield from actions if not clause.is_question else ()


def _without_listed_conditions(sentences: list[list[Clause]], text: Text) -> Iterator[list[Clause]]:
    """Skip the items under "you may cancel if:", which are conditions however they are worded."""
    is_listing = False
    for sentence in sentences:
        start, end = sentence[0].span[0], sentence[-1].span[1]
        is_item = _LIST_ITEM.match(text.raw, text.line_at(start)[0]) is not None
        if not (is_listing and is_item):
            yield sentence
            opens_a_list = text.folded[end : end + 4].lstrip().startswith(":")
            is_listing = opens_a_list and any(clause.tags & {"if", "conditions"} for clause in sentence)


def _stays_unreal(clause: Clause, earlier: Clause) -> bool:
    """Whether a clause goes on with a future or a condition: "it will be confirmed and sent"."""
    if not clause.starts_with("and"):
        return False
    has_own_verb = clause.tags & {"was", "is", "i_have", "did"}
    return "if" in earlier.tags or (not has_own_verb and bool(earlier.tags & (_UNREAL | {"habit"})))


def _actions_in(clause: Clause, subject: Tags, text: Text, language: Language, is_general: bool) -> Iterator[Action]:
    before: set[str] = set()
    for index, match in enumerate(clause.matches):
        verb = action_type_of(match.tags, language)
        voice = verb and not before & _UNREAL and _voice(clause, index, before, language, is_general)
        if voice and (action_type := _resolved(verb, clause, match, text, language, subject)):
            is_final = verb in ("confirm", "approve", "receive")
            yield Action(action_type, clause.tags & OBJECTS, clause.span, is_final, voice == "own")
            return
        before |= match.tags


def _voice(clause: Clause, index: int, before: set[str], language: Language, is_general: bool) -> str:
    """Whether the verb tells of the writer's "own" act, of a "state" that was reached, or of neither."""
    match = clause.matches[index]
    lead, following = _lead(clause, index), _following(clause, index)
    if "that" in following:
        return ""
    if "did" in match.tags or ("base" in match.tags and "just" in lead) or ("done" in match.tags and "i_have" in lead):
        return "own"
    if "we_did" in match.tags and not is_general:
        if match.tags & {"change", "move"} and "yours" in following:
            return "own"
        # "Agendamos" is also the present tense, so it takes an "already" or a particular object.
        is_particular = following & {"yours", "the"} and match.tags & {"book", "cancel", "receive", "confirm"}
        return "own" if "already" in before or is_particular else ""
    if "it_did" in match.tags and ("itself" in lead or "already" in before):
        return "state"
    if "done" not in match.tags or "relative" in before:
        return ""
    if "left" in before:
        return "own"
    others = [word for word in clause.unmatched(match.first) if plain(word) not in language.words("words.common")]
    if "was" in lead:
        is_news = others and not before & {"yours", *OBJECTS} and match.tags & {"change", "move", "create", "switch"}
        return "" if is_news or clause.starts_with("general") else "state"  # "The menu was updated" is only news.
    if is_general:
        return ""
    is_someones = "yours" in before or before & OBJECTS
    if "book" in match.tags and (
        "those" in before - lead or ("timetable" in match.tags and not is_someones and "is" in lead)
    ):
        return ""
    if "is" in lead:
        # "That table is reserved" is about the table, and "bookings are confirmed by phone" about all of them.
        is_theirs = "yours" in before or "now" in lead or (not others and "those" not in before)
        return "state" if is_theirs or (before & OBJECTS and "plural" not in lead) else ""
    if clause.starts_with(*OBJECTS) and match.stop == len(clause.words) and not before & {"habit", "was", "is"}:
        return "state"  # "Table for two booked."
    is_headline = (
        clause.opener not in ("(", "|") and not others and not before & {"habit", "was", "is", "yours", "the", "those"}
    )
    return "state" if is_headline and (match.stop == len(clause.words) or "closing" in following) else ""


def _lead(clause: Clause, index: int) -> frozenset[str]:
    """The tags of the helping verb before the match, and of the adverbs between them."""
    tags: frozenset[str] = frozenset()
    position = clause.matches[index].first
    for match in reversed(clause.matches[:index]):
        if match.stop != position:
            break
        tags, position = tags | match.tags, match.first
        if match.tags.isdisjoint({"adverb", "already", "now"}):
            break
    return tags


def _following(clause: Clause, index: int) -> frozenset[str]:
    after = clause.matches[index + 1 : index + 2]
    return after[0].tags if after and after[0].first == clause.matches[index].stop else frozenset()


def _resolved(verb: str, clause: Clause, match: PhraseMatch, text: Text, language: Language, carried: Tags) -> str:
    if verb == "send" and "colleagues" in clause.tags:
        return ""  # Calling a person is the hand-off guard's business.
    if "in_chat" in clause.tags and verb not in ("book", "cancel"):
        return ""
    if verb not in VAGUE:
        # "Added" and "registered" are also said of taking notes.
        needs_object = verb in ("register", "add", "remove", "issue", "exchange") and "enrols" not in match.tags
        return verb if clause.tags & OBJECTS or not needs_object else ""
    subject = [other for other in clause.matches if other.first < match.first and other.tags & OBJECTS]
    named = next(iter(subject or [other for other in clause.matches if other.tags & OBJECTS]), None)
    if named is None:
        is_bare = verb in ("confirm", "complete") and all(
            plain(word) in language.words("words.common") for word in clause.unmatched(match.first)
        )
        return (_action_type_for(carried) or _requested(text.preceding)) if is_bare and "did" not in match.tags else ""
    # English puts the head noun last: "booking cancellation".
    tags = frozenset().union(*(other.tags for other in clause.matches if named.first <= other.first <= named.stop))
    action_type = _action_type_for(tags)
    return "" if verb == "receive" and action_type != "pay" else action_type


def _action_type_for(objects: frozenset[str]) -> str:
    return next((action_type for noun, action_type in ACTION_TYPES_BY_OBJECT.items() if noun in objects), "")


def _requested(question: Text) -> str:
    """The type of action that the customer asked for, which is what a bare "Done!" claims."""
    for match in action_lexicon(question.language).matches(question.extract(words_in)):
        verb = action_type_of(match.tags, question.language)
        if verb in ("book", "cancel", "refund") and match.tags & {"base", "imperative"} and not match.tags & OBJECTS:
            return verb
    return ""
