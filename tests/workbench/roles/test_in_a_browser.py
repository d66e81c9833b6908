import pytest
from playwright.sync_api import expect

from conversations.models import Conversation, Inbox
from plumbing.admin.display import list_url, page_url
from plumbing.models import ApiKey
from scenarios.models import Article, Provider, Scenario


@pytest.mark.browser
def test_each_role_has_its_own_menu_and_is_turned_away_from_the_rest(live_server, open_page, sign_in, north, south):
    page = open_page("about:blank", base_url=live_server.url, locale="pt-BR")
    for role, offered, left_out, typed in [
        ("Attendant", "Conversas", "Cenários", page_url(north[Scenario])),
        ("Editor", "Cenários", "Equipe", list_url(Article, "add")),
        ("Publisher", "Configuração", "Equipe", page_url(north[Provider])),
        ("Administrator", "Equipe", "Chaves de API", list_url(ApiKey, "add")),
    ]:
        session = sign_in(roles=[role], inboxes=[north[Inbox]]).cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        assert page.goto(typed).status == 403
        expect(page.get_by_role("heading")).to_have_text("Você não tem acesso a isto")
        page.get_by_role("link", name="Ir para a página inicial").click()
        expect(page.locator("#nav-sidebar-apps")).to_contain_text(offered)
        expect(page.locator("#nav-sidebar-apps")).not_to_contain_text(left_out)

    page.goto(page_url(south[Conversation]))
    expect(page.get_by_text("caixa de entrada que não é sua")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("southside")
