"""What each of Meta's error codes leads to: another try, an alarm, or words for staff."""

from collections.abc import Container
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from connectors.whatsapp_cloud.payloads import Error
from plumbing.http import OutboundError

INVALID_PARAMETER, NOT_ON_TEST_LIST = 100, 131030

_LONGEST_DETAILS = 300
_OUTAGE = "unavailable:"  # In the place of a code.


class _Meaning(NamedTuple):
    codes: Container[int]
    words: StrOrPromise
    is_permanent: bool = True
    is_about_one_message: bool = False  # If not, a permanent one raises an alarm.
    retry_after: float | None = None


def _tell_staff(codes: Container[int], words: StrOrPromise) -> _Meaning:
    return _Meaning(codes, words, is_about_one_message=True)


_BUSY = _("WhatsApp is busy, or is limiting how fast this number sends.")
_MEANINGS = (
    _Meaning({4, 80007, 130429, 131000, 131016, 131057, 133004}, _BUSY, is_permanent=False),
    _Meaning({131056}, _BUSY, is_permanent=False, is_about_one_message=True, retry_after=6),
    _Meaning(
        {0, 190}, _("Meta refused the access token, which may have expired. An administrator must paste a new one.")
    ),
    _Meaning(
        {3, 10, 131005, *range(200, 300)},
        _("The access token lacks a permission. An administrator must give its system user the WhatsApp account."),
    ),
    _Meaning({368, 130497, 131031}, _("WhatsApp has blocked the business's account. Tell an administrator.")),
    _Meaning({131042}, _("WhatsApp has a problem with the business's payment method. Tell an administrator.")),
    _Meaning({131048}, _("WhatsApp is limiting this number because of spam reports. Tell an administrator.")),
    _Meaning({131037}, _("WhatsApp has not approved the number's display name. Tell an administrator.")),
    _Meaning({131045, 133010}, _("The number is not registered with WhatsApp's Cloud API. Tell an administrator.")),
    _tell_staff(
        {131047}, _("The customer had not written for 24 hours. After that, WhatsApp delivers only approved templates.")
    ),
    _tell_staff(
        {131021, 131026, 131062},
        _("WhatsApp could not reach this customer. They may have left WhatsApp, or need to update the app."),
    ),
    _tell_staff({130472, 131049, 131050}, _("WhatsApp is not delivering marketing messages to this customer.")),
    _tell_staff(
        {NOT_ON_TEST_LIST}, _("Meta's test number writes only to the numbers on its list, and this one is not on it.")
    ),
    _tell_staff({131052, 131053}, _("WhatsApp did not accept the file. Try another format, or a smaller one.")),
    _tell_staff(
        range(132000, 132100), _("WhatsApp refused the template. It may have been changed, paused or deleted.")
    ),
    _tell_staff(
        {131008, 131009, 131051}, _("WhatsApp did not accept something in this message. Try it as plain text.")
    ),
)


def classify_error(error: Error, cause: OutboundError | None = None) -> OutboundError:
    """Its text starts with the code, which `explain_failure` reads. `cause` is the refused call, if there was one."""
    meaning = _find_meaning(error.code)
    text = " ".join(filter(None, [f"{error.code}:", meaning and str(meaning.words), error.details[:_LONGEST_DETAILS]]))
    if meaning is None and cause:
        return OutboundError(
            text, is_permanent=cause.is_permanent, status=cause.status, may_have_arrived=cause.may_have_arrived
        )
    meaning = meaning or _tell_staff((), "")
    return OutboundError(
        text,
        is_permanent=meaning.is_permanent,
        is_about_one_message=meaning.is_about_one_message,
        retry_after=(cause and cause.retry_after) or meaning.retry_after,
        status=cause.status if cause else None,
    )


def mark_if_outage(error: OutboundError) -> OutboundError:
    """For a failure that has no code of Meta's, so that `explain_failure` has words for it too."""
    if not error.is_permanent:
        error.args = (f"{_OUTAGE} {error}",)
    return error


def read_code(error: str) -> int | None:
    code = error.partition(":")[0]
    return int(code) if code.isdecimal() else None


def explain_failure(error: str) -> str:
    if error.startswith(_OUTAGE):
        return str(_("Meta is not answering. It may be down, or this server may have lost its connection."))
    meaning = _find_meaning(read_code(error))
    return str(meaning.words) if meaning else ""


def _find_meaning(code: int | None) -> _Meaning | None:
    return next((meaning for meaning in _MEANINGS if code in meaning.codes), None)
