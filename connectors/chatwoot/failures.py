"""Why WhatsApp did not deliver a message, in words for staff. Chatwoot passes on only Meta's code and English title."""

from django.utils.translation import gettext_lazy as _

_BY_CODE = {
    "131026": _("WhatsApp could not reach this customer. They may have left WhatsApp, or need to update the app."),
    "131031": _("WhatsApp has blocked the business's account. Tell an administrator."),
    "131042": _("WhatsApp has a problem with the business's payment method. Tell an administrator."),
    "131047": _("The customer had not written for 24 hours. After that, WhatsApp delivers only approved templates."),
    "131048": _("WhatsApp is limiting this number because of spam reports. Tell an administrator."),
}


def explain_failure(error: str) -> str:
    return str(_BY_CODE.get(error.partition(":")[0], ""))
