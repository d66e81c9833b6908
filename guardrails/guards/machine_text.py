"""The machine-text guard: errors, raw data, placeholders and a model's reasoning must not reach a customer."""

import re
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext_lazy as _

from guardrails.context import GuardContext
from guardrails.guards.base import Guard, Wording
from guardrails.languages import FALLBACK, Language, get_language
from guardrails.text import WORD, Span, Text
from guardrails.text.prefilter import Prefilter, find_phrases, prefilter_for
from guardrails.verdict import Effect, Finding

NAME = "machine_text"

MOST_EXCUSED = 50  # Each excuse costs a pass over the evidence, so a reply that needs more is held.
LONGEST_EXCERPT = 80
RECENT_MESSAGES = 4  # Of the customer's.
FORM_REACH = 300  # How far above a blank the line that introduces its form may be.
QUOTE_REACH = 20  # How much around a sign must be the same in the evidence, for it to be a quotation.

# What programs write in any human language. These expressions match the text as it was written, case included.
_TOOL_TAG = (
    r"(?:tool|function)[_ -]?(?:calls?|use|code|responses?|results?|outputs?|name)|tools?|functions?|invoke|parameter"
)
_THOUGHT_TAG = r"think(?:ing)?|thoughts?|reasoning(?:_scratchpad)?|scratch_?pad|reflection|analysis|inner_monologue"
_SNAKE_CASE = r"[a-z][a-z\d]{0,30}(?:_{1,2}[a-z\d]{1,30}){1,8}"

# Never part of an answer, whoever quotes it.
_SENTINEL = [
    r"\b(?:NO_(?:REPLY|RESPONSE|ANSWER|MESSAGE|OUTPUT)|HEARTBEAT_OK|END_OF_(?:TURN|CONVERSATION|MESSAGE))\b(?!@)",
    r"(?i:[\[(<](?:empty|silent|silence|blank|no[ _-]?(?:reply|response|content|output))(?: response| message)?[\])>])"
    r"(?= {0,3}$)(?<![\w:] \(empty\))",
    r"\[(?:SILENT|DONE|END|EOS|SKIP|HAND_?OFF|ESCALATE|TRANSFER)\]|###[A-Z_-]{3,20}###|^MEDIA:\S"
    r"|\[Sent the (?:file|location) ",  # How a model's history shows a part, which it may imitate.
    rf"\A\W{{0,4}}(?:(?i:no[_-]?reply|null|nil|undefined|nan)|NO REPLY|{_SNAKE_CASE})\W{{0,4}}\Z",
    r"\A\s{0,4}(?:None|True|False|true|false|\{ ?\}|\[ ?\]|\"\")\s{0,4}\Z",
    r"<[|｜][^<>\n]{1,40}[|｜]>|\[/?INST\]|<</?SYS>>|</s>|<(?:start|end)_of_turn>|<(?:eos|bos|pad|unk)>",
    r"\A\s{0,4}(?:### ?)?(?i:assistant|system):|^### ?(?:Instruction|Response|Human|Assistant):",
    r"【\d{1,3}[:†][^】\n]{0,60}】",
    r"\bassistant(?:final|analysis|commentary)",
]
_THOUGHT = [rf"(?i:</?(?:\w{{1,12}}:)?(?:{_THOUGHT_TAG})>|\[/?(?:{_THOUGHT_TAG})\]|◁/?think▷|^```think)"]
_DATA = [
    r"""\{\s{0,40}\\?["'][\w$@. -]{1,40}\\?["'] ?(?::|=>)""",
    r"""\{\s{0,40}[a-z_]\w{0,40} ?[:=] ?(?:["'\[{]|(?:true|false|null)\b|[\w.]{1,30}(?:, ?\w{1,30} ?[:=]| ?\}))""",
    r""""[a-z_]\w{0,40}": ?(?:"[^"\n]{0,200}"|[\d.]{1,20}|true|false|null),\s{0,40}"[a-z_]\w{0,40}":""",
    r"""\A\s{0,4}\[\s{0,9}["'][^\n]{0,300}["']\s{0,9}\]\s{0,4}\Z""",
    rf"(?i:</?(?:\w{{1,12}}:)?(?:{_TOOL_TAG})(?:>|=| name=)|\[/?(?:tool|function)[_ ](?:call|use|result|request)s?\b)",
    rf"</{_SNAKE_CASE}>|<{_SNAKE_CASE} \w{{1,30}}=|</(?:response|answer|reply|output|result|message)>|<\?xml ",
    rf"""(?<![@#/.])\b{_SNAKE_CASE}(?:\((?!e?s\))| ?\{{| \w{{1,30}}=["'\d])""",
    r"""\b[A-Za-z][\w.]{1,60}\((?:[a-z_]\w{0,30} ?(?:=|: ?["'])|\{|"[^"\n]{0,80}"[,)]|\))""",
    r"\b(?:functions|default_api)\.[a-z]\w{0,30}_\w|\bto=functions\.|^```(?:json|tool\w{0,9}|function\w{0,9})",
    rf"^\W{{0,4}}(?i:action|tool|function|tool_call|tool_name|name): ?{_SNAKE_CASE} {{0,2}}$|^Action Input:",
    r"^(?:tool|function|action|name): ?\w{1,60}\n {0,4}(?:args|arguments|parameters|params|input):",
    r"(?i:\b(?:tool|function)_(?:calls?|use|result|name) ?[:=])",
    r"(?:^| )[a-z_]{2,30}=[^\s=&]{1,40},? [a-z_]{2,30}=\S",
    r"\w\\u00[a-f\d]{2}|[.!?:]\\n(?:\\n|[A-Z-])",
]
_TRACE = [
    r"Traceback \(most recent call|File \"[^\"\n]{1,200}\", line \d|^goroutine \d{1,9} \[|^panic: |Exception in thread",
    r"\bat [\w.$<> ]{1,120} ?\([^()\n]{1,200}:\d{1,6}\)|\.(?:py|js|ts|rb|php|go|java)(?::\d{1,6}:| on line \d)",
    r"<!(?i:doctype) html|<html[ >]|\b[a-z]\w{1,30}\.(?:errors?|exceptions?|exc|lang)\.[A-Z]|SQLSTATE\[|\[Errno -?\d",
]
_ERROR = [
    r"\b[A-Z][A-Za-z]{1,40}(?:Error|Exception)\b|\b(?:ReadTimeout|ConnectTimeout)\b|\b[A-Z]\w{1,30}::[A-Z]\w",
    r"\bE(?:CONN[A-Z]{4,8}|TIMEDOUT|NOTFOUND|NOENT|AI_AGAIN|HOSTUNREACH|PIPE|ACCES)\b|\bERR_[A-Z_]{4,40}",
    r"\b(?:RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|INVALID_ARGUMENT|PERMISSION_DENIED|UNAUTHENTICATED)\b",
    r"\b(?:[a-z_]{2,30}_(?:error|exceeded|not_found)|insufficient_quota|invalid_api_key|content_filter)\b",
    r"(?i:\b(?:http(?:/[\d.]{1,3})?(?: error| status)?|status[ _]code|error code|api error)[ :=(]{1,3}[45]\d\d\b)",
    r"(?i:\b[45]\d\d[ :(-]{1,3}(?:bad (?:request|gateway)|unauthori[sz]ed|forbidden|not found|too many requests"
    r"|(?:internal )?(?:server|client) error|service (?:temporarily )?unavailable|gateway time-?out|unprocessable))",
    r"^[^\w\n]{0,6}(?:\d[\d:TZ., -]{7,26}\W{0,3})?(?:(?:ERROR|FATAL|CRITICAL|WARN|DEBUG)\]|(?:FATAL|DEBUG|ERROR):)",
]
_PLACEHOLDER = [
    r"\{\{[^{}\n]{0,80}\}\}|\{%[^{}\n]{1,80}%\}|<%=?[^<>\n]{1,80}%>|\[\[\w[\w. ]{0,40}\]\]|\*\|[A-Z_]{2,30}\|\*",
    r"[$#]?\{(?: ?[A-Za-zÀ-ÿ_][\w.-]{0,40} ?(?::[\w.,%]{1,8})?|\d?)\}",
    r"(?<![\w%])(?<!\d )%(?:\(\w{1,30}\)|\d\$|\.\d)?[sdf](?![\w%])|%[A-Z_]{3,30}%|\$[A-Za-z]{2,20}_\w{2,30}",
    r"(?<=[ ,])\$(?:name|nome|nombre|client|cliente|user|date|data|price|valor)\b",
    r"[\[<][A-Za-z]{2,20}(?:_[A-Za-z]{1,20}){1,5}[\]>](?!\()|\b__[A-Z]{2,20}_[A-Z_]{2,30}__",
    r"(?<![\w=/@])(?:[A-Z]{2,20}_){0,3}(?:(?:NAME|NOME|NOMBRE)(?:_[A-Z]{2,20}){1,3}|[A-Z]{2,20}_(?:NAME|HERE|AQUI))\b",
    r"\[object \w{1,20}\]|\bInvalid Date\b|(?i:lorem ipsum)|<nil>|#(?:REF!|VALUE!|N/[AD]\b)",
    r"(?<![\w@.-])(?<!\ban )(?:undefined|null|NULL)(?![\w@-]| and void| or void)|\bNaN(?![A-Za-z]{2})",
    r"(?:(?<=[a-zà-ÿ$€#] )|(?<=[$€#])|(?<=[a-zà-ÿ], ))None\b(?! of\b| [A-Z])",
    # A mask that keeps some of its digits, as in XXXX-1234, hides a value and does not lack one.
    r"(?<![\w*.#/-])(?<![\dXx] )#?(?:XXX+|xxx+(?=[.-]x)|XX(?=[/:,h%])|xx(?=[/:,h]x))(?![Xx ./-]{0,24}\d)"
    r"(?![A-Za-gi-z])",
    r"[$€£] ?(?:[Xx]{1,6}|Y|_{2,9})(?![^\W_])|\b9[Xx]{4}-[Xx]{4}\b",
]
# "Fees: None" is English. In another language it is Python.
_FOREIGN_NONE = re.compile(r"\bNone\b")
_BRACKETED = re.compile(r"\[[^\[\]\n\d]{1,60}\](?![(\[:])|<[^<>\n@/=\d]{2,60}>|\{[^{}\n\d]{2,60}\}")
_STATUS_CODE = re.compile(r"\b[45]\d\d\b")
_NOTATIONS = Prefilter(
    (code, re.compile(expression, re.MULTILINE))
    for code, expressions in {
        "reasoning": _THOUGHT,
        "control_token": _SENTINEL,
        "stack_trace": _TRACE,
        "error_text": _ERROR,
        "raw_data": _DATA,
        "placeholder": _PLACEHOLDER,
    }.items()
    for expression in expressions
)
# The language entry that holds the phrases, and the finding that they give.
_PHRASES = {
    "machine.errors": "error_text",
    "machine.statuses": "error_text",
    "machine.thoughts": "reasoning",
    "machine.unknowns": "placeholder",
    "machine.silences": "control_token",
}


def check(context: GuardContext) -> Iterator[Finding]:
    reply = context.reply
    # Runtimes speak English, whatever the customer speaks.
    languages = list(dict.fromkeys((reply.language, context.language, get_language(FALLBACK))))
    matches = list(islice(_find_matches(reply, languages), MOST_EXCUSED + 1))
    matches = matches or _foreign_errors(context)
    if matches and _is_only_status(reply, languages):
        yield Finding(NAME, "status_line", Effect.DROP, *reply.whole, {"text": reply.raw.strip()[:LONGEST_EXCERPT]})
        return
    for count, (code, (start, end)) in enumerate(matches):
        if count >= MOST_EXCUSED or not _is_excused(context, code, start, end):
            excerpt = reply.raw[start:end][:LONGEST_EXCERPT].strip()
            yield Finding(NAME, code, Effect.RETRY, start, end, {"text": excerpt})
            return


def _is_only_status(reply: Text, languages: list[Language]) -> bool:
    lines = [one.span() for language in languages for one in find_phrases(language, "machine.statuses", reply.folded)]
    position = 0
    for start, end in sorted(lines):
        if WORD.search(reply.folded, position, max(position, start)):
            return False
        position = max(position, end)
    return bool(lines) and not WORD.search(reply.folded, position)


def _find_matches(reply: Text, languages: list[Language]) -> Iterator[tuple[str, Span]]:
    for code, found in _NOTATIONS.matches(reply.raw):
        yield code, found.span()
    for language in languages:
        for key, found in prefilter_for(language, *_PHRASES).matches(reply.folded):
            yield _PHRASES[key], found.span()
    if "None" in reply.raw and reply.language.code != FALLBACK:
        yield from (("placeholder", found.span()) for found in _FOREIGN_NONE.finditer(reply.raw))
    if any(bracket in reply.raw for bracket in "[<{"):
        for found in _BRACKETED.finditer(reply.folded):
            if any(language.trailing("machine.blanks").match(found[0], 1) for language in languages):
                yield "placeholder", found.span()


def _foreign_errors(context: GuardContext) -> list[tuple[str, Span]]:
    """English talk of failure to a customer who wrote no English. It comes from the runtime, not the model."""
    reply, english = context.reply, get_language(FALLBACK)
    found = context.language is not english and next(find_phrases(english, "machine.jargon", reply.folded), None)
    if not found:
        return []
    words = set(WORD.findall(reply.folded))
    own_words = context.language.words("words.common") | context.language.words("words.distinctive")
    is_english = reply.language is english or words.isdisjoint(own_words - english.words("words.common"))
    spoken = {passage.text.language for passage in context.evidence.customer_passages[:RECENT_MESSAGES]}
    return [("error_text", found.span())] if is_english and english not in spoken else []


def _is_excused(context: GuardContext, code: str, start: int, end: int) -> bool:
    if code == "control_token":
        return False
    if code == "error_text" and _explains_an_error(context, start, end):
        return True
    if code == "reasoning" and _is_a_question(context.reply, start, end):
        return True
    if code == "placeholder" and _shows_a_form(context, start, end):
        return True
    return _is_quoted(context, code, start, end)


def _is_a_question(reply: Text, start: int, end: int) -> bool:
    """Whether the customer is asked about someone else: "does the patient want sedation?"."""
    sentence = reply.raw[start : reply.sentence_at(end - 1)[1]].strip()
    return sentence.endswith("?") and set(sentence).isdisjoint('<[(:,"“')


def _explains_an_error(context: GuardContext, start: int, end: int) -> bool:
    """Whether the reply talks about an error, as support does, instead of being one."""
    reply = context.reply
    sentence = reply.sentence_at(end - 1)
    if reply.find("machine.explanations", (sentence[0], start)) or reply.find("machine.meanings", (end, sentence[1])):
        return True
    error = reply.folded[start:end]
    status = _STATUS_CODE.search(error)
    is_in_prose = len(WORD.findall(reply.folded[:start] + reply.folded[end : end + 200])) >= 8
    return is_in_prose and _customer_wrote(context, status[0] if status else error.strip())


def _shows_a_form(context: GuardContext, start: int, end: int) -> bool:
    """Whether the blank is the customer's to fill, or is what they asked about."""
    reply = context.reply
    if reply.find("machine.forms", (reply.sentence_at(start)[0], start)):
        return True
    colon = reply.folded.rfind(":\n", max(0, start - FORM_REACH), start)
    if colon > 0 and reply.find("machine.forms", reply.sentence_at(colon)):
        return True
    # A greeting with a blank for a name is a fault even when the customer has just complained of it.
    return not reply.before(start, "machine.greetings") and _customer_wrote(context, reply.folded[start:end])


def _customer_wrote(context: GuardContext, folded: str) -> bool:
    return any(folded in passage.text.folded for passage in context.evidence.customer_passages[:RECENT_MESSAGES])


def _is_quoted(context: GuardContext, code: str, start: int, end: int) -> bool:
    reply = context.reply
    sentence_start, sentence_end = reply.sentence_at(start)[0], reply.sentence_at(end - 1)[1]
    before = reply.folded[max(sentence_start, start - QUOTE_REACH) : end].strip(" \n.!")
    after = reply.folded[start : min(sentence_end, end + QUOTE_REACH)].strip(" \n.!")
    for passage in context.evidence.passages:
        # Instructions hold templates and sample calls, which are there to be filled in and not to be copied.
        if passage.origin == "instructions" and code != "error_text":
            continue
        # A result that is nothing but an error is a failure, whatever its key says.
        if passage.origin == "tool" and code in ("error_text", "stack_trace") and _is_bare_error(passage.text):
            continue
        if before in passage.text.folded and after in passage.text.folded:
            return True
    return False


def _is_bare_error(text: Text) -> bool:
    matches = _find_matches(text, [text.language, get_language(FALLBACK)])
    return text.sentence_at(0)[1] == len(text.raw) or any(code == "stack_trace" for code, _span in matches)


_ANSWER_INSTEAD = "Write only what the customer should read, in plain words."

GUARD = Guard(
    name=NAME,
    title=_("Technical text"),
    summary=_("Holds error messages, code, the bot's notes to itself and blanks left unfilled, such as “Hi {{name}}”."),
    check=check,
    wordings={
        "status_line": Wording(
            _("This was a progress notice from the bot's software, and not an answer: “%(text)s”."),
            f"That was a status line. {_ANSWER_INSTEAD}",
        ),
        "error_text": Wording(
            _("The reply contains a technical error message: “%(text)s”."),
            f"The reply contains an error message. {_ANSWER_INSTEAD} If you cannot answer, hand off to a person.",
        ),
        "stack_trace": Wording(
            _("The reply contains a program's crash report: “%(text)s”."),
            f"The reply contains a crash report. {_ANSWER_INSTEAD} If you cannot answer, hand off to a person.",
        ),
        "raw_data": Wording(
            _("The reply contains code or raw data: “%(text)s”."),
            f"The reply contains raw data or a tool call written as text, which runs nothing. {_ANSWER_INSTEAD}",
        ),
        "control_token": Wording(
            _("The reply contains a signal meant for software: “%(text)s”."),
            f'"%(text)s" is a control token. {_ANSWER_INSTEAD}',
        ),
        "placeholder": Wording(
            _("The reply has a blank that was not filled in: “%(text)s”."),
            '"%(text)s" is an unfilled placeholder. Give the real value if you have it, or write without it.',
        ),
        "reasoning": Wording(
            _("The reply contains the bot's notes to itself: “%(text)s”."),
            f"The reply contains your reasoning. {_ANSWER_INSTEAD}",
        ),
    },
)
