"""Parses and validates environment variables. An empty variable means the default, and a wrong one is named."""

import re
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import environ
import tzlocal
from django.core.exceptions import ImproperlyConfigured


def read_environment() -> environ.Env:
    env = environ.Env()
    if Path(".env").is_file():
        env.read_env(".env")
    return env


def whole_number(env: environ.Env, name: str, default: int, *, least: int = 1) -> int:
    try:
        if (number := int(env.str(name, "").strip() or default)) >= least:
            return number
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} must be a whole number, {least} or more. The default is {default}.")


def rate(env: environ.Env, name: str, default: str) -> str:
    """The REST framework would notice a wrong one only at a visitor's request. It goes by the period's first letter."""
    text = env.str(name, "").strip() or default
    if not re.fullmatch("[0-9]+/[smhd][a-z]*", text):
        raise ImproperlyConfigured(f"{name} must look like {default}, with second, minute, hour or day.")
    return text


def redis_url(env: environ.Env) -> str:
    """With no scheme, Celery would look for RabbitMQ there, and the web chat's rate limits would raise."""
    url = env.str("REDIS_URL", "").strip()
    if url and not url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("REDIS_URL must look like redis://:password@host:6379/0. One process needs none.")
    return url


def time_zone(env: environ.Env) -> str:
    if not (name := env.str("ROTEIRO_TIME_ZONE", "")):
        return tzlocal.get_localzone_name() or "UTC"
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ImproperlyConfigured("ROTEIRO_TIME_ZONE must name a time zone, such as America/Sao_Paulo.") from None


def data_folder(env: environ.Env) -> Path:
    return Path(env.str("ROTEIRO_DATA_DIR", "") or "data").expanduser().resolve()


def make_data_folder(env: environ.Env) -> Path:
    folder = data_folder(env)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot make the folder {folder}: {error.strerror}. Set ROTEIRO_DATA_DIR."
        ) from None
    return folder
