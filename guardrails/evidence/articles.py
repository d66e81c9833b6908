"""Articles are looser rows than those of a table: each is about more than its title, and a reply may quote several."""

from guardrails.evidence.passage import Fact, Row
from guardrails.language import Language, words_of_all_languages
from guardrails.stems import content_stems
from guardrails.text import Text, fold_in_place
from guardrails.values.kinds import Claim

# The kinds that articles commonly rival each other in.
MIXED_UP = ("money", "percent", "time", "password")
SHORTEST_TELLING = 3


def is_article_key(key: str) -> bool:
    return key in words_of_all_languages("fields.article")


def speaks_for_itself(reply: Text, claim: Claim, fact: Fact, row: Row) -> bool:
    """Whether the title can be passed over: "Prices" may be the only article that speaks of a day pass."""
    if claim.kind.name not in MIXED_UP:
        return True
    text, language = fact.passage.text, reply.language
    said = content_stems(reply.folded[slice(*reply.clause_at(claim.value.start))], language)
    shared = said & content_stems(text.folded[slice(*text.sentence_at(fact.value.start))], language)
    telling = [f" {stem}" for stem in shared if stem.isalpha() and len(stem) >= SHORTEST_TELLING]
    if not telling:
        return False
    texts = [
        value for other in row.siblings if other is not row for value in other.record.values() if type(value) is str
    ]
    others = fold_in_place(" " + " ".join(texts))
    return any(start not in others for start in telling)


def could_answer(rival: Row, key: str, claim: Claim, language: Language) -> bool:
    """An article with no price in it is not the one that a price should have come from."""
    body = rival.record.get(key)
    return not (is_article_key(key) and isinstance(body, str)) or bool(Text(body, language).read(claim.kind.find))
