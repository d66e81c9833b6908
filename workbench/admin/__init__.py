"""The parts of the admin that look across every package."""

from workbench.alerts import admin as alerts
from workbench.desk import admin as desk
from workbench.desk import labels
from workbench.experiments import admin as experiments
from workbench.policies import admin as policies
from workbench.rehearsals import admin as rehearsals
from workbench.roles import groups, users
from workbench.scenario_editor import admin as scenario_editor

__all__ = ["alerts", "desk", "experiments", "groups", "labels", "policies", "rehearsals", "scenario_editor", "users"]
