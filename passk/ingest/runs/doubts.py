"""Finds a run's batches, and what keeps it from being whole: cached, stray and skipped trials."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from passk.ingest.parts import Part
from passk.ingest.runs.batch_tables import (
    Days,
    batch_table,
    numbers_in,
    one_trial_per_bit,
    table_of_days,
    trial_names,
    unpacked,
)
from passk.model.run import DOUBTS, Run
from passk.stats.arrays import Bools, Ints
from passk.stats.batches.spread import STRAY, Outcomes
from passk.stats.batches.strays import skipped_trials, stray_batches
from passk.stats.stopping import FIXED_N
from passk.store.counting import MOST_NUMBERS

_FEWEST_TASKS = 3


def with_doubts(run: Run, parts: Sequence[Part], rows: NDArray[np.intp], days: Days | None) -> Run:
    """Fill in a run's batches, `doubts` and `planned_n`. `rows` place the parts' tasks in it."""
    found = {name: _joined(parts, name) for name in DOUBTS}
    numbers, stray, counted = np.zeros(0, np.int64), np.zeros(0, bool), None
    if batches := _batches(parts):
        numbers, tried, passed, failed = batches
        found["skipped_trials"] = skipped_trials(tried)
        # Where outcomes decide which trials run, later ones are bound to differ from the first.
        if (stray := stray_batches(passed, failed) & (run.stopping == FIXED_N)).any():
            found["stray_passes"] = passed[stray].sum(axis=0)
            found["stray_trials"] = (passed | failed)[stray].sum(axis=0)
        counted = (passed.astype(np.int8) - failed).T * np.where(stray, STRAY, 1).astype(np.int8)
    elif (counted := _first_of_many(parts)) is not None:
        numbers, stray = np.arange(MOST_NUMBERS), np.zeros(MOST_NUMBERS, bool)
    names = trial_names(parts, numbers.tolist())
    if run.stopping:
        laid_out = None
    elif counted is None and days:
        laid_out = table_of_days(parts, days, len(run.n))
    else:
        counted = _sole_trials(parts) if counted is None else counted
        laid_out = batch_table(parts, counted, names or [""], rows, len(run.n))
    table, batch_names = laid_out or (None, ())
    doubts = {name: np.maximum(found[name], exported_numbers(parts, name)) for name in DOUBTS}
    return replace(
        run,
        doubts={
            name: np.bincount(rows, values, len(run.n)).astype(np.int64)
            for name, values in doubts.items()
            if values.any()
        },
        batches=table,
        batch_names=batch_names,
        stray_batches=tuple(filter(None, compress(names, stray))),
        planned_n=min(
            p.source.planned_n or int(exported_numbers([p], "planned_n").max()) for p in parts
        ),
    )


def _joined(parts: Sequence[Part], name: str, kind: type = np.int64) -> Ints:
    """One of the tallies' sums, for each task of each part."""
    sums = (p.tally.sums.get(name, np.zeros(len(p.tally.tasks), kind)) for p in parts)
    return np.concatenate(list(sums))


def exported_numbers(parts: Sequence[Part], name: str) -> Ints:
    """The numbers that `passk counts` or `passk save` wrote under a name."""
    numbers = []
    for part in parts:
        own = np.zeros(len(part.tally.tasks), np.int64)
        if name in part.tally.attributes:
            texts = part.tally.attributes[name]
            own[:] = [int(text) if text.isdecimal() and len(text) < 10 else 0 for text in texts]
        numbers.append(own)
    return np.concatenate(numbers)


def _batches(parts: Sequence[Part]) -> tuple[Ints, Bools, Bools, Bools] | None:
    """The batches' numbers, and by batch and task whether it was tried, passed and failed."""
    tried, passed, failed = (_joined(parts, n, np.uint64) for n in ("tried", "passed", "failed"))
    if (clear := one_trial_per_bit(tried, _joined(parts, "trials"))) is None:
        return None
    tried, passed, failed = (bits * clear for bits in (tried, passed, failed))
    numbers = numbers_in(tried)
    ran, passes, failures = (unpacked(bits, numbers) for bits in (tried, passed, failed & ~passed))
    return np.array(numbers), ran, passes, failures


def _first_of_many(parts: Sequence[Part]) -> Outcomes | None:
    """In a run with more batches than bits, the outcomes of the first. They stand for the rest."""
    passed, failed = (_joined(parts, f"early_{name}", np.uint64) for name in ("passed", "failed"))
    if (passed & failed).any() or 2 * np.bitwise_count(passed | failed).max() < MOST_NUMBERS:
        return None
    numbers = range(MOST_NUMBERS)
    return (unpacked(passed, numbers).astype(np.int8) - unpacked(failed, numbers)).T


def _sole_trials(parts: Sequence[Part]) -> Outcomes | None:
    """With no numbers, a file that tries each of its tasks once is a batch."""
    trials = _joined(parts, "trials")
    if len(parts) < 2 or len(trials) < _FEWEST_TASKS * len(parts):
        return None
    if (clear := one_trial_per_bit(np.sign(trials), trials)) is None:
        return None
    fresh = trials - _joined(parts, "errors") - _joined(parts, "cached_trials")
    return (clear * fresh * (2 * _joined(parts, "passes") - 1)).astype(np.int8)[:, None]
