"""The chance that a user meets a failure in a month."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.limits import MAX_K
from passk.model.run import Run
from passk.model.snapshot import Span
from passk.results.conditions import conditions
from passk.results.decisions.gate import meets_target
from passk.results.decisions.targets import Verdict, judge
from passk.results.decisions.wholeness import unusable
from passk.results.estimate import Estimate, estimates, ks_up_to
from passk.results.labelled import advice, helps_most
from passk.results.result import Result
from passk.stats.counts import ALMOST_ONE, Basis, Scope
from passk.stats.exposure import last_k
from passk.stats.metrics import PASS_HAT_K
from passk.text.blocks import Block, Record, Table
from passk.text.words import BASIS, count, exact_percent, scope_line, tag, times

Mix = int | tuple[int, int]
"""A number of different tasks that share the month's uses, or (different tasks, times each)."""


@dataclass(frozen=True)
class Usage:
    """A month in which a user brings `tasks` different tasks, `uses` times in all."""

    tasks: int
    uses: int
    basis: Basis
    failure: Estimate
    """The chance of at least one failure."""

    @property
    def label(self) -> str:
        each, extra = divmod(self.uses, self.tasks)
        if self.tasks == 1:
            return f"One task, {times(each)}"
        often = f"{each:,} or {times(each + 1)}" if extra else times(each)
        return f"{self.tasks:,} tasks, {often} each"


@dataclass(frozen=True, kw_only=True)
class UserRisk(Result):
    label: str
    model: str
    benchmark: str | None
    stretch: Span | None = None
    """Set where the figures are those of a history's latest steady stretch."""
    scope: Scope
    repeats: int
    basis: Basis
    same_task: Estimate
    different_tasks: Estimate
    graded: Estimate | None
    """`same_task` as graded, where the figures are corrected for the grader's errors."""
    usages: tuple[Usage, ...]
    """For each number of uses: the same task, any mixed month, and all different tasks."""
    users: int
    affected_users: Estimate
    """Of `users` who each repeat one task, how many are expected to meet a failure."""
    target: float | None
    verdict: Verdict | None
    verdict_at_one_use: Verdict | None
    settle: str | None
    most_repeats: int | None
    """The most repeats a month at which the target is met; 0 if it never is."""
    most_repeats_basis: Basis | None
    remarks: tuple[str, ...]
    same_task_curve: tuple[Usage, ...]
    different_tasks_curve: tuple[Usage, ...]

    @property
    def answer(self) -> str:
        return (
            f"For a user who brings the same task {times(self.repeats)} a month, the chance of "
            f"meeting a failure is {self.same_task.text()}."
        )

    @property
    def ruling(self) -> str | None:
        """The verdict on the target, with the most use that it allows."""
        if self.target is None:
            return None
        goal = f"The target, that {exact_percent(self.target)} of users see no failure,"
        verdict = "undecided" if self.verdict == "inconclusive" else self.verdict
        said = f"{goal} is {verdict}{tag(self.basis)}"
        if self.most_repeats:
            most = count(self.most_repeats, "repeat")
            said += f". It is met up to {most} a month{tag(self.most_repeats_basis)}"
        elif self.verdict == self.verdict_at_one_use == "missed" and self.repeats > 1:
            said += ", even at one use a month"
        return f"{said}. {self.settle or ''}".strip()

    def affected(self, chance: Estimate) -> tuple[str, str]:
        """Write how many of the users meet a failure, and the interval if it adds anything."""

        if (1 - chance.low) * self.users < 1:
            return "nearly all", ""

        def people(share: float) -> str:
            number = share * self.users
            if 0 < number < 1:
                return "under 1"
            return "nearly all" if self.users - 1 < number < self.users else f"{number:,.0f}"

        span = " to ".join(dict.fromkeys([people(chance.low), people(chance.high)]))
        if chance.value is None or chance.is_bound or span == people(chance.value):
            return span, ""
        return people(chance.value), span

    def table(self) -> Table:
        def row(use: Usage) -> list[str]:
            value, span = self.affected(use.failure)
            hit = f"{value} ({span})" if span else value
            return [use.label, use.failure.cell(label=False), hit, BASIS[use.basis]]

        hit = f"Users hit, of {self.users:,}"
        return Table(
            ["A user's month", "At least one failure", hit, "Basis"],
            list(map(row, self.usages)),
        )

    def blocks(self) -> list[Block]:
        said = filter(None, [f"{self.label}. {self.answer}", self.ruling])
        return [*said, self.table(), " ".join([*self.remarks, scope_line(self.scope)])]

    def records(self) -> list[Record]:
        return [
            {
                "model": self.model,
                "benchmark": self.benchmark,
                "different_tasks": use.tasks,
                "repeats_each": use.uses / use.tasks
                if use.uses % use.tasks
                else use.uses // use.tasks,
                **use.failure.record("failure"),
                **_among(use.failure, self.users).record("affected_users"),
                "basis": use.basis,
                "scope": self.scope,
            }
            for use in self.usages
        ]


@dataclass(frozen=True, kw_only=True)
class Users(Result):
    scope: Scope
    runs: tuple[UserRisk, ...]

    @property
    def answer(self) -> str:
        return " ".join(f"{run.label}. {run.answer}" for run in self.runs)

    def blocks(self) -> list[Block]:
        return [block for run in self.runs for block in run.blocks()]

    def records(self) -> list[Record]:
        return [record for run in self.runs for record in run.records()]


def user_risk(
    run: Run,
    repeats: int,
    *,
    target: float | None = None,
    mix: Mix | None = None,
    users: int = 1000,
    analysis: Analysis = DEFAULT_ANALYSIS,
    odd_latest: bool = False,
) -> UserRisk:
    """Return a month's failure chance. `target` is the share of users who should see none.

    It gets no verdict where a history's latest snapshot stands out, which `odd_latest` says.
    """
    metric, scope = analysis.corrected(PASS_HAT_K), analysis.scope
    months = ks_up_to(max(min(2 * repeats, MAX_K), 12), including=(repeats, run.counts.min_n))
    charted = dict(zip(months, estimates(run.sample, months, metric, scope), strict=True))

    @cache
    def no_failure(k: int) -> Estimate:
        return charted.get(k) or estimates(run.sample, [k], metric, scope)[0]

    usages = partial(_usages, no_failure, len(run.sample))
    spreads = {repeats: [1, repeats]}
    if isinstance(mix, int):
        spreads[repeats].append(min(mix, repeats))
    elif mix:  # It is compared only with months of as many uses.
        uses = mix[0] * mix[1]
        spreads[uses] = [1, mix[0], uses] if uses <= MAX_K else [mix[0], uses]
    rows = [usages(uses, tasks) for uses, tasks in spreads.items()]
    same, different = rows[0][0], rows[0][-1]
    curves = [rows[0] if uses == repeats else usages(uses, [1, uses]) for uses in months]

    verdict: Verdict | None = None
    settle = most = None
    if target is not None and odd_latest:
        verdict, settle = "inconclusive", "The latest snapshot stands out. Run another."
    elif target is not None:
        verdict, settle = meets_target(run, repeats, target, metric, analysis)
        if not unusable(run, run.label, analysis):
            most = last_k(lambda k: no_failure(k).low > target, limit=MAX_K)
    graded = None
    if analysis.corrects:
        graded = estimates(run.sample, [repeats], PASS_HAT_K, scope)[0].complement()
    return UserRisk(
        label=run.label,
        model=run.model,
        benchmark=run.benchmark or None,
        scope=scope,
        repeats=repeats,
        basis=same.basis,
        same_task=same.failure,
        different_tasks=different.failure,
        graded=graded,
        usages=tuple(usage for row in rows for usage in row),
        users=users,
        affected_users=_among(same.failure, users),
        target=target,
        verdict=verdict,
        verdict_at_one_use=None if target is None else judge(no_failure(1), target),
        settle=settle,
        most_repeats=most,
        most_repeats_basis=no_failure(most).basis if most else None,
        remarks=remarks(run, analysis, graded, repeats),
        same_task_curve=tuple(curve[0] for curve in curves),
        different_tasks_curve=tuple(curve[-1] for curve in curves),
    )


def remarks(run: Run, analysis: Analysis, graded: Estimate | None, k: int = 1) -> tuple[str, ...]:
    """Say how the grader's errors, weights and families enter a failure chance."""
    said = conditions(run, analysis)
    if graded:
        said.append(f"As graded, the chance is {graded.text()}.")
    if more := advice(helps_most([run.counts], k, analysis.corrected(PASS_HAT_K), analysis.scope)):
        said.append(more)
    if analysis.at_least:
        said.append("Every failure counts here, so the setting for at least m of k has no effect.")
    return tuple(said)


def _usages(
    no_failure: Callable[[int], Estimate], known_tasks: int, uses: int, tasks: Iterable[int]
) -> list[Usage]:
    """Spread the uses over ever more tasks, which can only make a failure likelier."""
    found: list[Usage] = []
    for size in sorted(set(tasks)):
        each, extra = divmod(uses, size)
        failure = no_failure(each).compounded(size - extra)
        if extra:
            failure = _either(failure, no_failure(each + 1).compounded(extra))
        if size > known_tasks:
            failure = replace(failure, basis="model")
        failure = _no_less(failure, found[-1].failure) if found else failure
        found.append(Usage(size, uses, failure.basis, failure))
    return found


def _either(one: Estimate, other: Estimate) -> Estimate:
    """Return the chance of at least one of two independent failures."""

    def either(a: float, b: float) -> float:
        return min(a + b - a * b, max(a, b, ALMOST_ONE))

    value = None if one.value is None or other.value is None else either(one.value, other.value)
    basis = other.basis if one.basis == "measured" else one.basis
    return Estimate(value, either(one.low, other.low), either(one.high, other.high), basis)


def _no_less(failure: Estimate, least: Estimate) -> Estimate:
    """Raise a failure chance to one that it cannot truly be under, by Jensen's inequality."""
    low, high = max(failure.low, least.low), max(failure.high, least.high)
    floor = least.low if least.value is None else least.value
    if failure.value is None or failure.value > floor:
        return replace(failure, low=low, high=high)
    raised = floor - failure.value > 1e-12
    return Estimate(
        floor, low, high, "model" if raised or least.basis == "model" else failure.basis
    )


def _among(chance: Estimate, users: int) -> Estimate:
    value = None if chance.value is None else chance.value * users
    return Estimate(value, chance.low * users, chance.high * users, chance.basis)
