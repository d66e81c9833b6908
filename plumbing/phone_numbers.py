"""Reads and compares phone numbers, however a person or a channel writes them."""

import re

import phonenumbers
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

_WRITTEN_NUMBER = re.compile(r"\+?(\(?[0-9][0-9 ().-]{6,})(?:@(?:s\.whatsapp\.net|c\.us))?")
# WhatsApp still uses forms that these countries have dropped. `phonenumbers` knows them only as invalid.
_BRAZILIAN_MOBILE = re.compile("(55[1-9]{2})9?([6-9][0-9]{7})")
_MEXICAN = re.compile("(52)1?([2-9][0-9]{9})")


def phone_digits(text: str) -> str:
    """Empty for anything that is not written as a phone number, such as a LID."""
    number = _WRITTEN_NUMBER.fullmatch(text)
    return re.sub("[^0-9]", "", number[1]) if number else ""


def spellings(channel_id: str) -> list[str]:
    """Every id that is the same as this one, with today's form of a number first."""
    digits = phone_digits(channel_id)
    if found := _BRAZILIAN_MOBILE.fullmatch(digits):
        return [f"{found[1]}9{found[2]}", f"{found[1]}{found[2]}"]
    if found := _MEXICAN.fullmatch(digits):
        return [f"{found[1]}{found[2]}", f"{found[1]}1{found[2]}"]
    return [digits or channel_id]


def comparable_id(channel_id: str) -> str:
    """“+55 31 99000-0001” and “553190000001@s.whatsapp.net” give the same. What is no number stays as it is."""
    return spellings(channel_id)[0]


def is_same_number(typed: str, channel_id: str) -> bool:
    """A person may have typed it without its country's code."""
    if comparable_id(typed) == comparable_id(channel_id):
        return True
    if typed.startswith("+") or not (phone_digits(typed) and phone_digits(channel_id)):
        return False
    matches = (phonenumbers.is_number_match(f"+{one}", phone_digits(typed)) for one in spellings(channel_id))
    return phonenumbers.MatchType.NSN_MATCH in matches


def parse_phone_number(typed: str) -> str | None:
    """The digits of a number that was typed with its country's code. None if there can be no such number."""
    digits = phone_digits(typed.strip())
    try:
        number = phonenumbers.parse(f"+{comparable_id(digits)}")
    except phonenumbers.NumberParseException:
        return None
    return digits if phonenumbers.is_valid_number(number) else None


def normalize_phone_number(typed: str) -> str:
    """`parse_phone_number`, for a form. Raises `ValidationError`."""
    if digits := parse_phone_number(typed):
        return digits
    raise ValidationError(_("Type the whole number, with its country's code, such as +55 31 99000-0001."))
