import io

import pytest
from axes.models import AccessAttempt, AccessLog
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client, RequestFactory

from plumbing.client_address import client_address

PASSWORD = "the right one"


@pytest.fixture
def ana(db, clock, settings):
    settings.REST_FRAMEWORK = {**settings.REST_FRAMEWORK, "NUM_PROXIES": 1}
    return User.objects.create_user("ana", password=PASSWORD, is_staff=True)


def attempt(password, *, name="ana", address="203.0.113.1", browser=None):
    headers = {"X-Forwarded-For": address, "Accept-Language": "pt-BR"}
    return (browser or Client()).post("/admin/login/", {"username": name, "password": password}, headers=headers)


def lock_out(**options):
    assert [attempt("guess", **options).status_code for _ in range(5)] == [200, 200, 200, 200, 429]


def test_five_wrong_passwords_stop_even_the_right_one_for_a_quarter_of_an_hour(ana, clock):
    lock_out()
    clock.shift(14 * 60)
    page = attempt(PASSWORD, address="198.51.100.9, 203.0.113.1")  # What the client wrote comes first.
    assert (page.status_code, page["Retry-After"]) == (429, "900")
    assert "espere 15 minutos" in page.text
    clock.shift(61)
    assert attempt(PASSWORD).status_code == 302


def test_a_stranger_locks_out_neither_another_address_nor_a_known_browser_at_the_same_one(ana):
    reception = Client()
    assert attempt(PASSWORD, browser=reception).status_code == 302
    reception.post("/admin/logout/")
    lock_out()
    assert attempt(PASSWORD, address="203.0.113.2").status_code == 302
    assert attempt(PASSWORD, browser=reception).status_code == 302
    assert attempt(PASSWORD).status_code == 429
    reception.post("/admin/logout/")
    lock_out(browser=reception)


def test_the_command_or_a_new_password_unlocks(ana):
    lock_out()
    call_command("unlock", "ana", stdout=io.StringIO())
    lock_out()
    ana.set_password("a new one")
    ana.save()
    assert attempt("a new one").status_code == 302


def test_an_unknown_name_is_treated_alike_and_nothing_typed_is_kept(ana, caplog):
    lock_out(name=PASSWORD)
    attempt(PASSWORD, address="203.0.113.2")
    kept = f"{list(AccessAttempt.objects.values())} {caplog.text}"
    assert ("203.0.113.1" in kept, PASSWORD in kept, "guess" in kept) == (True, False, False)
    assert not AccessLog.objects.exists()


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "203.0.113.1", "127.0.0.1"),
        (2, "198.51.100.9, 203.0.113.1, 10.0.0.2", "203.0.113.1"),
        (1, "203.0.113.1:50123", "203.0.113.1"),
        (1, "[2001:db8::7]:50123", "2001:db8::"),
        (1, "::ffff:203.0.113.1", "203.0.113.1"),
        (1, "unknown", "127.0.0.1"),
    ],
)
def test_a_clients_address_is_the_one_that_the_declared_proxies_saw(settings, proxies, forwarded, expected):
    settings.REST_FRAMEWORK = {**settings.REST_FRAMEWORK, "NUM_PROXIES": proxies}
    assert client_address(RequestFactory().get("/", headers={"X-Forwarded-For": forwarded})) == expected
