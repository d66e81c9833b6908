"""The kinds of contact detail: how each is validated, stored and shown, and found in what a customer wrote."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Protocol
from zoneinfo import ZoneInfo

import phonenumbers
from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import translation
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from guardrails.languages import get_language
from guardrails.text import Text
from guardrails.values.dates import find_dates
from guardrails.values.days import day_of, resolve
from plumbing.phone_numbers import comparable_id
from plumbing.text import fold, storable

LONGEST_VALUE = 300

_USUAL_COUNTRIES = {"pt": "BR", "en": "US", "es": "ES"}
_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|[ .'’-]){0,99}")
_NUMBER = re.compile(r"\+?\(?[0-9](?:[ ().\u2010-\u2015-]{0,3}[0-9])*")
_MOST_GROUPS_OF_DIGITS = 15
_DISTINCTIVE_LENGTH = 16
_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)+|[^\W_]+")  # "1.100" holds neither 1 nor 100.


class Locale(Protocol):
    """The part of an `Inbox` that is read here. The models import this module, so it does not import them."""

    language: str

    @property
    def locale(self) -> str: ...

    @property
    def zone(self) -> ZoneInfo: ...


@dataclass(frozen=True)
class Written:
    """One of a customer's messages."""

    text: str
    day: date
    inbox: Locale


@dataclass(frozen=True)
class Kind:
    title: StrOrPromise
    hint: str  # For the agent.
    normalize: Callable[[str, Locale], str]  # Raises `ValidationError`.
    is_in: Callable[[str, Written], bool]  # Takes a normalised value.
    show: Callable[[str], str] = str
    input_type: str = "text"
    is_identifying: Callable[[str], bool] = bool  # Whether an erasure cuts this value from what others were told.


def normalize_value(kind: str, typed: str, inbox: Locale) -> str:
    """The value as it is stored, which is one line. Empty for an empty text. Raises `ValidationError`."""
    line = "".join(filter(str.isprintable, " ".join(storable(typed).split()))).strip()
    if len(line) > LONGEST_VALUE:
        raise ValidationError(gettext("Use at most %(most)d characters.") % {"most": LONGEST_VALUE})
    return line and KINDS[kind].normalize(line, inbox)


def _normalize_name(typed: str, inbox: Locale) -> str:
    if not _NAME.fullmatch(typed):
        raise ValidationError(gettext("Enter a name, with no digits or symbols."))
    return typed


def _normalize_phone(typed: str, inbox: Locale) -> str:
    if number := _read_phone(typed, inbox):
        return number
    raise ValidationError(gettext("Enter a phone number with its area code. One from abroad starts with +."))


def _read_phone(typed: str, inbox: Locale) -> str:
    """A number with no country's code is of the country of the inbox's time zone."""
    from babel.core import get_global

    country = get_global("zone_territories").get(inbox.zone.key)
    if country not in phonenumbers.SUPPORTED_REGIONS:
        country = _USUAL_COUNTRIES[inbox.language]
    with suppress(phonenumbers.NumberParseException):
        given = phonenumbers.format_number(phonenumbers.parse(typed, country), phonenumbers.PhoneNumberFormat.E164)
        if phonenumbers.is_valid_number(phonenumbers.parse(number := f"+{comparable_id(given)}")):
            return number
    return ""


def _show_phone(value: str) -> str:
    return phonenumbers.format_number(phonenumbers.parse(value), phonenumbers.PhoneNumberFormat.INTERNATIONAL)


def _normalize_email(typed: str, inbox: Locale) -> str:
    validate_email(typed)
    return typed.lower()


def _normalize_cpf(typed: str, inbox: Locale) -> str:
    from stdnum.br import cpf

    # The check digits of 111.111.111-11 and its like are right, but no such number is issued.
    if not cpf.is_valid(typed) or len(set(cpf.compact(typed))) == 1:
        raise ValidationError(gettext("This is not a valid CPF. Check its 11 digits."))
    return str(cpf.format(typed))


def _normalize_date(typed: str, inbox: Locale) -> str:
    with translation.override(inbox.locale):  # Which decides whether the day or the month comes first.
        day = forms.DateField().clean(typed)
    return str(day.isoformat())


def _show_date(value: str) -> str:
    return date_format(date.fromisoformat(value), "SHORT_DATE_FORMAT")


def _has_words(value: str, written: Written) -> bool:
    wanted, said = (" ".join(_WORD.findall(fold(text))) for text in (value, written.text))
    return bool(wanted) and f" {wanted} " in f" {said} "


def _has_email(value: str, written: Written) -> bool:
    return re.search(rf"(?<![\w.+-]){re.escape(value)}(?![\w-]|\.\w)", written.text.lower()) is not None


def _has_cpf(value: str, written: Written) -> bool:
    return _digits(value) in map(_digits, _numbers_in(written.text))


def _has_phone(value: str, written: Written) -> bool:
    alike = (number for number in _numbers_in(written.text) if _digits(number).endswith(value[-6:]))
    return any(value == _read_phone(one, written.inbox) for number in alike for one in (number, f"+{_digits(number)}"))


def _has_date(value: str, written: Written) -> bool:
    """Only a date's likeliest reading counts, so that the agent cannot swap the day and the month."""
    dates = find_dates(Text(written.text, get_language(written.inbox.language)))
    return any(date.fromisoformat(value) in resolve(day_of(one), one.units, written.day) for one in dates)


def _numbers_in(text: str) -> Iterator[str]:
    """Each run of whole groups of digits, since only a space may part a phone number from a CPF."""
    for number in _NUMBER.findall(text):
        groups = list(re.finditer(r"\+?\(?[0-9]+", number))
        for index, first in enumerate(groups):
            yield from (number[first.start() : last.end()] for last in groups[index : index + _MOST_GROUPS_OF_DIGITS])


def _digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)


NAME, CPF = "name", "cpf"
KINDS = {
    NAME: Kind(_("Name"), "A name, as they wrote it.", _normalize_name, _has_words),
    "phone": Kind(_("Phone"), "A phone number, as they wrote it.", _normalize_phone, _has_phone, _show_phone, "tel"),
    "email": Kind(_("E-mail"), "An e-mail address.", _normalize_email, _has_email, input_type="email"),
    CPF: Kind(_("CPF"), "A Brazilian CPF.", _normalize_cpf, _has_cpf),
    "text": Kind(
        _("Text"),
        "Their exact words, from one message.",
        lambda typed, inbox: typed,
        _has_words,
        is_identifying=lambda value: len(value) >= _DISTINCTIVE_LENGTH,
    ),
    "date": Kind(
        _("Date"),
        "A date, as YYYY-MM-DD.",
        _normalize_date,
        _has_date,
        _show_date,
        "date",
        is_identifying=lambda value: False,
    ),
}
