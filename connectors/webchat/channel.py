"""The web chat channel. Its visitors poll for what the outbox has marked as sent, so sending has nothing more to do."""

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels.base import Channel, Outgoing
from conversations.channels.settings import Setting
from conversations.models import Inbox, Message
from plumbing.diagnostics.checks import Check, Level
from plumbing.diagnostics.public_address import Exposure, check_own_page, exposure_of


def prepare(inbox: Inbox, message: Message) -> list[str]:
    return [message.text]


def send(inbox: Inbox, outgoing: Outgoing) -> str:
    return ""


def chat_path(inbox: Inbox) -> str:
    return reverse("webchat:page", args=[inbox.slug])


def setup_context(inbox: Inbox, site: str) -> dict[str, str]:
    embed_url = site + reverse("webchat:embed", args=[inbox.slug])
    return {"chat_url": site + chat_path(inbox), "embed_snippet": f'<script src="{embed_url}" async></script>'}


def check_connection(inbox: Inbox) -> list[Check]:
    messages_path = reverse("webchat:messages", args=[inbox.slug])
    checks = [check_own_page(chat_path(inbox), expected=messages_path.encode())]
    if exposure_of(settings.PUBLIC_URL) != Exposure.INTERNET:
        text = gettext("Customers cannot open that address from the internet. Set ROTEIRO_PUBLIC_URL to a public one.")
        checks.append(Check(Level.WARNING, text))
    elif not settings.PUBLIC_URL.startswith("https://"):
        text = gettext("The chat has no HTTPS, so browsers will block it on a site that has. Put it behind HTTPS.")
        checks.append(Check(Level.WARNING, text))
    if inbox.allowed_origins:
        text = gettext("Only these sites may show the chat. An address with www and one without count as two.")
        checks.append(Check(Level.OK, text, "\n".join(inbox.allowed_origins)))
    return checks


CHANNEL = Channel(
    title=_("Web chat"),
    prepare=prepare,
    send=send,
    carries=lambda inbox, part: True,
    settings=(Setting("welcome_text", is_content=True), Setting("allowed_origins", is_advanced=True)),
    debounce_seconds=1,
    max_wait_seconds=5,
    daily_token_budget=20_000_000,  # Anyone can open one, with no phone number or account.
    is_preselected=True,
    setup_hint=_("Works at once: a link to share, and a line to paste into your site."),
    setup_template="webchat/setup.html",
    setup_context=setup_context,
    new_address_warning=_(
        "The chat on your site and every link to it will stop working until you replace them, and visitors "
        "will start new conversations. Tick the box to confirm."
    ),
    chat_path=chat_path,
    check=check_connection,
    has_readable_sender_ids=False,
)
