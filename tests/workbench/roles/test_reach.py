"""Asks for every address of the admin, as each role, and compares what happens with `decisions`."""

import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver, reverse

from conversations.models import Inbox, Turn
from tests.workbench.roles import decisions
from tests.workbench.roles.branches import HUSH

pytestmark = pytest.mark.one_database

ROLES = {"A": "Attendant", "E": "Editor", "P": "Publisher", "L": "Administrator", "U": "Administrator"}
MODELS = {f"{model._meta.app_label}_{model._meta.model_name}": model for model in admin.site._registry}


def named_routes(patterns, prefix="", path=""):
    for pattern in patterns:
        address = path + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            namespace = f"{pattern.namespace}:" if pattern.namespace else ""
            yield from named_routes(pattern.url_patterns, prefix + namespace, address)
        elif address.startswith("admin/") and pattern.name:
            yield prefix + pattern.name, "<" in address
        elif address.startswith("admin/"):  # Django's redirects from its old addresses, and its catch-all.
            assert pattern.callback.__module__.startswith("django."), f"Give {address} a name."


TAKES_AN_ID = dict(named_routes(get_resolver().url_patterns))


def decided_pages():
    """For each name: who may GET, who may POST, and the model whose id it takes."""
    pages = {}
    for key, (see, add, change, delete) in decisions.MODELS.items():
        views = {"changelist": see, "history": see, "add": add, "delete": delete}
        pages |= {f"admin:{key}_{view}": (who, who, MODELS[key]) for view, who in views.items()}
        pages[f"admin:{key}_change"] = (see, change, MODELS[key])
    for name, decision in decisions.PAGES.items():
        key = "_".join(name.removeprefix("admin:").split("_")[:2])
        who, model = decision if isinstance(decision, tuple) else (decision, MODELS.get(key))
        pages[name] = (who, decisions.POSTS.get(name, who), model)
    return pages


def address_in(branch, name, model):
    rows = [model, Turn] if name == "admin:conversations_conversation_why" else [model]
    keys = ["answer-0"] if name.startswith("workbench:cause") else []
    return reverse(name, args=[*(branch[row].pk for row in rows), *keys] if TAKES_AN_ID[name] else [])


def ask(client, method, url):
    """The response, and whether anything was written. Whatever was is undone."""
    statements = []

    def note(execute, sql, *arguments):
        statements.append(sql)
        return execute(sql, *arguments)

    with transaction.atomic(), connection.execute_wrapper(note):
        response = client.post(url, {"post": "yes", "text": "oi"}) if method == "POST" else client.get(url)
        transaction.set_rollback(True)
    client.cookies.pop("messages", None)
    return response, any(sql.startswith(("INSERT", "UPDATE", "DELETE")) for sql in statements)


def test_every_page_has_a_decision():
    assert TAKES_AN_ID.keys() - decisions.NEED_NO_DECISION == decided_pages().keys()


@pytest.mark.parametrize("letter", ROLES)
def test_each_role_reaches_what_was_decided_and_no_more(sign_in, north, south, letter):
    """All but U are limited to the north, which leaves their own rows as open as they are to anyone of that role."""
    client = sign_in(roles=[ROLES[letter]], inboxes=None if letter == "U" else [north[Inbox]])
    hidden = [north[Inbox].secret] + [HUSH] * (letter in "AEP") + ["southside"] * (letter != "U")
    wrong = []
    for name, (readers, writers, model) in decided_pages().items():
        url = address_in(north, name, model)
        for method, who in (("GET", readers), ("POST", writers)):
            if letter in who and is_a_repeat(letter, method, name, readers, writers):
                continue
            response, wrote = ask(client, method, url)
            is_right = response.status_code in ((200, 204, 302, 400, 405) if letter in who else (403, 405))
            if not is_right or (wrote and letter not in who):
                wrong.append((method, name, response.status_code))
            wrong += [(method, name, text) for text in hidden if text.encode() in response.content]

        if TAKES_AN_ID[name] and letter == "L":
            for method in ("GET", "POST"):
                response, wrote = ask(client, method, address_in(south, name, model))
                if wrote or not (response.status_code in (403, 404, 405) or response.get("Location") == "/admin/"):
                    wrong.append((method, name, "another inbox's"))
    assert not wrong, "\n".join(map(str, wrong))


def is_a_repeat(letter, method, name, readers, writers):
    """Drawing a page is slow, so one that is open is drawn only for whoever is the first to be shown more of it."""
    if method == "POST":
        return letter != writers[0] or name.endswith(("_changelist", "_history", "_add"))
    shows_rows = name.endswith(("_changelist", "_change"))
    return letter not in (readers[0], writers[:1], "L" if shows_rows else "")
