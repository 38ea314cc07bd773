"""Opening the last trial of a large simulated log, beside loading it and beside `json.load`.

python -m benchmarks.fetching [--megabytes 500]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from benchmarks.simulated_logs import write_tau2
from passk.ingest.files.input_file import InputFile
from passk.ingest.files.sidecars import Sidecars
from passk.ingest.format import SourceFile
from passk.ingest.opening import read_logs
from passk.model.recipe import Recipe

T = TypeVar("T")


def write_verifiers(path: Path, megabytes: int) -> None:
    """Write JSON Lines that are nearly all transcripts. Every rollout in them is made up."""
    completion = [{"role": "assistant", "content": "Let me check \N{AIRPLANE} " * 30}] * 100
    row = {"reward": 1.0, "timing": {}, "is_truncated": False, "completion": completion}
    with path.open("w", encoding="utf-8") as out:
        for i in range(megabytes * 10**6 // len(json.dumps(row, ensure_ascii=False).encode())):
            out.write(json.dumps({"example_id": i // 4, **row}, ensure_ascii=False) + "\n")


def parse_plainly(path: Path) -> Any:
    with path.open(encoding="utf-8") as stream:
        return json.load(stream) if path.suffix == ".json" else list(map(json.loads, stream))


def cpu_seconds(action: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return action(), time.process_time() - start


def measure(path: Path) -> None:
    file = InputFile(path=path, name=path.name, location=PurePosixPath(path.name), chosen=True)
    contents, loading = cpu_seconds(lambda: read_logs(SourceFile(file, Recipe(), Sidecars([]))))
    assert contents
    [detail], fetching = cpu_seconds(partial(contents.fetch, contents.logs[0].rows[-1].place))
    assert len(detail.steps) == 100
    again = cpu_seconds(partial(contents.fetch, contents.logs[0].rows[-2].place))[1]
    plain = cpu_seconds(partial(parse_plainly, path))[1]
    print(f"{contents.harness}, {path.stat().st_size / 1e6:.0f} MB, in CPU time")
    times = {"json": plain, "loading": loading, "one trial": fetching, "the next": again}
    for name, seconds in times.items():
        print(f"  {name:12}{seconds:7.3f} s{seconds / plain:8.3f} x json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    megabytes = parser.parse_args().megabytes
    for name, write in (("results.json", write_tau2), ("results.jsonl", write_verifiers)):
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), megabytes)
            measure(Path(folder, name))


if __name__ == "__main__":
    main()
