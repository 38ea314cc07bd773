"""A run: all trials of one system on one benchmark, counted per task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passk.model.options import ErrorRule
from passk.model.weighting import Weighting
from passk.stats.arrays import Floats, Ints
from passk.stats.batches.spread import Outcomes, without_strays
from passk.stats.counts import Counts
from passk.stats.sample import TaskSample
from passk.stats.stopping import FIXED_N, UNKNOWN_ORDER, StoppingRule
from passk.stats.stopping_detection import recognise, without_errors

Texts = NDArray[np.object_]
TaskKey = tuple[str, str]
"""A task's benchmark and id."""
NO_CAUSE = "No cause recorded"
OTHER_CAUSES = "Other causes"
DOUBTS = ("cached_trials", "cached_passes", "stray_trials", "stray_passes", "skipped_trials")
"""The graded trials, and the passes among them, that came from a cache or from a batch far out of
line with the rest; and the trials that a gap in the numbering shows to be missing."""
LABELS = ("labelled_passes", "false_passes", "labelled_failures", "false_failures")
"""The trials graded as passes that have a reference label, and those of them that it fails; the
trials graded as failures that have one, and those of them that it passes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """The arrays have an entry per task, sorted by (task benchmark, task id).

    A task stays in them even if it has no trial to count, because its trials all errored or were
    planned and never ran. `kept` says which tasks enter the estimates.
    """

    model: str
    benchmark: str
    """Empty where the input names none."""
    task_ids: Texts
    task_benchmarks: Texts
    """Each task's benchmark. They differ only in a run that pools several."""
    graded: Ints
    passes: Ints
    errors: Ints
    error_rule: ErrorRule = "fail"
    files: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()
    """The names of the formats that its files are in."""
    task_columns: Mapping[str, Texts] = field(default_factory=dict)
    """Other columns that are constant within each task, as text; empty text where missing."""
    attributes: Mapping[str, Texts] = field(default_factory=dict)
    """Those of the task columns that sort the tasks into a few groups."""
    cost: Floats | None = None
    """The agent's mean cost per trial of each task, in the log's currency; NaN if it has none."""
    pass_cost: Floats | None = None
    """The same over the task's passes."""
    fail_cost: Floats | None = None
    """The same over the trials that count as failures under the error rule."""
    other_cost: Floats | None = None
    """As `cost`, for the rest of a trial, such as a grader or a simulated user."""
    duration: Floats | None = None
    """Each task's mean seconds per trial; NaN where it has none."""
    failure_causes: Mapping[str, Ints] = field(default_factory=dict)
    """By cause, each task's graded failures. Those that no cause holds have `NO_CAUSE`."""
    error_causes: Mapping[str, Ints] = field(default_factory=dict)
    """By cause, each task's errored trials."""
    cause_examples: tuple[tuple[str, str], ...] = ()
    """Each cause whose label is shortened, with one of its messages."""
    beside_error: Ints | None = None
    """Each task's trials with both a grade and an infrastructure error's text, such as HTTP 500."""
    weighting: Weighting | None = None
    """None where tasks count equally."""
    families: Texts | None = None
    """Each task's family; None where tasks are independent. Empty text is a family of one."""
    family_column: str | None = None
    first_passes: Ints | None = None
    """Passes among each task's first trials, where outcomes seem to have decided n."""
    first_n: Ints | None = None
    """How many trials `first_passes` covers. By default, the least n."""
    inherited_stopping: StoppingRule | None = None
    """The rule of the run that these tasks were taken from. A few tasks may not show it."""
    unstarted_tasks: int = 0
    """Tasks that the log says were planned, but that it neither names nor holds a trial of."""
    planned_n: int = 0
    """The trials that the log says were planned for each task; 0 where it does not say."""
    doubts: Mapping[str, Ints] = field(default_factory=dict)
    """Each task's count under those of the names in `DOUBTS` that occur."""
    labels: Mapping[str, Ints] = field(default_factory=dict)
    """Each task's count under every name in `LABELS`; empty where no trial has a label."""
    batches: Outcomes | None = None
    """Each task's outcome in each repeat of the suite; None where trials come in no batches."""
    batch_names: tuple[str, ...] = ()
    """What to call each column of `batches`, such as "trial 3". Empty where that is not known."""
    stray_batches: tuple[str, ...] = ()
    """The names of the batches that are out of line, where they are known."""
    disagreeing_sources: tuple[str, ...] = ()
    """The files pooled into this run, if their results differ by more than chance."""

    @property
    def label(self) -> str:
        return f"{self.model} on {self.benchmark}" if self.benchmark else self.model

    @property
    def task_keys(self) -> list[TaskKey]:
        return list(zip(self.task_benchmarks.tolist(), self.task_ids.tolist(), strict=True))

    @property
    def tried(self) -> Ints:
        """Trials per task, with or without a grade."""
        return self.graded + self.errors

    @property
    def graded_beside_error(self) -> int:
        return 0 if self.beside_error is None else int(self.beside_error.sum())

    @property
    def full_cost(self) -> Floats | None:
        """What a trial of each task costs in all. It is unknown wherever the agent's cost is."""
        if self.cost is None or self.other_cost is None:
            return self.cost
        return self.cost + np.nan_to_num(self.other_cost)

    def subset(self, keep: NDArray[np.bool_]) -> "Run":
        """Return the run with only the tasks that `keep` marks."""
        changes: dict[str, Any] = {"inherited_stopping": self.stopping if self.kept.any() else None}
        for name in (column.name for column in fields(self)):
            value = getattr(self, name)
            if isinstance(value, np.ndarray | Weighting):
                changes[name] = value[keep]
            elif isinstance(value, Mapping):
                changes[name] = {key: values[keep] for key, values in value.items()}
        return replace(self, **changes)

    def doubted(self, *names: str) -> Ints:
        """Add up some of the `doubts` for each task."""
        return sum((self.doubts[n] for n in names if n in self.doubts), np.zeros_like(self.graded))

    @cached_property
    def fresh(self) -> "Run":
        """The run without its cached trials and stray batches; itself if it has neither."""
        if not (stale := self.doubted("cached_trials", "stray_trials")).any():
            return self
        # What is left of a task that stopped on its outcomes would not end where the rule says.
        whole = (stale > 0) & (self.stopping != FIXED_N)
        graded = np.where(whole, 0, np.maximum(self.graded - stale, 0))
        passes = (self.passes - self.doubted("cached_passes", "stray_passes")).clip(0, graded)
        return replace(
            self,
            graded=graded,
            passes=passes,
            errors=self.errors * ~whole,
            doubts={},
            batches=without_strays(self.batches),
            inherited_stopping=self.stopping,
        )

    @cached_property
    def n(self) -> Ints:
        """Trials per task under the error rule."""
        return self.tried if self.error_rule == "fail" else self.graded

    @cached_property
    def kept(self) -> NDArray[np.bool_]:
        return self.n > 0

    @cached_property
    def weights(self) -> Floats | None:
        """Each task's share of real use within this run, on any scale; None if all are equal."""
        return self.weighting.over(self.kept) if self.weighting else None

    @property
    def weight_column(self) -> str | None:
        """The column of the weights, or else that of the shares."""
        own = self.weighting
        return (own.column or own.shares[0].column) if own else None

    @property
    def lacking_slices(self) -> str:
        """Names the slices that have a share of use, but no task to count here; else empty."""
        return self.weighting.lacking(self.kept) if self.weighting else ""

    @cached_property
    def stopping(self) -> StoppingRule:
        """How outcomes decided the number of trials, if they did. An error counts as a try."""
        ran = self.tried > 0
        graded, c, errors = self.graded[ran], self.passes[ran], self.errors[ran]
        first = None if self.first_passes is None else self.first_passes[ran]
        rule = self.inherited_stopping
        if rule is None:
            rule = recognise(self.tried[ran], c, first)
        if self.error_rule == "exclude":
            rule = without_errors(rule, graded, c, errors)
        return UNKNOWN_ORDER if rule.irregular and first is None else rule

    def sample_of(self, rows: Ints) -> TaskSample:
        """The sample of the tasks at these places in the arrays, all of which must be kept."""
        whole = np.array_equal(rows, np.flatnonzero(self.kept))
        return self.sample if whole else self._sample_of(rows)

    def _sample_of(self, rows: Ints) -> TaskSample:
        n, c = self.n[rows], self.passes[rows]
        if self.stopping.irregular == "first trials" and self.first_passes is not None:
            least = np.full_like(n, self.n[self.kept].min())
            n, c = least if self.first_n is None else self.first_n[rows], self.first_passes[rows]
        return TaskSample(
            ids=self.task_ids[rows],
            n=n,
            c=c,
            weight=self.weighting.over(rows)[rows] if self.weighting else None,
            family=None if self._family_numbers is None else self._family_numbers[rows],
            stopping=self.stopping,
            labels=self._label_table[rows] if self.labels else None,
            batches=None if self.batches is None else self.batches[rows],
        )

    @cached_property
    def sample(self) -> TaskSample:
        """What the estimates rest on: the tasks that have a trial to count."""
        return self._sample_of(np.flatnonzero(self.kept))

    @property
    def counts(self) -> Counts:
        return self.sample.counts

    @cached_property
    def _label_table(self) -> Ints:
        return np.column_stack([*(self.labels[name] for name in LABELS), self.n - self.graded])

    @cached_property
    def _family_numbers(self) -> Ints | None:
        return None if self.families is None else family_numbers(self.families)


def family_numbers(families: Texts) -> Ints:
    """Number the tasks' families. A task with no family gets a number of its own."""
    numbers = np.unique(families, return_inverse=True)[1]
    return np.where(families == "", -1 - np.arange(len(numbers)), numbers)


def combined_counts(runs: Sequence[Run], combine: Callable[[list[Ints]], Ints]) -> dict[str, Any]:
    """The counts of trials that a verdict rests on, as fields for a run that is made from these.

    `combine` gets one count from each run, with zeros for a run that lacks it.
    """
    found: dict[str, Any] = {}
    for name in ("graded", "passes", "errors"):
        found[name] = combine([getattr(run, name) for run in runs])
    for name in ("doubts", "labels"):
        found[name] = {
            key: combine([getattr(run, name).get(key, np.zeros_like(run.graded)) for run in runs])
            for key in dict.fromkeys(key for run in runs for key in getattr(run, name))
        }
    return found
