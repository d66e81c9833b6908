"""Notice that a customer wants a person instead of the bot."""

from guardrails.language import get_language
from guardrails.text import Text


def asks_for_person(text: str, language: str) -> bool:
    message = Text(text, get_language(language))
    for table in {message.language, message.expected_language}:
        for request in table.anywhere("person.requests").finditer(message.folded):
            clause_start = min(message.clause_at(request.start())[0], request.start())
            is_withdrawn = table.leading("person.not_after").search(message.folded, clause_start, request.start())
            if not is_withdrawn and not table.trailing("person.not_before").match(message.folded, request.end()):
                return True
    return False
