"""The checks of `roteiro doctor`. Each result says what is wrong and what to do about it."""

from collections.abc import Callable, Generator, Iterable, Iterator

from config.operations.doctor import database, files, machine, service
from config.operations.log_privacy import describe_error
from plumbing.diagnostics.checks import Check, Level

Result = tuple[str, Check]


def run_checks(*, connections: bool = False) -> Iterator[Result]:
    """What needs the tables is passed over when they cannot be read."""
    yield from _run_check("Secret key", machine.check_key_file)
    yield from _run_check("Disk", machine.check_disk)
    yield from _run_check("Settings", machine.check_settings)
    yield from _run_check("Address", machine.check_address)
    yield from _run_check("Redis", machine.check_redis)
    if (yield from _run_check("Database", database.check_connection)):
        yield from _run_check("Clock", database.check_clock)
        if (yield from _run_check("Migrations", database.check_migrations)):
            yield from _run_check("Workers", service.check_workers)
            yield from _run_check("Files", files.check_files)
            yield from _run_check("Alarms", service.check_alarms)
            if (yield from _run_check("Secrets", database.check_secrets)):
                yield from _run_check("Inboxes", service.check_inboxes)
                yield from _run_check("Alerts", service.check_alerts)
                if connections:
                    yield from _run_check("Connections", service.check_connections)
    if connections:
        yield from _run_check("Mail", machine.check_mail_server)


def _run_check(subject: str, check: Callable[[], Iterable[Check]]) -> Generator[Result, None, bool]:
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
