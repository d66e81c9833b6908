import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from axes.models import AccessAttempt
from django.contrib.admin.models import LogEntry
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from tests.workbench.accounts.steps import PASSWORD
from workbench.accounts.limits import HOUR, Limit, TooManyAttempts, count_attempt
from workbench.models.account import CountedAttempt

pytestmark = pytest.mark.one_database


def attempt(name, password, address, browser=None):
    """The address is only a label on a request to the test client."""
    form = {"username": name, "password": password}
    return (browser or Client()).post("/admin/login/", form, REMOTE_ADDR=f"2001:db8:{address}::1").status_code


@pytest.mark.parametrize("name", ["rita", "nobody"])
def test_guesses_from_many_addresses_block_only_new_browsers(rita, name):
    rita.post("/admin/logout/")
    assert [attempt(name, "guess", address) for address in range(31)] == [200] * 30 + [429]
    assert attempt(name, PASSWORD, 99) == 429
    assert attempt("rita", PASSWORD, 1, rita) == 302
    assert LogEntry.objects.count() == (name == "rita")
    call_command("unlock", "rita", stdout=io.StringIO())
    assert attempt("rita", PASSWORD, 99) == 302


def test_one_password_on_many_names_is_stopped_by_address_and_overall(rita, clock):
    assert [attempt(f"name{number}", "guess", 1) for number in range(21)] == [200] * 20 + [429]
    assert attempt("rita", PASSWORD, 2) == 302
    overall = CountedAttempt.objects.filter(key__contains=":all/")
    assert overall.count() == 20
    row = overall.values("key", "expires_at")[0]
    CountedAttempt.objects.bulk_create(CountedAttempt(**row) for _ in range(280))
    assert (attempt("rita", PASSWORD, 3), attempt("rita", PASSWORD, 1, rita)) == (429, 302)
    clock.shift(3601)
    assert attempt("rita", PASSWORD, 3) == 302
    assert not overall.exists()


def test_one_address_cannot_block_an_account_for_others(rita):
    assert [attempt("rita", "guess", 1) for _ in range(31)][-1] == 429
    assert attempt("rita", PASSWORD, 2) == 302


def test_a_browser_stays_known_after_a_change_of_password_where_guesses_are_limited_too(rita):
    def change(old):
        form = {"old_password": old, "new_password1": "green-lantern-41", "new_password2": "green-lantern-41"}
        return rita.post("/admin/password_change/", form).status_code

    assert change(PASSWORD) == 302
    assert len([name for name in rita.cookies if name.startswith("known_")]) == 2
    assert [change("guess") for _ in range(5)] == [200] * 4 + [429]
    stored = AccessAttempt.objects.get().post_data
    assert ("guess" in stored, "lantern" in stored) == (False, False)


@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_attempts_at_the_same_moment_do_not_pass_a_limit():
    def is_allowed(_):
        try:
            return bool(count_attempt([Limit("one", 3, HOUR)], now=timezone.now()))
        except TooManyAttempts:
            return False

    with ThreadPoolExecutor(6) as pool:
        allowed = sum(pool.map(is_allowed, range(12)))
    assert allowed + sum(map(is_allowed, range(4))) == 3
