"""Looks the installation over. Each finding says what is wrong and what to do about it."""

from collections.abc import Callable, Generator, Iterable, Iterator

from config.operations.doctor import database, machine, service
from config.operations.log_privacy import describe_error
from plumbing.diagnostics.checks import Check, Level

Finding = tuple[str, Check]


def examine(*, connections: bool = False) -> Iterator[Finding]:
    """What needs the tables is passed over when they cannot be read."""
    yield from _ask("Secret key", machine.check_key_file)
    yield from _ask("Disk", machine.check_disk)
    yield from _ask("Settings", machine.check_settings)
    yield from _ask("Address", machine.check_address)
    yield from _ask("Redis", machine.check_redis)
    if (yield from _ask("Database", database.check_connection)):
        yield from _ask("Clock", database.check_clock)
        if (yield from _ask("Migrations", database.check_migrations)):
            yield from _ask("Workers", service.check_workers)
            yield from _ask("Alarms", service.check_alarms)
            if (yield from _ask("Secrets", database.check_secrets)):
                yield from _ask("Inboxes", service.check_inboxes)
                yield from _ask("Alerts", service.check_alerts)
                if connections:
                    yield from _ask("Connections", service.check_connections)
    if connections:
        yield from _ask("Mail", machine.check_mail_server)


def _ask(subject: str, check: Callable[[], Iterable[Check]]) -> Generator[Finding, None, bool]:
    """Returns whether nothing failed."""
    has_failed = False
    try:
        for found in check():
            has_failed |= found.level == Level.FAILED
            yield subject, found
    except Exception as error:  # A doctor is called when things are broken, and must go on to the rest.
        yield subject, Check(Level.FAILED, "This could not be checked.", describe_error(error))
        return False
    return not has_failed
