"""Passwords and references. They are compared letter by letter, case included."""

import re
from collections.abc import Iterator

from guardrails.text import Text
from guardrails.values.value import Value, ValueKind

LINK_REACH = 60  # From "the password" to its "is".

_TOKEN = re.compile(r"""[^\s*`"“”'‘’«»()\[\]<>|,;]{3,64}""")
_WITH_DIGIT = re.compile(
    r"(?<![^\W_])(?<![^\W_]_)(?<![@./=-])#?(?=[A-Za-z_-]{0,40}\d)[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+){0,5}"
)
_RUNS_ON = re.compile(r"[^\W_]|@|[.,_][^\W_]|://")
_WITH_SYMBOL = re.compile(r"(?<![\w@./=-])[A-Za-z]{3,30}[#@$&!]\d{2,12}(?![\w@]|[.,]\w)")
_LETTER_THEN_DIGIT = re.compile(r"[A-Za-z][_-]?\d")
_MEASURE = re.compile(
    r"\d+(?:[a-z]{1,5}\d*|[XH]\d+|[AP]M|[A-Z]{1,3}$)(?:-[\dA-Za-z]+)*|\d{1,3}[A-Z]-?\d{1,3}|[\d-]+T\d\d|(?:[A-Z][a-z]+|[a-z]+)-\d{1,4}"
)
_TIME_OR_SHARE = re.compile(r"\d\d?(?:h\d*|:\d\d|[ap]m)|[\d.]+%|\D{0,2}[$€£][\d.]*|\d\d?/\d\d?(?:/\d+)?")
_ADDRESS = re.compile(r"://|^www\.|@[\w-]+\.[a-z]")
_ENDING = re.compile(r" {1,4}(\d{3,8})\b")
_QUOTES = "*`\"“'‘«"


def find_passwords(text: Text) -> Iterator[Value]:
    """Secrets and vouchers that the business hands out: whatever follows "the password is"."""
    secrets = text.language.anywhere("codes.secrets")
    cues = list(secrets.finditer(text.folded)) if text.has_any("codes.secret_words") else []
    for cue in cues:
        link = _link_after(text, cue.end())
        value = _secret_at(text, link, is_announced=True) if link else None
        if value := value or _secret_at(text, cue.end(), is_announced=False):
            yield value
    question = text.preceding if text.above and not cues else None
    if question and question.has_any("codes.secret_words") and question.find("codes.secrets"):
        # The answer to "what is the password?" need not say the word again.
        opening = text.find("codes.answers")
        if value := _secret_at(text, opening.end() if opening else 0, is_announced=False):
            yield value
    for token in _WITH_SYMBOL.finditer(text.raw) if text.has_digits else ():
        yield Value(*token.span(), (token[0],))


def find_references(text: Text) -> Iterator[Value]:
    """Booking and order numbers: anything shaped like "MA-7731", and digits after a word such as "order"."""
    for token in _WITH_DIGIT.finditer(text.raw) if text.has_digits else ():
        code = token[0].removeprefix("#")
        start = token.end() - len(code)
        if len(code) < 4 or _RUNS_ON.match(text.raw, token.end()):
            continue
        if code.isdecimal():
            is_reference = token[0] != code or _is_introduced(text, start, token.end())
        else:
            is_plain_word = _MEASURE.fullmatch(code) or not _LETTER_THEN_DIGIT.search(code)
            is_reference = _is_shaped_like_code(text, code) or (
                not is_plain_word and _is_introduced(text, *token.span())
            )
        if is_reference and not is_example(text, start):
            yield Value(start, token.end(), (code,))


def find_code_endings(text: Text) -> Iterator[Value]:
    """The last digits by which a card is named."""
    for lead in text.language.anywhere("codes.last_digits").finditer(text.folded) if text.has_digits else ():
        if digits := _ENDING.match(text.folded, lead.end()):
            yield Value(*digits.span(1), (digits[1],))


def locate_code(claim: Value, text: Text) -> Iterator[Value]:
    return (match for match in locate_ending(claim, text) if not text.raw[match.start - 1 : match.start].isalnum())


def locate_ending(claim: Value, text: Text) -> Iterator[Value]:
    code = str(claim.readings[0])
    start = text.raw.find(code)
    while start >= 0:
        end = start + len(code)
        after = text.raw[end : end + 2]
        runs_on = after[:1].isalnum() or (after[:1] in "#@$&" and after[1:].isalnum())
        if not runs_on and not (code.isdecimal() and is_amount(text, start, end)):
            yield Value(start, end, (code,))
        start = text.raw.find(code, end)


def locate_password(claim: Value, text: Text) -> Iterator[Value]:
    """Find the claimed password. In "network Lobby, password x1#y2", neither "Lobby" nor "y2" is one."""
    for match in locate_code(claim, text):
        sentence_start, sentence_end = text.sentence_at(match.start)
        stated = next((one for one in text.extract(find_passwords) if match.start < one.end <= sentence_end), None)
        if stated and stated.start <= match.start:
            if (stated.start, stated.end) == (match.start, match.end):
                yield match
        elif not stated or text.find("codes.secrets", (sentence_start, match.start)):
            yield match


def _link_after(text: Text, position: int) -> int | None:
    """The end of the "is" or the colon in "the password for the lobby is"."""
    line_end = min(text.sentence_at(position)[1], position + LINK_REACH)
    for link in text.language.anywhere("codes.links").finditer(text.folded, position, line_end):
        if text.raw[slice(*link.span())] == text.language.entries["numbers.joiner"]:
            continue  # Portuguese "e" (and) folds to the same letter as "é" (is).
        between = text.folded[position : link.start()].strip()
        is_one_phrase = not between or text.language.anywhere("codes.qualifiers").fullmatch(between)
        return link.end() if is_one_phrase else None
    return None


def _secret_at(text: Text, position: int, *, is_announced: bool) -> Value | None:
    token = _TOKEN.search(text.raw, position, position + 80)
    if not token:
        return None
    gap = text.raw[position : token.start()]
    if any(character.isalnum() or character in ",;(.?!" for character in gap):
        return None
    is_quoted = gap[-1:] in tuple(_QUOTES) and text.raw[token.end() : token.end() + 1] in tuple(_QUOTES + "”’»")
    word = token[0].rstrip(".:" if is_quoted else ".!?:…").strip("_")
    start = token.start() + token[0].index(word)
    end = start + len(word)
    if len(word) < 3 or not any(map(str.isalnum, word)) or _ADDRESS.search(word) or _TIME_OR_SHARE.fullmatch(word):
        return None
    if any(map(str.isdigit, word)):
        is_secret = not is_amount(text, start, end) and not text.after(end, "codes.measures")
    else:
        is_secret = not token[0].endswith(":") and _is_secret_word(text, start, end, is_announced, is_quoted)
    return Value(start, end, (word,)) if is_secret else None


def _is_secret_word(text: Text, start: int, end: int, is_announced: bool, is_quoted: bool) -> bool:
    word, folded, language = text.raw[start:end], text.folded[start:end], text.language
    if folded in language.words("codes.not_secrets") or folded in language.words("words.common"):
        return False
    if re.search(r"[#@$&_]|[a-z][A-Z]", word):
        return is_announced or is_quoted
    if language.anywhere("codes.descriptions").fullmatch(folded):
        return False
    # A plain word counts only where it ends the statement: "a senha é girassol", but not "a senha é coisa séria".
    return (word.isupper() and len(word) > 4) or (
        is_announced and (is_quoted or bool(text.after(end, "codes.endings")))
    )


def _is_introduced(text: Text, start: int, end: int) -> bool:
    is_quantity = end - start == 4 and not text.after(end, "codes.endings")
    return bool(text.before(start, "codes.references")) and not is_quantity and not is_amount(text, start, end)


def _is_shaped_like_code(text: Text, code: str) -> bool:
    if len(code) < 5 or _MEASURE.fullmatch(code):
        return False
    if code.strip("0123456789").lower() in text.language.meanings("money.currencies"):
        return False
    if code.isupper() and code.isalnum() and len(code) >= 6:
        return True
    return sum(map(str.isdigit, code)) >= 3 and _LETTER_THEN_DIGIT.search(code) is not None


def is_example(text: Text, position: int) -> bool:
    start = max(text.sentence_at(position)[0], position - 30)
    return text.find("codes.examples", (start, position)) is not None


def is_amount(text: Text, start: int, end: int) -> bool:
    return bool(
        text.before(start, "money.signs") or text.after(end, "money.currencies") or text.raw[end : end + 1] == "%"
    )


def _itself(claim: Value) -> tuple[str, ...]:
    return (str(claim.readings[0]),)


PASSWORD = ValueKind("password", find_passwords, _itself, locate=locate_password, belongs_to_row=False)
CODE_ENDING = ValueKind(
    "code", find_code_endings, _itself, locate=locate_ending, belongs_to_row=False, needs_number=True
)
REFERENCE = ValueKind("code", find_references, _itself, locate=locate_code, belongs_to_row=False, needs_number=True)
