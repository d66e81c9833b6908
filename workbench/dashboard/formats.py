"""Formats numbers and durations in the reader's language."""

from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal

from babel.lists import format_list
from babel.numbers import format_compact_decimal, format_currency, format_decimal, get_currency_precision
from django.utils.translation import get_language, gettext, ngettext, to_locale


def format_number(value: int) -> str:
    return format_decimal(value, locale=_locale())


def format_short_number(value: int) -> str:
    if value < 10_000:
        return format_number(value)
    return format_compact_decimal(value, locale=_locale(), fraction_digits=1)


def format_share(part: int, whole: int) -> str:
    """A percentage whose rounding never turns a few into none, or most into all."""
    if not whole:
        return ""
    percent = round(100 * part / whole)
    if percent == 0 and part:
        return "<1%"
    return ">99%" if percent == 100 and part < whole else f"{percent}%"


def format_duration(wait: timedelta | None) -> str:
    if wait is None:
        return ""
    seconds = round(wait.total_seconds())
    if seconds < 90:
        return gettext("%(seconds)s s") % {"seconds": seconds or "<1"}
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return gettext("%(minutes)s min") % {"minutes": minutes}
    return gettext("%(hours)s h %(minutes)s min") % {"hours": hours, "minutes": minutes}


def format_conversation_count(count: int) -> str:
    return ngettext("%(count)s conversation", "%(count)s conversations", count) % {"count": format_number(count)}


def format_amounts(amounts: Mapping[str, Decimal]) -> str:
    """Each currency by itself. Rounding never turns a little into nothing."""
    texts = []
    for currency, amount in sorted(amounts.items()):
        smallest = Decimal(10) ** -get_currency_precision(currency)
        is_tiny = 0 < amount < smallest
        texts.append("<" * is_tiny + format_currency(smallest if is_tiny else amount, currency, locale=_locale()))
    return format_list(texts, locale=_locale())


def _locale() -> str:
    return to_locale(get_language() or "en")
