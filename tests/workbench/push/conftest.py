import pytest

from plumbing import http
from tests.support.peers import running_peer
from tests.support.push_service import ORIGIN, PushService
from workbench.push import web_push

SUBSCRIPTION = "/admin/notifications/subscription/"


@pytest.fixture
def service(monkeypatch, settings):
    """The push service's public name leads to its peer. Any other address is under the real rule."""
    settings.PUBLIC_URL = "https://desk.example.com"
    with running_peer() as peer:
        peer.otherwise = peer.service = PushService()

        def request(method, url, **options):
            if url.startswith(f"{ORIGIN}/"):
                url, options = peer.url + url.removeprefix(ORIGIN), {**options, "only_public": False}
            return http.request(method, url, **options)

        monkeypatch.setattr(web_push, "request", request)
        yield peer


@pytest.fixture
def switch_on(service):
    def switch_on(client, **headers):
        phone = service.service.subscribe(client.get(SUBSCRIPTION).json()["key"])
        assert client.post(SUBSCRIPTION, phone.fields, headers=headers).status_code == 200
        return phone

    return switch_on


@pytest.fixture
def rita(sign_in):
    return sign_in(name="rita", roles=["Attendant"], password="the old password")
