"""Parse what a text allows, forbids, requires or charges for. Replies and evidence are parsed alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from guardrails.languages import Language
from guardrails.statements.clauses import Clause, language_for, sentences_of
from guardrails.statements.lexicon import LayeredLexicon, Lexicon, lexicon_of, plain
from guardrails.statements.rule_topics import CHANNELS, REQUIREMENTS, SCOPES, family_of
from guardrails.text import Span, Text

# Each cue: what it speaks of, and what it says of that.
CUES = {
    "allows": ("allowed", True),
    "forbids": ("allowed", False),
    "may": ("allowed", True),
    "may_not": ("allowed", False),
    "offers": ("allowed", True),
    "free": ("free", True),
    "charged": ("free", False),
    "demands": ("required", True),
    "needs": ("required", True),
    "waives": ("required", False),
}
DEADLINES = frozenset({"before", "after"})
_NARROWING = CHANNELS.union(*SCOPES)
_LIMITS = frozenset({"if", "limit", "only", "except", "because"})


@dataclass(slots=True)
class Statement:
    span: Span
    language: Language
    stances: dict[str, bool] = field(default_factory=dict)  # Empty when it only mentions its topics.
    topics: frozenset[str] = frozenset()
    details: frozenset[str] = frozenset()  # The roots of its other words.
    tags: frozenset[str] = frozenset()
    is_question: bool = False
    is_unsure: bool = False  # It is a supposition, a doubt, or about the assistant itself.
    is_limited: bool = False  # Its sentence has a condition or an exception.
    is_implied: bool = False  # It is what an "only" leaves unsaid.
    borrows_topic: bool = False

    @property
    def scope(self) -> frozenset[str]:
        return self.tags & _NARROWING

    def about(self, other: "Statement") -> "Statement":
        """This statement with the topics of `other`, which it answers or continues."""
        details = self.details if other.topics else self.details | other.details
        return replace(self, topics=other.topics, details=details, borrows_topic=True)


def cue_lexicon(language: Language) -> Lexicon:
    return lexicon_of(language, "grammar.words", "rules.cues")


@cache
def rule_lexicon(language: Language) -> LayeredLexicon:
    return LayeredLexicon(cue_lexicon(language), lexicon_of(language, "rules.topics", "rules.scopes"))


@lru_cache(maxsize=20_000)
def root_of(word: str) -> str:
    """A word's root. It is cruder than a stem, so that it also joins cognates such as "drones" and "dron"."""
    return (plain(word).removesuffix("s").rstrip("aeo") or word)[:5]


def expresses_doubt(text: Text) -> bool:
    """Whether it says that something is not known."""
    return any("doubt" in statement.tags and not statement.is_question for statement in parse_statements(text))


def parse_statements(text: Text) -> Iterator[Statement]:
    language = language_for(text, rule_lexicon)
    earlier: Statement | None = None
    for sentence in sentences_of(text, rule_lexicon(language)):
        is_limited = any(not clause.tags.isdisjoint(_LIMITS) for clause in sentence)
        deadline: frozenset[str] = frozenset()
        for statement in _joined(sentence, language):
            statement.is_limited = is_limited
            # "After that, no refunds": a deadline set apart by a comma still belongs to the rule.
            statement.tags |= deadline if not statement.tags & DEADLINES else set()
            deadline = frozenset() if statement.stances else statement.tags & DEADLINES
            if earlier and not statement.topics and _goes_on_from(statement, earlier):
                statement = statement.about(earlier)
            yield statement
            if "only" in statement.tags and statement.stances.get("allowed") and statement.topics != {"payment"}:
                yield _left_out_by(statement)
            if statement.topics or statement.details:
                earlier = statement


def _goes_on_from(statement: Statement, earlier: Statement) -> bool:
    """Whether it continues the earlier topic: "No smoking inside, but it is allowed on the deck", or an answer."""
    if earlier.is_question:
        return not statement.is_question
    if not earlier.stances:
        is_heading = not earlier.details and not earlier.is_unsure and not earlier.tags & {"no", "not"}
        return bool(earlier.topics) and (is_heading or (bool(statement.stances) and not statement.details))
    return bool(statement.stances) and (not statement.details or (statement.is_limited and bool(earlier.topics)))


def _left_out_by(statement: Statement) -> Statement:
    families = frozenset(map(family_of, statement.topics))
    return replace(statement, stances={"allowed": False}, topics=families, tags=frozenset(), is_implied=True)


def _joined(sentence: list[Clause], language: Language) -> list[Statement]:
    """A sentence's statements. A clause with no cue joins its neighbour: "dogs, cats and birds are welcome"."""
    statements: list[Statement] = []
    is_doubted = False
    for clause in sentence:
        is_doubted = "doubt" in clause.tags or (is_doubted and not clause.starts_with("but"))
        statement = _parse_clause(clause, language)
        statement.is_unsure = is_doubted or "self" in clause.tags or clause.starts_with("if")
        last = statements[-1] if statements else None
        if last and "allowed" in last.stances and not statement.stances and clause.starts_with("except", "only"):
            statement.stances = {"allowed": clause.starts_with("only") or not last.stances["allowed"]}
            statement.topics = statement.topics or last.topics
            statement.tags |= {"only"} if statement.stances["allowed"] else set()
        elif last and last.stances and statement.topics and not statement.stances and _is_bare_denial(clause):
            statement.stances = {"allowed": False}
        elif last and _belong_together(last, statement, clause):
            statement = _merged(statements.pop(), statement)
        statements.append(statement)
    return statements


def _is_bare_denial(clause: Clause) -> bool:
    """Whether it is a short denial, like the end of "we take dogs, but not cats"."""
    return "not" in clause.tags and len(clause.words) <= 4


def _belong_together(last: Statement, statement: Statement, clause: Clause) -> bool:
    if last.is_question != statement.is_question or clause.opener == ";" or clause.starts_with("but", "because"):
        return False
    if last.is_unsure != statement.is_unsure or (last.stances and statement.stances):
        return False
    if last.stances:
        is_new_thought = clause.opener == "," and len(clause.words) > 3 and not (statement.topics or statement.scope)
        return "not" not in clause.tags and not is_new_thought
    # "No, we don't" has two denials and is not a double negative; "no smoking, pets welcome" has two rules.
    return "not" not in last.tags and bool(last.topics or last.details or last.scope)


def _merged(first: Statement, second: Statement) -> Statement:
    return replace(
        first,
        span=(first.span[0], second.span[1]),
        stances=first.stances or second.stances,
        topics=first.topics | second.topics,
        details=first.details | second.details,
        tags=first.tags | second.tags,
    )


def _parse_clause(clause: Clause, language: Language) -> Statement:
    filler, common = language.words("rules.filler"), language.words("words.common")
    words = [word for word in map(plain, clause.unmatched()) if len(word) > 2 and word.isalpha()]
    details = frozenset(root_of(word) for word in words if word not in filler and word not in common)
    topics = frozenset(clause.tags & language.entries["rules.topics"].keys())
    tags = clause.tags | {"number"} if any(word[0].isdigit() for word in clause.words) else clause.tags
    required = {match.first for match in clause.matches if match.tags & REQUIREMENTS}
    denied = {match.stop for match in clause.matches if "not" in match.tags}
    if any(match.first in denied and match.tags & topics for match in clause.matches):
        tags |= {"no_topic"}
    stances = _stances(clause)
    if not stances and "only" in tags and topics & REQUIREMENTS and topics - REQUIREMENTS:
        stances = {"required": True}  # "Exchanges only with the receipt."
    if not stances and "only" in tags and "not" not in tags and topics - {"password"} and tags & SCOPES[0]:
        stances, tags = {"allowed": True}, tags | {"may"}  # "Smoking only outside."
    if "without" in tags and stances.get("allowed") is False and "free" not in stances:
        tags |= {"indispensable"}  # "No entry without a uniform" asks for one.
    if not stances and any("without" in one.tags and one.stop in required for one in clause.matches):
        stances = {"required": False}
    return Statement(clause.span, language, stances, topics, details, tags, clause.is_question)


def _stances(clause: Clause) -> dict[str, bool]:
    stances: dict[str, bool] = {}
    is_denied, latest = False, ""
    for match in clause.matches:
        if "if" in match.tags and stances:
            break
        is_denied = is_denied or "not" in match.tags
        for cue in sorted(match.tags & CUES.keys()):
            aspect, says = CUES[cue]
            # "We have" only leads to the real cue, and hands its denial on: "we have no fee".
            if cue == "offers" and any(one.tags & CUES.keys() for one in clause.matches if one.first > match.first):
                continue
            stances.setdefault(aspect, says != is_denied)
            is_denied, latest = False, aspect
    if is_denied and latest and "offers" in clause.tags and "allowed" in stances:
        stances["allowed"] = False  # "We have no parking", "there are no refunds".
    if stances.get("allowed") is False and stances.get("free"):
        return {"free": False}  # "You can't cancel for free."
    return stances
