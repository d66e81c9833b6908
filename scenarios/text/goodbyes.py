"""Tells an exchange that ends a conversation from one in the middle of it."""

import re

from plumbing.text import fold
from scenarios.text.languages import LANGUAGES
from scenarios.text.requests.grammar import grammar_for
from scenarios.text.requests.speech_acts import sentences_of
from scenarios.text.small_talk import small_talk

# At the end of a clause, since "até amanhã às 10h" may be a deadline.
_FAREWELL = re.compile(
    r"\b(?:bye|goodbye|see you(?: soon| later| then| tomorrow)?|take care|have a (?:nice|good|great) \w+"
    r"|that'?s all|that is all|nothing else|never ?mind|not interested"
    r"|tchau|adeus|ate (?:logo|mais|breve|a proxima)|(?:era|e) so isso|so isso|deixa pra la|nao tenho interesse"
    r"|tenha (?:um|uma) \w+ \w+|volte sempre"
    r"|adios|chau|chao|hasta (?:luego|pronto|la proxima)|eso es todo|no me interesa|que tengas? (?:un )?buen \w+"
    r")(?: (?:mesmo|entao|obrigad[oa]|thanks|then|gracias))*\s*(?:[^\w\s?]|$)"
)
_REFUSAL = re.compile(r"^\W*(?:no|nope|nao)\b\W*")


def is_goodbye(customer_said: str, bot_said: str, language: str) -> bool:
    """Thanks and a bare "no" end it too, unless the bot then asks for more than "anything else?"."""
    said = fold(customer_said).replace("’", "'")
    if _FAREWELL.search(said):
        return True
    grammar = grammar_for(bot_said, language)
    if any("?" in one and not grammar.within("closing", grammar.spell(one)) for one in sentences_of(bot_said)):
        return False
    rest = _REFUSAL.sub("", said)
    is_done = (said and not rest) or any(small_talk(rest, code) == "thanks" for code in LANGUAGES)
    return bool(is_done or _FAREWELL.search(fold(bot_said)))
