"""What a test of a connection, or of the installation, found."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    level: Level
    text: str  # What works or, in plain words, what to change.
    detail: str = ""  # The far end's own words. Never a secret.
