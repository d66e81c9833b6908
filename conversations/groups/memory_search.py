"""Searches a group's memory. Every query is bounded and follows an index, so the group's size costs nothing."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from django.db.models import Q, QuerySet

from conversations.groups.speakers import find_possible_speakers
from conversations.models import Conversation, Speaker, Statement, Topic
from conversations.models.speaker import LONGEST_TERM
from scenarios.text.stance import Stance, topics_of

LONGEST_QUOTE = 400
_BUDGET_CHARACTERS = 6000
_MOST_SPEAKERS = 8
_MOST_TERMS = 8
_LATEST_PER_TERM = 40
_MOST_ON_A_SUBJECT = 8
_DISPUTES_READ = 40
_MOST_DISPUTES = 3
_STATEMENTS_READ = 20
_LATEST_STATEMENTS = 3
_MOST_TOPICS = 8
_MOST_SENTENCES = 12
_MOST_TERMS_OF_A_REPLY = 32
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")

Hit = tuple[str, int]  # A term, and a statement that has it.


@dataclass(frozen=True)
class Memory:
    speaker: Speaker
    topics: list[str]  # The most talked of first.
    statements: list[Statement]  # Oldest first.


def load_memory(speaker: Speaker, *, latest: int = _LATEST_STATEMENTS, without: Collection[int] = ()) -> Memory:
    worth_recalling = _statements().filter(speaker=speaker).exclude(Q(stance=Stance.CHATTED) | Q(pk__in=without))
    recent = list(worth_recalling.order_by("-pk")[:_STATEMENTS_READ])
    written = {term: word for statement in reversed(recent) for term, word in statement.topics.items()}
    counts = Counter(term for statement in recent for term in _terms_of(statement))
    return Memory(speaker, [written[term] for term, _count in counts.most_common(_MOST_TOPICS)], recent[:latest][::-1])


def find_relevant_memories(conversation: Conversation, asked: Sequence[Statement]) -> list[Memory]:
    """The speakers who matter to these messages, with what matters most kept first when the budget runs out."""
    text = "\n".join(statement.message.text for statement in asked)
    own = {statement.pk for statement in asked}
    quoted = list(_statements().filter(pk__in=[statement.answers_id for statement in asked if statement.answers_id]))
    terms = list(dict.fromkeys(term for statement in [*asked, *quoted] for term in _terms_of(statement)))
    named = find_possible_speakers(conversation, text)
    on_the_subject, other_disputes = _disputes(conversation, set(terms), named)
    wanted = [
        *_with_their_threads([*quoted, *on_the_subject]),
        *_search(conversation, terms, among=named, without=own),
        *_with_their_threads(_search(conversation, terms, without=own)),
        *_with_their_threads(other_disputes),
    ]
    wanted = [statement for statement in wanted if statement.pk not in own]
    speakers = [*(statement.speaker for statement in asked), *named[:3], *(one.speaker for one in wanted)]
    memories = [load_memory(speaker, without=own) for speaker in list(dict.fromkeys(speakers))[:_MOST_SPEAKERS]]
    latest = [statement for memory in memories for statement in reversed(memory.statements)]
    theirs = [statement for statement in [*wanted, *latest] if statement.speaker in {m.speaker for m in memories}]
    kept = sorted(_within_budget(theirs), key=lambda statement: statement.pk)
    return [
        Memory(memory.speaker, memory.topics, [statement for statement in kept if statement.speaker == memory.speaker])
        for memory in memories
        if memory.topics or memory.statements
    ]


def find_statements(
    conversation: Conversation, query: str, *, by: Sequence[Speaker] | None, without: Collection[int]
) -> list[Statement]:
    """The best matches first. With speakers and no subject, their latest statements."""
    terms = _terms(conversation, query)
    if by is not None and not terms:
        return [statement for speaker in by for statement in load_memory(speaker, without=without).statements[::-1]]
    return _search(conversation, terms, among=by, without=without)


def find_statements_for_reply(
    conversation: Conversation, reply: str, *, asker: Speaker | None = None
) -> list[Statement]:
    """The evidence for a reply's attributions: what those whom it may mean said, and who else spoke of its subjects.

    It may say "you", or use a name that nobody has, so its subjects are sought whether or not it names a member.
    """
    meant = list(dict.fromkeys([*find_possible_speakers(conversation, reply), *filter(None, [asker])]))
    latest = [statement for speaker in meant for statement in load_memory(speaker, latest=_STATEMENTS_READ).statements]
    sentences = list(filter(None, (_terms(conversation, sentence) for sentence in _SENTENCE_END.split(reply))))
    sentences = sentences[:_MOST_SENTENCES]
    # Taken from each sentence in turn, so that a long opening leaves room for the last.
    terms = list(dict.fromkeys(filter(None, chain(*zip_longest(*sentences)))))
    theirs, anyones = _hits_among(meant, terms), _hits_in(conversation, terms[:_MOST_TERMS_OF_A_REPLY])
    best = [
        pk
        for sentence in sentences
        for hits in (theirs, anyones)
        for pk in _rank([hit for hit in hits if hit[0] in sentence])
    ]
    return [*latest, *_statements().in_bulk(set(best)).values()]


def _terms_of(statement: Statement) -> list[str]:
    """In the order written, which PostgreSQL does not keep in JSON."""
    text = statement.message.text.lower()
    return sorted(statement.topics, key=lambda term: text.find(statement.topics[term]))


def _terms(conversation: Conversation, text: str) -> list[str]:
    return [term[:LONGEST_TERM] for term in topics_of(text, conversation.inbox.language)]


def _statements() -> QuerySet[Statement]:
    return Statement.objects.select_related("message", "speaker", "answers__speaker")


def _search(
    conversation: Conversation,
    terms: Sequence[str],
    *,
    among: Sequence[Speaker] | None = None,
    without: Collection[int] = (),
) -> list[Statement]:
    if among is None:
        best = _rank(_hits_in(conversation, terms[:_MOST_TERMS], without))
    else:
        best = _rank(_hits_among(among, terms, without))
    found = _statements().in_bulk(best)
    return [found[pk] for pk in best if pk in found]


def _hits(without: Collection[int]) -> QuerySet[Topic, Hit]:
    return Topic.objects.exclude(statement__in=without).order_by("-statement").values_list("term", "statement")


def _hits_in(conversation: Conversation, terms: Sequence[str], without: Collection[int] = ()) -> list[Hit]:
    hits = _hits(without).filter(conversation=conversation)
    return [hit for term in terms for hit in hits.filter(term=term)[:_LATEST_PER_TERM]]


def _hits_among(speakers: Sequence[Speaker], terms: Sequence[str], without: Collection[int] = ()) -> list[Hit]:
    return list(_hits(without).filter(speaker__in=speakers, term__in=terms)[: _LATEST_PER_TERM * _MOST_TERMS])


def _rank(hits: Sequence[Hit]) -> list[int]:
    """The best statements' ids. A rare term counts for more than a common one, and the later statement wins a tie."""
    uses = Counter(term for term, _pk in hits)
    scores: dict[int, float] = {}
    for term, pk in hits:
        scores[pk] = scores.get(pk, 0) + uses[term] ** -0.5
    return sorted(scores, key=lambda pk: (scores[pk], pk), reverse=True)[:_MOST_ON_A_SUBJECT]


def _disputes(
    conversation: Conversation, terms: set[str], named: Sequence[Speaker]
) -> tuple[list[Statement], list[Statement]]:
    """Disagreements about these terms or people; or else the latest, since "who is right?" names neither."""

    def closeness(dispute: Statement) -> int:
        sides = [dispute, *filter(None, [dispute.answers])]
        return len(terms & {term for side in sides for term in side.topics}) + sum(s.speaker in named for s in sides)

    disputes = _statements().filter(conversation=conversation, stance=Stance.DISAGREED)
    latest = list(disputes.order_by("-pk")[:_DISPUTES_READ])
    close = sorted(filter(closeness, latest), key=closeness, reverse=True)[:_MOST_DISPUTES]
    return (close, []) if close else ([], latest[:_MOST_DISPUTES])


def _with_their_threads(statements: Sequence[Statement]) -> list[Statement]:
    """Each one with what it answered, and with the latest answers that took a side on it."""
    if not statements:
        return []
    answered = _statements().in_bulk([statement.answers_id for statement in statements if statement.answers_id])
    sides = _statements().filter(answers__in=statements, stance__in=[Stance.AGREED, Stance.DISAGREED])
    answers = list(sides.order_by("-pk")[:_MOST_ON_A_SUBJECT])
    thread = []
    for statement in statements:
        thread += [statement, *([answered[statement.answers_id]] if statement.answers_id in answered else [])]
        thread += [answer for answer in answers if answer.answers_id == statement.pk]
    return thread


def _within_budget(statements: Iterable[Statement]) -> list[Statement]:
    kept, left = [], _BUDGET_CHARACTERS
    for statement in dict.fromkeys(statements):
        left -= min(len(statement.message.text), LONGEST_QUOTE) + 100  # Its speaker, time and stance take room too.
        if left < 0:
            break
        kept.append(statement)
    return kept
