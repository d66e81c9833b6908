"""Passwords and references. They are compared letter by letter, case included."""

import re
from collections.abc import Iterator

from guardrails.text import Text
from guardrails.values.value import Kind, Value

_TOKEN = re.compile(r"""[^\s*`"“”'‘’«»()\[\]<>|,;]{3,64}""")
_REFERENCE = re.compile(r"(?<![\w@./=-])#?[A-Za-z0-9]{1,24}(?:[_-][A-Za-z0-9]{1,24}){0,5}(?![\w@]|\.\w|://)")
_LETTER_THEN_DIGIT = re.compile(r"[A-Za-z][_-]?\d")
_MEASURE = re.compile(r"\d+(?:[a-z]{1,5}\d*|X\d+)(?:-[\da-z]+)*|[\d-]+T\d\d|(?:[A-Z][a-z]+|[a-z]+)-\d{1,4}|\d+[AP]M-.*")
_ADDRESS = re.compile(r"://|^www\.|@[\w-]+\.[a-z]")
_QUOTES = "*`\"“'‘«"
_PUNCTUATION = ".!?:…"


def find_passwords(text: Text) -> Iterator[Value]:
    """Secrets and vouchers that the business hands out: whatever follows "the password is"."""
    covered = 0
    for cue in text.language.anywhere("codes.secrets").finditer(text.folded):
        if cue.start() >= covered and (value := _value_after(text, cue.end())):
            covered = value.end
            yield value


def find_references(text: Text) -> Iterator[Value]:
    """Booking and order numbers: anything shaped like "MA-7731", and digits after a word such as "order"."""
    if not any(character.isdigit() for character in text.raw):
        return
    for token in _REFERENCE.finditer(text.raw):
        code = token[0].removeprefix("#")
        start = token.end() - len(code)
        if _is_reference(text, code, token.start()) and not _is_example(text, start):
            yield Value(start, token.end(), (code,))


def locate_code(claim: Value, text: Text) -> Iterator[Value]:
    code = str(claim.readings[0])
    start = text.raw.find(code)
    while start >= 0:
        end = start + len(code)
        if _is_whole(text.raw, start, end) and not (code.isdecimal() and _is_amount(text, start, end)):
            yield Value(start, end, (code,))
        start = text.raw.find(code, end)


def locate_password(claim: Value, text: Text) -> Iterator[Value]:
    """In "network Lobby, password x1y2" the word "Lobby" is no password, and neither is "x1y"."""
    for match in locate_code(claim, text):
        sentence_end = text.sentence_at(match.start)[1]
        stated = [value for value in text.read(find_passwords) if match.start <= value.start < sentence_end]
        if stated and stated[0].start == match.start:
            if stated[0].end == match.end:
                yield match
        elif not stated or text.find("codes.secrets", (text.sentence_at(match.start)[0], match.start)):
            yield match


def _value_after(text: Text, position: int) -> Value | None:
    link = text.after(position, "codes.links")
    for is_announced, start in ((True, link.end() if link else None), (False, position)):
        if start is None:
            continue
        token = _TOKEN.search(text.raw, start, start + 80)
        if not token or any(character.isalnum() for character in text.raw[start : token.start()]):
            continue
        gap = text.raw[start : token.start()]
        is_quoted = bool(gap) and gap[-1] in _QUOTES and text.raw[token.end() : token.end() + 1] not in ("", " ")
        word = token[0] if is_quoted and token[0][-1] not in ".:" else token[0].rstrip(_PUNCTUATION)
        if word.startswith("_") and word.endswith("_"):
            word = word.strip("_")
        begin = token.start() + token[0].index(word)
        if not set(gap) & set(",;(") and _looks_secret(text, word, begin, is_announced, is_quoted):
            return Value(begin, begin + len(word), (word,))
    return None


def _looks_secret(text: Text, word: str, start: int, is_announced: bool, is_quoted: bool) -> bool:
    end = start + len(word)
    if len(word) < 3 or not any(letter.isalnum() for letter in word) or _ADDRESS.search(word):
        return False
    if any(character.isdigit() for character in word):
        return not _is_amount(text, start, end) and not text.after(end, "codes.measures") and "%" not in word[-1]
    folded = text.folded[start:end]
    if folded in text.language.words("codes.not_secrets") or folded in text.language.words("words.common"):
        return False
    if is_quoted or (word.isupper() and len(word) > 4):
        return True
    # A plain word counts only where it ends the statement: "a senha é girassol", but not "a senha é enviada depois".
    is_last = text.after(end, "codes.endings") is not None
    is_odd = bool(re.search(r"[#@$&_]|[a-z][A-Z]", word))
    return is_announced and (is_odd or (is_last and not text.language.anywhere("codes.descriptions").fullmatch(folded)))


def _is_reference(text: Text, code: str, start: int) -> bool:
    digits = sum(character.isdigit() for character in code)
    if not digits or len(code) < 4:
        return False
    if code.isdecimal():
        is_introduced = text.raw[start] == "#" or text.before(start, "codes.references")
        return bool(is_introduced) and not _is_amount(text, start, start + len(code))
    if len(code) < 5 or not _LETTER_THEN_DIGIT.search(code) or _MEASURE.fullmatch(code):
        return False
    if text.language.anywhere("money.signs").fullmatch(code.rstrip("0123456789").lower()):
        return False
    return digits >= 3 or (code.isupper() and code.isalnum() and len(code) >= 6)


def _is_example(text: Text, position: int) -> bool:
    start = max(text.sentence_at(position)[0], position - 40)
    return text.find("codes.examples", (start, position)) is not None


def _is_amount(text: Text, start: int, end: int) -> bool:
    return bool(
        text.before(start, "money.signs") or text.after(end, "money.currencies") or text.raw[end : end + 1] == "%"
    )


def _is_whole(raw: str, start: int, end: int) -> bool:
    before, after = raw[start - 1 : start], raw[end : end + 2]
    if before.isalnum() or after[:1].isalnum():
        return False
    return not (after[:1] in "#@$&" and after[1:].isalnum())


PASSWORD = Kind("password", find_passwords, locate=locate_password, belongs_to_row=False)
REFERENCE = Kind("code", find_references, locate=locate_code, belongs_to_row=False)
