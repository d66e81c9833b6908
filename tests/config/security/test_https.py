import io

import environ
import pytest
from django.core.management import call_command
from django.test import Client

from config.security import address_settings

pytestmark = pytest.mark.one_database

HOST = "chat.example.com"


@pytest.fixture
def deploy(settings, monkeypatch):
    def deploy(url=f"https://{HOST}", proxies=0):
        monkeypatch.setenv("ROTEIRO_PROXIES", str(proxies))
        for name, value in {"PUBLIC_URL": url, **address_settings(environ.Env(), url)}.items():
            setattr(settings, name, value)

    return deploy


def get(path, host=HOST, proto=None):
    return Client().get(path, headers={"Host": host, **({"X-Forwarded-Proto": proto} if proto else {})})


def test_the_deployment_checks_find_nothing(db, deploy, monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE")  # Only the tests set it.
    deploy()
    printed = io.StringIO()
    call_command("check", deploy=True, fail_level="DEBUG", stdout=printed)
    assert "no issues (2 silenced)" in printed.getvalue()


@pytest.mark.parametrize(("proxies", "proto"), [(1, "https"), (1, None), (0, "https"), (0, "http"), (0, None)])
def test_the_public_address_is_secure_and_never_loops_whatever_the_proxy_says(db, deploy, proxies, proto):
    deploy(proxies=proxies)
    page = get("/admin/login/", proto=proto)
    assert page.status_code == 200
    assert page["Strict-Transport-Security"] == "max-age=31536000; includeSubDomains"
    assert (page["X-Frame-Options"], page.cookies["csrftoken"]["secure"]) == ("DENY", True)


def test_plain_http_through_a_declared_proxy_is_redirected_except_for_the_health_check(db, deploy):
    deploy(proxies=1)
    moved = get("/admin/?q=1", proto="http")
    assert (moved.status_code, moved["Location"]) == (308, f"https://{HOST}/admin/?q=1")
    assert get("/healthz", proto="http").status_code == 200


@pytest.mark.parametrize(("url", "host"), [(f"https://{HOST}", "127.0.0.1:8000"), (f"http://{HOST}", HOST)])
def test_loopback_and_an_installation_without_https_are_left_alone(db, deploy, url, host):
    deploy(url, proxies=1)
    answer = get("/api/v1/conversations", host=host, proto="http")
    assert (answer.status_code, answer.has_header("Strict-Transport-Security")) == (401, False)


def test_the_chat_can_still_be_framed(hotel, deploy):
    hotel.configure(channel="webchat")
    deploy(proxies=1)
    page = get("/chat/hotel", proto="https")
    assert (page.status_code, page.has_header("X-Frame-Options"), page.cookies) == (200, False, {})
