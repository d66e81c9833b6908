"""An inbox's setting for contact details."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.contact_details.fields import ContactFieldsField


class ContactFieldSettings(models.Model):
    contact_fields = ContactFieldsField(
        _("details to ask for"),
        help_text=_(
            "The bot asks for these and saves them, and staff see them beside the chat. Renaming or removing one "
            "keeps what has been saved, on each contact's page."
        ),
    )

    class Meta:
        abstract = True
