"""Chooses the scenario for a message: `router` over plain data, and `live` over what is published."""

from scenarios.routing.choices import Candidate, Choice, Explanation, Likeness, RouteReason, example_texts
from scenarios.routing.live import LiveRow, Route, candidate_of, live_candidates, live_rows, route
from scenarios.routing.router import Router

__all__ = [
    "Candidate",
    "Choice",
    "Explanation",
    "Likeness",
    "LiveRow",
    "Route",
    "RouteReason",
    "Router",
    "candidate_of",
    "example_texts",
    "live_candidates",
    "live_rows",
    "route",
]
