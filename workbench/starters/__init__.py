"""Ready-made scenarios for a few kinds of business."""

from workbench.starters.catalogue import BUSINESS_KINDS
from workbench.starters.creation import create_starter_scenarios

__all__ = ["BUSINESS_KINDS", "create_starter_scenarios"]
