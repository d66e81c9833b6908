"""How long one whole turn takes: beside NeMo Guardrails' turn, and behind a long history."""

import json
import time
from collections.abc import Callable, MutableSequence, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from rapidfuzz.distance import Prefix

from benchmarks.chat_cases import Sample
from benchmarks.load.figure import Figure
from benchmarks.load.hotel import FACTUAL, SAMPLES, WITHOUT_FACTS, open_hotel
from benchmarks.nemo import running_nemo
from benchmarks.stage.stand_in import Received

Timer = Callable[[Sample], float]

_ROUNDS, _SLOW_ROUNDS = 30, 2
_CHARACTERS_PER_TOKEN = 3.5
_SETTLING_SECONDS = 0.05  # So that what a turn still records after its reply has left falls on no other's time.


def beside_nemo(postgres_url: str, *, nemo_python: Path) -> list[Figure]:
    with open_hotel(postgres_url) as hotel, running_nemo(nemo_python, whole_turn=True) as nemo:
        ours, theirs = _in_turns(hotel.turn, nemo.time)
    return [
        Figure("A turn with no knowledge and no meaning check, median ms", ours),
        Figure("NeMo's turn with its fact rail and two model calls, median ms", theirs),
        Figure("Ratio", ours / theirs, at_most=3.1 if postgres_url else 1.85),
    ]


def checked_beside_nemo(postgres_url: str, *, nemo_python: Path) -> list[Figure]:
    """The turn that customers really have, with knowledge in view and the meaning check on."""
    figures = []
    with (
        open_hotel(postgres_url, informed=1) as hotel,
        running_nemo(nemo_python, whole_turn=True, instructions=SAMPLES[0].evidence) as nemo,
    ):
        timers: list[Timer] = [partial(hotel.turn, inbox="informed-0"), nemo.time]
        for what, samples, most in [("Factual", FACTUAL, 1.05), ("Nothing to check", WITHOUT_FACTS, 1 / 1.8)]:
            for seconds, rounds in [(0, _ROUNDS), (1, _SLOW_ROUNDS)]:
                hotel.model_seconds = nemo.model_seconds = seconds
                ours, theirs = _in_turns(*timers, samples=samples, rounds=rounds)
                figures += [
                    Figure(f"{what}, a model of {seconds} s: our median ms", ours),
                    Figure("  NeMo's", theirs),
                    Figure("  Ratio", ours / theirs, at_most=round(most, 3) if seconds else None),
                ]
            hotel.model_seconds = nemo.model_seconds = 0
            for name, timer, prompts in zip(("ours", "NeMo's"), timers, (hotel.prompts, nemo.prompts), strict=True):
                figures += _cost(f"{what}, {name}", timer, prompts, samples)
    return figures


def _cost(what: str, timer: Timer, prompts: MutableSequence[Received], samples: Sequence[Sample]) -> list[Figure]:
    """Cacheable is the start that a request shares with one made for another question, as providers cache it."""
    turns = []
    for sample in samples:
        prompts.clear()
        timer(sample)
        turns.append([json.dumps([one.json.get("tools"), one.json["messages"]], ensure_ascii=False) for one in prompts])
    sent = sum(len(text) for turn in turns for text in turn)
    shared = sum(
        max(Prefix.similarity(text, other) for others in turns if others is not turn for other in others)
        for turn in turns
        for text in turn
    )
    return [
        Figure(f"{what}: model calls a turn", sum(map(len, turns)) / len(turns)),
        Figure("  Prompt tokens", sent / _CHARACTERS_PER_TOKEN / len(turns)),
        Figure("  Of which cacheable", shared / _CHARACTERS_PER_TOKEN / len(turns)),
    ]


def behind_history(postgres_url: str, *, messages: int) -> list[Figure]:
    with open_hotel(postgres_url, messages_stored=messages) as full, open_hotel(postgres_url) as empty:
        with_history, without = _in_turns(full.turn, empty.turn)
    return [
        Figure(f"A turn with {messages:,} stored messages, median ms", with_history),
        Figure("A turn in an empty database, median ms", without),
        Figure("Ratio", with_history / without, at_most=1.5),
    ]


def _in_turns(*timers: Timer, samples: Sequence[Sample] = SAMPLES, rounds: int = _ROUNDS) -> list[float]:
    """They alternate, so that a busy moment falls on both. The first round only warms up."""
    times: list[list[float]] = [[] for _ in timers]
    for _ in range(rounds + 1):
        for timer, its_times in zip(timers, times, strict=True):
            its_times += [timer(sample) * 1000 for sample in samples]
            time.sleep(_SETTLING_SECONDS)
    return [median(its_times[len(samples) :]) for its_times in times]
