import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from conversations.models import Inbox, InboxLimit
from plumbing.admin.display import list_url, page_url
from scenarios.models import Article, KnowledgeBase, Scenario
from scenarios.publishing import publish
from tests.support.hotel import make_scenario
from tests.workbench.admin.pages import _Form, press, read, submit, words

pytestmark = pytest.mark.one_database


@pytest.fixture
def booking(hotel):
    return Scenario.objects.get(slug="booking")


@pytest.fixture
def north(hotel):
    default = make_scenario("north-desk")
    return Inbox.objects.create(
        slug="north", name="Norte", channel="webchat", agent=hotel.inbox.agent, default_scenario=default
    )


def stored(scenario):
    return Scenario.objects.get(pk=scenario.pk)


def live(scenario):
    return stored(scenario).live_version


def go_live(scenario, **options):
    publish(scenario, now=timezone.now(), **options)


def history(client, scenario):
    return words(client.get(page_url(scenario, "history")))


def test_saving_edits_only_the_draft_and_each_button_leads_on(boss, booking):
    page = words(submit(boss, page_url(booking), instructions="O sinal é de R$ 120."))
    assert "Draft saved" in page
    assert "still using version 1" in page
    assert "booking Version 1 Unpublished changes" in words(boss.get(list_url(Scenario)))

    leads_to = {
        "_try": page_url(booking) + "#playground",
        "_suggest": reverse("workbench:suggest", args=[booking.pk]),
        "_publish": reverse("workbench:publish", args=[booking.pk]),
    }
    for button, url in leads_to.items():
        assert submit(boss, page_url(booking), description=button, **{button: ""}).redirect_chain[0][0] == url
        assert stored(booking).description == button
    assert live(booking).instructions == "O sinal é de R$ 90."


def test_a_new_scenario_with_pasted_keywords_answers_once_published(hotel, boss):
    pasted = {"keywords": 'cachorro, "gato"; pet\r\nGATO,,', "exclusions": "pet shop;"}
    submit(
        boss, list_url(Scenario, "add"), name="Animais", instructions="Aceitamos.", inboxes=[hotel.inbox.pk], **pasted
    )
    go_live(Scenario.objects.get(name="Animais"))
    chat = hotel.chat()
    chat.say("aceita gatos?")
    version = chat.row.turns.get().version
    assert (version.keywords, version.exclusions) == (["cachorro", "gato", "pet"], ["pet shop"])
    assert version.tools == ["faq_lookup", "table_lookup", "handoff", "send_file", "send_location"]


def test_saving_an_untouched_form_changes_nothing(hotel, boss):
    scenario = make_scenario("odd", tools=["handoff", "faq_lookup"], instructions="Um\ndois\n", examples=["a\nb"])
    assert "No inbox uses this scenario" in words(submit(boss, page_url(scenario)))
    assert not stored(scenario).has_unpublished_changes
    assert [change.kind for change in scenario.changes.all()] == ["published"]


def test_every_tool_and_inbox_can_be_unticked(boss, booking):
    submit(boss, page_url(booking), tools=[], inboxes=[])
    assert (stored(booking).tools, booking.inboxes.count()) == ([], 0)


def test_a_misspelt_variable_or_a_tool_that_is_off_is_named_and_nothing_is_lost(boss, booking):
    typed = "Olá, {{ custmer_name }}. Use add_label."
    page = words(submit(boss, page_url(booking), instructions=typed, tools=["handoff"]))
    assert "There is no variable {{ custmer_name }}. Did you mean {{ customer_name }}?" in page
    assert "mention the tool add_label, which is not enabled" in page
    assert typed in page
    assert "Version 1 is live" in page


def test_a_variable_guessed_in_portuguese_is_recognised(boss, booking):
    boss.cookies["django_language"] = "pt-br"
    page = words(submit(boss, page_url(booking), instructions="{{ hoje }}, {{ nome_do_cliente }}"))
    assert "Você quis dizer {{ today }}?" in page
    assert "Você quis dizer {{ customer_name }}?" in page


def test_an_editors_new_scenario_waits_in_the_inbox_that_they_tick(hotel, north, sign_in):
    editor = sign_in(roles=["Editor"], inboxes=[hotel.inbox])
    typed = {"name": "Vagas", "instructions": "Oi.", "keywords": "reservar", "inboxes": [hotel.inbox.pk]}
    page = words(submit(editor, list_url(Scenario, "add"), **typed))
    assert "is also a keyword of" in page
    assert "Switch it off" not in page
    assert Scenario.objects.get(name="Vagas").inboxes_using() == [hotel.inbox]
    assert hotel.api("inboxes/hotel/route", {"text": "reservar"}).json()["scenario"] == "booking"

    unlimited = sign_in(roles=["Editor"])
    assert "two braces" in words(submit(unlimited, list_url(Scenario, "add"), name="S", instructions="{customer_name}"))
    assert "Tick one" in words(submit(unlimited, list_url(Scenario, "add"), name="Solto", instructions="Oi."))
    loose = Scenario.objects.get(name="Solto")
    submit(unlimited, page_url(loose), inboxes=[north.pk])
    assert loose.inboxes_using() == [north]


def test_an_editor_cannot_use_another_inboxs_variable(booking, north, sign_in):
    Inbox.objects.filter(pk=north.pk).update(variables={"rua": "Rua do Sol"})
    page = words(submit(sign_in(roles=["Editor"]), page_url(booking), instructions="Fica na {{ rua }}."))
    assert "has no variable {{ rua }}" in page


def test_a_scenario_joins_only_inboxes_that_have_its_variables(hotel, boss, booking, north):
    hotel.configure(variables={"rua": "Rua do Sol"})
    submit(boss, page_url(booking), instructions="Fica na {{ rua }}.")
    go_live(booking)
    both = [hotel.inbox.pk, north.pk]
    assert "“Norte” has no variable {{ rua }}" in words(submit(boss, page_url(booking), inboxes=both))
    assert "The live version uses {{ rua }}" in words(submit(boss, page_url(booking), inboxes=both, instructions="Oi."))

    submit(boss, page_url(booking), instructions="Oi.")
    go_live(booking)
    submit(boss, page_url(booking), inboxes=both)
    assert "“Norte” has no variable {{ rua }}" in words(press(boss, booking, "restore", number="2"))
    assert live(booking).number == 3


def test_an_inbox_keeps_the_variables_that_its_scenarios_use(hotel, boss, north):
    branch = make_scenario("branch", instructions="<i>Fica</i> na {{ rua }}.")
    assert "<i>" not in boss.get(page_url(branch, "history")).text
    assert "“branch” uses {{ rua }}" in words(submit(boss, page_url(north), scenarios=[branch.pk]))
    submit(boss, page_url(north), scenarios=[branch.pk], variables="rua = Rua do Sol")
    assert "“branch” uses {{ rua }}" in words(submit(boss, page_url(north), variables=""))
    submit(boss, page_url(north), variables="", scenarios=[])
    north.refresh_from_db()
    assert (north.variables, north.scenarios.count()) == ({}, 0)


def test_history_says_who_changed_what_and_a_restore_loses_no_draft(boss, sign_in, booking):
    submit(sign_in("change_scenario", name="rita"), page_url(booking), instructions="O sinal é de R$ 120.")
    go_live(booking, by=User.objects.get(username="boss"), note="Alta temporada")
    Scenario.objects.filter(pk=booking.pk).update(instructions="Uma tarde de trabalho.")
    assert "Version 1 is back" in words(press(boss, booking, "restore", number="1"))
    assert (live(booking).number, stored(booking).instructions) == (3, "O sinal é de R$ 90.")

    page = history(boss, booking)
    for line in ("Draft edited rita", "Published · Version 2 boss", "Alta temporada", "Removed: 90.Added: 120."):
        assert line in page
    press(boss, booking, "bring_back", change=booking.changes.get(kind="set_aside").pk)
    assert (stored(booking).instructions, live(booking).number) == ("Uma tarde de trabalho.", 3)
    assert "no such version" in words(press(boss, booking, "restore", number="x"))
    assert "no such draft" in words(press(boss, booking, "bring_back", change="0"))


class TestTwoPeopleAtOnce:
    @pytest.fixture
    def save(self, hotel, boss, booking):
        """Sends a page that was opened before the test's other changes."""
        opened = _Form(boss.get(page_url(booking)).text).values
        hotel.skip(1)
        return lambda **typed: boss.post(page_url(booking), opened | typed, follow=True)

    def test_changes_to_different_fields_are_all_kept(self, sign_in, booking, north, save):
        rita = sign_in("change_scenario", "publish_scenario", name="rita")
        submit(rita, page_url(booking), keywords="vaga", inboxes=[north.pk], enabled="")
        assert "while you were editing (Keywords, Enabled, Used in)" in words(save(instructions="Meu texto."))
        now = stored(booking)
        assert (now.instructions, now.keywords, now.enabled) == ("Meu texto.", ["vaga"], False)
        assert list(now.inboxes.all()) == [north]

    def test_the_second_chooses_and_is_asked_again_after_a_third_change(self, hotel, sign_in, booking, save):
        def choices(page, **wanted):
            offered = {c.changes[0].name: c.options for c in page.context["adminform"].form.conflicts}
            return {f"keep_{name}": offered[name][index][0] for name, index in wanted.items()}

        rita = sign_in("change_scenario", name="rita")
        submit(rita, page_url(booking), name="Dela", instructions="Texto dela.", keywords="vaga")
        mine = {"name": "Meu", "instructions": "Texto meu.", "keywords": "quarto"}
        page = save(**mine)
        assert "rita" in words(page)
        assert "Removed: dela.Added: meu." in words(page)
        assert (_Form(page.text).values["instructions"], stored(booking).instructions) == ("Texto meu.", "Texto dela.")

        chosen = choices(page, instructions=0, name=1, keywords=2)
        headers = {"Authorization": f"Bearer {hotel.key}"}
        rita.patch("/api/v1/scenarios/booking", {"instructions": "Da API."}, "application/json", headers=headers)
        page = save(**mine, **chosen)
        assert "through the API" in words(page)
        assert stored(booking).instructions == "Da API."

        save(**mine, **chosen | choices(page, instructions=0))
        now = stored(booking)
        assert (now.name, now.instructions, now.keywords) == ("Dela", "Texto meu.", ["vaga", "quarto"])


def test_a_clone_answers_only_once_it_is_given_an_inbox_and_published(hotel, sign_in, booking):
    editor = sign_in("add_scenario", "change_scenario")
    copies = [press(editor, booking, "clone").context["saved"] for _ in range(2)]
    assert [copy.name for copy in copies] == ["booking (copy)", "booking (copy 2)"]
    assert "No inbox uses this scenario" in read(editor, copies[1])
    submit(editor, page_url(copies[0]), keywords="pacote", inboxes=[hotel.inbox.pk])

    def routed():
        return hotel.api("inboxes/hotel/route", {"text": "tem pacote?"}).json()["scenario"]

    assert routed() == "general"
    go_live(copies[0])
    assert routed() == copies[0].slug


def test_the_list_switches_a_scenario_off_and_on(boss, booking):
    page = press(boss, booking, "disable", next=list_url(Scenario))
    assert (page_url(booking, "enable") in page.text, stored(booking).enabled) == (True, False)
    press(boss, booking, "enable")
    assert stored(booking).enabled
    assert "Switched off boss" in history(boss, booking)


def test_an_editor_changes_nothing_that_customers_meet(sign_in, booking):
    editor = sign_in("change_scenario", "delete_scenario")
    assert "Publish…" not in read(editor, booking)
    for action in ("restore", "disable", "delete", "clone"):
        assert press(editor, booking, action, number="1", post="yes").status_code == 403, action

    submit(editor, page_url(booking), instructions="Novo.", enabled="", inboxes=[], _publish="")
    booking.refresh_from_db()
    assert (booking.instructions, booking.enabled, booking.inboxes.count()) == ("Novo.", True, 1)
    assert booking.live_version.number == 1


def test_someone_limited_to_one_inbox_cannot_affect_another(hotel, sign_in, booking, north):
    verbs = ("add", "change", "delete", "publish")
    nina = sign_in(*(f"{verb}_scenario" for verb in verbs), "view_scenarioversion", name="nina")
    InboxLimit.objects.create(user=User.objects.get(username="nina")).inboxes.add(north)
    assert nina.get(page_url(booking, "history")).status_code == 404
    assert press(nina, booking, "clone").status_code == 404
    assert "booking" not in words(nina.get(list_url(type(booking.live_version))))

    north.scenarios.add(booking)
    for action in ("restore", "enable", "disable", "delete"):
        assert press(nina, booking, action, number="1", post="yes").status_code == 403, action
    submit(nina, page_url(booking), enabled="", inboxes=[north.pk])
    assert (stored(booking).enabled, booking.inboxes.count()) == (True, 2)
    assert not press(nina, booking, "clone").context["saved"].inboxes.exists()


def test_versions_are_read_only(boss, booking):
    assert boss.post(page_url(booking.live_version), {"name": "x"}).status_code == 403
    assert boss.post(page_url(booking.live_version, "delete"), {"post": "yes"}).status_code == 403


def test_an_article_needs_only_a_question_and_an_answer(hotel, boss):
    submit(boss, list_url(Article, "add"), question="Tem piscina?", answer="Sim, aquecida.")
    chat = hotel.chat()
    chat.say("tem piscina?")
    assert chat.tool("faq_lookup", query="piscina").json()["result"][0]["answer"] == "Sim, aquecida."
    found = words(boss.get(list_url(Article), {"q": "aquecida"}))
    assert "Tem piscina?" in found
    assert "garagem" not in found


def test_the_first_article_asks_for_a_knowledge_base_which_the_ticked_inbox_then_uses(hotel, boss):
    KnowledgeBase.objects.all().delete()
    assert boss.get(list_url(Article, "add")).url == list_url(KnowledgeBase, "add")
    page = submit(boss, list_url(KnowledgeBase, "add"), name="Recepção", inboxes=[hotel.inbox.pk])
    assert page.request["PATH_INFO"] == list_url(Article, "add")
    assert hotel.inbox.knowledge.get().slug == "recepcao"
