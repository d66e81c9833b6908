import pytest

from plumbing.admin.display import list_url, page_url
from scenarios.models import Article, KnowledgeBase, Scenario
from tests.admin.pages import press, read, submit, words
from tests.support.desk import make_scenario


@pytest.fixture
def booking(desk):
    return Scenario.objects.get(slug="booking")


def live(scenario):
    return Scenario.objects.get(pk=scenario.pk).live_version


def test_saving_edits_the_draft_until_it_is_published(boss, booking):
    page = words(submit(boss, page_url(booking), instructions="O sinal é de R$ 120."))
    assert "Draft saved" in page
    assert "still using version 1" in page
    assert live(booking).instructions == "O sinal é de R$ 90."
    assert "booking Version 1 Unpublished changes" in words(boss.get(list_url(Scenario)))

    assert "Published as version 2" in words(press(boss, booking, "publish"))
    assert (live(booking).instructions, live(booking).published_by.username) == ("O sinal é de R$ 120.", "boss")


def test_a_new_scenario_with_pasted_keywords_answers_once_published(desk, boss):
    fields = {"name": "Animais", "instructions": "Aceitamos.", "keywords": 'cachorro, "gato"; pet\r\nGATO,,'}
    submit(boss, list_url(Scenario, "add"), **fields, _publish="")
    chat = desk.chat()
    chat.say("aceita gatos?")
    version = chat.row.turns.get().version
    assert version.name == "Animais"
    assert version.keywords == ["cachorro", "gato", "pet"]
    assert version.tools == ["faq_lookup", "handoff"]


def test_saving_an_untouched_form_changes_nothing(desk, boss):
    scenario = make_scenario("odd", tools=["handoff", "faq_lookup"], instructions="Um\ndois", keywords=["a b", "c"])
    assert "nothing new to publish" in words(submit(boss, page_url(scenario), _publish=""))
    assert "No inbox uses this scenario" in read(boss, scenario)


def test_every_tool_and_inbox_can_be_unticked(boss, booking):
    submit(boss, page_url(booking), tools=[], inboxes=[], _publish="")
    assert (live(booking).tools, booking.inboxes.count()) == ([], 0)


def test_an_old_version_is_restored_in_one_click(boss, booking):
    submit(boss, page_url(booking), instructions="Errado.", _publish="")
    assert "Version 1 is back" in words(press(boss, booking, "restore", number="1"))
    assert (live(booking).number, live(booking).instructions) == (3, "O sinal é de R$ 90.")
    assert "no such version" in words(press(boss, booking, "restore", number="x"))


def test_an_editor_changes_nothing_that_customers_meet(sign_in, booking):
    editor = sign_in("change_scenario")
    assert "Save and publish" not in read(editor, booking)
    assert submit(editor, page_url(booking), instructions="Novo.", _publish="").status_code == 403
    assert press(editor, booking, "publish").status_code == 403
    assert press(editor, booking, "restore", number="1").status_code == 403

    submit(editor, page_url(booking), instructions="Novo.", enabled="", inboxes=[])
    booking.refresh_from_db()
    assert (booking.instructions, booking.enabled, booking.inboxes.count()) == ("Novo.", True, 1)
    assert booking.live_version.number == 1


def test_a_form_with_errors_publishes_nothing(boss, booking):
    page = words(submit(boss, page_url(booking), instructions="", _publish=""))
    assert "This field is required" in page
    assert "Version 1 is live" in page


def test_versions_are_read_only(boss, booking):
    assert boss.post(page_url(booking.live_version), {"name": "x"}).status_code == 403
    assert boss.post(page_url(booking.live_version, "delete"), {"post": "yes"}).status_code == 403


def test_an_article_needs_only_a_question_and_an_answer(desk, boss):
    submit(boss, list_url(Article, "add"), question="Tem piscina?", answer="Sim, aquecida.")
    chat = desk.chat()
    chat.say("tem piscina?")
    assert chat.tool("faq_lookup", query="piscina").json()["result"][0]["answer"] == "Sim, aquecida."
    found = words(boss.get(list_url(Article), {"q": "aquecida"}))
    assert "Tem piscina?" in found
    assert "garagem" not in found


def test_the_first_article_asks_for_a_knowledge_base_which_the_only_inbox_then_uses(desk, boss):
    KnowledgeBase.objects.all().delete()
    assert boss.get(list_url(Article, "add")).url == list_url(KnowledgeBase, "add")
    page = submit(boss, list_url(KnowledgeBase, "add"), name="Recepção")
    assert page.request["PATH_INFO"] == list_url(Article, "add")
    assert desk.inbox.knowledge.get().slug == "recepcao"
