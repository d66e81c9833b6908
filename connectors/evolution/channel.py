from django.utils.translation import gettext_lazy as _

from connectors.evolution import checks, outbound, settings
from conversations.channels.base import Channel
from plumbing.phone_numbers import normalize_phone_number

CHANNEL = Channel(
    title=_("WhatsApp by QR code, through Evolution API"),
    prepare=outbound.prepare,
    send=outbound.send,
    carries=outbound.carries,
    download=outbound.download,
    signals=frozenset({"typing", "reaction"}),
    drops_repeats=False,
    own_url=settings.URL.read,
    normalize_address=normalize_phone_number,
    settings=settings.SETTINGS,
    validate=settings.validate,
    clean_form=settings.clean_form,
    has_own_secret=True,
    setup_hint=_("It takes an Evolution server. It is unofficial, so WhatsApp may ban the number."),
    setup_template="evolution/setup.html",
    new_address_warning=_(
        "No message will arrive until you give Evolution the new address, with the button that will appear on this "
        "page. Tick the box to confirm."
    ),
    check=checks.check_connection,
    explain_failure=outbound.explain_failure,
)
