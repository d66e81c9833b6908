"""Customers write to Roteiro while its processes, its servers and its far ends fail. Then its promises are checked."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from pprint import pformat

from benchmarks.chaos.fault_schedule import FaultSchedule
from benchmarks.chaos.report import report
from benchmarks.chaos.runner import one_machine, run, several_machines
from benchmarks.stage.machine import MissingProgram

SET_UPS = {"one-machine": one_machine, "several": several_machines}


def passes(name: str, options: argparse.Namespace) -> bool:
    print(f"\n== {name}: {options.conversations:,} conversations, seed {options.seed}", flush=True)
    folder, schedule, began = (
        Path(tempfile.mkdtemp(prefix="roteiro-chaos-")),
        FaultSchedule(options.seed),
        time.monotonic(),
    )
    observed, stored = run(
        SET_UPS[name], folder, schedule, conversations=options.conversations, seconds=options.seconds
    )
    has_passed = report(schedule.counts, observed, stored)
    print(f"\nThe run took {time.monotonic() - began:.0f} s.")
    if has_passed and not options.keep:
        shutil.rmtree(folder)
    else:
        (folder / "evidence.txt").write_text(pformat([observed, stored], width=400, sort_dicts=False), encoding="utf-8")
        print(f"The logs and the evidence are in {folder}")
    return has_passed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description=__doc__)
    parser.add_argument("--setup", choices=[*SET_UPS, "both"], default="both")
    parser.add_argument("--conversations", type=int, default=2000)
    parser.add_argument("--seconds", type=int, default=220, help="over which they begin; under 150 may miss a fault")
    parser.add_argument("--seed", type=int, default=1, help="fixes the scripts and the order of faults, not the timing")
    parser.add_argument("--keep", action="store_true", help="keep the logs of a run that passes too")
    options = parser.parse_args()
    try:
        results = [passes(name, options) for name in SET_UPS if options.setup in (name, "both")]
    except MissingProgram as error:
        sys.exit(str(error))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
