"""A design as a list of the trials to add to each task, and how to have a harness run them."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from passk.model.run import Run
from passk.results.planning.assumptions import PlanAssumptions
from passk.results.planning.early_stopping import EarlyStopping
from passk.results.planning.harness_options import HARNESSES, command_lines
from passk.stats.arrays import Ints
from passk.stats.plan.designs import Design
from passk.stats.stopping import StoppingRule
from passk.text.blocks import Record, to_csv
from passk.text.escape import inert, printable
from passk.text.words import count

_HEADER = "task_id,trials,stop_after_failures\n"


@dataclass(frozen=True)
class Schedule:
    given: PlanAssumptions
    design: Design
    stopping: EarlyStopping | None
    errored: bool = False
    """Whether it runs each task's errored trials again, in place of topping tasks up."""

    def _top_up(self, trials: int) -> Ints:
        if self.errored and (run := self.given.run):
            return np.pad(run.errors, (0, run.unstarted_tasks))
        return self.given.planner.top_up(self.design.tasks, trials)

    def records(self) -> list[Record]:
        """Return a row for each task to run. Its numbers count only the trials to come."""
        if not self.design.added_trials:
            return []
        run, planner, tasks = self.given.run, self.given.planner, self.design.tasks
        trials = self.stopping.most_trials if self.stopping else self.design.trials
        new = planner.new_tasks(tasks)
        ids = [*map(str, run.task_ids if run else ())]
        ids += _unused_names("unstarted", run.unstarted_tasks if run else 0, ids)
        ids += _unused_names("new", new, ids)
        added = np.r_[self._top_up(trials), np.full(new, trials)]
        columns: dict[str, list[Any]] = {
            "task_id": ids,
            "trials": added.tolist(),
            "stop_after_failures": [None] * len(ids),
        }
        if self.stopping:
            n, c = (np.zeros(len(ids), np.int64) for _ in range(2))
            if run:
                n[: len(run.n)], c[: len(run.n)] = run.n, run.passes
            failures, passes = self.stopping.stop_after_failures, self.stopping.stop_after_passes
            left = failures - (n - c) if failures else (passes or 0) - c
            columns["stop_after_failures" if failures else "stop_after_passes"] = left.tolist()
            added = np.where(left > 0, added, 0)
        if run and len(set(run.task_benchmarks)) > 1:
            columns["benchmark"] = [*run.task_benchmarks, *[""] * (len(ids) - len(run.n))]
        return [{name: cells[row] for name, cells in columns.items()} for row in added.nonzero()[0]]

    def to_csv(self) -> str:
        records = self.records()
        return to_csv(records) if records else _HEADER

    def harness(self) -> tuple[str, str] | None:
        """Return a sentence and the command lines for the harness that wrote the log.

        Returns None unless the lines run just the trials that the log's tasks are to get.
        """
        run = self.given.run
        if run is None or len(set(run.formats)) != 1 or self.stopping:
            return None
        if not (options := HARNESSES.get(run.formats[0])) or not self.design.added_trials:
            return None
        planner, design = self.given.planner, self.design
        added = self._top_up(design.trials)[: len(run.n)]
        if not added.any():
            return None
        unnamed = run.unstarted_tasks + planner.new_tasks(design.tasks)
        whole = not unnamed and run.inherited_stopping is None  # A part of a run inherits its rule.
        names = run.task_ids
        if options.name_column:
            names = run.task_columns.get(options.name_column, np.full_like(names, ""))
        lines = []
        for benchmark in dict.fromkeys(run.task_benchmarks):
            rows = run.task_benchmarks == benchmark
            own = command_lines(
                options, names[rows].tolist(), added[rows].tolist(), everything=whole
            )
            if own is None:
                return None
            if own and not rows.all():
                lines.append(inert(f"# {printable(benchmark)}"))
            lines += own
        said = (
            f"Add your usual {run.formats[0]} arguments to each line. Where it names tasks, leave "
            "out your own choice of them. Write to a new place, and load it beside the old."
        )
        if unnamed and not self.errored:
            said += (
                f" Also run {count(design.trials, 'trial')} of each task that the log does not "
                f"have yet ({count(unnamed, 'task')})."
            )
        return said, "\n".join(lines)


def finished_tasks(run: Run, trials: int, rule: StoppingRule) -> set[str]:
    """Return the ids of the tasks that have had their trials, or that the rule has stopped.

    A task whose errors are excluded also ends after that many errors, so that no loop is endless.
    """
    done = (np.maximum(run.n, run.errors) >= trials) | rule.stopped(run.n, run.passes)
    return set(map(str, run.task_ids[done]))


def _unused_names(stem: str, number: int, taken: list[str]) -> list[str]:
    """Return stem-1, stem-2 and so on, leaving out those that an earlier plan has used."""
    used = set(taken)
    names = (name for i in itertools.count(1) if (name := f"{stem}-{i}") not in used)
    return list(itertools.islice(names, number))
