"""Measure the intervals, forecasts, tests and plans, by simulation and on deep counts files.

python -m benchmarks.accuracy [DEEP_COUNTS ...] [--only STUDY ...] [--draws 500]

Inspect's and scorio's intervals join the coverage study where those packages can be imported.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.accuracy import (
    assumptions,
    backtest,
    comparisons,
    coverage,
    labels,
    past_n,
    plans,
    spend,
    stopped_runs,
    trends,
)

SIMULATED: dict[str, Callable[[int], None]] = {
    "coverage": coverage.study,
    "stopping": stopped_runs.study,
    "assumptions": assumptions.study,
    "labels": labels.study,
    "shapes": backtest.shapes_study,
    "comparisons": comparisons.study,
    "spend": spend.study,
    "trends": trends.study,
    "plans": plans.study,
}
ON_DEEP_RUNS = {"backtest": backtest.study, "past-n": past_n.study}


def main() -> None:
    studies = [*SIMULATED, *ON_DEEP_RUNS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deep", nargs="*", type=Path, help="results with many trials per task")
    parser.add_argument("--only", nargs="+", choices=studies, default=studies)
    parser.add_argument("--draws", type=int, default=500, help="simulated runs per setting")
    parser.add_argument("--least-n", type=int, default=1000, help="trials that make a run deep")
    options = parser.parse_args()
    run = SIMULATED | {
        name: partial(study, options.deep, options.least_n) for name, study in ON_DEEP_RUNS.items()
    }
    for name in options.only:
        print(f"\n## {name}\n")
        run[name](options.draws)


if __name__ == "__main__":
    main()
