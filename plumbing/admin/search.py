from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from plumbing.admin.base import LongListAdmin
from plumbing.search.keys import keys_of_search
from plumbing.search.queries import MOST_MATCHES, newest_matches


class KeySearchAdmin(LongListAdmin):
    """Searches a `Searchable` model through its keys, blind to case and accents and in the same time at any size."""

    search_fields = ["search_keys"]

    def find(self, rows: QuerySet[Any], search: str) -> tuple[QuerySet[Any], bool]:
        """The rows that match, and whether older matches were left out."""
        ids = newest_matches(self.model, keys_of_search(search), among=rows)
        return rows.filter(pk__in=ids), len(ids) == MOST_MATCHES

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if search_term.strip():
            queryset, vars(request)["search_was_cut"] = self.find(queryset, search_term)
        return queryset, False
