from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")


class Registry(dict[str, T]):
    """Implementations by name. Apps register theirs in `ready()`, so the code that uses one never imports it.

    The names are stored in rows, so changing one needs a migration.
    """

    def register(self, name: str, item: T) -> None:
        if name in self:
            raise ImproperlyConfigured(f"{name!r} is registered twice.")
        self[name] = item
