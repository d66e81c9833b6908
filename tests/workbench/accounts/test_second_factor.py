import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from plumbing.admin.display import page_url
from plumbing.key_rotation import reencrypt_secrets
from tests.workbench.accounts.steps import PASSWORD, code_of, enrol, give_code, give_password, is_signed_in
from tests.workbench.admin.pages import words
from workbench.models.account import SecondFactor

pytestmark = pytest.mark.one_database

MANAGE, ENROL, POLICY = "/admin/two-step/", "/admin/two-step/set-up/", "/admin/sign-in-policy/"
PUBLIC = {"/admin/login/", "/admin/login/code/", "/admin/forgot-password/", "/admin/choose-password/", "/admin/logout/"}


def addresses(patterns=None, prefix="/"):
    """Every route that is written as a path, with a made-up value for each argument."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from addresses(pattern.url_patterns, path)
        elif not re.search(r"[\^(]", path):
            yield re.sub("<.*?>", "1", re.sub("<uuid:.*?>", "00000000-0000-0000-0000-000000000000", path))


def pages_not_sent_to(target, browser):
    pages = {path for path in addresses() if path.startswith("/admin/")} - PUBLIC
    assert len(pages) > 200
    return {path for path in pages if not browser.get(path).get("Location", "").startswith(target)}


def signs_in_with(code):
    browser = give_password()
    give_code(browser, code)
    return is_signed_in(browser)


def test_the_password_alone_opens_nothing(owner):
    seed, _ = enrol(owner)
    browser = give_password(name="owner", url="/admin/login/?next=/admin/guide/")
    assert "_auth_user_id" not in browser.session  # So a route outside the admin sees a stranger too.
    assert pages_not_sent_to("/admin/login/", browser) == set()
    assert browser.post(browser.answer.url, {"code": code_of(seed)}).url == "/admin/guide/"
    assert is_signed_in(browser)


def test_no_session_without_the_code_survives_enrolment(rita):
    other, copy = give_password(), Client()
    copy.cookies["sessionid"] = rita.cookies["sessionid"].value
    enrol(rita)
    assert Session.objects.count() == 1
    forced = Client()
    forced.force_login(User.objects.get())
    assert [is_signed_in(browser) for browser in (rita, other, copy, forced)] == [True, False, False, False]


def test_enrolment_needs_a_right_code_and_in_an_old_session_the_password(rita, clock):
    page = rita.get(ENROL)
    seed = page.context["seed"]
    assert ("password" in page.context["form"].fields, 'src="data:image/svg+xml' in page.text) == (False, True)
    assert seed not in str(dict(rita.session))
    assert "That code is wrong" in words(rita.post(ENROL, {"code": "١٢٣٤٥٦"}))
    clock.shift(3600)
    assert "did not work" in words(rita.post(ENROL, {"code": code_of(seed), "password": "guess"}))
    assert not SecondFactor.objects.exists()
    assert enrol(rita)[0] == seed


def test_each_code_works_once_and_only_near_its_time(rita):
    seed, recovery = enrol(rita)
    now = code_of(seed)
    codes = [code_of(seed, -30), code_of(seed, 60), f"{now[:3]} {now[3:]}", now, recovery[0].upper(), recovery[0]]
    assert [signs_in_with(code) for code in codes] == [False, False, True, False, True, False]


@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_a_code_given_twice_at_once_works_once(clock):
    User.objects.create_user("rita", password=PASSWORD, is_staff=True)
    seed, recovery = enrol(give_password())
    for code in (code_of(seed), recovery[0]):
        browsers = [give_password() for _ in range(3)]
        with ThreadPoolExecutor(3) as pool:
            statuses = [page.status_code for page in pool.map(give_code, browsers, [code] * 3)]
        assert sorted(statuses) == [200, 200, 302]


def test_guesses_at_codes_are_limited_across_browsers_and_leave_the_recovery_codes(rita, clock):
    seed, recovery = enrol(rita)
    for _ in range(4):
        clock.shift(16 * 60)
        browser = give_password()
        assert [give_code(browser, "12345").status_code for _ in range(6)] == [200] * 5 + [429]
    clock.shift(3600)
    assert "wait 23 hours" in give_code(give_password(), code_of(seed)).text
    assert signs_in_with(recovery[0])
    call_command("unlock", "rita", stdout=io.StringIO())
    assert signs_in_with(code_of(seed))


@pytest.mark.parametrize("change", ["time", "password", "deactivation"])
def test_the_wait_for_a_code_ends(rita, clock, change):
    seed, _ = enrol(rita)
    browser = give_password()
    clock.shift(16 * 60 if change == "time" else 0)
    User.objects.update(**{"password": {"password": "!"}, "deactivation": {"is_active": False}}.get(change, {}))
    assert give_code(browser, code_of(seed)).url.startswith("/admin/login/?")


def test_a_trusted_device_is_not_asked_for_30_days_or_until_the_app_changes(rita, clock):
    seed, recovery = enrol(rita)
    phone, borrowed = give_password(), give_password()
    give_code(phone, code_of(seed), trust="on")
    give_code(borrowed, recovery[0])
    clock.shift(29 * 86400)
    assert [is_signed_in(give_password(browser)) for browser in (phone, borrowed)] == [True, False]
    clock.shift(2 * 86400)
    assert not is_signed_in(give_password(phone))
    give_code(phone, code_of(seed), trust="on")
    enrol(phone)
    assert not is_signed_in(give_password(phone))
    assert not signs_in_with(code_of(seed, 30))


def test_new_codes_and_switching_off_ask_for_the_password(rita, owner):
    _, old = enrol(rita)
    for button in ("renew", "disable"):
        assert "did not work" in words(rita.post(MANAGE, {button: "", "password": "guess"}))
    page = rita.post(MANAGE, {"renew": "", "password": PASSWORD})
    new = page.context["codes"].split()
    assert "no-store" in page["Cache-Control"]
    assert (signs_in_with(old[0]), signs_in_with(new[0]), new[1] in rita.get(MANAGE).text) == (False, True, False)
    rita.post(MANAGE, {"disable": "", "password": PASSWORD})
    assert is_signed_in(give_password())
    history = words(owner.get(page_url(rita.user, "history")))
    assert all(text in history for text in ("Switched on", "new recovery codes", "with a recovery", "Switched off"))
    assert "Ativou" in words(owner.get(page_url(rita.user, "history"), headers={"Accept-Language": "pt-BR"}))


def test_nothing_is_stored_in_the_clear_and_a_rotation_keeps_it(rita, settings):
    seed, recovery = enrol(rita)
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM workbench_secondfactor")
        stored = str(cursor.fetchall())
    assert not [text for text in (seed, recovery[0], recovery[0].replace("-", "")) if text in stored]
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "a new key", [settings.SECRET_KEY]
    reencrypt_secrets(now=timezone.now())
    settings.SECRET_KEY_FALLBACKS = []
    assert (signs_in_with(code_of(seed)), signs_in_with(recovery[0])) == (True, True)


def test_a_forgotten_seed_accepts_only_recovery_codes(rita):
    _, recovery = enrol(rita)
    SecondFactor.objects.update(seed="")  # As `restore --forget-secrets` leaves it.
    code_of_no_key = TOTP(b"", 6, SHA1(), 30, enforce_key_length=False).generate(timezone.now().timestamp()).decode()
    assert (signs_in_with(code_of_no_key), signs_in_with(recovery[0])) == (False, True)


def test_once_it_is_required_people_without_it_reach_only_enrolment(rita, owner):
    owner.post(POLICY, {"require": "", "password": PASSWORD})
    assert is_signed_in(rita)  # The owner has none yet.
    enrol(owner)
    owner.post(POLICY, {"require": "", "password": PASSWORD})
    assert pages_not_sent_to(ENROL, rita) == {ENROL}
    assert rita.post(reverse("admin:password_change")).url == ENROL
    assert "/admin/conversations/conversation/" not in rita.get(ENROL).text
    enrol(rita)
    rita.post(MANAGE, {"disable": "", "password": PASSWORD})
    assert (is_signed_in(rita), is_signed_in(owner), SecondFactor.objects.count()) == (True, True, 2)


def test_an_owner_resets_a_colleagues_and_a_command_the_owners(rita, owner, settings):
    enrol(rita)
    enrol(owner)
    for user in (rita.user, owner.user):
        owner.post(reverse("workbench:help-to-sign-in", args=[user.pk]), {"reset": ""})
    assert (is_signed_in(rita), is_signed_in(give_password())) == (False, True)
    assert not is_signed_in(give_password(name="owner"))
    settings.SECRET_KEY = "not the key of the seed"
    call_command("resettwostep", "owner", stdout=io.StringIO())
    assert is_signed_in(give_password(name="owner"))


@pytest.mark.parametrize("wanted", ["https://elsewhere.example/", "//elsewhere.example/", ""])
def test_signing_in_leads_to_no_other_site(rita, wanted):
    assert give_password(url=f"/admin/login/?next={wanted}").answer.url == "/admin/"
