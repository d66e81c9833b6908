"""Chooses the scenario for a message: `router` over plain data, and `live` over what is published."""

from scenarios.routing.choices import Candidate, Choice, Explanation, Likeness, RouteReason
from scenarios.routing.live import Route, candidate_of, live_candidates, route
from scenarios.routing.router import Router

__all__ = [
    "Candidate",
    "Choice",
    "Explanation",
    "Likeness",
    "Route",
    "RouteReason",
    "Router",
    "candidate_of",
    "live_candidates",
    "route",
]
