"""Finds what belongs to one customer in a text that other people will see."""

from workbench.personal_details.detector import PersonalDetails

__all__ = ["PersonalDetails"]
