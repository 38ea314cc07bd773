"""Why do trials fail, and what would removing each cause gain?"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.run import NO_CAUSE, OTHER_CAUSES, Run
from passk.results.estimate import Estimate, estimates
from passk.results.failures.remembering import remembered
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.arrays import Ints
from passk.stats.counterfactual import best_case, ceiling
from passk.stats.counts import Basis, Scope
from passk.stats.metrics import Metric
from passk.stats.sample import TaskSample
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, flag, in_points, joined, points, scope_line

LISTED = 15


@dataclass(frozen=True, kw_only=True)
class Cause:
    cause: str
    trials: int
    errors: int
    """How many of those trials have no grade."""
    tasks: int
    flaky_tasks: int
    """Of those tasks, the ones that pass on some other trial."""
    hopeless_tasks: int
    """Of those tasks, the ones that never pass."""
    gain: float | None
    """The most that the metric would rise if those trials had passed; None if it is unknown."""
    without: Estimate | None
    """The metric if they had passed. Trials that stop on their outcomes may give no interval."""
    example: str | None = None
    """One of the messages behind it, where `cause` is a shortened label."""


@dataclass(frozen=True, kw_only=True)
class Causes(Result):
    label: str
    k: int
    metric: Metric
    basis: Basis
    scope: Scope
    now: Estimate
    causes: tuple[Cause, ...]
    """From the largest gain down."""
    always: int
    flaky: int
    never: int
    excluded_errors: int
    """Trials with no grade that the error rule leaves out. They are filed under no cause."""
    graded_beside_error: int
    stopped_early: bool = field(metadata=NOT_IN_JSON)
    repeated: bool = field(metadata=NOT_IN_JSON)
    """Whether any task has more than one trial."""

    @property
    def failures(self) -> int:
        return sum(cause.trials for cause in self.causes)

    @property
    def recorded(self) -> tuple[Cause, ...]:
        return tuple(one for one in self.causes if one.cause not in (NO_CAUSE, OTHER_CAUSES))

    @property
    def top(self) -> Cause | None:
        """The recorded cause with the largest gain."""
        return next(iter(self.recorded), None)

    @property
    def headline(self) -> str:
        if not self.causes:
            return "No trial failed."
        if not self.top:
            return f"The results record no cause for {count(self.failures, 'failed trial')}."
        share = f"{self.top.trials:,} of {count(self.failures, 'failure')}"
        return f"Top cause: {self.top.cause.rstrip('.')}, {share}."

    @property
    def answer(self) -> str:
        if not self.top or not self.top.gain:
            return self.headline
        symbol, without = self.metric.symbol(self.k), self.top.without
        if self.basis == "model" and without:
            return f"{self.headline} Without it, {symbol} could reach {without.text()}."
        gain = in_points(points(self.top.gain, signed=False, whole=True))
        return f"{self.headline} Removing it would add at most {gain} to {symbol}."

    @property
    def caveat(self) -> str:
        cut_off = ", as had those that stopping early cut off" if self.stopped_early else ""
        sentences = [
            "Each gain is an upper bound: it supposes that every trial with that cause had passed"
            f"{cut_off}. Gains do not add up."
        ]
        if self.basis == "model":
            symbol = self.metric.symbol(self.k)
            sentences.append(f"They are rough here, as {symbol} itself is {self.now.text()}.")
        if self.excluded_errors:
            left_out = count(self.excluded_errors, "trial")
            sentences.append(f"The error rule leaves out {left_out} with no grade.")
        return " ".join(sentences)

    @property
    def beside_error(self) -> str | None:
        if not self.graded_beside_error:
            return None
        return (
            f"The log shows an infrastructure error, such as a rate limit, beside the grade of"
            f" {count(self.graded_beside_error, 'trial')}."
        )

    @property
    def pattern(self) -> str | None:
        """Name the recorded causes behind the most flaky tasks and the most hopeless ones."""
        if len(self.causes) < 2 or not self.recorded or not self.flaky:
            return None
        flaky = max(self.recorded, key=lambda cause: cause.flaky_tasks)
        hopeless = max(self.recorded, key=lambda cause: cause.hopeless_tasks)
        kinds = (
            ("flaky tasks", flaky.cause, flaky.flaky_tasks, self.flaky),
            ("tasks that never pass", hopeless.cause, hopeless.hopeless_tasks, self.never),
        )
        return " ".join(
            f"Most common on {kind}: {cause.rstrip('.')} ({tasks:,} of {total:,})."
            for kind, cause, tasks, total in kinds
            if tasks
        )

    def table(self, most: int | None = LISTED) -> Table:
        modelled = self.basis == "model"
        headings = ["Cause", "Trials", "Tasks", "Flaky", "Never pass"]
        headings.append(f"Gain at most, points{flag(self.basis)}")
        if modelled:
            headings.append(f"{self.metric.symbol(self.k)} without it, model-based")
        return Table(
            headings,
            [
                [
                    c.cause,
                    *(f"{n:,}" for n in (c.trials, c.tasks, c.flaky_tasks, c.hopeless_tasks)),
                    points(c.gain),
                    *([c.without.cell(label=False)] if modelled and c.without else []),
                ]
                for c in self.causes[:most]
            ],
        )

    def blocks(self) -> list[Block]:
        if not self.top:
            return [self.answer]
        unlisted = len(self.causes) - LISTED
        closing = joined(
            self.caveat,
            f"The list leaves out {count(unlisted, 'smaller cause')}." if unlisted > 0 else None,
            scope_line(self.scope) if self.basis == "model" else None,
        )
        example = self.top.example and f"An example of the top cause: {self.top.example}"
        after = example, self.pattern, self.beside_error, closing
        return [self.answer, self.table(), *filter(None, after)]

    def records(self) -> list[Record]:
        about: Record = {"metric": self.metric.key, "k": self.k, "basis": self.basis}
        return [
            {
                **{name: value for name, value in vars(cause).items() if name != "without"},
                **(cause.without.record("without") if cause.without else {}),
                **about,
            }
            for cause in self.causes
        ]


@remembered
def failures_by_cause(run: Run) -> Mapping[str, Ints]:
    """Return, by cause, each task's trials that count under the error rule and did not pass."""
    errors = run.error_causes if run.error_rule == "fail" else {}
    found: dict[str, Ints] = {}
    for cause, trials in (*run.failure_causes.items(), *errors.items()):
        found[cause] = found[cause] + trials if cause in found else trials
    found.pop(NO_CAUSE, None)
    found[NO_CAUSE] = run.n - run.passes - sum(found.values())
    return {cause: trials for cause, trials in found.items() if trials.any()}


def _kind_counts(run: Run) -> tuple[int, int, int]:
    """Return how many tasks always pass, are flaky, and never pass."""
    n, c = run.n[run.kept], run.passes[run.kept]
    always, never = int((c == n).sum()), int((c == 0).sum())
    return always, len(n) - always - never, never


def gain_if_passed(
    run: Run, trials: Ints, k: int, analysis: Analysis, now: Estimate
) -> tuple[float | None, Estimate | None]:
    """The most that the metric would gain on `now` if these failures had passed, and its value.

    The value is never below `now`, nor above what the tasks allow.
    """
    sample, metric = run.sample, analysis.metric(None, k)
    # The sample may hold only each task's first trials. At most all their failures turn.
    turned = np.minimum(trials[run.kept], sample.n - sample.c)
    without, value = None, None
    if sample.stopping and now.basis == "measured":
        best = float(np.average(best_case(sample, turned, k, metric), weights=sample.weight))
        value = min(best, ceiling(sample, turned, k, metric, now.value, measured=True))
    else:
        (found,) = estimates(replace(sample, c=sample.c + turned), [k], metric, analysis.scope)
        without = within_reach(found, now, sample, turned, k, metric)
        value = without.value
    if value is None or now.value is None:
        return None, without
    return max(round(value - now.value, 14), 0.0), without


def within_reach(
    found: Estimate, now: Estimate, sample: TaskSample, turned: Ints, k: int, metric: Metric
) -> Estimate:
    """Hold an estimate with `turned` failures as passes between `now` and what the tasks allow."""
    low, high = max(found.low, now.low), max(found.high, now.high)
    if found.value is None:
        return replace(found, low=low, high=high)
    most = ceiling(sample, turned, k, metric, now.value, measured=now.basis == "measured")
    most = found.value if abs(found.value - most) < 1e-12 else most
    value = max(min(found.value, most), now.low if now.value is None else now.value)
    # The lower end comes down as far as the value did.
    low = max(found.low - max(found.value - value, 0), now.low)
    return Estimate(value, min(low, value), max(high, value), found.basis)


def ranked_at(run: Run, k: int, analysis: Analysis) -> tuple[int, Analysis]:
    """Return the k and the analysis to rank by. One trial per task measures only pass^1."""
    return (k, analysis) if run.n.max() > 1 else (1, replace(analysis, at_least=None))


@remembered
def rank_causes(run: Run, k: int, analysis: Analysis = DEFAULT_ANALYSIS) -> Causes:
    """Rank a run's causes by the metric at k if their trials had passed, minus the metric now."""
    k, analysis = ranked_at(run, k, analysis)
    sample, metric = run.sample, analysis.metric(None, k)
    (now,) = estimates(sample, [k], metric, analysis.scope)

    examples = dict(run.cause_examples)
    causes = []
    for name, trials in failures_by_cause(run).items():
        gain, without = gain_if_passed(run, trials, k, analysis, now)
        errors = run.error_causes.get(name) if run.error_rule == "fail" else None
        tasks, hopeless = int((trials > 0).sum()), int((trials[run.passes == 0] > 0).sum())
        causes.append(
            Cause(
                cause=name,
                trials=int(trials.sum()),
                errors=0 if errors is None else int(errors.sum()),
                tasks=tasks,
                flaky_tasks=tasks - hopeless,
                hopeless_tasks=hopeless,
                gain=gain,
                without=without,
                example=examples.get(name),
            )
        )
    always, flaky, never = _kind_counts(run)
    return Causes(
        label=run.label,
        k=k,
        metric=metric,
        basis=now.basis,
        scope=analysis.scope,
        now=now,
        causes=tuple(sorted(causes, key=lambda c: (-(c.gain or 0), -c.trials, c.cause))),
        always=always,
        flaky=flaky,
        never=never,
        excluded_errors=0 if run.error_rule == "fail" else int(run.errors.sum()),
        graded_beside_error=run.graded_beside_error,
        stopped_early=bool(sample.stopping) and now.basis == "measured",
        repeated=bool(run.n.max() > 1),
    )
