"""The chat page and the script that embeds it. Both are the same for every visitor."""

import json
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils import translation
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from connectors.webchat.inboxes import find_chat_inbox
from connectors.webchat.uploads import max_file_bytes
from conversations.channels.formatting import render_html
from conversations.models import Inbox

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'"
)


@require_safe
@xframe_options_exempt  # `frame-ancestors` decides instead.
@cache_control(no_cache=True)
def page(request: HttpRequest, inbox: str) -> HttpResponse:
    found = find_chat_inbox(inbox)
    with translation.override(found.locale):
        context = {"inbox": found, "welcome_html": render_html(found.welcome_text), "options": _page_options(found)}
        html = render_to_string("webchat/page.html", context)
    return HttpResponse(html, headers={"Content-Security-Policy": _policy(found), "Content-Language": found.locale})


@require_safe
@cache_control(public=True, max_age=300)
def embed_script(request: HttpRequest, inbox: str) -> HttpResponse:
    found = find_chat_inbox(inbox)
    with translation.override(found.locale):
        options = {
            "pageUrl": reverse("webchat:page", args=[found.slug]),
            "styleUrl": static("webchat/embed.css"),
            "language": found.locale,
            "title": _("Chat with %(name)s") % {"name": found.name},
            "unread": _("New message"),
        }
    script = render_to_string("webchat/embed.js", {"options": json.dumps(options)})
    headers = {"Content-Language": found.locale, "Cross-Origin-Resource-Policy": "cross-origin"}
    return HttpResponse(script, content_type="text/javascript; charset=utf-8", headers=headers)


def _policy(inbox: Inbox) -> str:
    if not inbox.allowed_origins:
        return _POLICY  # Wider than `frame-ancestors *`, which refuses a page opened from a file or inside an app.
    origins = " ".join(origin.rstrip("/") for origin in inbox.allowed_origins)
    return f"{_POLICY}; frame-ancestors 'self' {origins}"


def _page_options(inbox: Inbox) -> dict[str, Any]:
    too_long = _("This message is too long. The limit is %(limit)s characters.")
    too_large = _("This file is too large. The limit is %(limit)s.")
    return {
        "visitorsUrl": reverse("webchat:visitors", args=[inbox.slug]),
        "messagesUrl": reverse("webchat:messages", args=[inbox.slug]),
        "filesUrl": reverse("webchat:files", args=[inbox.slug]),
        "takesFiles": max_file_bytes() > 0,
        "maxFileBytes": max_file_bytes(),
        "maxPhotoBytes": settings.MAX_UPLOAD_BYTES,
        "attached": _("Attached:"),
        "storageKey": f"roteiro.chat.{inbox.slug}",
        "maxCharacters": settings.MAX_MESSAGE_CHARACTERS,
        "authors": {"visitor": _("You"), "bot": _("Virtual assistant"), "staff": _("Our team")},
        "typing": _("The assistant is typing…"),
        "person": {
            "pending": _("We got your message. The answer will appear here."),
            "called": _("We have called someone from our team. Their answer will appear here."),
            "joined": _("Someone from our team has joined the chat."),
        },
        "problems": {
            "offline": _("No connection. Check your internet; we will keep trying."),
            "tooLong": too_long % {"limit": number_format(settings.MAX_MESSAGE_CHARACTERS, force_grouping=True)},
            "rateLimited": _("Too many messages in a short time. Wait a little, then try again."),
            "fileTooLarge": too_large % {"limit": filesizeformat(max_file_bytes())},
            "fileType": _("We cannot take this type of file. Try a photo or a PDF."),
            "fileDamaged": _("This file is empty or damaged. Choose another."),
            "fileLost": _("Your file was not sent. Attach it again."),
            "tooManyFiles": _("We cannot take more files for now. Try later, or remove the file and write instead."),
            "fileGone": _("This file is no longer available."),
            "fileFailed": _("It could not be opened. Try again."),
            "closed": _("This chat is no longer available."),
            "failed": _("Something went wrong on our side. Please try again."),
        },
    }
