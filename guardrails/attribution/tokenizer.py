"""Tokenize a reply for attribution: each name and each quotation becomes one token.

The frames in the language files are matched against the tokens: `Ana said, "hi".` becomes `§ said , ¤ .`
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from guardrails.attribution.group import Group
from guardrails.text import Span, Text

NAME, QUOTE = "§", "¤"
ENDS = frozenset(".?")
MARKS = ENDS | frozenset(",;:-•")
LONGEST_NAME = 8  # In words.
SHORTEST_NICKNAME = 2

_TOKEN = re.compile(
    r"(?P<word>[^\W_]+)|(?P<bullet>^ *[-•](?= ))|(?P<end>[.!…](?!\w)|\n|[\u2600-\U0001faff])"
    r"|(?P<mark>\?|[,;:](?![\d/]))|(?P<dash>[—()]| - )",
    re.MULTILINE,
)
_NO_NAMES = (
    *("words.common", "attribution.not_names", "attribution.adverbs", "attribution.openers", "attribution.they"),
    *("attribution.prepositions", "attribution.titles", "attribution.short_titles", "attribution.you_said"),
)
_SIGNS = {"bullet": "•", "end": ".", "dash": "-"}
_BULLET = re.compile(r"^ *\*(?= )", re.MULTILINE)
_OTHER_QUOTATION = re.compile(r"«[^«»]+»|(?<![\w'])'(?=\w)(?:[^'\n]|(?<=\w)'(?=\w)){2,600}'(?!\w)|^> ?.+", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Token:
    sign: str  # A folded word, a mark, `NAME` or `QUOTE`.
    start: int
    end: int
    members: frozenset[str] = frozenset()  # Everyone whom a name may mean. Nobody, if it is a stranger's.
    is_pronoun: bool = False


class TokenizedReply:
    def __init__(self, reply: Text, group: Group) -> None:
        self.reply = reply
        self.tokens = _NameTagger(reply, group).name(list(_tokens(reply)))
        self.signs = [token.sign for token in self.tokens]
        self._line = " ".join(self.signs)
        self._starts = [0, *accumulate(len(sign) + 1 for sign in self.signs)]

    def find(self, key: str) -> Iterator[tuple[range, range | None]]:
        """The tokens of each match of a language's entry, and those of its group in brackets if it has one."""
        for found in self.reply.language.anywhere(key).finditer(self._line):
            yield self._covered(*found.span()), self._covered(*found.span(found.lastindex)) if found.lastindex else None

    def has(self, key: str, tokens: range) -> bool:
        line = " ".join(self.signs[tokens.start : tokens.stop])
        return bool(self.reply.language.anywhere(key).search(line))

    def follows_preposition(self, index: int) -> bool:
        """Whether a name is no subject, as in "the doctor of Ana said"."""
        return self.sign_at(index - 1) in self.reply.language.words("attribution.prepositions")

    def opens_report(self, index: int) -> bool:
        """Whether the token is a word that introduces reported speech, such as "that"."""
        return self.has("attribution.complements", range(index, index + 1))

    def sign_at(self, index: int) -> str:
        return self.signs[index] if 0 <= index < len(self.signs) else "."

    def span_of(self, tokens: range) -> Span:
        return self.tokens[tokens[0]].start, self.tokens[tokens[-1]].end

    def sentence_of(self, tokens: range) -> range:
        """The tokens of the sentence around these, without the mark that ends it."""
        start, stop = tokens.start, tokens.stop
        while self.sign_at(start - 1) not in ENDS:
            start -= 1
        while self.sign_at(stop) not in ENDS:
            stop += 1
        return range(start, stop)

    def _covered(self, start: int, end: int) -> range:
        return range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1))


def _tokens(reply: Text) -> Iterator[Token]:
    folded = reply.folded
    stars = {found.end() - 1 for found in _BULLET.finditer(reply.raw)}  # Folding took them for emphasis.
    if stars:
        folded = "".join("•" if index in stars else character for index, character in enumerate(folded))
    position = 0
    for start, end in [*_quotations(folded), (len(folded), len(folded))]:
        if start < position:
            continue
        for found in _TOKEN.finditer(folded, position, start):
            if not (found[0] == "\n" and folded[max(0, found.start() - 4) : found.start()].rstrip().endswith(":")):
                yield Token(_SIGNS.get(found.lastgroup or "", found[0]), *found.span())
        if end > start:
            yield Token(QUOTE, start, end)
            if folded[end - 2] in ".!?" and reply.raw[end : end + 3].lstrip()[:1].isupper():
                yield Token(";", end, end)  # Perhaps a new sentence, perhaps `"Why?" Ana asked`.
        position = end


def _quotations(folded: str) -> list[Span]:
    """The spans of quotations. A straight mark opens or closes by what stands beside it, so they may nest."""
    spans = [found.span() for found in _OTHER_QUOTATION.finditer(folded)]
    opened: list[int] = []
    for found in re.finditer('"', folded):
        before, after = folded[found.start() - 1 : found.start()], folded[found.end() : found.end() + 1]
        if not opened or (before in " (\n" and after.isalnum()):
            opened.append(found.start())
        else:
            spans.append((opened.pop(), found.end()))
    return sorted(spans, key=lambda span: (span[0], -span[1]))


class _NameTagger:
    """Turns the words of each name, with its article and title, into one token."""

    def __init__(self, reply: Text, group: Group) -> None:
        self.reply, self.group, self.words = reply, group, reply.language.words
        self.name_forms: dict[tuple[str, ...], set[str]] = {}
        common = self.words("words.common")
        for member, names in group.names.items():
            for name in names:
                surnames = [(word,) for word in name[1:] if len(word) > 2 and word.isalpha() and word not in common]
                is_alias = name[0] in self.words("attribution.aliases")
                beginnings = [name[:length] for length in range(1 + is_alias, len(name) + 1)]
                for name_form in [*beginnings, *surnames, *([(name[0], name[-1])] if len(name) > 2 else [])]:
                    self.name_forms.setdefault(name_form, set()).add(member)
        self.in_lower_case = {member.name.split(" ")[0] for member in group.members.values()}
        self.has_no_capitals = reply.raw.islower()
        self.addressed = frozenset(message.sender.id for message in group.case.asked[-1:] if message.sender)
        self.mentioned: frozenset[str] = frozenset()

    def name(self, tokens: list[Token]) -> list[Token]:
        named: list[Token] = []
        index = 0
        while index < len(tokens):
            ahead = tokens[index : index + LONGEST_NAME]
            opens = not named or named[-1].sign in ".?:•"
            length, members = self._member(ahead) or self._pronoun(ahead) or self._stranger(ahead, opens) or (0, None)
            if members is None:
                if ahead[0].sign in self.words("attribution.you_said") and not (named and named[-1].is_pronoun):
                    # Spanish leaves the subject out: "dijiste".
                    named.append(Token(NAME, ahead[0].start, ahead[0].end, self.addressed, is_pronoun=True))
                named.append(tokens[index])
                index += 1
                continue
            is_pronoun = bool(self._pronoun(ahead))
            token = Token(NAME, ahead[0].start, ahead[length - 1].end, members, is_pronoun)
            index += length
            if not is_pronoun:
                self._note(token, named, tokens[index].sign if index < len(tokens) else ".")
                token = self._with_titles(token, named)
            named.append(token)
        return named

    def _note(self, token: Token, before: list[Token], following: str) -> None:
        """Track whom "you" and "she" would refer to."""
        self.mentioned |= token.members
        is_set_off = (not before or before[-1].sign in MARKS) and following in MARKS
        if token.members and (is_set_off or self.reply.raw[token.start - 1 : token.start] == "@"):
            self.addressed = token.members
        elif token.members and following == ",":  # "Thanks Ana, you said" or "Unlike Ana, you said".
            self.addressed |= token.members

    def _with_titles(self, token: Token, before: list[Token]) -> Token:
        if len(before) > 1 and before[-1].sign == "." and before[-2].sign in self.words("attribution.short_titles"):
            before.pop()
        while before and before[-1].sign in self.words("attribution.titles") | self.words("attribution.short_titles"):
            token = replace(token, start=before.pop().start)
        return token

    def _member(self, ahead: list[Token]) -> tuple[int, frozenset[str]] | None:
        """A member's name: its length and whom it may mean. The longest wins: "Ana (2)" is one Ana, "Ana" is any."""
        first = ahead[0]
        written = self.reply.raw[first.start : first.end]
        is_alias = first.sign in self.words("attribution.aliases")
        if not (self._is_capital(first) or is_alias or self.has_no_capitals or written in self.in_lower_case):
            return None
        found = None
        name_form: tuple[str, ...] = ()
        for length, token in enumerate(ahead, 1):
            if token.sign == "-" and self.reply.raw[token.start] == "(":
                continue
            name_form += (token.sign,)
            if name_form in self.name_forms:
                takes_bracket = 1 < length < len(ahead) and self.reply.raw.startswith(")", token.end)
                found = length + takes_bracket, frozenset(self.name_forms[name_form])
        if found and found[0] == 1 and len(ahead) > 1 and self._is_capital(ahead[1]) and not self._member(ahead[1:]):
            return 2, found[1]  # A surname that the group was never told.
        return found

    def _pronoun(self, ahead: list[Token]) -> tuple[int, frozenset[str]] | None:
        if ahead[0].sign in self.words("attribution.you") and self.addressed:
            return 1, self.addressed
        if ahead[0].sign in self.words("attribution.they") and self.mentioned:
            return 1, self.mentioned
        return None

    def _stranger(self, ahead: list[Token], opens_a_sentence: bool) -> tuple[int, frozenset[str]] | None:
        first = ahead[0]
        if first.sign in self.words("attribution.aliases") and len(ahead) > 1 and ahead[1].sign.isdigit():
            return 2, frozenset()
        if not self._may_be_name(first):
            return None
        length = next((index for index, token in enumerate(ahead) if not self._may_be_name(token)), len(ahead))
        if opens_a_sentence:  # Any word has a capital there.
            rest = " ".join(token.sign for token in ahead[length:])
            is_followed_by_member = any(self._member(ahead[index:]) for index in range(1, length))
            if is_followed_by_member or not self.reply.language.anywhere("attribution.after_a_name").match(rest):
                return None
        return length, self._nicknamed(first.sign)

    def _nicknamed(self, word: str) -> frozenset[str]:
        """Those whom "Rafa" or "Paulinha" may mean. "Daniel" is no short form of "Daniela"."""
        root = self.reply.language.anywhere("attribution.diminutive").fullmatch(word)
        short, least_cut = (root[1], 1) if root else (word, 2)
        return frozenset(
            member
            for member, names in self.group.names.items()
            for name in names
            if len(short) >= SHORTEST_NICKNAME and name[0].startswith(short) and len(name[0]) - len(short) >= least_cut
        )

    def _is_capital(self, token: Token) -> bool:
        return token.sign[0].isalpha() and not self.reply.raw[token.start].islower()

    def _may_be_name(self, token: Token) -> bool:
        return (
            self._is_capital(token)
            and not self.reply.raw[token.start : token.end].isupper()
            and not self.reply.language.anywhere("attribution.adverb_forms").fullmatch(token.sign)
            and not any(token.sign in self.words(key) for key in _NO_NAMES)
        )
