"""Business hours for someone who may only read them."""

from django.contrib import admin
from django.utils.dates import WEEKDAYS
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.hours.notation import DAYS, Closure
from conversations.models import Inbox
from plumbing.admin.display import readable


@admin.display(description=_("business hours"))
def week_list(inbox: Inbox) -> str:
    if not inbox.business_hours:
        return gettext("Open all day")
    hours = (inbox.business_hours.get(day) or gettext("Closed") for day in DAYS)
    return readable(dict(zip(map(str, WEEKDAYS.values()), hours, strict=True)))


@admin.display(description=_("closed dates"))
def closed_date_list(inbox: Inbox) -> str:
    return readable([_in_words(closure) for closure in inbox.hours.closures])


def _in_words(closure: Closure) -> str:
    style = "MONTH_DAY_FORMAT" if closure.is_yearly else "DATE_FORMAT"
    return " – ".join(date_format(day, style) for day in dict.fromkeys([closure.first, closure.last]))
