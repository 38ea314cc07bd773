"""Which trials a gate should have had, and the worst that the unknown ones could have shown.

A trial is unknown if it should be there and is not a fresh, graded trial of the same task. The run
that is judged comes last, and its unknown trials fail. Those of a baseline pass.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from passk.model.run import Run, Texts, combined_counts
from passk.model.task_versions import task_versions
from passk.results.decisions.pairing import can_judge
from passk.results.selection import common_weighting, line_up_tasks
from passk.stats.arrays import Bools, Ints
from passk.stats.stopping import FIXED_N

_USUAL_FROM = 0.9
"""The usual n is the largest that a tenth of the tasks reach, since most may have lost a trial."""
_SAME_DESIGN = 0.75
_FEW_ERRORS = 0.02
"""A baseline's errors count as failures up to this share of its trials. More could hide a drop."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What is known about how the runs were meant to go, besides what they hold."""

    shared_only: bool = False
    trials: int | None = None
    """The least number of trials that each task should have."""
    nightly: Ints | None = None
    """Where the baseline pools a history, the trials that one snapshot gives each of its tasks."""
    usual_errors: float = 0
    """The share of that history's trials that error on an ordinary night."""


@dataclass(frozen=True, eq=False)
class Side:
    """One run, on every task that it should have."""

    run: Run
    unknown: Mapping[str, Ints]
    """Each task's unknown trials, by what is wrong with them."""
    passing: bool
    follows_rule: bool
    """Whether its outcomes were meant to decide how many trials ran."""

    @cached_property
    def unknown_trials(self) -> Ints:
        return sum(self.unknown.values(), np.zeros_like(self.run.graded))

    @cached_property
    def trials(self) -> Ints:
        """The trials that each task should have."""
        excluded = self.unknown["errored"] * (self.run.error_rule != "fail")
        return self.run.n + self.unknown["missing"] + excluded

    def filled(self, *, passing: bool) -> Run:
        """The run as if every unknown trial had passed, or failed."""
        run, unknown = self.run, self.unknown_trials
        n, rule = self.trials.copy(), run.stopping if self.follows_rule else FIXED_N
        fresh = run.passes - run.doubted("cached_passes", "stray_passes")
        c = fresh.clip(0, n - unknown) + unknown * passing
        if self.follows_rule:
            # A task that the rule would have stopped earlier cannot be topped up, only replaced.
            n[run.kept], c[run.kept] = run.sample.n, run.sample.c
            ends = int(min(run.counts.max_n, rule.passes if passing else rule.failures))
            n, c = np.where(unknown, ends, n), np.where(unknown, ends * passing, c)
        # These failures have no grade, so labels cannot show some of them to be passes.
        ungraded = np.minimum(n - c, np.maximum(run.n - run.graded, unknown * (not passing)))
        return replace(
            run,
            graded=n - ungraded,
            passes=c,
            errors=ungraded,
            error_rule="fail",
            doubts={},
            batches=run.fresh.batches,
            first_passes=None,
            inherited_stopping=rule if rule else FIXED_N,
        )


@dataclass(frozen=True, eq=False)
class Ledger:
    sides: tuple[Side, ...]
    changed: Mapping[str, Bools]
    """By version column, the tasks that differ in it between the sides."""
    counted: Bools
    """The tasks that the verdict is about."""
    named: Bools
    """False for the tasks that a log counts in its plan, but never names."""

    @property
    def mostly_unknown(self) -> bool:
        """Whether at most half of the judged run's trials are fresh and graded."""
        fresh = self.known[-1].graded.sum() if self.known else 0
        return bool(2 * fresh <= self.sides[-1].trials[self.counted].sum())

    @cached_property
    def known(self) -> Sequence[Run] | None:
        """The fresh trials of the unchanged tasks, with errors counted by the run's rule.

        Like the other views, this is None if there is nothing to judge. Raises PasskError if
        the tasks lack a slice that has a share of use.
        """
        same = self.counted & (self.sides[-1].unknown["changed"] == 0)
        runs = [side.run.fresh.subset(same) for side in self.sides]
        if runs[0].weighting and (both := np.all([run.kept for run in runs], axis=0)).any():
            runs[0].weighting.require(both, "the fresh, unchanged tasks that can be judged")
        return _if_any(runs)

    @cached_property
    def graded(self) -> Sequence[Run] | None:
        """The same without the errored trials."""
        if not self.known or all((run.n == run.graded).all() for run in self.known):
            return self.known
        return _if_any([replace(run, error_rule="exclude") for run in self.known])

    @cached_property
    def worst(self) -> Sequence[Run] | None:
        if not any(side.unknown_trials[self.counted].any() for side in self.sides):
            return self.known
        runs = [side.filled(passing=side.passing).subset(self.counted) for side in self.sides]
        # A task with no known weight could outweigh all the rest.
        return None if runs[0].weights is not None and np.isnan(runs[0].weights).any() else runs


def _if_any(runs: Sequence[Run]) -> Sequence[Run] | None:
    both = np.flatnonzero(np.all([run.kept for run in runs], axis=0))
    return runs if can_judge(runs[0], both) else None


def ledger(runs: Sequence[Run], plan: Plan) -> Ledger:
    """Account for the trials of one run, or of a baseline and its candidate."""
    lined, rows = _on_all_tasks(runs)
    named = np.any(np.array(rows) >= 0, axis=0)
    changed = _changed_tasks(*lined) if len(lined) > 1 else {}
    any_change = np.any([np.zeros_like(named), *changed.values()], axis=0)
    counted = np.ones_like(named)
    if plan.shared_only:
        counted = np.all([run.kept for run in lined], axis=0) & ~any_change
    elif plan.nightly is not None:
        counted = (rows[0] >= 0) | ~named  # A task that is new to a history cannot have got worse.

    nightly = None if plan.nightly is None else _taken(plan.nightly, rows[0], 0)
    sides = (
        _side(run, expected, any_change, plan, lined)
        for run, expected in zip(lined, _expected_trials(lined, plan, nightly), strict=True)
    )
    return Ledger(tuple(sides), changed, counted, named)


def _expected_trials(runs: Sequence[Run], plan: Plan, nightly: Ints | None) -> list[Ints]:
    """For each run, the trials that each task should have."""
    first, judged = runs[0], runs[-1]
    sizes = first.tried if nightly is None else nightly
    both = (sizes > 0) & (judged.tried > 0)
    same = (both & (sizes == judged.tried)).sum()
    ragged = len(runs) > 1 and bool(same > _SAME_DESIGN * both.sum())
    numbered = [run.n + run.doubted("skipped_trials") for run in runs]
    expected = [
        np.maximum(plan.trials, reach * (reach > run.n))
        if plan.trials
        else usual_trials(run, ragged=ragged)
        for run, reach in zip(runs, numbered, strict=True)
    ]
    if len(runs) > 1 and not (plan.trials or plan.shared_only or judged.planned_n):
        one_run = np.maximum(expected[0], first.n) if nightly is None else nightly
        expected[1] = np.maximum(expected[1], one_run)
    if nightly is not None:
        expected[0] = numbered[0]
    return expected


def usual_trials(run: Run, *, ragged: bool = False) -> Ints:
    """The trials that each task should have, by the run's plan, its numbering and its other tasks.

    Where the run is `ragged` on purpose, the usual n is the median.
    """
    reach = run.tried + run.doubted("skipped_trials")

    def usual(tasks: Bools) -> int:
        # An errored trial that was run again would make its task look longer than was planned.
        clean = tasks & (reach > 0) & (run.errors == 0)
        sizes = reach[clean if 10 * clean.sum() >= tasks.sum() else tasks & (reach > 0)]
        share = 0.5 if ragged else _USUAL_FROM
        return int(np.quantile(sizes, share, method="higher")) if len(sizes) else 0

    found = np.zeros_like(reach)
    for benchmark in set(run.task_benchmarks):
        found[run.task_benchmarks == benchmark] = usual(run.task_benchmarks == benchmark)
    return np.maximum(np.where(found, found, max(usual(reach >= 0), 1)), run.planned_n)


def _follows_rule(run: Run, runs: Sequence[Run], plan: Plan) -> bool:
    """Lost trials can look like a stopping rule, so something else has to bear the rule out."""
    if run.stopping == FIXED_N or run.doubted("skipped_trials").any():
        return False
    if plan.trials or plan.shared_only:
        return True
    if run.stopping.irregular:
        return len(runs) > 1 and all(one.stopping != FIXED_N for one in runs)
    return runs[0].stopping != FIXED_N


def _side(run: Run, expected: Ints, changed: Bools, plan: Plan, runs: Sequence[Run]) -> Side:
    passing, follows_rule = run is not runs[-1], _follows_rule(run, runs, plan)
    if follows_rule:
        rule, most = run.stopping, run.counts.max_n
        going = ~rule.stopped(run.n, run.passes) & (not rule.irregular)
        expected = np.where(run.kept & ~going, run.n, most)
    lacking = np.maximum(expected - run.n, 0)
    errored = np.minimum(lacking, run.errors) * (run.error_rule != "fail")
    missing = lacking - errored
    if passing and run.error_rule == "fail":
        share = run.errors.sum() / max(run.n.sum(), 1)
        errored = run.errors * (share > plan.usual_errors + _FEW_ERRORS)
    cached = np.minimum(run.doubted("cached_trials"), run.graded)
    stray = np.minimum(run.doubted("stray_trials"), run.graded - cached)
    unknown = {"missing": missing, "errored": errored, "cached": cached, "stray": stray}
    unknown["changed"] = changed * (run.n + lacking - sum(unknown.values()))
    return Side(run, unknown, passing, follows_rule)


def _changed_tasks(before: Run, after: Run) -> dict[str, Bools]:
    old, new = task_versions(before), task_versions(after)
    differ = {
        name: (old[name] != new[name]) & (old[name] != "") & (new[name] != "")
        for name in old
        if name in new
    }
    return {name: tasks for name, tasks in differ.items() if tasks.any()}


def _on_all_tasks(runs: Sequence[Run]) -> tuple[list[Run], list[Ints]]:
    """Put the runs on the same tasks: all that any names, then any that a log only counts."""
    rows = line_up_tasks(runs)
    unnamed = max(len(run.n) + run.unstarted_tasks for run in runs) - len(rows[0])
    rows = [np.r_[own, np.full(max(unnamed, 0), -1)] for own in rows]

    def shared(name: str, missing: Any) -> Any:
        """Each task's value from the first run that has one."""
        values = None
        for run, own in reversed(list(zip(runs, rows, strict=True))):
            if (given := getattr(run, name)) is not None:
                values = _taken(given, own, missing if values is None else values)
        return values

    ids: Texts = shared("task_ids", "")
    ids[ids == ""] = [f"unstarted task {i + 1}" for i in range((ids == "").sum())]
    benchmarks, families = shared("task_benchmarks", ""), shared("families", "")
    weighting = common_weighting(runs, rows)

    def lined(run: Run, own: Ints) -> Run:
        return Run(
            model=run.model,
            benchmark=run.benchmark,
            task_ids=ids,
            task_benchmarks=benchmarks,
            weighting=weighting,
            families=families,
            **combined_counts([run], lambda each: _taken(each[0], own, 0)),
            first_passes=_taken(run.first_passes, own, 0),
            first_n=_taken(run.first_n, own, 0),
            task_columns={name: _taken(v, own, "") for name, v in task_versions(run).items()},
            batches=None if run.batches is None else run.batches[own] * (own >= 0)[:, None],
            error_rule=run.error_rule,
            inherited_stopping=run.stopping,
            planned_n=run.planned_n,
        )

    return list(map(lined, runs, rows)), rows


def _taken(values: Any, rows: Ints, missing: Any) -> Any:
    return None if values is None else np.where(rows >= 0, values[rows], missing)
