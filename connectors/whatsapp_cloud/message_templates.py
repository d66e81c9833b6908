"""The 24-hour window, and the approved templates that can be sent outside it."""

import re
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django.db.models.functions import Coalesce
from pydantic import AliasPath, Field

from connectors.whatsapp_cloud.client import call_api
from connectors.whatsapp_cloud.payloads import Items, Payload, Text
from connectors.whatsapp_cloud.settings import BUSINESS_ACCOUNT_ID
from conversations.channels.base import MessageTemplate
from conversations.models import Conversation, Inbox, Message

_WINDOW = timedelta(hours=24)
_MESSAGES_READ = 50  # The last to arrive may not be the last written.
_TIMEOUT_SECONDS = 8
_PAGE_SIZE, _MOST_PAGES = 100, 60  # An account has at most 6,000 templates.
_BLANK = re.compile(r"\{\{(\w+)\}\}")
_TEXTS = ("HEADER", "BODY", "FOOTER")
_FIXED_BUTTONS = ("QUICK_REPLY", "PHONE_NUMBER", "URL")


class _Component(Payload):
    type: str
    format: str = "TEXT"
    text: str = ""
    buttons: list[dict[str, Any]] = Field(default_factory=list)

    @property
    def needs_more_than_body_values(self) -> bool:
        if self.type == "BUTTONS":
            return any(one.get("type") not in _FIXED_BUTTONS or _BLANK.search(str(one)) for one in self.buttons)
        is_text = self.type in _TEXTS and self.format == "TEXT"
        return not is_text or (self.type != "BODY" and bool(_BLANK.search(self.text)))


class _Template(Payload):
    name: str
    language: str
    status: str
    category: Text = ""
    components: list[_Component]

    @property
    def can_be_sent(self) -> bool:
        is_too_rich = any(one.needs_more_than_body_values for one in self.components)
        return self.status == "APPROVED" and self.category != "AUTHENTICATION" and not is_too_rich


class _Page(Payload):
    data: Items[_Template] = Field(default_factory=list)
    after: Text = Field("", validation_alias=AliasPath("paging", "cursors", "after"))
    next: Text = Field("", validation_alias=AliasPath("paging", "next"))


def window_closes_at(conversation: Conversation) -> datetime | None:
    """An edit opens no window, and nor does a deletion, which is stored with no sender."""
    written = conversation.messages.filter(role=Message.Role.CUSTOMER, is_edit=False, sender__isnull=False)
    times = list(written.order_by("-pk").values_list(Coalesce("sent_at", "created_at"), flat=True)[:_MESSAGES_READ])
    return max(times) + _WINDOW if times else None


def list_templates(inbox: Inbox) -> list[MessageTemplate]:
    """Those whose only blanks are in the body. One that needs a picture, or any other value, is left out."""
    found: list[MessageTemplate] = []
    query = {"fields": "name,language,status,category,components", "limit": str(_PAGE_SIZE)}
    for _page in range(_MOST_PAGES):
        path = f"{BUSINESS_ACCOUNT_ID.read(inbox)}/message_templates?{urlencode(query)}"
        page = call_api(inbox, path, _Page, timeout=_TIMEOUT_SECONDS)
        found += [_describe(template) for template in page.data if template.can_be_sent]
        if not (page.next and page.after):
            break
        query["after"] = page.after  # `next` is not followed, so the token goes to no address from an answer.
    return found


def _describe(template: _Template) -> MessageTemplate:
    text = "\n\n".join(one.text for kind in _TEXTS for one in template.components if one.type == kind)
    names = list(dict.fromkeys(_BLANK.findall(text)))
    if all(map(str.isdecimal, names)):
        names.sort(key=int)
    return MessageTemplate(template.name, template.language, text, tuple(names))
