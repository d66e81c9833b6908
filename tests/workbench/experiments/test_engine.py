import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from conversations.experiments import schedule_watch
from conversations.models import Alarm, Assignment, Contact, Experiment
from plumbing.models import ApiKey
from scenarios.editing import set_enabled
from scenarios.models import Scenario
from scenarios.publishing import publish, restore
from scenarios.under_test import UnderTest
from tests.support.hotel import make_scenario
from tests.workbench.experiments.helpers import arm_heard, make_experiment
from workbench.experiments import control
from workbench.experiments.results import compute_results
from workbench.privacy.erasure import erase_conversation

AN_HOUR = 3600


def do(verb, experiment, *arguments):
    return verb(experiment, *arguments, now=timezone.now())


@pytest.mark.one_database
def test_a_contact_keeps_their_arm_through_every_switch(hotel):
    experiment = make_experiment(hotel, weight_a=1, weight_b=0)
    ana = hotel.chat(id="ana")
    assert arm_heard(ana) == "a"
    do(control.change_shares, experiment, 0, 1)
    bia = hotel.chat(id="bia")
    assert (arm_heard(ana), arm_heard(bia)) == ("a", "b")

    elsewhere = hotel.chat()
    elsewhere.say("reservar", sender={"id": "ana"})
    assert elsewhere.row.turns.get().arm == "a"
    assert arm_heard(hotel.chat(), "tem wi-fi?") == "a"
    assert experiment.assignments.count() == 2

    for verb, heard in [
        (control.pause, "aa"),
        (control.switch_to_b, "bb"),
        (control.start, "ab"),
        (control.back_to_a, "aa"),
    ]:
        do(verb, experiment)
        assert arm_heard(ana, "reservar") + arm_heard(bia, "reservar") == heard
    assert list(bia.row.turns.values_list("arm", flat=True)) == ["b", "", "b", "b", ""]
    assert experiment.changes.count() == 7
    with pytest.raises(ValidationError, match="has ended"):
        do(control.start, experiment)


def test_a_scenario_under_test_is_frozen_and_names_its_experiment(hotel):
    experiment = make_experiment(hotel, weight_a=0)
    booking = Scenario.objects.get(slug="booking")
    Scenario.objects.filter(pk=booking.pk).update(instructions="Outro texto.")
    for refused in (lambda: do(publish, booking), lambda: set_enabled(booking, on=False, now=timezone.now())):
        with pytest.raises(UnderTest, match="tone"):
            refused()
    with pytest.raises(ValidationError, match="already testing"):
        make_experiment(hotel, slug="again")
    publish(booking, now=timezone.now(), despite_experiments=True)
    chat = hotel.chat()
    assert arm_heard(chat) == "b"
    assert chat.row.turns.get().version == experiment.version_b


def test_promoting_another_scenario_keeps_the_triggers_and_can_be_rolled_back(hotel):
    experiment = make_experiment(hotel, against=make_scenario("lively", instructions="Seja animado.", keywords=["x"]))
    promoted = do(control.promote, experiment)
    assert (promoted.scenario.slug, promoted.keywords, experiment.status) == ("booking", ["reservar"], "promoted")
    assert arm_heard(hotel.chat()) == "b"
    do(restore, experiment.version_a)
    assert arm_heard(hotel.chat()) == "a"


def test_an_outcome_counts_once_its_time_is_up_unless_a_switch_cut_it(hotel):
    experiment = make_experiment(hotel, outcome_hours=1)
    calm, upset = hotel.chat(id="calm"), hotel.chat(id="upset")
    for chat in (calm, calm, upset):
        arm_heard(chat)
    upset.say("quero falar com um atendente")
    hotel.wait(AN_HOUR / 2)
    assert compute_results(experiment, now=timezone.now()).waiting == 2
    arm_heard(hotel.chat(id="cut"))
    hotel.wait(AN_HOUR * 0.7)
    calm.say("quero falar com um atendente")
    do(control.pause, experiment)
    results = compute_results(experiment, now=timezone.now())
    assert results.waiting == 0
    hotel.wait(AN_HOUR)
    assert compute_results(experiment, now=timezone.now()).left_out == results.left_out
    outcomes = dict(experiment.assignments.filter(is_settled=True).values_list("contact__external_id", "succeeded"))
    assert outcomes == {"calm": True, "upset": False, "cut": None}


@pytest.mark.parametrize("trusts_the_agent", [False, True])
def test_a_label_counts_only_from_someone_who_is_trusted(hotel, trusts_the_agent):
    make_experiment(hotel, goal="label", goal_label="Reservou", outcome_hours=1, counts_agent_labels=trusts_the_agent)
    for name in ("agent", "both", "undone"):
        chat = hotel.chat(id=name)
        chat.say("reservar")
        chat.tool("add_label", label="reservou")
        chat.reply(type="silent")
        if name != "agent":
            chat.act("labels", labels=["RESERVOU"])
    chat.act("labels", remove=["reservou"])
    hotel.wait(AN_HOUR * 1.1)
    outcomes = dict(Assignment.objects.values_list("contact__external_id", "succeeded"))
    assert outcomes == {"agent": trusts_the_agent, "both": True, "undone": False}


@pytest.mark.parametrize(
    ("harmful", "has_stop", "status"), [("b", True, "paused"), ("a", True, "all_b"), ("b", False, "running")]
)
def test_the_safety_stop_takes_the_harmful_arm_out_of_use_once(hotel, harmful, has_stop, status):
    experiment, now = make_experiment(hotel, has_safety_stop=has_stop), timezone.now()
    Assignment.objects.bulk_create(
        Assignment(
            experiment=experiment,
            contact=Contact.objects.create(inbox=hotel.inbox, external_id=f"{arm}{number}", created_at=now),
            arm=arm,
            share_b=0.5,
            assigned_at=now,
            is_checked=True,
            handed_off_early=number < (34 if arm == harmful else 4),
            held_early=False,
        )
        for arm in "ab"
        for number in range(40)
    )
    schedule_watch(experiment, now=now)
    hotel.wait(20 * 60)
    experiment.refresh_from_db()
    assert experiment.status == status
    standing = Alarm.objects.filter(kind="experiment", subject="hotel", cleared_at=None)
    assert [alarm.detail[:4] for alarm in standing.all()] == ["Tom:"] * has_stop
    do(control.start, experiment)
    hotel.wait(20 * 60)
    assert not standing.exists()
    assert [change.harm for change in experiment.changes.filter(action="safety_stop")] == ["handoffs"] * has_stop


def test_the_alarm_stands_until_staff_have_answered_each_stop(hotel):
    first = make_experiment(hotel)
    second = Experiment(slug="net", name="Net", inbox=hotel.inbox, scenario_b=make_scenario("other"))
    second.scenario_a = Scenario.objects.get(slug="internet")
    do(control.create_experiment, second)
    do(control.start, second)
    for experiment in (first, second):
        do(control.stop_for_safety, experiment, "b", "held")
    do(control.pause, first)
    assert Alarm.objects.get().cleared_at is None
    do(control.back_to_a, second)
    assert Alarm.objects.get().was_dismissed


def test_a_pause_gives_a_even_after_b_was_published_and_a_frozen_arm_keeps_its_variables(hotel):
    hotel.configure(variables={"tom": "Seja animado."})
    other = make_scenario("lively", instructions="{{ tom }}")
    experiment = make_experiment(hotel, against=other)
    Scenario.objects.filter(slug="booking").update(instructions="Seja animado.")
    publish(experiment.scenario_a, now=timezone.now(), despite_experiments=True)
    do(control.pause, experiment)
    assert arm_heard(hotel.chat()) == "a"
    hotel.inbox.variables = {}
    with pytest.raises(ValidationError, match="tom"):
        hotel.inbox.clean()
    do(control.back_to_a, experiment)
    hotel.inbox.clean()


def test_nobody_is_counted_whose_inbox_stopped_being_live_or_whose_conversation_was_erased(hotel):
    experiment = make_experiment(hotel, outcome_hours=1)
    arm_heard(hotel.chat(id="interrupted"))
    hotel.skip(1)
    hotel.api("inboxes/hotel/mode", {"mode": "paused"})
    assert "not answering by itself" in hotel.api("experiments/tone").json()["results"]["hindrance"]
    hotel.api("inboxes/hotel/mode", {"mode": "live"})
    erased = hotel.chat(id="erased")
    for chat in (erased, hotel.chat(id="counted")):
        arm_heard(chat)
    erased.say("quero falar com um atendente")
    erase_conversation(erased.row, now=timezone.now(), by=ApiKey.objects.get())
    hotel.wait(AN_HOUR * 1.1)
    outcomes = dict(experiment.assignments.filter(is_settled=True).values_list("contact__external_id", "succeeded"))
    assert outcomes == {"interrupted": None, "erased": None, "counted": True}


def test_an_outcome_must_come_before_retention_deletes_it(hotel):
    hotel.configure(retention_days=1)
    with pytest.raises(ValidationError, match="deletes messages"):
        make_experiment(hotel)


def test_a_label_stays_counted_when_it_is_taken_off_another_conversation(hotel):
    make_experiment(hotel, goal="label", goal_label="reservou")
    first, second = hotel.chat(id="ana"), hotel.chat()
    for chat in (first, second):
        chat.say("reservar", sender={"id": "ana"})
        chat.act("labels", labels=["reservou"])
    for chat, still_counts in ((second, True), (second, True), (first, False)):
        chat.act("labels", remove=["reservou"])
        assert Assignment.objects.get().has_goal_label == still_counts


def test_the_days_left_follow_the_traffic_while_running_and_the_shares_to_come(hotel):
    experiment, day = make_experiment(hotel), 24 * AN_HOUR

    def days_left():
        return compute_results(experiment, now=timezone.now()).days_left

    arrived = {"experiment": experiment, "share_b": 0.5, "assigned_at": timezone.now()}
    Assignment.objects.bulk_create(Assignment(arm=arm, **arrived) for arm in "ab" * 45)
    assert days_left() is None
    hotel.skip(day)
    assert days_left() == 9
    do(control.pause, experiment)
    hotel.skip(5 * day)
    do(control.start, experiment)
    assert days_left() == 10
    do(control.change_shares, experiment, 9, 1)
    assert days_left() == 26
    hotel.inbox.scenarios.clear()
    assert days_left() is None
