"""Find where a reply says that a file comes with it ("here is the photo"), and which sends an attachment shows."""

from collections.abc import Iterator

from guardrails.context import GuardContext
from guardrails.languages import Language
from guardrails.statements.action_evidence import find_action_evidence
from guardrails.statements.action_parser import Action
from guardrails.statements.clauses import Clause, language_for, sentences_of, words_in
from guardrails.statements.lexicon import Lexicon, lexicon_of
from guardrails.text import Span, Text

_MOST_WORDS_BETWEEN = 3  # "Here are a few more photos."


def _lexicon(language: Language) -> Lexicon:
    return lexicon_of(language, "grammar.words", "actions.attachments")


def find_missing_attachments(context: GuardContext) -> Iterator[Span]:
    """A link may stand for the file. Whether it is a real one is for another guard."""
    reply = context.reply
    if "file" in context.case.attached or "://" in reply.raw or "www." in reply.raw:
        return
    if not any("a_file" in tags for tags in map(_lexicon(reply.language).tags_opened_by, reply.extract(words_in))):
        return
    for sentence in sentences_of(reply, _lexicon(language_for(reply, _lexicon))):
        for clause in sentence:
            if clause.tags & {"if", "elsewhere"}:
                break
            if not clause.is_question and _presents_a_file(clause) and not _has_tool_sent(context):
                yield clause.span


def _has_tool_sent(context: GuardContext) -> bool:
    """The business may have a tool of its own that sends files."""
    writes = {call.id for call in context.case.tool_results if call.is_current and call.changes_something}
    return bool(writes) and any(
        evidence.origin == "tool" and evidence.origin_id in writes and evidence.types & {"send", "any"}
        for evidence in find_action_evidence(context)
    )


def _presents_a_file(clause: Clause) -> bool:
    if clause.tags & {"not", "doubt", "theirs"}:
        return False
    files = [match for match in clause.matches if "a_file" in match.tags]
    return any(
        ("presents" in cue.tags and 0 <= file.first - cue.stop <= _MOST_WORDS_BETWEEN)
        or ("is_attached" in cue.tags and file.first < cue.first)
        for cue in clause.matches
        for file in files
    )


def is_shown_by_attachment(action: Action, context: GuardContext) -> bool:
    """Whether it is "I have sent the menu", and a file or a location was sent. An e-mail or a parcel was not."""
    case = context.case
    if action.type != "send" or not (case.attached or any(message.attached for message in case.history)):
        return False
    clause = Text(context.reply.raw[slice(*action.span)], context.reply.language)
    tags = _lexicon(clause.language).tags_in(clause.extract(words_in))
    if "elsewhere" in tags or action.objects & {"a_confirmation", "a_dispatch"}:
        return False
    return bool(tags & {"a_file", "sendable"}) or (action.is_own and bool(case.attached) and not action.objects)
