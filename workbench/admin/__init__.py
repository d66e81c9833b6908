"""The parts of the admin that look across every package."""

from workbench.alerts import admin as alerts
from workbench.experiments import admin as experiments
from workbench.privacy import admin as privacy
from workbench.rehearsals import admin as rehearsals
from workbench.roles import groups, users

__all__ = ["alerts", "experiments", "groups", "privacy", "rehearsals", "users"]
