from operator import attrgetter

from django.utils.translation import gettext_lazy as _

from connectors.chatwoot import checks, outbound, setup
from connectors.chatwoot.window import explain_closed_window, window_closes_at
from conversations.channels.base import Channel
from conversations.channels.parts import FilePart

CHANNEL = Channel(
    title=_("Chatwoot: WhatsApp, Instagram, Telegram, e-mail"),
    prepare=outbound.prepare,
    send=outbound.send,
    carries=lambda inbox, part: isinstance(part, FilePart),
    signals=frozenset({"handoff", "takeover", "release", "resolve", "note", "label", "unlabel", "typing"}),
    drops_repeats=False,
    gap_seconds=2,
    own_url=attrgetter("chatwoot_url"),
    settings=setup.SETTINGS,
    validate=setup.validate,
    clean_form=setup.clean_form,
    has_own_secret=True,
    setup_template="chatwoot/setup.html",
    setup_context=setup.setup_context,
    present_new_secret=setup.present_new_secret,
    check=checks.check_connection,
    check_readiness=checks.check_readiness,
    window_closes_at=window_closes_at,
    explain_closed_window=explain_closed_window,
    explain_failure=outbound.explain_failure,
)
