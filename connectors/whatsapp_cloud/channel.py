from django.utils.translation import gettext_lazy as _

from connectors.whatsapp_cloud import checks, client, errors, message_templates, outbound, setup
from connectors.whatsapp_cloud.settings import SETTINGS, SPLIT_REPLIES
from conversations.channels.base import Channel
from plumbing.phone_numbers import normalize_phone_number

CHANNEL = Channel(
    title=_("WhatsApp, through Meta's Cloud API"),
    prepare=outbound.prepare,
    send=outbound.send,
    carries=outbound.carries,
    download=client.download_media,
    signals=frozenset({"typing", "reaction"}),
    drops_repeats=False,
    gap_seconds=2,
    splits_for_pacing=SPLIT_REPLIES.read,
    window_closes_at=message_templates.window_closes_at,
    list_templates=message_templates.list_templates,
    normalize_address=normalize_phone_number,
    settings=SETTINGS,
    validate=setup.validate,
    setup_hint=_("The official way. It takes an app at developers.facebook.com."),
    setup_template="whatsapp_cloud/setup.html",
    setup_context=setup.setup_context,
    present_new_secret=setup.present_new_secret,
    check=checks.check_connection,
    explain_failure=errors.explain_failure,
)
