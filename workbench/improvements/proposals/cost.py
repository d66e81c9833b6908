"""What a proposal will cost, shown before anyone asks for it."""

from dataclasses import dataclass
from functools import partial

from workbench.improvements.proposals.material import Material
from workbench.improvements.proposals.prompt import build_prompt
from workbench.model_requests import estimate_request_tokens


@dataclass(frozen=True)
class Cost:
    """In tokens."""

    writing: int
    trying: int = 0


def estimate_cost(material: Material) -> Cost:
    return Cost(round(estimate_request_tokens(partial(build_prompt, material)), -2))
