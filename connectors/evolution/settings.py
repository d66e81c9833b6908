"""An Evolution inbox's settings, and their validation."""

import re

from django.core.validators import RegexValidator
from django.db import models
from django.utils.crypto import get_random_string
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.evolution.jids import is_group
from conversations.channels.settings import MESSAGING_APP_SETTINGS, Setting
from conversations.models import Inbox
from plumbing.admin.secrets import SecretsForm
from plumbing.fields import EncryptedField, EncryptedUrlField, TextListField, validate_http_url

CHANNEL_NAME = "evolution"
EVERY_GROUP = "*"

_MANAGER_PAGE = re.compile(r"(?<!/)/manager(?:/.*)?$")  # What a browser shows while Evolution is open.
_FITS_A_HEADER = re.compile("[!-~]*")

URL = Setting(
    "evolution_url",
    EncryptedUrlField(
        _("Evolution's address"),
        max_length=2000,
        validators=[validate_http_url],
        help_text=_("Such as https://evolution.example.com."),
    ),
    is_required=True,
)
INSTANCE = Setting(
    "evolution_instance",
    models.CharField(
        _("instance"),
        max_length=100,
        validators=[RegexValidator(r"^\w[^/\\?#]*$", _("Start with a letter or a digit, and leave out / \\ ? and #."))],
        help_text=_("Evolution's name for one number. If there is none yet, make up a name, such as reception."),
    ),
    is_required=True,
)
API_KEY = Setting(
    "evolution_api_key",
    EncryptedField(
        _("Evolution's API key"),
        help_text=_("The instance's token or, if the instance is still to be made, Evolution's global key."),
    ),
    is_required=True,
)
GROUPS = Setting(
    "evolution_groups",
    TextListField(
        _("groups that the bot takes part in"),
        default=lambda: [EVERY_GROUP],
        help_text=_("Choose them at the top of this page. Here each line is a group's id, or * for all of them."),
    ),
    initial=[],  # An owner's own number is in family groups too, and the page asks which ones to read.
    is_advanced=True,
)
SETTINGS = (
    URL,
    INSTANCE,
    API_KEY,
    Setting(
        "secret", is_required=True, help_text=_("For Evolution, leave it empty: Roteiro makes one and passes it on.")
    ),
    *MESSAGING_APP_SETTINGS,
    GROUPS,
)


def is_chosen_group(inbox: Inbox, jid: str) -> bool:
    return not {jid, EVERY_GROUP}.isdisjoint(GROUPS.read(inbox))


def clean_form(form: SecretsForm) -> None:
    cleaned = form.cleaned_data
    if URL.name in cleaned:
        cleaned[URL.name] = _MANAGER_PAGE.sub("", cleaned[URL.name])
    if cleaned.get("secret") == "":  # Nobody has to copy it, so it is not shown.
        cleaned["secret"] = get_random_string(40)


def validate(inbox: Inbox) -> dict[str, str]:
    found = {}
    if _MANAGER_PAGE.search(url := str(URL.read(inbox))) or re.search("[?#]", url):
        found[URL.name] = gettext("Give only the start of the address, such as https://evolution.example.com.")
    for name, value in ((API_KEY.name, API_KEY.read(inbox)), ("secret", inbox.secret)):
        if not _FITS_A_HEADER.fullmatch(str(value)):
            found[name] = gettext("It can have no spaces or accents. Copy it again.")
    groups = GROUPS.read(inbox) if not GROUPS.find_problem(inbox) else []
    if wrong := [one for one in groups if one != EVERY_GROUP and not is_group(one)]:
        found[GROUPS.name] = gettext("“%(id)s” is not a group's id, which ends in @g.us.") % {"id": wrong[0][:80]}
    return found
