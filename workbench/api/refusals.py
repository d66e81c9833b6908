"""A request that is well formed, but that an experiment's state forbids, gets 409."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from plumbing.api.errors import Conflict


@contextmanager
def refusals_as_conflicts() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        if (code := getattr(error, "code", None)) in ("under_test", "ended"):
            raise Conflict(" ".join(error.messages), code) from None
        raise
