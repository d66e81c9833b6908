from typing import Any

from django.core.paginator import Page, Paginator
from django.utils.functional import cached_property


class CappedPaginator(Paginator):
    """Previous and next, with no COUNT. The pages end at a cap, because a deep OFFSET reads all that it skips."""

    template_name = "admin/parts/paging.html"
    most_pages = 200
    has_more = False

    @cached_property
    def count(self) -> int:
        return self.most_pages * self.per_page

    def page(self, number: Any) -> Page:
        number = self.validate_number(number)
        start = (number - 1) * self.per_page
        rows = list(self.object_list[start : start + self.per_page + 1])
        self.has_more = len(rows) > self.per_page
        return Page(rows[: self.per_page], number, self)
