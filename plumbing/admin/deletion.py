from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest
from django_stubs_ext import StrOrPromise

from plumbing.admin.base import BaseAdmin


class PlainDeletionAdmin(BaseAdmin):
    """Says in a sentence what deleting does, or why it cannot be done.

    Django's own page lists every dependent row, and refuses as soon as one of them is a read-only record.
    """

    delete_confirmation_template = "admin/plain_deletion.html"
    deletion_effect: StrOrPromise = ""

    def why_not_delete(self, row: Any) -> str:
        return ""

    def get_deleted_objects(
        self, objs: Iterable[Any], request: HttpRequest
    ) -> tuple[list[StrOrPromise], dict[str, int], set[str], list[str]]:
        return [self.deletion_effect], {}, set(), [reason for row in objs if (reason := self.why_not_delete(row))]


def join_names(rows: Iterable[object]) -> str:
    return ", ".join(map(str, rows))
