"""Codes that are copied and pasted, and are of no use unless every character is right."""

import re
from collections.abc import Iterator

from guardrails.text import Text
from guardrails.values.value import Value, ValueKind

# A Pix code has spaces, stars and often a link in it. It opens with its format and ends with a checksum.
PIX_CODE = re.compile(r"(?<![^\W_])000201(?=\d\d)(?:(?:(?!000201\d\d\d)[^\n]){20,512}6304[\dA-Fa-f]{4}(?![^\W_]))")
_PIX_PART = re.compile(r"(?<![^\W_])(?:000201\d{4}|\d[\w*]{0,40}?(?i:br\.gov\.bcb\.pix))[^\s`]{0,512}(?<![.,*_])")
# The line of a bank slip, in its groups or run together.
_SLIP = re.compile(r"(?<![\w.,/=-])(?:\d{5}\.\d{5}[ \n]\d{5}\.\d{6}|\d{11}[ -]?\d ?\d{11})(?:[ .-]?\d){0,40}(?!\w)")
_TOKEN = re.compile(r"(?<![^\W_])(?<![@./=-])[A-Za-z\d][A-Za-z\d_-]{18,1000}[A-Za-z\d](?![^\W_]|@|\.\w)")
_MIXED = re.compile(r"\d[A-Za-z]|[A-Za-z]\d")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d")
_JOINED_ON = re.compile(r"[_-]?[^\W_]")
_LONG_RUN = re.compile(r"\d{5}")


def find_payment_codes(text: Text) -> Iterator[Value]:
    if not text.has_digits or not _LONG_RUN.search(text.raw):
        return
    whole = [found.span() for found in PIX_CODE.finditer(text.raw)]
    parts = [found.span() for found in _PIX_PART.finditer(text.raw)]
    for span in (*whole, *(part for part in parts if not any(start <= part[0] < end for start, end in whole))):
        # As it was written, since a channel may not drop the backslash of an escaped star.
        yield Value(*span, (text.original[slice(*text.original_span(*span))],))
    for found in _SLIP.finditer(text.raw):
        yield Value(*found.span(), (re.sub(r"\D", "", found[0]),))


def find_long_codes(text: Text) -> Iterator[Value]:
    """Random keys and tokens, whose letters and digits alternate as those of a name or a date do not."""
    for found in _TOKEN.finditer(text.raw) if text.has_digits else ():
        if (found[0].isdecimal() and len(found[0]) > 20) or (
            len(_MIXED.findall(found[0])) > 2 and not _TIMESTAMP.match(found[0])
        ):
            yield Value(*found.span(), (found[0],))


def locate_whole(claim: Value, text: Text) -> Iterator[Value]:
    code = str(claim.readings[0])
    for found in re.finditer(rf"(?<![^\W_])(?<![^\W_]-){re.escape(code)}", text.raw):
        if not _JOINED_ON.match(text.raw, found.end()):
            yield Value(*found.span(), (code,))


def _opening(claim: Value) -> tuple[str, ...]:
    return (str(claim.readings[0])[:5],)


PAYMENT_CODE = ValueKind("payment_code", find_payment_codes, _opening, belongs_to_row=False)
LONG_CODE = ValueKind("code", find_long_codes, _opening, locate=locate_whole, belongs_to_row=False, needs_number=True)
