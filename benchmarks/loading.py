"""`passk summary` on a large simulated table, beside pandas and a bare DuckDB GROUP BY.

python -m benchmarks.loading [--formats csv parquet jsonl] [--tasks 20000] [--no-pandas]
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.measure import passk_summary, python, race
from benchmarks.simulated_logs import MODELS, TASKS, TRIALS, write_trials

PANDAS = """
import sys, pandas, scipy.stats
path = sys.argv[1]
read = {"csv": pandas.read_csv, "parquet": pandas.read_parquet}.get(path.rpartition(".")[2])
frame = read(path) if read else pandas.read_json(path, lines=True)
print(frame.groupby(["model", "task_id"])["passed"].agg(["size", "sum"])["sum"].sum())
"""
DUCKDB = """
import sys, duckdb
duckdb.execute("SET enable_progress_bar = false")
query = f"SELECT model, task_id, count(*), count_if(passed) c FROM '{sys.argv[1]}' GROUP BY ALL"
print(int(duckdb.execute(query).fetchnumpy()["c"].sum()))
"""
READING = """
import sys, pathlib, passk.loading
print(sum(run.passes.sum() for run in passk.loading.read_paths([pathlib.Path(sys.argv[1])]).runs))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", default=["csv", "parquet", "jsonl"])
    parser.add_argument("--tasks", type=int, default=TASKS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-pandas", action="store_true", help="it needs 9 GB for JSON Lines")
    options = parser.parse_args()
    print(f"{MODELS * options.tasks * TRIALS:,} simulated trials, best of {options.repeats}")
    for suffix in options.formats:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"trials.{suffix}")
            write_trials(path, options.tasks)
            commands = {
                "passk summary": passk_summary(path),
                "passk, reading only": python(READING, path),
                "bare DuckDB": python(DUCKDB, path),
            }
            if not options.no_pandas:
                commands["pandas"] = python(PANDAS, path)
            costs = race(commands, options.repeats)
        ours = costs["passk summary"]
        passes = sum(run["passes"] for run in json.loads(ours.output)["runs"])
        for name, cost in costs.items():
            if cost is not ours and int(cost.output) != passes:
                raise SystemExit(f"{name} counts {cost.output.strip()} passes, not {passes}")
            ratio = cost.seconds / ours.seconds
            print(f"{suffix:8}{name:20}{cost.seconds:7.2f} s{ratio:7.2f}x{cost.megabytes:8,.0f} MB")


if __name__ == "__main__":
    main()
