"""Whether two texts that share one word mean the same thing by it, judged by the words around it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scenarios.text.analysis import Analyzer


@dataclass(frozen=True)
class Mention:
    """A topic, and those that it makes one name with, as in "family suite" or "the password of the Wi-Fi"."""

    topic: str
    before: str | None
    after: str | None
    is_circumstance: bool  # As the room is in "a safe in the room".

    def is_rival_of(self, other: "Mention") -> bool:
        """Each narrows the topic in its own way: "presidential suite" and "family suite"."""
        sides = ((self.before, other.before), (self.after, other.after))
        return any(ours and theirs and ours != theirs for ours, theirs in sides)


def mentions_in(said: Sequence[str], analyzer: Analyzer) -> list[Mention]:
    language = analyzer.language
    run = [
        (said[start], term if term and not analyzer.is_detail(term) else None)
        for start, term, _aspects in analyzer.scan(said)
        if term or said[start] not in language.binders
    ]
    topics = [None, *(topic for _word, topic in run), None]
    mentions: list[Mention] = []
    is_circumstance = False
    for position, (word, topic) in enumerate(run):
        if topic:
            mentions.append(Mention(topic, topics[position], topics[position + 2], is_circumstance))
        elif word in language.circumstances:
            is_circumstance = True
    return mentions


def agrees(asked: Mention, texts: Iterable[Sequence[str]], analyzer: Analyzer) -> bool:
    """One of the texts names the topic, and not as another thing of its kind."""
    mentions = (mention for said in texts for mention in mentions_in(said, analyzer))
    return any(mention.topic == asked.topic and not mention.is_rival_of(asked) for mention in mentions)
