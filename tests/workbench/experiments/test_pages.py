import pytest
from django.urls import reverse
from django.utils import timezone

from conversations.models import Experiment, Inbox
from plumbing.admin.display import list_url, page_url
from scenarios.models import Scenario
from tests.workbench.admin.pages import press, read, submit, words
from tests.workbench.experiments.helpers import arm_heard, make_experiment
from tests.workbench.experiments.rows import add_outcomes
from workbench.experiments.control import stop_for_safety
from workbench.models.rehearsal import Rehearsal

pytestmark = pytest.mark.one_database


QUESTION = "What should become of the experiment?"


def booking():
    return Scenario.objects.get(slug="booking")


def start_url(against=""):
    return reverse("workbench:start-experiment", args=[booking().pk]) + (against and f"?against={against}")


def status():
    return Experiment.objects.first().status


def test_a_draft_starts_only_as_it_was_seen_and_past_its_rehearsals(hotel, boss):
    assert "The draft is the same as the live version" in words(boss.get(start_url()))
    Rehearsal.objects.create(slug="r", name="r", inbox=hotel.inbox, messages=["reservar"], says=["nunca"])
    page = submit(boss, page_url(booking()), instructions="Seja <i>animado</i>.", _experiment="")
    assert page.redirect_chain == [(start_url(), 302)]
    assert "<i>" not in page.text

    for typed, refusal in [
        ({"percent_b": "100"}, "from 1 to 99"),
        ({"goal": "label"}, "This goal needs a label"),
        ({}, "the rehearsals have not all passed"),
        ({"reason": "urgente", "digest": "older"}, "B was edited after you opened"),
    ]:
        page = submit(boss, start_url(), name="Meu teste", **typed)
        assert refusal in words(page)
        assert 'value="Meu teste"' in page.text
    assert booking().versions.count() == 1

    page = words(submit(boss, start_url(), percent_b="20", reason="urgente"))
    assert "80% get A and 20% get B" in page
    assert "Started without passing the rehearsals: urgente" in page
    assert "Only for an experiment" in read(boss, booking())
    assert "Being tested" in words(boss.get(list_url(Scenario)))
    assert "<span" not in words(boss.get(list_url(Experiment)))
    assert "already being tested" in words(boss.get(start_url()))


@pytest.mark.both_databases
def test_another_scenario_is_tested_steered_and_deleted(hotel, boss):
    internet = Scenario.objects.get(slug="internet")
    assert start_url() in boss.get(list_url(Experiment, "add")).text
    assert "that difference is not tested" in words(submit(boss, start_url(f"scenario-{internet.pk}")))
    experiment = Experiment.objects.get(version_b=internet.live_version)
    assert "An experiment refers to it" in words(press(boss, internet, "delete", post="yes"))
    assert "It has not ended" in words(press(boss, experiment, "delete", post="yes"))

    assert "from 1 to 99" in words(press(boss, experiment, "shares", percent_b="muito"))
    assert "who came under the same shares" in words(press(boss, experiment, "shares", percent_b="70"))
    for button, after in [("pause", "paused"), ("switch_to_b", "all_b"), ("start", "running"), ("back_to_a", "ended")]:
        press(boss, experiment, button)
        assert status() == after
    assert "has ended" in words(press(boss, experiment, "start"))
    press(boss, experiment, "delete", post="yes")
    assert not Experiment.objects.exists()


@pytest.mark.both_databases
def test_the_page_warns_of_a_wrong_split_and_explains_a_safety_stop(hotel, boss, sign_in):
    experiment = make_experiment(hotel)
    assert "Too early to tell" in read(boss, experiment)
    assert "The results do not show that B is better" in words(boss.get(page_url(experiment, "promote")))
    add_outcomes(experiment, a=(100, 300), b=(50, 60))
    page = read(boss, experiment)
    assert "Do not trust this result" in page
    assert "Publish B, so that" not in page

    stop_for_safety(experiment, "b", "held", now=timezone.now())
    editor = sign_in(roles=["Editor"])
    page = read(editor, experiment)
    assert "took B out of use, so everyone gets A. Clearly more of its replies were held" in page
    assert "Experiments 1" in page
    assert "Resume" not in page
    assert "Experiments 1" not in words(press(boss, experiment, "start"))


@pytest.mark.parametrize(
    ("change", "answer"),
    [("publish", "end"), ("restore", "keep"), ("disable", "end"), ("untick", "keep"), ("move", "end")],
)
def test_a_change_to_a_scenario_under_test_asks_first(hotel, boss, change, answer):
    make_experiment(hotel)
    scenario = booking()
    attempt = {
        "publish": lambda **typed: submit(boss, reverse("workbench:publish", args=[scenario.pk]), **typed),
        "restore": lambda **typed: press(boss, scenario, "restore", number=2, **typed),
        "disable": lambda **typed: press(boss, scenario, "disable", **typed),
        "untick": lambda **typed: submit(boss, page_url(scenario), enabled=[], **typed),
        "move": lambda **typed: submit(boss, page_url(scenario), inboxes=[], **typed),
    }[change]

    def is_as_before():
        return booking().enabled and booking().live_version.number == 1 and booking().inboxes.exists()

    assert QUESTION in words(attempt())
    assert is_as_before()
    attempt(experiments=answer)
    assert not is_as_before()
    assert status() == {"end": "ended", "keep": "running"}[answer]


def test_the_editor_keeps_what_was_typed_while_it_asks_and_on_cancelling(hotel, boss):
    make_experiment(hotel)
    typed = {"enabled": [], "inboxes": [], "instructions": "Texto novo."}
    assert "Texto novo." in submit(boss, page_url(booking()), **typed).text
    submit(boss, page_url(booking()), **typed, experiments="cancel")
    assert (booking().instructions, booking().enabled, booking().inboxes.count()) == ("Texto novo.", True, 1)
    assert status() == "running"


def test_promoting_needs_every_inbox_and_asks_about_their_experiments(hotel, boss, sign_in):
    annex = Inbox.objects.create(slug="annex", name="Anexo", agent=hotel.inbox.agent, default_scenario=booking())
    experiment, other = make_experiment(hotel), make_experiment(hotel, slug="other", name="Alheio", inbox=annex)
    limited = sign_in(roles=["Publisher"], inboxes=[hotel.inbox])
    assert press(limited, experiment, "promote").status_code == 403
    assert page_url(other) not in limited.get(page_url(booking())).text

    assert QUESTION in words(press(boss, experiment, "promote"))
    assert not Experiment.objects.exclude(ended_at=None).exists()
    assert "Undo: bring back version 1" in words(press(boss, experiment, "promote", experiments="keep"))
    assert "was published during the experiment" in read(boss, other)


def publish_meanwhile(boss, **changes):
    Scenario.objects.filter(slug="booking").update(**changes)
    return words(submit(boss, reverse("workbench:publish", args=[booking().pk]), experiments="keep"))


def test_a_version_that_no_customer_gets_is_not_called_live(hotel, boss):
    experiment, withheld = make_experiment(hotel), "No customer gets its instructions and tools"
    assert "Version 1 is live" in read(boss, booking()) + words(press(boss, booking(), "restore", number=1))
    press(boss, experiment, "switch_to_b")
    assert f"Version 1 is published. {withheld}" in read(boss, booking())
    press(boss, experiment, "start")

    assert f"Published as version 3. {withheld}" in publish_meanwhile(boss, instructions="Seja breve.")
    publish_meanwhile(boss, instructions="Seja seco.")
    page = words(press(boss, booking(), "restore", number=3, experiments="keep"))
    assert f"published as version 5. {withheld}" in page
    assert ("is live" in page, " Live " in page, "Published, but not in use" in page) == (False, False, True)
    assert "Version 5, not in use" in words(boss.get(list_url(Scenario)))

    Inbox.objects.create(slug="annex", name="Anexo", agent=hotel.inbox.agent, default_scenario=booking())
    assert "In an inbox with an experiment, customers do not get" in read(boss, booking())
    press(boss, experiment, "end")
    assert "Version 5 is live" in read(boss, booking())
    press(boss, booking(), "disable")
    assert "as version 6. This scenario is switched off" in words(press(boss, booking(), "restore", number=1))


@pytest.mark.parametrize(
    ("button", "instructions"), [("back_to_a", "O sinal é"), ("promote", "Seja animado."), ("end", "Seja breve.")]
)
def test_each_ending_serves_what_it_names_and_keeps_the_keywords_published_meanwhile(hotel, boss, button, instructions):
    Scenario.objects.filter(slug="booking").update(examples=["tem vaga?"])
    experiment = make_experiment(hotel)
    publish_meanwhile(boss, instructions="Seja breve.", keywords=["reservar", "pernoite"], examples=[])
    assert "End and keep version 3" in read(boss, experiment)
    assert "pernoite" not in words(boss.get(page_url(experiment, "promote")))
    press(boss, experiment, button)
    chat = hotel.chat()
    chat.say("pernoite")
    assert (chat.turn["scenario"]["slug"], instructions in chat.turn["instructions"]) == ("booking", True)
    assert booking().live_version.examples == (["tem vaga?"] if button == "promote" else [])


@pytest.mark.parametrize(("action", "instructions"), [("back-to-a", "O sinal é de R$ 90."), ("end", "Seja breve.")])
def test_a_program_ends_it_in_either_way(hotel, boss, action, instructions):
    make_experiment(hotel)
    publish_meanwhile(boss, instructions="Seja breve.")
    assert hotel.api(f"experiments/tone/{action}", {}).json()["status"] == "ended"
    assert booking().live_version.instructions == instructions


def test_going_back_to_a_publishes_only_with_every_inbox(hotel, boss, sign_in):
    Inbox.objects.create(slug="annex", name="Anexo", agent=hotel.inbox.agent, default_scenario=booking())
    experiment, limited = make_experiment(hotel), sign_in(roles=["Publisher"], inboxes=[hotel.inbox])
    publish_meanwhile(boss, instructions="Seja breve.")
    assert "Back to A" not in read(limited, experiment)
    assert press(limited, experiment, "back_to_a").status_code == 403
    assert "Ended, keeping the published version" in words(press(limited, experiment, "end"))


def test_a_conversation_names_the_arm_that_answered(hotel, boss):
    make_experiment(hotel, weight_a=0, name="<i>Tom</i>")
    chat = hotel.chat()
    chat.say("quero reservar")
    chat.reply("Claro!")
    why = reverse("admin:conversations_conversation_why", args=[chat.row.pk, chat.row.turns.get().pk])
    for page in (boss.get(why), boss.get(page_url(chat.row))):
        assert "Version B of the experiment “<i>Tom</i>”" in words(page)
        assert "<i>" not in page.text
    page = read(boss, Experiment.objects.get())
    assert "they all get the same version" in page
    assert "leaves 1 recent customer out of the count" in page


@pytest.mark.browser
def test_from_a_draft_to_an_experiment_to_promotion_and_back(hotel, boss, live_server, open_page):
    page = open_page("about:blank", viewport={"width": 390, "height": 844})
    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page.goto(live_server.url + page_url(booking()))
    page.locator("#id_instructions").fill("Seja animado.")
    page.get_by_role("button", name="Test this draft against the live version").click()
    page.get_by_role("button", name="Start the experiment").click()
    page.get_by_role("heading", name="Too early to tell.").wait_for()

    add_outcomes(Experiment.objects.get(), a=(100, 200), b=(160, 200))
    page.reload()
    page.get_by_role("heading", name="B is better.").wait_for()
    assert page.locator(".r-trend svg").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("link", name="Publish B…").click()
    page.get_by_role("button", name="Publish B", exact=True).click()
    undo = page.get_by_role("button", name="Undo: bring back version 1")
    undo.wait_for()
    assert arm_heard(hotel.chat()) == "b"

    undo.click()
    page.get_by_text("Version 1 is back").wait_for()
    assert arm_heard(hotel.chat()) == "a"
    assert not undo.is_visible()
