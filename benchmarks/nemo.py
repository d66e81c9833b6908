"""Runs `nemo_rail.py` in NeMo's environment, against a model on loopback."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.chat_cases import Sample
from benchmarks.stage.stand_in import Answer, Received, completion, stand_in

_STAY_OFFLINE = {"NEMO_GUARDRAILS_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1"}


class Nemo:
    rail: "subprocess.Popen[str]"

    def __init__(self, *, whole_turn: bool) -> None:
        self.model_seconds = 0.0
        self.prompts: list[Received] = []  # Of the latest case.
        self._whole_turn, self._answers = whole_turn, list[str]()

    def play_model(self, received: Received) -> Answer:
        self.prompts.append(received)
        time.sleep(self.model_seconds)
        return completion(self._answers.pop(0))

    def time(self, sample: Sample) -> float:
        assert self.rail.stdin is not None
        assert self.rail.stdout is not None
        self.prompts.clear()
        self._answers = [sample.case.reply, "yes"] if self._whole_turn else ["yes"]
        case = {"evidence": sample.evidence, "question": sample.question, "reply": sample.case.reply}
        print(json.dumps(case), file=self.rail.stdin, flush=True)
        seconds = float(self.rail.stdout.readline())
        if self._answers or len(self.prompts[-1].raw) < len(sample.evidence):
            raise RuntimeError("The rail did not ask the model to judge the reply by the evidence.")
        return seconds


@contextmanager
def running_nemo(python: Path, *, whole_turn: bool = False, instructions: str = "") -> Iterator[Nemo]:
    """Times its check of a reply, or a whole turn, in which the model first writes it by `instructions`."""
    nemo, script = Nemo(whole_turn=whole_turn), Path(__file__).with_name("nemo_rail.py")
    with (
        stand_in(nemo.play_model, keeps_alive=True) as url,
        subprocess.Popen(
            # Isolated, so that this folder's modules cannot shadow NeMo's.
            [python, "-I", script, f"{url}/v1", "turn" if whole_turn else "check", instructions],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | _STAY_OFFLINE,
        ) as nemo.rail,
    ):
        yield nemo
