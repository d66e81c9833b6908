"""The parts of the admin that look across every package."""

from workbench.alerts import admin as alerts
from workbench.desk import admin as desk
from workbench.experiments import admin as experiments
from workbench.rehearsals import admin as rehearsals
from workbench.roles import groups, users

__all__ = ["alerts", "desk", "experiments", "groups", "rehearsals", "users"]
