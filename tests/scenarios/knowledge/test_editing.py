"""Editing in the admin, undoing, and who may do either."""

import json

import pytest
from django.utils import timezone
from django.utils.html import escape
from playwright.sync_api import expect

from conversations.models import Inbox
from plumbing.admin.display import list_url, page_url
from scenarios.knowledge.editing import delete_knowledge
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, Table
from tests.scenarios.knowledge.helpers import (
    JANUARY,
    cells_of,
    choose,
    confirm,
    make_prices,
    preview,
    undo,
    undo_address,
)
from tests.support.hotel import make_knowledge
from tests.workbench.admin.pages import press, read, submit, words
from tests.workbench.admin.test_in_a_browser import phone

__all__ = ["phone"]

CHANGES = list_url(KnowledgeBase, "changes")
EVERY_RIGHT = [
    f"{verb}_{kind}" for verb in ("add", "change", "delete") for kind in ("article", "table", "knowledgebase")
]


def grid(columns, *rows):
    return json.dumps({"columns": columns, "rows": [{"cells": row} if isinstance(row, list) else row for row in rows]})


def test_a_grid_is_checked_and_nothing_typed_is_lost(base, boss):
    def add(grid):
        return boss.post(list_url(Table, "add"), {"name": "Bar", "knowledge_base": base.pk, "grid": grid}, follow=True)

    backwards = {"cells": ["<i>Suco</i>", "8"], "valid_from": "2030-02-01", "valid_until": "2030-01-01"}
    page = add(typed := grid(["Item", "item"], ["", ""], backwards))
    assert "Two columns are called “item”." in words(page)
    assert "Row 2: The last day comes before the first." in words(page)
    assert escape(typed) in page.text
    for broken in ["", "[]", grid(["a"], [1]), grid(["a"], ["1", "2"]), grid(["a"], backwards | {"valid_from": "x"})]:
        assert add(broken).context["adminform"].form.errors.keys() == {"grid"}

    add(grid([" Item", "", "Preço"], ["<i>Suco</i>\x00", "", "8"], ["", "", ""]))
    table = Table.objects.get()
    assert (table.columns, cells_of(table)) == (["Item", "Preço"], [("<i>Suco</i>", "8")])
    assert "already has a table with this name" in words(add(grid(["Item"])))
    assert "<i>" not in boss.get(CHANGES).text + boss.get(page_url(table)).text


def test_an_undo_spares_later_edits_and_can_be_redone(base, boss):
    imported = confirm(boss, preview(boss, Article, base, "Question,Answer\nPool?,Yes.\nGym?,No.\n"))
    edited = submit(boss, page_url(base.articles.get(question="Gym?")), answer="Soon.")
    assert "later change would be lost: “Gym?”" in words(undo(boss, imported))
    assert [article.answer for article in base.articles.all()[3:]] == ["Soon."]

    undone = undo(boss, edited)
    assert base.articles.last().answer == "No."
    assert "already been undone" in words(undo(boss, edited))
    undo(boss, undone)
    assert base.articles.last().answer == "Soon."
    undo(boss, edited)
    undo(boss, imported)
    assert base.articles.count() == 3
    listed = words(boss.get(CHANGES))
    assert "Edited “Gym?” boss" in listed
    assert "Answer: No. → Soon." in listed


def test_a_deleted_base_comes_back_with_its_contents_and_inboxes(hotel, base, boss):
    cells = cells_of(table := make_prices(base))
    earlier = press(boss, base.articles.first(), "delete", post="yes")
    page = press(boss, base, "delete", post="yes")
    assert not Article.objects.exists()
    assert "Not undone" in words(undo(boss, earlier))
    KnowledgeBase.objects.create(slug=base.slug, name="Usurper")
    restored = undo(boss, page)
    undo(boss, earlier)
    assert (hotel.inbox.knowledge.get().articles.count(), cells_of(table)) == (3, cells)
    undo(boss, restored)  # Deleting it again must not take the article that has come back since.
    assert hotel.inbox.knowledge.get().articles.count() == 1


def test_people_reach_only_their_inboxes_knowledge_and_change_only_what_is_theirs_alone(hotel, base, boss, sign_in):
    north = Inbox.objects.create(slug="north", agent=hotel.inbox.agent, default_scenario=hotel.inbox.default_scenario)
    foreign, shared = make_knowledge("secret-base", {"Secret?": "x"}), make_knowledge("shared", {"Shared?": "x"})
    north.knowledge.set([foreign, shared])
    hotel.inbox.knowledge.add(shared)
    client = sign_in(*EVERY_RIGHT, inboxes=[hotel.inbox])
    for other, refusal in [(foreign, 404), (shared, 403)]:
        table, article = make_prices(other), other.articles.get()
        assert client.post(undo_address(submit(boss, page_url(article), answer="y"))).status_code == refusal
        for row in (other, table, article):
            client.post(page_url(row, "delete"), {"post": "yes"})
            row.refresh_from_db()
        assert "valid choice" in words(preview(client, Article, other, "Question,Answer\nA?,B"))
        assert "valid choice" in words(submit(client, page_url(base.articles.first()), knowledge_base=other.pk))
        exports = [page_url(table, "export"), f"{list_url(Article, 'export')}?knowledge_base={other.pk}"]
        assert {client.get(url).status_code for url in exports} == {404 if other is foreign else 200}
    assert "Suíte família" in read(client, table)
    delete_knowledge(foreign, author=None, now=timezone.now())
    for url in [CHANGES, list_url(Article, "export"), *map(list_url, (Article, Table, KnowledgeBase))]:
        assert "secret" not in words(client.get(url)).lower()


def test_looking_is_not_changing(base, boss, sign_in):
    address = undo_address(submit(boss, page_url(base.articles.first()), answer="y"))
    onlooker = sign_in("view_article", "view_table", "add_table")
    assert "/undo/" not in onlooker.get(CHANGES).text
    assert (onlooker.post(address).status_code, boss.get(address).status_code) == (403, 405)
    assert {onlooker.get(list_url(model, "import")).status_code for model in (Article, Table)} == {403}
    assert {sign_in().get(url).status_code for url in (CHANGES, list_url(Article, "export"))} == {403}
    importer = sign_in("add_article", "change_article")
    page = choose(importer, preview(importer, Article, base, "Question,Answer\nA?,B"), mode="replace")
    assert "You do not have the permission" in words(page)
    choose(importer, page, **{"import": page.context["plan"].digest})
    assert KnowledgeChange.objects.count() == 1


@pytest.mark.browser
def test_a_price_list_is_typed_and_pasted_on_a_phone(base, phone):
    phone.goto(list_url(Table, "add"))
    phone.locator("#id_name").fill("Bar")
    cells = phone.locator(".r-grid textarea")
    cells.first.evaluate(
        """(cell, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        'Suco\tR$ 8,00\r\n"Bolo\n""caseiro"""\tR$ 9,00\r\nChá\tR$ 5,00\r\n',
    )
    phone.locator("[data-do=removeRow]").last.click()
    phone.locator("[data-do=copyRow]").first.click()
    cells.nth(3).fill("R$ 10,00")
    phone.locator("[data-part=dated]").check()
    for name, day in JANUARY.as_json().items():
        phone.locator(f"[data-date={name}]").nth(1).fill(day)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.locator("[name=_save]").first.click()

    expect(phone.locator("form[action$='/undo/']")).to_contain_text("Bar")
    table = Table.objects.get()
    assert cells_of(table) == [("Suco", "R$ 8,00"), ("Suco", "R$ 10,00"), ('Bolo\n"caseiro"', "R$ 9,00")]
    assert table.read_rows()[1].period == JANUARY
