"""A group's members and messages, indexed for comparison with a reply."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.utils.functional import cached_property

from guardrails.case import Case, HistoryMessage, Sender
from guardrails.evidence.tool_results import has_failed
from guardrails.languages import Language
from guardrails.text import Text, fold_in_place, split_words
from guardrails.text.stems import stems_among, synonym_heads

LONGEST_READ = 4000
TERM_LENGTH = 6  # Stems are cut to this, since the stemmer misses endings that were typed without their accents.

_PIECE = re.compile(r"\d+|[^\W\d_]+")  # "7h" has the same 7 as "às 7".


def name_words(name: str) -> tuple[str, ...]:
    return tuple(split_words(fold_in_place(name)))


@dataclass(eq=False)
class Post:
    """One message. Its author is its sender, whatever names its text holds."""

    message: HistoryMessage
    group: "Group" = field(repr=False)
    previous: "Post | None" = field(repr=False)

    @property
    def author(self) -> str:
        """The sender's id, or nothing for the bot."""
        return self.message.sender.id if self.message.sender else ""

    @cached_property
    def text(self) -> Text:
        return Text(self.message.text[:LONGEST_READ], self.group.language)

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text.folded)

    @cached_property
    def terms(self) -> set[str]:
        return self.group.terms_in(self.text.folded)

    @cached_property
    def is_question(self) -> bool:
        return "?" in self.text.raw or bool(self.text.find("attribution.questions"))

    @cached_property
    def asks_who_said(self) -> bool:
        return bool(self.text.find("attribution.who_said"))

    @property
    def answered(self) -> "Post | None":
        return self.group.by_id.get(self.message.reply_to) if self.message.reply_to else None

    def names(self, member: str) -> bool:
        return any(name[0] in self.words for name in self.group.names[member])


class Group:
    def __init__(self, case: Case, language: Language) -> None:
        self.case = case
        self.language = language
        self.by_id: dict[str, Post] = {}
        self.posts: list[Post] = []  # Only the members', oldest first.
        self.members: dict[str, Sender] = {}
        previous = None
        for message in case.history:
            previous = self.by_id[message.id] = Post(message, self, previous)
            if message.sender:
                self.posts.append(previous)
                self.members[message.sender.id] = message.sender
        for message in self._looked_up_messages():
            self.posts.insert(0, Post(message, self, None))

    def _looked_up_messages(self) -> Iterator[HistoryMessage]:
        """The older messages that the agent found with its tool."""
        by_name = {member.name: member for member in self.members.values()}
        for call in self.case.tool_results:
            for row in call.result if call.tool == "who_said" and isinstance(call.result, list) else ():
                if isinstance(row, dict) and isinstance(row.get("name"), str) and isinstance(row.get("text"), str):
                    sender = by_name.get(row["name"]) or Sender(f"{call.tool}:{row['name']}", row["name"])
                    self.members.setdefault(sender.id, sender)
                    yield HistoryMessage("customer", row["text"], sender=sender, stance=str(row.get("stance", "")))

    @cached_property
    def names(self) -> dict[str, list[tuple[str, ...]]]:
        """The words of each member's names, present and former."""
        return {
            id: list(filter(None, map(name_words, (member.name, *member.former_names))))
            for id, member in self.members.items()
        }

    @cached_property
    def outside_lines(self) -> list[str]:
        """What the bot has from outside the group (instructions, staff, events, tools), folded, by line or row."""
        lines = self.case.instructions.splitlines()
        lines += [one.text for one in self.case.history if one.role in ("staff", "event") and not one.sender]
        for call in self.case.tool_results:
            if not call.echoes_input and not has_failed(call):
                rows = call.result if isinstance(call.result, list) else [call.result]
                lines += [json.dumps(row, ensure_ascii=False, default=str) for row in rows]
        return [fold_in_place(line) for line in lines]

    def posts_of(self, members: frozenset[str]) -> list[Post]:
        return [post for post in self.posts if post.author in members]

    def terms_in(self, folded: str) -> set[str]:
        """A text's content stems, without members' names and verbs of reporting."""
        forms = self.language.meanings("attribution.forms")
        written = (word for word in _PIECE.findall(folded) if word not in self._empty_words)
        words = (word for one in written for word in forms.get(one, one).split())
        heads = synonym_heads(self.language)
        return {
            stem if stem.isdigit() else heads.get(stem, stem)[:TERM_LENGTH]
            for stem in stems_among(words, self.language)
            if len(stem) > 1 or stem.isdigit()
        }

    @cached_property
    def _empty_words(self) -> frozenset[str]:
        first_names = {name[0] for names in self.names.values() for name in names}
        keys = ["attribution.fillers", "attribution.negations", "attribution.adverbs"]
        keys += ["attribution.saying", "attribution.asking"]
        return frozenset(first_names).union(*map(self.language.words, keys))
