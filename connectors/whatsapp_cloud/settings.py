"""The inbox's settings for this channel."""

from functools import partial

from django.core.validators import RegexValidator
from django.db import models
from django.utils.crypto import get_random_string
from django.utils.translation import gettext_lazy as _

from conversations.channels.settings import Setting
from conversations.models import Inbox
from plumbing.fields import EncryptedField, EncryptedUrlField, validate_http_url

CHANNEL_NAME = "whatsapp_cloud"

_DIGITS = RegexValidator(r"\A[0-9]+\Z", _("Copy the ID that Meta shows, which has only digits."))
_PRINTABLE = RegexValidator(r"\A[!-~]+\Z", _("This has no spaces or accents. Copy it again."))

PHONE_NUMBER_ID = Setting(
    "whatsapp_cloud_phone_number_id",
    models.CharField(
        _("phone number ID"),
        max_length=32,
        validators=[_DIGITS],
        help_text=_("In your app at developers.facebook.com, under WhatsApp, API Setup. It is not the phone number."),
    ),
    is_required=True,
)
BUSINESS_ACCOUNT_ID = Setting(
    "whatsapp_cloud_business_account_id",
    models.CharField(
        _("WhatsApp account ID"),
        max_length=32,
        validators=[_DIGITS],
        help_text=_("On the same page, as “WhatsApp Business Account ID”."),
    ),
    is_required=True,
)
ACCESS_TOKEN = Setting(
    "whatsapp_cloud_access_token",
    EncryptedField(
        _("Meta's access token"),
        validators=[_PRINTABLE],
        help_text=_(
            "In Meta's business settings, add a system user, give it the app and the WhatsApp account, and generate "
            "a token that never expires, with whatsapp_business_messaging and whatsapp_business_management."
        ),
    ),
    is_required=True,
)
APP_SECRET = Setting(
    "whatsapp_cloud_app_secret",
    EncryptedField(_("app secret"), validators=[_PRINTABLE], help_text=_("In your app, under App settings, Basic.")),
    is_required=True,
)
VERIFY_TOKEN = Setting(
    "whatsapp_cloud_verify_token",
    EncryptedField(_("verify token"), help_text=_("Leave it empty, and one is made for you to paste at Meta.")),
    is_required=True,
    generate=partial(get_random_string, 32),
)
API_URL = Setting(
    "whatsapp_cloud_api_url",
    EncryptedUrlField(
        _("Graph API address"),
        max_length=2000,
        default="https://graph.facebook.com/v23.0",
        validators=[validate_http_url],
        help_text=_("The access token is sent there. Change it only to use another version of Meta's API."),
    ),
    is_advanced=True,
)
SPLIT_REPLIES = Setting(
    "whatsapp_cloud_split_replies",
    models.BooleanField(
        _("at a person's pace, send a long reply as a few messages"),
        default=False,
        help_text=_("Meta charges for each of them."),
    ),
    is_advanced=True,
)

SETTINGS = (
    PHONE_NUMBER_ID,
    BUSINESS_ACCOUNT_ID,
    ACCESS_TOKEN,
    APP_SECRET,
    VERIFY_TOKEN,
    API_URL,
    SPLIT_REPLIES,
    Setting("own_sender_ids", is_advanced=True),
    Setting("split_at_characters", is_advanced=True),
)


def inboxes_of_same_app(inbox: Inbox) -> list[Inbox]:
    """The others whose webhooks are signed with this inbox's app secret."""
    others = Inbox.objects.filter(channel=CHANNEL_NAME).exclude(pk=inbox.pk)
    return [other for other in others if APP_SECRET.read(other) == APP_SECRET.read(inbox)]
