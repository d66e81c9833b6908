"""The parts of the admin that look across every package."""

from workbench.rehearsals import admin as rehearsals
from workbench.roles import groups, users

__all__ = ["groups", "rehearsals", "users"]
