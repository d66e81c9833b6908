"""Reads a customer's messages in the light of what the bot had just said."""

from collections.abc import Sequence
from dataclasses import dataclass

from scenarios.text.languages import LANGUAGES
from scenarios.text.requests.grammar import Grammar, grammar_for, grammar_of
from scenarios.text.requests.speech_acts import REQUESTS, is_request, last_speech_act, own_words, sentences_of
from scenarios.text.small_talk import small_talk

_YES_IN_EMOJI = frozenset("👍👌✅🙏")


@dataclass(frozen=True)
class Exchange:
    bot_said: str  # Just before. Empty when the customer opened the conversation.
    customer_said: Sequence[str]  # One batch.


def has_open_request(exchanges: Sequence[Exchange], language: str, *, names: Sequence[str] = ()) -> bool:
    """Whether a request stands after the last of these, which are one customer's, oldest first."""
    stands = False
    for exchange in exchanges:
        if not exchange.customer_said:
            stands = False
        elif act := last_speech_act(exchange.customer_said, language, names=names):
            stands = act in REQUESTS
        else:
            stands = _answers(exchange, language, names, follows_a_request=stands)
    return stands


def accepts_an_offer(exchange: Exchange, language: str, *, names: Sequence[str] = ()) -> bool:
    bot_said, text = own_words(exchange.bot_said), own_words("\n".join(exchange.customer_said))
    bots = grammar_for(bot_said, language)
    is_offered = any(bots.within("offer", bots.spell(one)) for one in _prompts(bot_said, bots))
    return is_offered and _accepts(text, _unnamed(text, grammar_for(text, language), names))


def answers_the_bot(exchange: Exchange, language: str, *, names: Sequence[str] = ()) -> bool:
    """Whether the words accept the bot's offer or may be the answer to its question."""
    return _answers(exchange, language, names, follows_a_request=True)


def _answers(exchange: Exchange, language: str, names: Sequence[str], *, follows_a_request: bool) -> bool:
    """Whether words that ask nothing by themselves accept an offer, or give what a request was lacking."""
    bot_said, text = own_words(exchange.bot_said), own_words("\n".join(exchange.customer_said))
    bots, customers = grammar_for(bot_said, language), grammar_for(text, language)
    prompts = _prompts(bot_said, bots)
    offers = [said for said in map(bots.spell, prompts) if bots.within("offer", said)]
    said = _unnamed(text, customers, names)

    if offers and _accepts(text, said):
        return True
    if small_talk(text, customers.code) or customers.within("comment", said):
        return False
    if offers and customers.opens("declines", said):
        return False
    if any(bots.within("choice", offer) for offer in offers):
        return True
    questions = [one for one in prompts if not bots.within("offer", bots.spell(one)) or _is_open(one, bots)]
    return follows_a_request and any(is_request(question, language) for question in questions)


def _prompts(bot_said: str, grammar: Grammar) -> list[str]:
    return [one for one in sentences_of(bot_said) if not grammar.within("closing", grammar.spell(one))]


def _unnamed(text: str, grammar: Grammar, names: Sequence[str]) -> str:
    said = grammar.spell(text)
    for name in filter(None, map(grammar.spell, names)):
        said = f" {said} ".replace(f" {name} ", " ").strip()
    return said


def _is_open(sentence: str, grammar: Grammar) -> bool:
    """An offer may come with a question that no yes answers: "I can search, but in which city?"."""
    return "?" in sentence and bool(grammar.within("open_question", grammar.spell(sentence)))


def _accepts(text: str, said: str) -> bool:
    if not said:
        return not _YES_IN_EMOJI.isdisjoint(text)
    return any(grammar_of(code).opens("accepts", said) for code in LANGUAGES)  # One word shows no language.
