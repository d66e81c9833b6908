"""The addresses at which programs fetch a message's stored files. None is public."""

from collections.abc import Callable, Iterable
from uuid import UUID

from django.conf import settings
from django.core.signing import Signer
from django.urls import reverse

from conversations.attachments.kinds import Attachment, file_uid


def with_api_links(attachments: Iterable[Attachment], inbox_slug: str) -> list[Attachment]:
    """For a reader with an API key."""
    return _with_links(attachments, lambda uid: reverse("api:file", args=[inbox_slug, uid]))


def with_attempt_links(attachments: Iterable[Attachment], attempt_id: str) -> list[Attachment]:
    """For an outside agent, which needs no header for them. They work only while the attempt is open."""

    def path(uid: str) -> str:
        return f"{reverse('api:attempt-file', args=[attempt_id, uid])}?signature={sign_file(attempt_id, uid)}"

    return _with_links(attachments, path)


def sign_file(attempt_id: UUID | str, uid: UUID | str) -> str:
    return Signer(salt="roteiro.attempt-file").signature(f"{attempt_id}/{uid}")


def _with_links(attachments: Iterable[Attachment], path: Callable[[str], str]) -> list[Attachment]:
    """The channel's own `url` stays. Where there is none, ours stands in, for programs that know only that key."""
    linked = []
    for one in attachments:
        link = settings.PUBLIC_URL + path(uid) if (uid := file_uid(one)) else ""
        linked.append({"url": link, **one, "file_url": link} if link else one)
    return linked
