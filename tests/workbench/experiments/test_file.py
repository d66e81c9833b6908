import pytest
import yaml
from django.utils import timezone

from conversations.models import Experiment
from scenarios.models import Scenario
from tests.workbench.configuration.commands import bakery, dump, empty_the_installation, load, refusal, writes_of
from workbench.experiments import control

pytestmark = [pytest.mark.django_db, pytest.mark.one_database]


def file_with(b=None, **keys):
    file = bakery()
    file["scenarios"].append({"slug": "lively", "instructions": "Seja animado."})
    arms = [{"scenario": "orders", "weight": 50}, {"scenario": "lively", "weight": 50} | (b or {})]
    return file | {"experiments": [{"slug": "tone", "inbox": "shop", "running": True, "arms": arms} | keys]}


def log():
    return list(Experiment.objects.get(slug="tone").changes.values_list("action", flat=True))


def test_one_file_makes_the_scenarios_and_the_experiment_and_later_only_the_shares_change():
    assert 'created   experiments "tone"' in load(file_with(), "--dry-run")
    assert not Scenario.objects.exists()
    load(file_with(running=False))
    load(file_with(goal="label", goal_label="pediu"))
    assert writes_of(lambda: load(file_with(goal="label", goal_label="pediu"))) == []
    load(file_with({"weight": 10}, goal="label", goal_label="pediu"))
    assert log() == ["created", "started", "shares_changed"]
    problems = refusal(file_with({"scenario": "counter"}), "--force")
    assert [problem.split(": ")[1] for problem in problems] == ["goal", "goal_label", "arms"]


@pytest.mark.parametrize("worse", ["a", "b"])
def test_a_load_does_not_silently_undo_a_stop_or_staffs_shares(worse):
    load(file_with(running=False))
    experiment, now = Experiment.objects.get(), timezone.now()
    control.start(experiment, now=now)
    control.stop_for_safety(experiment, worse, "held", now=now)
    assert "The safety stop" in refusal(file_with())[0]
    if worse == "a":
        assert "everyone A" in refusal(file_with(ended=True))[0]
    load(file_with(running=None))
    control.change_shares(experiment, 9, 1, now=now)
    assert "Staff have edited arms" in refusal(file_with(running=None))[0]
    load(file_with(), "--force")
    assert log()[2:] == ["safety_stop", "shares_changed", "shares_changed", "started"]
    control.back_to_a(experiment, now=now)
    assert "It has ended" in refusal(file_with(), "--force")[0]


@pytest.mark.parametrize("change", [{"instructions": "Outro."}, {"enabled": False}])
def test_a_scenario_under_test_changes_only_in_a_file_that_ends_the_experiment(change):
    load(file := file_with())
    file["scenarios"][1] |= change
    (problem,) = refusal(file, "--force")
    assert "(tone)" in problem
    assert "ended: true" in problem
    file["experiments"] = [{"slug": "tone", "ended": True}]
    assert 'changed   experiments "tone": ended' in load(file)
    assert (log()[-1], writes_of(lambda: load(file))) == ("ended", [])
    assert "experiments" not in dump()


def test_a_draft_under_test_round_trips_through_a_dump_without_version_numbers():
    load(bakery())
    Scenario.objects.filter(slug="orders").update(instructions="Rascunho.")
    for b in ({}, {}, {"version": 2}, {"content": {"instructions": "Rascunho."}}):
        load(file_with({"scenario": "orders"} | b, running="all_b"))
    assert log() == ["created", "switched_to_b"]
    dumped = dump()
    arm = {"scenario": "orders", "weight": 50, "content": {"instructions": "Rascunho."}}
    assert yaml.safe_load(dumped)["experiments"][0]["arms"][1] == arm
    assert writes_of(lambda: load(dumped)) == []
    empty_the_installation()
    load(dumped)
    assert dump() == dumped
    assert not Scenario.objects.get(slug="orders").has_unpublished_changes
    Experiment.objects.update(is_simulated=True)
    assert "experiments" not in dump()


@pytest.mark.parametrize(
    ("file", "problem"),
    [
        (file_with(arms=[]), "arms: Expected two arms"),
        (file_with(arms=["a", None]), "arms[0]: Expected keys and values"),
        (file_with({"scenario": "livly"}), 'arms[1]: scenario: There is no scenario "livly". Did you mean "lively"?'),
        (file_with({"scenario": "orders"}), "A and B would be the same"),
        (file_with({"weight": -1}), "arms[1]: weight: Expected a weight"),
        (file_with({"version": 10**20}), "no such version"),
        (file_with({"content": {"tools": ["nope"]}}), "content: tools: There is no tool"),
        (file_with({"content": {"policy": "nope"}}), "content: policy: There is no"),
        (file_with({"content": {"instructions": "{{ nope }}"}}), "nope"),
        (file_with(inbox="nope"), "inbox: There is no inbox"),
        (file_with(goal="label"), "goal_label: This goal needs a label"),
        (file_with(ended="perhaps"), "ended: Expected true or false"),
    ],
)
def test_a_bad_entry_names_its_place_and_loads_nothing(file, problem):
    assert problem in refusal(file)[0]
    assert not Scenario.objects.exists()
