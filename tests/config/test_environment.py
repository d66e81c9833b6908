"""A setting that cannot be used is named before anything starts."""

from pathlib import Path

import environ
import pytest
from django.core.exceptions import ImproperlyConfigured

from config.database import database_settings
from config.environment import make_data_folder, rate, redis_url, time_zone, whole_number
from config.security import address_settings, proxy_count

READERS = {
    "DATABASE_URL": lambda env: database_settings(env, Path("data")),
    "REDIS_URL": redis_url,
    "ROTEIRO_WEB_THREADS": lambda env: whole_number(env, "ROTEIRO_WEB_THREADS", 16),
    "ROTEIRO_PROXIES": proxy_count,
    "ROTEIRO_CHAT_VISITOR_RATE": lambda env: rate(env, "ROTEIRO_CHAT_VISITOR_RATE", "20/minute"),
    "ROTEIRO_TIME_ZONE": time_zone,
    "ROTEIRO_DATA_DIR": make_data_folder,
    "ROTEIRO_PUBLIC_URL": lambda env: address_settings(env, env.str("ROTEIRO_PUBLIC_URL")),
}


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("ROTEIRO_WEB_THREADS", "", 16),
        ("ROTEIRO_WEB_THREADS", " 4", 4),
        ("ROTEIRO_PROXIES", "0", 0),
        ("REDIS_URL", "redis://cache:6379/1", "redis://cache:6379/1"),
        ("ROTEIRO_CHAT_VISITOR_RATE", "", "20/minute"),
        ("ROTEIRO_CHAT_VISITOR_RATE", "3/day", "3/day"),
        ("ROTEIRO_TIME_ZONE", "America/Manaus", "America/Manaus"),
    ],
)
def test_a_setting_is_read_and_an_empty_one_is_the_default(monkeypatch, name, given, expected):
    monkeypatch.setenv(name, given)
    assert READERS[name](environ.Env()) == expected


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("ROTEIRO_WEB_THREADS", "many"),
        ("ROTEIRO_WEB_THREADS", "0"),
        ("ROTEIRO_PROXIES", "-1"),
        ("DATABASE_URL", "db.internal/roteiro"),
        ("DATABASE_URL", "postgress://ana:secret@db/roteiro"),
        ("DATABASE_URL", "postgres://ana:se/cret@db/roteiro"),
        ("REDIS_URL", "cache:6379"),
        ("ROTEIRO_CHAT_VISITOR_RATE", "20"),
        ("ROTEIRO_CHAT_VISITOR_RATE", "20/week"),
        ("ROTEIRO_TIME_ZONE", "Brasil"),
        ("ROTEIRO_TIME_ZONE", "America"),
        ("ROTEIRO_DATA_DIR", __file__),
        ("ROTEIRO_PUBLIC_URL", "http://[::1"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, given):
    monkeypatch.setenv(name, given)
    with pytest.raises(ImproperlyConfigured, match=name):
        READERS[name](environ.Env())
