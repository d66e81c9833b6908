"""What a person does to sign in. The codes come from `cryptography`, which stands for the phone's app."""

import base64
from urllib.parse import parse_qs, urlsplit

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client
from django.urls import reverse
from django.utils import timezone

PASSWORD = "quiet-harbour-77"


def code_of(seed, seconds_ahead=0):
    app = TOTP(base64.b32decode(seed), 6, SHA1(), 30)
    return app.generate(timezone.now().timestamp() + seconds_ahead).decode()


def give_password(browser=None, name="rita", password=PASSWORD, url="/admin/login/"):
    browser = browser or Client()
    browser.answer = browser.post(url, {"username": name, "password": password})
    return browser


def give_code(browser, code, **more):
    return browser.post(reverse("workbench:sign-in-code"), {"code": code, **more})


def is_signed_in(browser):
    return browser.get(reverse("admin:jsi18n")).status_code == 200 and "_auth_user_id" in browser.session


def enrol(browser):
    """Returns the seed and the recovery codes."""
    url = reverse("workbench:two-step-enrol")
    [seed] = parse_qs(urlsplit(browser.get(url).context["app_url"]).query)["secret"]
    page = browser.post(url, {"code": code_of(seed, -30), "password": PASSWORD})
    return seed, page.context["codes"].split()


def open_link(browser, link, **fields):
    return browser.post(urlsplit(link).path, {"token": urlsplit(link).fragment, **fields})


def choose_password(browser, link, password):
    return open_link(browser, link, new_password1=password, new_password2=password)
