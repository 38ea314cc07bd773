"""A gate's checks of a candidate against its baseline."""

from dataclasses import dataclass, replace
from functools import cached_property

from passk.model.analysis import require_supported
from passk.results.decisions.criteria import HOW_OFTEN, Criterion, whole_points
from passk.results.decisions.differences import Difference, as_counted, what_separates
from passk.results.decisions.pairing import Pairing, pair
from passk.results.decisions.rulings import Ruling, Status
from passk.results.decisions.targets import Verdict
from passk.results.decisions.task_changes import TaskChange, task_changes
from passk.results.estimate import Estimate
from passk.stats.compare.drop import catchable_by_margin, catchable_drop, drop_is_proven
from passk.stats.compare.pairs import Pairs
from passk.stats.compare.permutation import LEVEL
from passk.stats.metrics import PASS_HAT_K, Metric
from passk.stats.per_task import measured_to
from passk.text.words import count, in_points, listed, tag

_NAMED = 8


@dataclass(frozen=True, kw_only=True)
class NoRegression(Criterion):
    """The floor is minus the margin."""

    each_task: bool = False

    @cached_property
    def pairing(self) -> Pairing:
        return pair(*self.runs)

    @property
    def estimate(self) -> Estimate:
        found = self._difference
        return Estimate(found.value, found.low, found.high, found.basis)

    @property
    def figure(self) -> str:
        return self._difference.text(exact=True)

    @property
    def verdict(self) -> Verdict:
        """An interval that was cut at 0 touches a margin of 0, so there the test decides."""
        if self._difference.worst > self.floor:
            return "met"
        return "missed" if self._beyond_margin(self._difference) else "inconclusive"

    @cached_property
    def broken(self) -> tuple[TaskChange, ...]:
        return task_changes(self.pairing, most=0, level=self._level).broken

    @cached_property
    def proven_drop(self) -> bool:
        """Whether these exact tasks got worse. A drop that a comparison shows always counts."""
        return self._shown_worse or (
            self._fixed_n
            and drop_is_proven(*self.pairing.samples, self._reach, self._as_graded, self.looks)
        )

    @property
    def _shown_worse(self) -> bool:
        return any(one.verdict == "worse" for one in (self._difference, *self._exact.values()))

    def rulings(self) -> list[Ruling]:
        return [self._no_drop(), self._in_margin(), *([self._tasks()] if self.each_task else [])]

    def catches(self) -> tuple[float | None, str]:
        symbol, exact = [*self._exact.items()][-1]
        single, size = None, catchable_by_margin(exact.low, exact.high)
        if self._fixed_n:
            found = catchable_drop(*self.pairing.samples, self._reach, self._as_graded, self.looks)
            single, size = found or (None, 1)
        if size >= 1:
            return None, "With so few trials or passes, no drop could be proven."
        if size < -self.floor:
            single, size = None, -self.floor
        also = f" ({whole_points(single)} in pass^1)" if single and self._reach > 1 else ""
        drop = f"{whole_points(size)} in {symbol}{also}"
        return size, f"A run of this size catches a drop of {drop} {HOW_OFTEN}."

    @property
    def _level(self) -> float:
        return LEVEL / self.looks

    @property
    def _fixed_n(self) -> bool:
        return not any(sample.stopping for sample in self.pairing.samples)

    @property
    def _as_graded(self) -> Metric:
        """A correction for the grader changes a drop's size, but not whether there is one."""
        return self.assuming(self.analysis.as_graded).metric if self._reach > 1 else PASS_HAT_K

    @cached_property
    def _reach(self) -> int:
        """The largest k up to the gate's that most tasks measure on both sides, or else 1."""
        reach = min(
            measured_to(s.counts, self.metric) if s.stopping else s.counts.median_n
            for s in self.pairing.samples
        )
        reach = max(min(reach, self.k), 1)
        return reach if self.metric.defined_at(reach) else 1

    @cached_property
    def _difference(self) -> Difference:
        for sample in self.pairing.samples:
            require_supported(self.metric, sample=sample)
        scope = self.analysis.scope
        found = as_counted(self.pairing.pairs, self.k, self.metric, scope, level=self._level)
        return replace(found, low=found.worst) if found.worst <= self.floor else found

    @cached_property
    def _exact(self) -> dict[str, Difference]:
        """By symbol, the differences in pass^1 and in the metric on these exact tasks."""
        pairs = Pairs.between(*(replace(one, family=None) for one in self.pairing.samples))
        asked = {self._reach: self.metric, 1: self.analysis.corrected(PASS_HAT_K)}
        return {
            asked[k].symbol(k): as_counted(pairs, k, asked[k], "suite", level=self._level)
            for k in sorted(asked)
        }

    def _beyond_margin(self, found: Difference) -> bool:
        return found.verdict == "worse" and (self.floor == 0 or found.high < self.floor)

    @property
    def _margin(self) -> str:
        return in_points(f"{-self.floor * 100:.10g}")

    def _no_drop(self) -> Ruling:
        (baseline, candidate), exact = self.labels, [*self._exact.values()]
        figure = " and ".join(f"{symbol} {_moved(one)}" for symbol, one in self._exact.items())
        gained = self.k > 1 and "better" in (self._difference.verdict, exact[-1].verdict)
        beyond = self.floor == 0 or any(map(self._beyond_margin, exact))
        status: Status = "missed"
        advice = "Fix the drop, or run more to show that the margin allows it."
        lead, claim = "Beyond chance", f"{candidate} is worse than {baseline}"
        if not self.proven_drop:
            status, lead = "met", "Within chance" if any(map(_fell, exact)) else "On these tasks"
        elif self.verdict == "met" and (gained or exact[0].worst > self.floor):
            status = "met"
            lead += f", but {'outweighed by the gain' if gained else 'within the margin'}"
        elif self.analysis.learns and not (self.analysis.pooled or self._shown_worse):
            status, lead = "unjudged", "Beyond chance as graded; corrected"
            claim += " as graded, and the labels do not show whether the grader is to blame"
            advice = "Label more trials of both sides."
        elif gained or (self.verdict == "met" and not beyond):
            status, claim = "unjudged", f"{claim} in pass^1, perhaps by more than is allowed"
        return Ruling(
            "No proven drop",
            status,
            f"{lead}: {figure}",
            "" if status == "met" else claim,
            figure,
            lambda: advice,
        )

    def _in_margin(self) -> Ruling:
        (baseline, candidate), pairing = self.labels, self.pairing
        claims = {
            "met": ("is better than", f"is at most {self._margin} below"),
            "missed": ("is worse than", f"is more than {self._margin} below"),
            "inconclusive": (
                "could be better or worse than",
                f"could be more than {self._margin} below",
            ),
        }
        allowed = f"; {self._margin} down is allowed" if self.floor else ""
        ruling = Ruling(
            "Within the margin" if self.floor else "Shown to be better",
            self.verdict,
            f"The difference in {self.symbol} is {self.figure} over"
            f" {count(pairing.shared_tasks, 'shared task')}{allowed}",
            f"{candidate} {claims[self.verdict][bool(self.floor)]} {baseline} in {self.symbol}",
            self.figure,
            self._advice,
        )
        # Past the trials run, what they do measure is checked for a drop, if that is above pass^1.
        unmeasured = self._difference.basis == "model" and self._reach == 1
        return (
            self.too_few_trials(ruling)
            if unmeasured and ruling.status == "inconclusive"
            else ruling
        )

    def _advice(self) -> str:
        found, scope = self._difference, self.analysis.scope
        advice = what_separates(
            self.pairing, found, self.k, self.metric, scope, self.floor, level=self._level
        )
        rare = "Too few tasks were run to rule out rare broken ones. "
        return rare * (found.verdict == "better") + advice

    def _tasks(self) -> Ruling:
        worse = [one.task for one in self.broken if one.beyond_chance]
        figure = count(len(worse), "task")
        claim = f"{figure} got worse beyond chance" if worse else ""
        detail = f"{figure} got worse: {listed(worse, _NAMED)}" if worse else "None, beyond chance"
        return Ruling("No task got worse", "missed" if worse else "met", detail, claim, figure)


def _fell(found: Difference) -> bool:
    return (found.value or 0) < -1e-12


def _moved(found: Difference) -> str:
    """Such as "fell 11 points (7 to 15)". The interval is given where it is clear of 0."""
    if found.value is None and found.verdict != "inconclusive":
        return f"{'fell' if found.verdict == 'worse' else 'rose'} {found.size()}"
    if found.value is None or abs(found.value) < 1e-12:
        return "is unknown" if found.value is None else "is unchanged"
    way = "fell" if _fell(found) else "rose"
    if found.verdict == "inconclusive":
        return f"{way} {found.short().lstrip('+-')}{tag(found.basis)}"
    return f"{way} {found.size()}"
