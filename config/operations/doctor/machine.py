"""Checks that need no database: the key file, disk, settings, address, Redis and mail."""

import os
import shutil
from collections.abc import Iterator
from urllib.parse import urlsplit

import redis
from django.conf import settings
from django.core.mail import get_connection
from django.db import connection

from config.operations.log_privacy import describe_error
from plumbing.diagnostics.checks import Check, Level
from plumbing.diagnostics.public_address import Exposure, check_own_page, exposure_of
from plumbing.outages import MEGABYTE, low_disk_bytes

_NEARLY_FULL_BYTES = 50 * MEGABYTE
_REDIS_SECONDS = 3
_MAIL_SECONDS = 10
_OTHERS_MAY = 0o077


def check_key_file() -> Iterator[Check]:
    if settings.SECRET_KEY_FALLBACKS:
        yield Check(Level.WARNING, "An old key still works. Restart each process, then run `roteiro secretkey finish`.")
    if not (path := settings.SECRET_KEY_FILE):
        yield Check(Level.OK, "It comes from ROTEIRO_SECRET_KEY.")
    elif os.name == "posix" and path.stat().st_mode & _OTHERS_MAY:
        yield Check(Level.WARNING, f"The file is open to other users. Run: chmod 600 {path}")
    else:
        yield Check(Level.OK, f"Only its owner can read {path}.")


def check_disk() -> Iterator[Check]:
    if connection.vendor != "sqlite":  # The data is then on PostgreSQL's disk, which cannot be seen from here.
        return
    folder = settings.DATA_DIR
    if not os.access(folder, os.W_OK):
        yield Check(Level.FAILED, f"This user cannot write to {folder}. Run Roteiro as the folder's owner.")
    if os.name == "posix" and folder.stat().st_mode & _OTHERS_MAY:
        yield Check(Level.WARNING, f"Other users may be able to read customers' messages. Run: chmod 700 {folder}")
    if (free := low_disk_bytes()) is None:
        yield Check(Level.OK, f"{shutil.disk_usage(folder).free // MEGABYTE:,} MB are free.")
    else:
        level = Level.FAILED if free < _NEARLY_FULL_BYTES else Level.WARNING
        text = f"Only {free // MEGABYTE} MB are free in {folder}, and a full disk refuses messages. Make room."
        yield Check(level, text)


def check_settings() -> Iterator[Check]:
    if settings.DEBUG:
        yield Check(Level.WARNING, "Error pages and the log may show secrets and messages. Unset ROTEIRO_DEBUG.")


def check_address() -> Iterator[Check]:
    if not settings.PUBLIC_URL:
        text = "ROTEIRO_PUBLIC_URL is not set, so agents and alerts get only the address that `serve` listens on."
        yield Check(Level.WARNING, f"{text} Set it to the address that others use.")
        return
    url = urlsplit(settings.PUBLIC_URL)
    if url.scheme not in ("http", "https") or not url.hostname or url.path or url.query:
        yield Check(Level.FAILED, "ROTEIRO_PUBLIC_URL must look like https://bot.example.com, with no path.")
        return
    if url.scheme == "http" and exposure_of(settings.PUBLIC_URL) == Exposure.INTERNET:
        yield Check(Level.WARNING, "Passwords and messages travel unencrypted. Put Roteiro behind a proxy with HTTPS.")
    if url.scheme == "https" and not settings.REST_FRAMEWORK["NUM_PROXIES"]:
        text = "HTTPS means a proxy, but none is trusted, so all visitors share one rate limit."
        yield Check(Level.WARNING, f"{text} Set ROTEIRO_PROXIES to how many there are.")
    yield check_own_page("/healthz", expected=b'"status"')


def check_redis() -> Iterator[Check]:
    if not settings.REDIS_URL:
        return
    try:
        seconds = {"socket_timeout": _REDIS_SECONDS, "socket_connect_timeout": _REDIS_SECONDS}
        with redis.Redis.from_url(settings.REDIS_URL, **seconds) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        text = "Redis does not answer, so work starts up to 1 s late. Start it, or correct REDIS_URL."
        yield Check(Level.FAILED, text, describe_error(error))  # Its own words may quote the password.
    else:
        yield Check(Level.OK, "Redis answers.")


def check_mail_server() -> Iterator[Check]:
    if not settings.EMAIL_HOST:
        return
    try:
        with get_connection(timeout=_MAIL_SECONDS):
            pass
    except (OSError, ValueError) as error:
        text = "The mail server did not let Roteiro in. Check the scheme, user, password, host and port in EMAIL_URL."
        yield Check(Level.FAILED, text, describe_error(error))
    else:
        yield Check(Level.OK, "The mail server lets Roteiro in. Nothing was sent.")
