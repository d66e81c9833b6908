from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError

from conversations.models import Experiment, ExperimentChange
from scenarios.editing import lock_scenario
from scenarios.history import Via
from workbench.configuration.keys import Key, Values, parse_boolean
from workbench.configuration.problems import BadValue, Place
from workbench.configuration.sections.arms import ARMS, freeze_arm, read_arm, resolve_arm
from workbench.configuration.sections.base import Section
from workbench.experiments import control

Status, Action = Experiment.Status, ExperimentChange.Action

_IN_ARMS = ("scenario_a", "scenario_b", "weight_a", "weight_b")
_MAY_CHANGE = ("name", "has_safety_stop")
_FIXED = ("inbox", "goal", "goal_label", "counts_agent_labels", "outcome_hours", "smallest_difference")
_RUNNING = {Status.RUNNING.value: True, Status.ALL_B.value: Status.ALL_B.value}
_VERBS = {True: control.start, False: control.pause, Status.ALL_B.value: control.switch_to_b}
_STOPS = (Action.PAUSED, Action.SWITCHED_TO_B, Action.SAFETY_STOP)

HOW_TO_END = "To do both in one file, give the experiment `ended: true`."


def _parse_running(raw: Any, place: Place) -> bool | str:
    try:
        return Status.ALL_B.value if raw == Status.ALL_B else parse_boolean(raw, place)
    except BadValue:
        raise BadValue("Expected true, false or all_b.") from None


class Experiments(Section[Experiment]):
    name = "experiments"
    model = Experiment
    extra_keys = {
        "arms": ARMS,
        "running": Key(_parse_running, False, is_kept=True),  # A deployment must not undo a stop.
        "ended": Key(parse_boolean, False),
    }

    @cached_property
    def field_keys(self) -> dict[str, Key]:
        return {name: key for name, key in super().field_keys.items() if name not in _IN_ARMS}

    def rows_to_dump(self) -> list[Experiment]:
        return [row for row in super().rows_to_dump() if not (row.is_simulated or row.ended_at)]

    def read(self, row: Experiment) -> Values:
        arms = [read_arm(row.version_a, row.weight_a), read_arm(row.version_b, row.weight_b)]
        return super().read(row) | {"arms": arms, "running": _RUNNING.get(row.status, False), "ended": False}

    def validate(self, row: Experiment, values: Values, place: Place) -> Values:
        stored = self.read(row) if row.pk else {}
        if row.is_simulated:
            place.at("slug").report("The demo's simulated experiment has this slug. Choose another.")
            return values
        if row.ended_at:
            if values.get("running"):
                place.report("It has ended, and cannot run again. Remove this entry, or give it a new slug.")
            return stored
        if arms := values.pop("arms", None):
            is_one_scenario = arms[0].get("scenario") == arms[1].get("scenario")
            a, b = (
                resolve_arm(
                    arm,
                    place.at("arms").item(index),
                    stored=stored["arms"][index] if stored else None,
                    means_the_draft=index == 1
                    and is_one_scenario
                    and not (arms[0].get("version") or arms[0].get("content")),
                )
                for index, arm in enumerate(arms)
            )
            if a and b:
                values["arms"], row.weight_a, row.weight_b = [a, b], a["weight"], b["weight"]
        values = super().validate(row, values, place)
        if stored and _has_started(row):
            for name in _changed_fixed_keys(stored, values):
                advice = "End it with `ended: true`, and add an experiment with a new slug."
                place.at(name).report(f"This cannot change once the experiment has started. {advice}")
        return values

    def work_at_risk(self, stored: Experiment, values: Values, changed: Collection[str]) -> str:
        """A stop that the file would undo, even if the last load left it stopped: it may have run again since."""
        if "running" in changed and (stop := _stop_in_force(stored)):
            return f"{stop} Leave running out of the file to keep that."
        return ""

    def save(self, row: Experiment, values: Values, changed: Collection[str], *, now: datetime) -> None:
        a, b = values["arms"]
        if row.pk and _changed_fixed_keys(self.read(self.rows().get(pk=row.pk)), values):
            row.delete()  # It has never begun, so nothing is lost.
        if row.pk:
            row.save(update_fields=_MAY_CHANGE)
            control.change_shares(row, a["weight"], b["weight"], now=now, via=Via.FILE)
        else:
            version_a, version_b = freeze_arm(a, now=now), freeze_arm(b, now=now)
            row.scenario_a, row.scenario_b = version_a.scenario, version_b.scenario
            control.create_experiment(row, version_a=version_a, version_b=version_b, now=now, via=Via.FILE)
        if "running" in changed:
            _VERBS[values["running"]](row, now=now, via=Via.FILE)

    def end(self, slug: str, *, now: datetime) -> tuple[bool, str]:
        """End the experiment. Returns whether it was open, and what choice of staff's that undid."""
        if not (row := self.rows().filter(slug=slug, ended_at=None).first()):
            return False, ""
        lock_scenario(row.scenario_a_id)  # Before the experiment's own lock, as when promoting.
        undone = _stop_in_force(row) if row.status == Status.ALL_B else ""
        try:
            control.end(row, now=now, via=Via.FILE)
        except ValidationError:  # Staff have just ended it.
            return False, ""
        return True, undone and f"{undone} Ending it would give everyone A."


def _has_started(row: Experiment) -> bool:
    return row.changes.exclude(status=Status.PAUSED).exists()


def _changed_fixed_keys(stored: Values, values: Values) -> list[str]:
    """The keys that would make it another experiment."""
    names = [name for name in _FIXED if values.get(name, stored[name]) != stored[name]]
    old, new = ([arm | {"weight": 0} for arm in arms] for arms in (stored["arms"], (stored | values)["arms"]))
    return names if old == new else [*names, "arms"]


def _stop_in_force(row: Experiment) -> str:
    last = row.changes.exclude(action=Action.SHARES_CHANGED).latest("pk")
    if last.action not in _STOPS or last.via == Via.FILE:
        return ""
    who = "The safety stop" if last.action == Action.SAFETY_STOP else "Staff or a program"
    return f"{who} gave everyone {'B' if last.status == Status.ALL_B else 'A'}."
