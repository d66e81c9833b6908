"""An export as a ZIP file, with the files of its messages."""

import tempfile
import zipfile
from collections.abc import Mapping
from typing import Any

from django.http import FileResponse

from conversations.attachments.kinds import file_uid
from conversations.models import Contact
from plumbing.file_storage import FileMissing, read_bytes
from plumbing.models import StoredFile


def archive_response(contact: Contact, export: Mapping[str, Any], documents: Mapping[str, bytes]) -> FileResponse:
    """`documents` are the export itself, by name. Raises `StorageError`, since a copy must not lack files unnoticed."""
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        with zipfile.ZipFile(spool, "w") as archive:
            for name, content in documents.items():
                archive.writestr(name, content, zipfile.ZIP_DEFLATED)
            for file in exported_files(contact, export):
                try:
                    archive.writestr(path_in_archive(file), read_bytes(file))
                except FileMissing as error:
                    archive.writestr(f"files/{file.uid}/missing.txt", str(error))
    except Exception:
        spool.close()
        raise
    spool.seek(0)
    return FileResponse(
        spool, as_attachment=True, filename=f"contact-{contact.pk}.zip", headers={"Cache-Control": "no-store"}
    )


def exported_files(contact: Contact, export: Mapping[str, Any]) -> list[StoredFile]:
    uids = {file_uid(one) for message in exported_messages(export) for one in message["attachments"]}
    of_inbox = StoredFile.objects.filter(message_files__message__conversation__inbox=contact.inbox_id)
    return list(of_inbox.filter(uid__in=uids - {""}).distinct().order_by("pk"))


def exported_messages(export: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        message for chat in (*export["conversations"], *export["shared_conversations"]) for message in chat["messages"]
    ]


def path_in_archive(file: StoredFile) -> str:
    return f"files/{file.uid}/{file.name}"
