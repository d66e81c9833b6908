"""Parse and check claims of who agreed with, disagreed with, answered or asked whom."""

from collections.abc import Iterator
from dataclasses import dataclass

from guardrails.attribution.comparison import Misattribution
from guardrails.attribution.group import Group, Post
from guardrails.attribution.parser import is_doubted
from guardrails.attribution.tokenizer import NAME, Token, TokenizedReply
from guardrails.text import Span

_KEYS = {
    "disagreed": "attribution.disagreed",
    "agreed": "attribution.agreed",
    "answered": "attribution.answered",
    "asked": "attribution.asked",
}
_OPPOSITES = {"agreed": "disagreed", "disagreed": "agreed"}


@dataclass(frozen=True, slots=True)
class Interaction:
    act: str
    name: Token
    towards: frozenset[str]  # Empty if the reply does not say.
    span: Span


def find_interactions(parsed: TokenizedReply) -> Iterator[Interaction]:
    for act, key in _KEYS.items():
        for tokens, _enclosed in parsed.find(key):
            name, *other = [parsed.tokens[index] for index in tokens if parsed.signs[index] == NAME]
            is_subject = not parsed.follows_preposition(tokens.start)
            if is_subject and all(one.members for one in (name, *other)) and not is_doubted(parsed, tokens):
                yield Interaction(act, name, other[0].members if other else frozenset(), parsed.span_of(tokens))


def check_interaction(interaction: Interaction, group: Group) -> Misattribution | None:
    """The claim's fault, only if the messages show otherwise: people take sides without saying "I agree"."""
    act, members, towards = interaction.act, interaction.name.members, interaction.towards
    own = [post for post in group.posts_of(members) if _may_be_towards(post, towards, group)]
    if act == "agreed" and own and all(_sides_with_another(post, towards, group) for post in own):
        return Misattribution()
    if any(_does(post, act) for post in own):
        return None
    if act in _OPPOSITES and any(_does(post, act) and _is_towards(post, members) for post in group.posts_of(towards)):
        return None  # Whoever spoke first is on that side too.
    others = [post for post in group.posts if post.author not in members | towards and _does(post, act)]
    author = next((post.author for post in reversed(others) if not towards or _is_towards(post, towards)), "")
    if act in _OPPOSITES:
        is_opposite = any(_does(post, _OPPOSITES[act]) and _is_towards(post, towards) for post in own)
        return Misattribution(author) if is_opposite or (author and not own) else None
    is_reversed = any(_does(post, act) and _is_towards(post, members) for post in group.posts_of(towards))
    return Misattribution(author) if (author or is_reversed) and (act == "answered" or not own) else None


def _sides_with_another(post: Post, members: frozenset[str], group: Group) -> bool:
    """Whether it agrees by name with someone who answered these members' view without agreeing to it."""
    if not members or post.message.stance != "agreed" or _is_towards(post, members):
        return False
    theirs = group.posts_of(frozenset(filter(post.names, group.members)))
    answers = [
        one for one in theirs if one.answered and one.answered.author in members and not one.answered.is_question
    ]
    return bool(answers) and not any(_does(one, "agreed") for one in answers)


def _does(post: Post, act: str) -> bool:
    if act in _OPPOSITES:
        return post.message.stance == act or (act == "disagreed" and _contradicts(post))
    return post.is_question if act == "asked" else True


def _contradicts(post: Post) -> bool:
    """Whether it says back what it answers, with a "not" in front."""
    negations, claim = post.group.language.words("attribution.negations"), post.answered
    if claim is None or claim.is_question or post.message.stance == "agreed" or not negations.isdisjoint(claim.words):
        return False
    return not negations.isdisjoint(post.words[:1]) and len(post.terms & claim.terms) >= 2


def _is_towards(post: Post, members: frozenset[str]) -> bool:
    target = post.answered or (post.previous if post.message.stance in _OPPOSITES else None)
    if not post.answered and any(post.names(member) for member in post.group.members.keys() - {post.author}):
        target = None
    return not members or bool(target and target.author in members) or any(map(post.names, members))


def _may_be_towards(post: Post, members: frozenset[str], group: Group) -> bool:
    if post.message.stance == "chatted" and not post.answered:
        return False
    if _is_towards(post, members):
        return True
    earlier = [one for one in group.posts[: group.posts.index(post)] if one.author in members]
    # To side with one member is to side with, or against, those whom they answered.
    is_in_thread = post.answered is not None and post.answered.answered in earlier
    is_unthreaded = post.answered is None and (post.previous in earlier or post.message.stance in _OPPOSITES)
    return is_in_thread or is_unthreaded or any(one.terms & post.terms for one in earlier)
