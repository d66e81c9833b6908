"""A page that was opened earlier does not undo what has been saved since."""

import json

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.test import RequestFactory
from django.utils import timezone

from conversations.models import Contact, Inbox, Label
from guardrails.models import Policy
from plumbing.admin.concurrent_edits import _digests, _plain
from plumbing.admin.display import page_url
from scenarios.models import CustomTool, KnowledgeBase, McpServer, Provider, Table
from tests.workbench.admin.pages import _Form, open_form, submit, words
from workbench.models.alert import AlertRecipient
from workbench.models.rehearsal import Rehearsal


def stored(row):
    return type(row).objects.get(pk=row.pk)


def choose(client, page, name, label):
    """Answers a conflict on the page that came back, leaving its fields as they are."""
    conflict = next(one for one in page.context["adminform"].form.conflicts if one.changes[0].name == name)
    choice = next(value for value, text, _is_chosen in conflict.options if text == label)
    return client.post(page.request["PATH_INFO"], _Form(page.text).values | {f"keep_{name}": choice}, follow=True)


def test_saving_the_hours_keeps_the_policy_knowledge_and_house_rules(hotel, boss):
    save = open_form(boss, page_url(hotel.inbox))
    policy = Policy.objects.create(name="Strict", slug="strict")
    base = KnowledgeBase.objects.create(name="Spa", slug="spa")
    submit(boss, page_url(policy), inboxes=[hotel.inbox.pk])
    submit(boss, page_url(base), inboxes=[hotel.inbox.pk])
    submit(boss, page_url(hotel.inbox), house_rules="Seja breve.", **{"business_hours-sunday": "10:00-12:00"})

    page = save(**{"business_hours-monday": "09:00-18:00"})
    inbox = stored(hotel.inbox)
    assert (inbox.policy, inbox.house_rules, base in inbox.knowledge.all()) == (policy, "Seja breve.", True)
    assert inbox.business_hours == {"monday": "09:00-18:00", "sunday": "10:00-12:00"}
    assert "They were kept, along with yours" in words(page)
    assert "house rules" not in admin.models.LogEntry.objects.latest("pk").get_change_message()


def test_saving_a_name_gives_nobody_their_access_back(hotel, boss, sign_in):
    rita = sign_in(name="rita", roles=["Administrator", "Editor"]).user
    save = open_form(boss, page_url(rita))
    submit(boss, page_url(rita), is_active="", roles=["Editor"], reach="some", inboxes=[hotel.inbox.pk])
    save(first_name="Rita")
    rita = stored(rita)
    assert (rita.first_name, rita.is_active, [role.name for role in rita.groups.all()]) == ("Rita", False, ["Editor"])
    assert list(rita.inbox_limit.inboxes.all()) == [hotel.inbox]


def test_tick_boxes_merge_one_by_one_even_if_one_has_been_deleted(hotel, boss):
    dropped, deleted, theirs, mine = (KnowledgeBase.objects.create(name=name, slug=name) for name in "abcd")
    hotel.inbox.knowledge.set([dropped, deleted])
    save = open_form(boss, page_url(hotel.inbox))
    ticked = [dropped.pk, deleted.pk, mine.pk]
    deleted.delete()
    hotel.inbox.knowledge.set([theirs])
    save(knowledge=ticked)
    assert set(hotel.inbox.knowledge.all()) == {theirs, mine}


@pytest.mark.parametrize(("label", "kept"), [("Keep mine", "Mine."), ("Keep what was saved", "Theirs.")])
def test_the_same_field_is_asked_about_and_nothing_typed_is_lost(hotel, boss, sign_in, label, kept):
    article = hotel.inbox.knowledge.get().articles.first()
    save = open_form(boss, page_url(article))
    hotel.skip(1)
    submit(sign_in("change_article", name="rita"), page_url(article), answer="Theirs.", phrasings="outra")
    page = save(answer="Mine.", question="Minha pergunta?")
    assert "Saved by: rita" in words(page)
    assert "Removed: Theirs.Added: Mine." in words(page)
    assert "Nothing was saved yet" in words(boss.post(page_url(article), _Form(page.text).values))
    assert stored(article).answer == "Theirs."

    choose(boss, page, "answer", label)
    article = stored(article)
    assert (article.question, article.answer, article.phrasings) == ("Minha pergunta?", kept, ["outra"])


def test_a_choice_settles_only_the_day_that_both_changed(hotel, boss):
    save = open_form(boss, page_url(hotel.inbox))
    saved = {"monday": "08:00-12:00", "friday": "08:00-12:00"}
    Inbox.objects.update(business_hours=saved)
    page = save(**{"business_hours-monday": "09:00-18:00", "business_hours-sunday": "09:00-10:00"})
    assert "Monday:Removed: 08:00-12:00Added: 09:00-18:00" in words(page)
    choose(boss, page, "business_hours", "Keep what was saved")
    assert stored(hotel.inbox).business_hours == saved | {"sunday": "09:00-10:00"}


def test_renaming_a_table_keeps_new_prices_and_two_prices_are_shown(hotel, boss):
    def priced(price):
        return [{"cells": ["Suco", price]}]

    table = hotel.inbox.knowledge.get().tables.create(name="Bar", columns=["Item", "Preço"], rows=priced("8"))
    save = open_form(boss, page_url(table))
    Table.objects.update(rows=priced("9"))
    save(name="Bebidas")
    assert (stored(table).name, stored(table).read_rows()[0].cells) == ("Bebidas", ("Suco", "9"))
    page = save(name="Bebidas", grid=json.dumps({"columns": table.columns, "rows": priced("10")}))
    assert "Suco |Removed: 9Added: 10" in words(page)


def test_two_people_edit_different_rows_of_a_table(hotel, boss):
    def grid(*rows, columns=("Item", "Preço")):
        return json.dumps({"columns": columns, "rows": [{"cells": row.split()} for row in rows]})

    def cells():
        return [" ".join(row.cells) for row in stored(table).read_rows()]

    first = json.loads(grid("Suco 8", "Chá 5", "Café 4", "Água 3"))
    table = hotel.inbox.knowledge.get().tables.create(name="Bar", **first)
    save = open_form(boss, page_url(table))
    submit(boss, page_url(table), grid=grid("Suco 9", "Chá 5", "Café 4", "Leite 6"))
    assert "They were kept" in words(save(grid=grid("Suco 8", "Mate 7", "Chá 6", "Café 4", "Água 3")))
    assert cells() == ["Suco 9", "Mate 7", "Chá 6", "Café 4", "Leite 6"]

    page = save(grid=grid("Suco 10", "Chá 5", "Café 2", "Água 3"))
    choose(boss, page, "grid", "Keep what was saved")
    assert cells() == ["Suco 9", "Chá 6", "Café 2", "Mate 7", "Leite 6"]

    page = save(grid=grid("Suco 8", "Chá 5", "Café 4", "Água 3", columns=("Item", "Custo")))
    assert "Nothing was saved yet" in words(page)


def test_a_page_signed_with_an_earlier_key_asks_about_every_difference(hotel, boss):
    save = open_form(boss, page_url(hotel.inbox))
    Inbox.objects.update(house_rules="Seja breve.")
    page = save(opened="signed:with:another-key")
    assert [one.changes[0].name for one in page.context["adminform"].form.conflicts] == ["house_rules"]


def test_every_form_merges_and_takes_no_untouched_field_for_an_edit(hotel, boss, sign_in):
    sign_in(name="rita", roles=["Editor"], inboxes=[hotel.inbox])
    Inbox.objects.update(
        house_rules="Um.\nDois.", variables={"a": "b"}, business_hours={"monday": "09:00-18:00"}, closed_dates=["12-25"]
    )
    hotel.inbox.knowledge.get().tables.create(name="Bar", columns=["Item"], rows=[{"cells": ["Suco"]}])
    url = "http://127.0.0.1:1/"
    rows = {
        Policy: {"forbidden_phrases": ["a", "b"]},
        Provider: {"base_url": url, "model": "m", "temperature": 0, "extra_parameters": {"top_p": "1"}},
        CustomTool: {"url": url, "description": "Um.\nDois."},
        McpServer: {"url": url},
        Label: {},
        AlertRecipient: {"kind": "email", "email": "a@example.com"},
        Rehearsal: {"inbox": hotel.inbox, "messages": ["sim", "sim"]},
    }
    for model, fields in rows.items():
        model.objects.create(name="One", slug="one", **fields)
    Group.objects.create(name="Night shift")
    Contact.objects.create(inbox=hotel.inbox, external_id="ana", created_at=timezone.now())
    request = RequestFactory().get("/")
    request.user = boss.user

    checked = set()
    for model, model_admin in admin.site._registry.items():
        row = model.objects.order_by("pk").last()
        if row is None or not model_admin.has_change_permission(request, row):
            continue
        page = boss.get(page_url(row))
        data = RequestFactory().post("/", _Form(page.text).values).POST
        assert data["opened"], model
        form = type(page.context["adminform"].form)(data, instance=stored(row))
        for name, first in form.opened.digests.items():
            field = form.fields[name]
            typed = form[name].data if hasattr(field, "choices") else field.clean(form[name].data)
            assert _digests(_plain(field, typed)) == first, (model, name)
        checked.add(model)
    assert checked >= {*rows, Inbox, User, Group, Contact, KnowledgeBase, Table}
