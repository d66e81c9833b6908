import io
import re
import uuid

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from drf_spectacular.generators import EndpointEnumerator

from conversations.api.key_auth import ApiKeyAuthentication
from conversations.api_keys import create_api_key
from conversations.models import Inbox
from plumbing.models import ApiKey
from plumbing.scopes import Scope


def routes_for_keys():
    for path, _pattern, method, view in EndpointEnumerator().get_api_endpoints():
        if ApiKeyAuthentication in view.cls.authentication_classes and not view.cls.__module__.startswith("drf_"):
            yield method, path, view.cls


def refusal(key, method, path):
    address = re.sub(r"\{\w+\}", "x", re.sub("{file}|{batch}", str(uuid.uuid4()), path.replace("{inbox}", "hotel")))
    response = Client().generic(method, address, b"{}", headers={"Authorization": f"Bearer {key}"})
    return response.json()["error"]["code"] if response.status_code == 403 else None


def apikey(*words):
    printed = io.StringIO()
    call_command("apikey", *words, stdout=printed)
    return printed.getvalue().splitlines()[-1]


@pytest.fixture
def annex(hotel):
    shared = {"agent": hotel.inbox.agent, "default_scenario": hotel.inbox.default_scenario}
    return Inbox.objects.create(slug="annex", name="Annex", channel="webhook", secret=hotel.inbox.secret, **shared)


def test_every_route_declares_a_scope():
    routes = list(routes_for_keys())
    assert len(routes) > 25
    assert [path for _method, path, view in routes if getattr(view, "scope", Scope.ALL) == Scope.ALL] == []


def test_a_route_opens_to_the_scope_that_its_description_names_and_not_to_the_others(hotel):
    paths = Client().get("/api/v1/schema").json()["paths"]
    for method, path, _view in routes_for_keys():
        needed = re.search(r"needs the scope `(.+)`", paths[path][method.lower()]["description"])[1]
        others = set(Scope.values) - {"all", needed, needed.replace(":read", ":write")}
        assert refusal(create_api_key(name="just", scopes=[needed]), method, path) is None, path
        assert refusal(create_api_key(name="others", scopes=others), method, path) == "missing_scope", path
        assert method == "GET" or not needed.endswith(":read") or path.endswith(("/route", "/check")), path


def test_a_key_that_may_write_may_read(hotel):
    assert refusal(create_api_key(name="editor", scopes=["scenarios:write"]), "GET", "/api/v1/scenarios") is None


def test_a_limited_key_reaches_no_other_inbox_and_nothing_that_inboxes_share(annex):
    key = create_api_key(name="annex", scopes=["all"], inboxes=[annex])
    opened = [path for method, path, _view in routes_for_keys() if refusal(key, method, path) != "inbox_not_allowed"]
    assert opened == ["/api/v1/conversations"]
    assert refusal(key, "GET", "/api/v1/conversations?inbox=hotel") == "inbox_not_allowed"
    assert refusal(key, "GET", "/api/v1/inboxes/annex/mode") is None


def test_a_limited_key_lists_only_its_own_conversations(hotel, annex):
    hotel.chat(id="theirs").post("Oi")
    hotel.chat(id="ours", inbox=annex).post("Oi")
    hotel.key = apikey("create", "annex", "--scope", "conversations:read", "--inbox", "annex")
    assert [row["id"] for row in hotel.api("conversations").json()["results"]] == ["ours"]
    assert apikey("list").endswith("annex  (conversations:read; only in annex)")


def test_deleting_a_keys_last_inbox_opens_no_other(hotel, annex):
    hotel.chat().post("Oi")
    hotel.key = create_api_key(name="annex", scopes=["all"], inboxes=[annex])
    annex.delete()
    assert hotel.api("conversations").json()["results"] == []
    assert hotel.api("inboxes/hotel/mode").status_code == 403


def test_metrics_refuse_a_key_as_the_api_does(annex):
    keys = {
        apikey("create", "default"): (200, None),
        apikey("create", "prometheus", "--scope", "metrics"): (200, None),
        apikey("create", "bridge", "--scope", "messages"): (403, "missing_scope"),
        apikey("create", "branch", "--inbox", "annex"): (403, "inbox_not_allowed"),
        "unknown": (401, "unauthorized"),
        "": (401, "unauthorized"),
    }
    for key, (status, code) in keys.items():
        answer = Client().get("/metrics", headers={"Authorization": f"Bearer {key}"})
        assert answer.status_code == status
        assert code is None or answer.json()["error"]["code"] == code


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--inbox", "nowhere"], "no inbox called 'nowhere'"),
        (["--scope", "root"], "invalid choice"),
        (["--scope", "metrics", "--inbox", "hotel"], "concerns every inbox"),
    ],
)
def test_a_key_that_could_not_work_is_not_made(hotel, options, cause):
    with pytest.raises(CommandError, match=cause):
        apikey("create", "crm", *options)
    assert not ApiKey.objects.filter(name="crm").exists()
