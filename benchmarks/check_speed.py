"""How long one check takes: beside NeMo Guardrails' fact rail in the same run, and as its input grows."""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean, median

from benchmarks.chat_cases import EXCHANGES, Sample, samples
from benchmarks.nemo import running_nemo
from guardrails.case import Case, HistoryMessage, ToolResult
from guardrails.runner import run_guards

TARGET_RATIO = 15
ROUNDS = 10
CHECKS_A_ROUND = 5 * len(EXCHANGES)

Timer = Callable[[Sample], float]


def time_ours(sample: Sample) -> float:
    began = time.perf_counter()
    verdict = run_guards(sample.case)
    seconds = time.perf_counter() - began
    if verdict.is_held != sample.should_be_held:
        sys.exit(f"The wrong verdict on {sample.case.reply!r} would make its time meaningless: {verdict.findings}")
    return seconds


def compare(timers: dict[str, Timer]) -> dict[str, list[float]]:
    """Both check the same cases in alternating rounds, so a change in the machine's load meets both."""
    stream = samples(seed=1)
    times: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in timers}
    for round_number in range(ROUNDS + 1):
        batch = list(islice(stream, CHECKS_A_ROUND))
        for name, timer in timers.items():
            for sample in batch:
                seconds = timer(sample)
                if round_number:  # The first round only warms up.
                    times[name][sample.kind].append(seconds * 1000)

    print(f"Median ms of {ROUNDS * CHECKS_A_ROUND} checks, on {len(batch[0].evidence.encode())} bytes of new evidence")
    print(f"{'':12}", *(f"{name:>9}" for name in timers))
    for kind in EXCHANGES:
        print(f"{kind:12}", *(f"{median(times[name][kind]):9.2f}" for name in timers))
    everything = [[ms for of_kind in times[name].values() for ms in of_kind] for name in timers]
    overall = {"median": list(map(median, everything)), "mean": list(map(fmean, everything))}
    for average, figures in overall.items():
        print(f"{f'all: {average}':12}", *(f"{ms:9.2f}" for ms in figures))
    return overall


def _held_with_evidence(copies: int, seed: int) -> tuple[int, Case]:
    sample = next(sample for sample in samples(seed, copies=copies) if sample.should_be_held)
    return len(sample.evidence), sample.case


def _long_reply(copies: int, seed: int) -> tuple[int, Case]:
    ten = list(islice(samples(seed), len(EXCHANGES)))
    reply = "\n".join(sample.case.reply for sample in ten * copies)[:20_000]
    return len(reply), replace(ten[0].case, reply=reply)


def _sum_with_no_answer(copies: int, seed: int) -> tuple[int, Case]:
    """Whole prices can never make this total, so the search for a sum runs to its bound."""
    rows = [{"item": f"Item {seed}{number}", "price": 100 + 7 * number + seed} for number in range(100 * copies)]
    listed = ", ".join(f"{row['item']} is ${row['price']}" for row in rows[:12])
    question = HistoryMessage("customer", "What is the total for 2 or 3 of each, with 10% off?")
    case = Case(
        "en", f"{listed}. The total is $98,765.43.", history=[question], tool_results=[ToolResult("menu", {}, rows)]
    )
    return len(str(rows)), case


def show_growth() -> None:
    for title, make, sizes in [
        ("evidence, for a held reply", _held_with_evidence, (1, 4, 16, 36)),
        ("the reply", _long_reply, (1, 3, 9, 27)),
        ("a price list, for a sum with no answer", _sum_with_no_answer, (1, 4, 16, 64)),
    ]:
        print(f"\nGrowing {title}\n{'characters':>12}{'ms':>9}{'ms per 1,000':>14}")
        for copies in sizes:
            times = []
            for seed in range(100 * copies, 100 * copies + 5):
                size, case = make(copies, seed)
                began = time.perf_counter()
                run_guards(case)
                times.append((time.perf_counter() - began) * 1000)
            print(f"{size:12,}{median(times):9.1f}{median(times) / size * 1000:14.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    side = parser.add_mutually_exclusive_group(required=True)
    side.add_argument("--nemo", type=Path, metavar="PYTHON", help="The Python of an environment that has NeMo.")
    side.add_argument("--ours", action="store_true", help="Time only Roteiro.")
    nemo_python = parser.parse_args().nemo
    if nemo_python:
        with running_nemo(nemo_python) as nemo:
            overall = compare({"Roteiro": time_ours, "NeMo": nemo.time})
        for average, (ours, theirs) in overall.items():
            print(f"By the {average}, NeMo takes {theirs / ours:.1f} times as long.")
        print(f"The target is {TARGET_RATIO} by the median.")
    else:
        compare({"Roteiro": time_ours})
    show_growth()


if __name__ == "__main__":
    main()
