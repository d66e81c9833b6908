from typing import Any

from django.core.management.base import BaseCommand, CommandError

from plumbing.file_storage import StorageError, write_marker
from plumbing.models import StoredFile


class Command(BaseCommand):
    help = "Go on with this folder or bucket, though the stored files are not in it. Only for when they are lost."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            for storage_id in set(StoredFile.objects.values_list("storage_id", flat=True).distinct()):
                write_marker(storage_id)
        except StorageError as error:
            raise CommandError(str(error)) from None
        self.stdout.write("New files will be kept here. Earlier ones that are not here count as lost.")
