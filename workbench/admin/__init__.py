"""The parts of the admin that look across every package."""

from workbench.alerts import admin as alerts
from workbench.rehearsals import admin as rehearsals
from workbench.roles import groups, users

__all__ = ["alerts", "groups", "rehearsals", "users"]
