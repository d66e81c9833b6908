"""What a proposal will cost, shown before anyone asks for it."""

from dataclasses import dataclass
from functools import partial

from workbench.improvements.proposals.material import Material
from workbench.improvements.proposals.prompt import build_prompt
from workbench.improvements.replay.cost import estimate_replay_tokens
from workbench.model_requests import estimate_request_tokens


@dataclass(frozen=True)
class Cost:
    """In tokens."""

    writing: int
    trying: int


def estimate_cost(material: Material) -> Cost:
    writing = estimate_request_tokens(partial(build_prompt, material))
    return Cost(
        round(writing, -2), estimate_replay_tokens(material.inbox, material.cause.count if material.cause else 0)
    )
