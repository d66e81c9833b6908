"""Finds a message's speech acts, clause by clause. The last clause that asks, or takes a request back, decides."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from scenarios.text.requests.grammar import Grammar, grammar_for
from scenarios.text.small_talk import small_talk

_READ_AT_EACH_END = 1500
_MOST_OPENERS = 8
_LINK = re.compile(r"https?://\S+")
_MENTION = re.compile(r"(?<!\w)@\S+")
_QUOTATION = re.compile(r'(?<=\w )["“«][^"“”«»\n]{1,200}["”»]')
_SENTENCE = re.compile(r"(?:[^.!?…\n]|\.(?=\w))+[.!?…\n]*")
_CLAUSE_END = re.compile(r"[,;:()¿¡\u2600-\U0001faff]| [-–—]+ ")
_QUESTION_MARKS = str.maketrans(dict.fromkeys("？❓❔", "?"))


class SpeechAct(Enum):
    ASKS = auto()  # A question.
    ORDERS = auto()  # An order, a wish or a search box's query.
    WITHDRAWS = auto()


REQUESTS = (SpeechAct.ASKS, SpeechAct.ORDERS)
_ANYWHERE = (("asks_anywhere", SpeechAct.ASKS), ("orders_anywhere", SpeechAct.ORDERS))


def is_request(text: str, language: str, *, names: Sequence[str] = ()) -> bool:
    """Whether the text, taken alone, asks a question or asks for something. `names` are the bot's."""
    return last_speech_act([text], language, names=names) in REQUESTS


def is_question(text: str, language: str) -> bool:
    """Narrower than a request: "turn right at the church" and "I want a blue one" are none."""
    return SpeechAct.ASKS in _acts([text], language, ())


def last_speech_act(texts: Sequence[str], language: str, *, names: Sequence[str] = ()) -> SpeechAct | None:
    return next(reversed(_acts(texts, language, names)), None)


def _acts(texts: Sequence[str], language: str, names: Sequence[str]) -> list[SpeechAct]:
    text = own_words("\n".join(texts))
    grammar = grammar_for(text, language)
    spelled_names = [name for name in map(grammar.spell, names) if name]
    acts = []
    for sentence in sentences_of(text):
        clauses = [_unaddressed(grammar.spell(part), spelled_names) for part in _CLAUSE_END.split(sentence)]
        if clauses := list(filter(None, clauses)):
            acts += _acts_of(clauses, grammar, has_question_mark="?" in sentence or "¿" in sentence)
    return acts


def own_words(text: str) -> str:
    """Less what is not the writer's own speech, and the middle of a very long text."""
    if len(text) > 2 * _READ_AT_EACH_END:
        text = f"{text[:_READ_AT_EACH_END]}\n{text[-_READ_AT_EACH_END:]}"
    text = _MENTION.sub(" ", _LINK.sub(" _link_ ", text))
    return _QUOTATION.sub(" _quotation_ ", text).translate(_QUESTION_MARKS)


def sentences_of(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def _unaddressed(clause: str, names: Sequence[str]) -> str:
    for name in names:
        clause = f"{clause} ".removeprefix(f"{name} ").strip()
    return clause


def _acts_of(clauses: list[str], grammar: Grammar, *, has_question_mark: bool) -> list[SpeechAct]:
    has_tag = len(clauses) > 1 and grammar.is_all("tag", clauses[-1])
    acts = [act for clause in clauses[: -1 if has_tag else None] if (act := _act_of_clause(clause, grammar))]
    if has_question_mark and _is_a_real_question(clauses, grammar):
        # "No need to search, right?" still takes it back, but "never mind, and the bus?" asks anew.
        is_taken_back = SpeechAct.WITHDRAWS in acts and (
            grammar.within("tag", clauses[-1]) or _act_of_clause(clauses[-1], grammar) == SpeechAct.WITHDRAWS
        )
        return [SpeechAct.WITHDRAWS if is_taken_back else SpeechAct.ASKS]
    if not acts and len(clauses) > 1 and any(grammar.is_all("please", clause) for clause in clauses):
        return [SpeechAct.ORDERS]
    return acts


def _is_a_real_question(clauses: list[str], grammar: Grammar) -> bool:
    whole = " ".join(clauses)
    if small_talk(whole, grammar.code) or any(grammar.is_all("rhetorical", one) for one in _stems(whole, grammar)):
        return False
    if grammar.is_all("rhetorical", clauses[-1]) and not grammar.is_all("tag", clauses[-1]):
        return False
    # A tag asks to have a fact confirmed, but after an opinion it only asks for sympathy.
    return not (grammar.within("tag", clauses[-1]) and grammar.within("opinion", whole))


def _act_of_clause(clause: str, grammar: Grammar) -> SpeechAct | None:
    stems = list(_stems(clause, grammar))
    if any(grammar.is_all("rhetorical", stem) for stem in stems):
        return None
    for stem in stems:
        if withdrawal := grammar.opens("withdraws", stem):
            # Chats leave commas out: "never mind just tell me the time".
            rest = stem[withdrawal.end() :]
            return next((act for name, act in _ANYWHERE if grammar.within(name, rest)), SpeechAct.WITHDRAWS)
        if grammar.opens("only_looks_like_asking", stem):
            break
        if grammar.opens("asks", stem):
            return SpeechAct.ASKS
        if grammar.opens("orders", stem) or _is_an_order_or_a_query(stem, grammar):
            return _act_within(clause, grammar) or SpeechAct.ORDERS  # "I want to know" is a question.
    return _act_within(clause, grammar)


def _act_within(clause: str, grammar: Grammar) -> SpeechAct | None:
    if grammar.is_all("please", clause):  # Alone, it asks only beside another clause.
        return None
    for name, act in (*_ANYWHERE, ("please", SpeechAct.ORDERS)):
        if (found := grammar.within(name, clause)) and not grammar.within("reports", clause[: found.start()]):
            return act
    return None


def _is_an_order_or_a_query(stem: str, grammar: Grammar) -> bool:
    """No verb follows the first word of "search cheap flights", as one does in "search engines are bad"."""
    if not (opening := grammar.opens("asks_unless_a_subject", stem)):
        return False
    rest = stem[opening.end() :]
    if subordinate := grammar.within("subordinates", rest):
        rest = rest[: subordinate.start()]
    return not grammar.within("predicate", rest)


def _stems(clause: str, grammar: Grammar) -> Iterator[str]:
    """The clause, and what is left of it after each of the words that merely open it."""
    for _ in range(_MOST_OPENERS):
        yield clause
        if not (opener := grammar.opens("opener", clause)) or not (clause := clause[opener.end() :].lstrip()):
            return
