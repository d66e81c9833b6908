"""The menu is short, and with the tabs it leads to every page that a person may open."""

import re

import pytest
from django.urls import reverse

from tests.workbench.roles import decisions
from tests.workbench.roles.test_reach import ROLES, TAKES_AN_ID
from workbench.admin.menu import find_tab

pytestmark = pytest.mark.one_database

# The account's own pages, and those that lead somewhere else.
IN_NO_SECTION = {"admin:search", "admin:password_change", *decisions.NEED_NO_DECISION}
IN_NO_SECTION |= {"workbench:change-password", "workbench:two-step", "workbench:two-step-enrol"}  # The account menu.
IN_NO_SECTION |= {"workbench:notifications", "workbench:push_subscription"}
IN_NO_SECTION |= {name for name in TAKES_AN_ID if name.startswith("workbench:setup")}  # Its steps are its tabs.


def links_after(marker, end, response):
    return re.findall(r'<a href="([^"]+)"', response.text.partition(marker)[2].partition(end)[0])


def menu_of(response):
    return links_after('id="nav-sidebar-apps"', "openUserLinks", response)


def tabs_of(response):
    return links_after("r-section-tabs", "</nav>", response)


def test_every_page_belongs_to_a_tab():
    assert [name for name in TAKES_AN_ID.keys() - IN_NO_SECTION if find_tab(name) == (None, None)] == []


@pytest.mark.parametrize(("letter", "most"), [("A", 5), ("E", 12), ("P", 12), ("U", 12)])
def test_a_short_menu_and_its_tabs_lead_to_every_list_that_the_role_may_open(hotel, sign_in, letter, most):
    client = sign_in(roles=[ROLES[letter]])
    menu = menu_of(client.get("/admin/"))
    assert 0 < len(menu) <= most

    reached = set(menu)
    for link in menu:
        response = client.get(link)
        assert response.status_code == 200, link
        assert tabs_of(response)[:1] in ([], [link])
        reached |= set(tabs_of(response))
    lists = {link.partition("?")[0] for link in reached}
    for key, (readers, *_others) in decisions.MODELS.items():
        assert (reverse(f"admin:{key}_changelist") in lists) == (letter in readers), key


def test_an_entry_leads_to_the_first_tab_that_the_person_may_open(sign_in):
    client = sign_in("view_table")
    tables = reverse("admin:scenarios_table_changelist")
    assert menu_of(client.get("/admin/")) == ["/admin/", tables, reverse("workbench:guide")]
    assert tabs_of(client.get(tables)) == []


@pytest.mark.parametrize(
    ("page", "tab"),
    [
        ("try-a-reply", "admin:guardrails_policy_changelist"),
        ("admin:scenarios_knowledgebase_add", "admin:scenarios_knowledgebase_changelist"),
        ("admin:scenarios_knowledgebase_changes", "admin:scenarios_knowledgebase_changes"),
    ],
)
def test_a_page_marks_its_own_tab_alone(boss, page, tab):
    tabs = boss.get(reverse(page)).text.partition("r-section-tabs")[2].partition("</nav>")[0]
    assert re.findall(r'href="([^"]+)" aria-current', tabs) == [reverse(tab)]
