"""Registers the workbench's admins, and holds the home page, the menu and the template tags."""

from workbench.alerts import admin as alerts
from workbench.desk import admin as desk
from workbench.desk import labels, saved_replies
from workbench.experiments import admin as experiments
from workbench.policies import admin as policies
from workbench.providers import admin as providers
from workbench.rehearsals import admin as rehearsals
from workbench.roles import role_admin, user_admin
from workbench.scenario_editor import admin as scenario_editor

__all__ = [
    "alerts",
    "desk",
    "experiments",
    "labels",
    "policies",
    "providers",
    "rehearsals",
    "role_admin",
    "saved_replies",
    "scenario_editor",
    "user_admin",
]
