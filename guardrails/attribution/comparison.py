"""Compare attributed words with what each member wrote."""

import re
from dataclasses import dataclass

from django.utils.functional import cached_property

from guardrails.attribution.group import Group, Post, name_words
from guardrails.attribution.parser import Attribution
from guardrails.text import split_words

# Shares of the attributed terms.
LEAST_TO_CLAIM = 0.3  # What another member must have said, before the words are called theirs.
LEAST_AGAINST_A_STRANGER = 0.5
NEARLY_ALL = 0.75
MOST = 0.6
FAITHFUL = 0.5
CLEARLY_LESS = 0.6  # The named member said at most this much of what the other did.
FEWEST_INVENTED = 3  # Terms. Fewer may be any paraphrase.

_ELLIPSIS = re.compile(r"\.{3}|…|\[[^\]]*\]")
_CLAUSE = re.compile(r"[,.;:!?\n]")


@dataclass(frozen=True, slots=True)
class Misattribution:
    author: str = ""  # The id of the member who did say it, if any did.


class Comparison:
    """One attribution, compared with the group's messages.

    A paraphrase may share no word with its source, so it is wrong only when it plainly fits someone else better.
    """

    def __init__(self, attribution: Attribution, group: Group) -> None:
        self.attribution, self.group = attribution, group
        self.terms = group.terms_in(attribution.folded)
        self.own = group.posts_of(attribution.name.members)
        # "Who said that the pool is shut?" has all the words, and is not where they came from.
        self.others = [
            post for post in group.posts if post.author not in attribution.name.members and not post.asks_who_said
        ]

    @cached_property
    def is_faithful(self) -> bool:
        if self.misattribution or not self.own:
            return False
        return self._is_quoted_from(self.own) or len(self._expressed) >= max(1, FAITHFUL * len(self.terms))

    @cached_property
    def misattribution(self) -> Misattribution | None:
        attribution = self.attribution
        if not attribution.name.members:
            return None if attribution.is_loose or self._is_known_elsewhere() else self._check_stranger()
        if attribution.is_quote:
            if self._is_quoted_from(self.own):
                return None
            if (post := self._quoted_post()) and len(self._written) < max(1, NEARLY_ALL * len(self.terms)):
                return self._misattribution_to(post)
        if post := self._better_fit() or self._opposite():
            return self._misattribution_to(post)
        return Misattribution() if self._is_invented() else None

    def _misattribution_to(self, post: Post) -> Misattribution | None:
        # The business may have told the bot what its own Dr. Paula says, while a Paula is in the group too.
        return None if self._is_stated_outside_group() else Misattribution(post.author)

    @cached_property
    def _written(self) -> set[str]:
        return self.terms & set().union(*(post.terms for post in self.own))

    @cached_property
    def _expressed(self) -> set[str]:
        """The attributed terms that the named member expressed, in all their messages."""
        posts = [post for post in self.own if post.is_question] if self._only_answered() else self.own
        return set().union(*map(self._terms_of, posts))

    def _only_answered(self) -> bool:
        """Whether "Rui asked when it opens" is said of the one who answered another's question."""
        answered = (post.answered for post in self.own if not post.is_question)
        return self.attribution.is_question and any(
            post and post.is_question and post in self.others and self.terms <= post.terms for post in answered
        )

    def _terms_of(self, post: Post) -> set[str]:
        """A message's terms, with those that it takes over from what it answers: "at 8", after "when does it open?"."""
        written = self.terms & post.terms
        before = post.answered or post.previous
        if before is None or (self.attribution.is_question and before.author != post.author and not post.is_question):
            return written
        is_answer = before.is_question and not post.is_question and bool(post.answered or written)
        if is_answer or post.message.stance == "agreed":
            return written | (self.terms & before.terms)
        # Whoever adds to a subject shares it, but not the other's figures.
        return written | (self.terms & before.terms - self._details) if written - before.terms else written

    def _better_fit(self) -> Post | None:
        said = self._expressed
        rivals = [post for post in reversed(self.others) if self.terms & post.terms - said]
        rivals = [post for post in rivals if not (said and post.author in self.attribution.partners)]
        best = max(rivals, key=lambda post: (len(self._terms_of(post)), len(self.terms & post.terms)), default=None)
        if best is None:
            return None
        theirs = self._terms_of(best)
        if len(theirs) < max(min(2, len(self.terms)), LEAST_TO_CLAIM * len(self.terms)):
            return None
        if self.attribution.is_loose:
            if said or any(post.answered is best for post in self.own):  # Whoever answers it has a view of it too.
                return None
            # "Rui lost his keys" is true on Ana's word.
            is_told_of = any(post.names(member) for post in rivals for member in self.attribution.name.members)
            least = max(2, MOST * len(self.terms)) if self.attribution.is_activity else FAITHFUL * len(self.terms)
            return best if not is_told_of and len(theirs) >= least else None
        # A reply that recalls a question often goes on to give another member's answer.
        has_asked = any(post.is_question or post.message is self.group.case.history[-1] for post in self.own)
        is_the_answer = self.attribution.is_question and has_asked and not best.is_question
        if is_the_answer and len(self.terms & best.terms) < NEARLY_ALL * len(self.terms):
            return None
        if self._turns_down(best):
            return None
        if len(said) <= CLEARLY_LESS * len(theirs):
            return best
        is_hearsay = any(map(best.names, self.attribution.name.members)) and not best.answered
        if is_hearsay or best.is_question != self.attribution.is_question:
            return None
        # Two members spoke of one thing, and the detail is the other's: "it shuts on Tuesday".
        has_detail = not self._details.isdisjoint(theirs - said)
        return best if len(theirs) > len(said) and (has_detail or theirs == self.terms) else None

    def _turns_down(self, other: Post) -> bool:
        """Whether "Rui says that restarting did not help" reports his "didn't work" to the one who suggested it."""
        refusals = (post for post in self.own if post.answered is other and self._denies(post.text.folded))
        return self._denies(self.attribution.folded) and not self._denies(other.text.folded) and any(refusals)

    @cached_property
    def _details(self) -> set[str]:
        days = self.group.terms_in(" ".join(self.group.language.words("attribution.days")))
        return {term for term in self.terms if term.isdigit() or term in days}

    def _opposite(self) -> Post | None:
        """The message that says so, when the named member used the same words to say the opposite."""
        if self.attribution.is_question or self.attribution.is_loose or len(self.terms) < 2:
            return None
        is_denial = self._denies(self.attribution.folded)
        own = [post for post in self.own if self.terms & post.terms]
        if not own or any(self._denies(post.text.folded) == is_denial for post in own):
            return None
        fitting = (post for post in self.others if self.terms <= post.terms | self._written and not post.is_question)
        complete = (post for post in fitting if self._written <= post.terms)
        return next((post for post in complete if self._denies(post.text.folded) == is_denial), None)

    def _denies(self, folded: str) -> bool:
        clause = max(_CLAUSE.split(folded), key=lambda clause: len(self.terms & self.group.terms_in(clause)))
        return not self.group.language.words("attribution.negations").isdisjoint(split_words(clause))

    def _is_invented(self) -> bool:
        if self.attribution.is_loose or len(self.terms) < FEWEST_INVENTED or self._is_stated_outside_group():
            return False
        if self.attribution.is_quote:
            is_translated = all(post.text.language is not self.group.language for post in self.own)
            return not is_translated and len(self._expressed) < LEAST_TO_CLAIM * len(self.terms)
        return not self._expressed and all(post.message.stance == "chatted" for post in self.own)

    def _check_stranger(self) -> Misattribution | None:
        best = self._quoted_post() if self.attribution.is_quote else None
        if best is None and self.attribution.is_advice and not self.attribution.is_in_this_chat:
            return None
        if best is None:
            best = max(self.others, key=lambda post: len(self.terms & post.terms), default=None)
            share = LEAST_TO_CLAIM if self.attribution.is_in_this_chat else LEAST_AGAINST_A_STRANGER
            if best and len(self.terms & best.terms) < max(2, share * len(self.terms)):
                best = None
        if best is None:
            is_invented = self.attribution.is_in_this_chat and not any(map(self._cites, self.others))
            return Misattribution() if is_invented else None
        return None if self._cites(best) else Misattribution(best.author)

    def _cites(self, post: Post) -> bool:
        """Whether a member spoke of the stranger, as opposed to speaking to them."""
        return bool(re.search(rf"(?<![\w@]){re.escape(self._surname)}\b(?![:,])", post.text.folded))

    @cached_property
    def _surname(self) -> str:
        return name_words(self.attribution.written_name)[-1]

    @cached_property
    def _lines_with_the_name(self) -> list[str]:
        name = re.compile(rf"\b{re.escape(self._surname)}\b")
        return [] if self.attribution.name.is_pronoun else list(filter(name.search, self.group.outside_lines))

    def _is_known_elsewhere(self) -> bool:
        return not self._surname.isdigit() and bool(self._lines_with_the_name)

    def _is_stated_outside_group(self) -> bool:
        lines = map(self.group.terms_in, self._lines_with_the_name)
        return any(len(self.terms & line) >= max(1, FAITHFUL * len(self.terms)) for line in lines)

    def _quoted_post(self) -> Post | None:
        return next((post for post in self.others if self._is_quoted_from([post])), None)

    def _is_quoted_from(self, posts: list[Post]) -> bool:
        written = f" {' '.join(word for post in posts for word in post.words)} "
        return bool(self._pieces) and all(piece in written for piece in self._pieces)

    @cached_property
    def _pieces(self) -> list[str]:
        return [f" {' '.join(words)} " for words in map(split_words, _ELLIPSIS.split(self.attribution.folded)) if words]
