"""The parts of the admin that look across every package."""

from workbench.rehearsals import admin as rehearsals

__all__ = ["rehearsals"]
