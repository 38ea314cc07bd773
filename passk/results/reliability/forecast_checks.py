"""Checks of whether the model-based numbers can be trusted on a run."""

from dataclasses import dataclass

import numpy as np

from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.estimate import Estimate, Point, known
from passk.results.result import Result
from passk.stats.counts import Basis
from passk.stats.curves import curve
from passk.stats.forecast import diagnostics
from passk.stats.metrics import METRICS, PASS_HAT_K, Metric
from passk.stats.spread.beta_fit import fit_check
from passk.stats.spread.heterogeneity import heterogeneity
from passk.text.blocks import Block, Record
from passk.text.words import count, percent

_FIT = {
    "fits": "A Beta fits these counts: they show no clear departure from it.",
    "misfit": "A Beta does not fit these counts. Prefer the forecast's band to the Beta's curve.",
    "untestable": "These counts are too few, or too alike, to test whether a Beta fits.",
}
_STOPPED = "This check cannot be made on trials that stopped on their outcomes."


@dataclass(frozen=True)
class Rate:
    """Both metrics at one k, with no interval."""

    k: int
    pass_hat_k: float
    pass_at_k: float

    def __getitem__(self, metric: Metric) -> float:
        return float(getattr(self, metric.key))


@dataclass(frozen=True, kw_only=True)
class SelfCheck(Result):
    label: str
    kept_n: int
    forecast: tuple[Point, ...]
    """Curves from `kept_n` trials per task."""
    measured: tuple[Rate, ...]
    """Curves from all the trials."""
    missed: tuple[str, ...]
    """The metrics whose measured value is further from its band than the luck of a rerun."""

    @property
    def answer(self) -> str:
        point, truth = self.forecast[-1], self.measured[-1]
        verdict = "The forecast holds for both metrics."
        if self.missed:
            verdict = (
                f"The forecast misses {' and '.join(self.missed)}, so treat forecasts with care."
            )
        return (
            f"{verdict} From only {count(self.kept_n, 'trial')} per task, it puts "
            f"{PASS_HAT_K.symbol(point.k)} at {point.pass_hat_k.text()}. All the trials give "
            f"{percent(truth.pass_hat_k)}."
        )

    def blocks(self) -> list[Block]:
        return [self.answer]

    def records(self) -> list[Record]:
        return [
            {**point.record(), **{f"{metric.key}_all_trials": truth[metric] for metric in METRICS}}
            for point, truth in zip(self.forecast, self.measured, strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class Difficulty(Result):
    label: str
    shares: tuple[tuple[str, float], ...]
    """The share of tasks in each tenth of the true pass rate."""

    @property
    def answer(self) -> str:
        hard, easy = (_about(self.shares[end][1]) for end in (0, -1))
        return (
            f"With the noise of few trials taken out, {hard} of tasks pass less than one "
            f"time in ten, and {easy} more than nine in ten (model-based)."
        )

    def blocks(self) -> list[Block]:
        return [self.answer]

    def records(self) -> list[Record]:
        return [
            {"true_rate": rate, "share": share, "basis": "model"} for rate, share in self.shares
        ]


def _about(share: float) -> str:
    if min(share, 1 - share) < 0.005:
        return "almost 0%" if share < 0.5 else "almost 100%"
    return f"about {percent(share, whole=True)}"


def self_check(run: Run) -> SelfCheck:
    """Hide half of each task's trials and forecast them. Raises PasskError if it cannot."""
    if run.counts.stopping:
        raise PasskError(_STOPPED)
    counts = run.counts.unweighted
    if (check := diagnostics.self_check(counts)) is None:
        raise PasskError("This check needs at least four trials of every task.")
    ks, forecast = check.ks.tolist(), []
    for i, k in enumerate(ks):
        basis: Basis = "measured" if k <= check.kept_n else "model"
        found = {
            metric.key: Estimate(known(band.value[i]), band.low[i], band.high[i], basis)
            for metric, band in check.forecast.items()
        }
        forecast.append(Point(found, k=k, basis=basis, scope="population"))

    def misses(metric: Metric) -> bool:
        _, low, high = np.ravel(curve(counts, ks[-1], metric, scope="suite"))
        return bool(low > forecast[-1][metric].high or high < forecast[-1][metric].low)

    return SelfCheck(
        label=run.label,
        kept_n=check.kept_n,
        forecast=tuple(forecast),
        measured=tuple(map(Rate, ks, *(check.measured[metric].tolist() for metric in METRICS))),
        missed=tuple(metric.symbol(ks[-1]) for metric in METRICS if misses(metric)),
    )


def difficulty(run: Run) -> Difficulty:
    """Estimate how the true pass rates lie. It rests on the likelihood, so stopping is no harm."""
    if (shares := diagnostics.difficulty(run.counts.unweighted)) is None:
        raise PasskError("This takes at least two tasks with two or more trials each.")
    return Difficulty(label=run.label, shares=tuple(zip(tenths(), shares.tolist(), strict=True)))


def beta_fit(run: Run) -> str:
    """Say in plain words whether the moment-fitted Beta fits the counts."""
    check = fit_check(run.counts.unweighted)
    return _STOPPED if run.counts.stopping else _FIT[check.verdict if check else "untestable"]


def beta_curve(run: Run, ks: list[int]) -> tuple[Rate, ...]:
    """Return the moment-fitted Beta's curves; empty where the spread cannot be known."""
    if (found := heterogeneity(run.counts)) is None:
        return ()
    return tuple(Rate(k, *(found.population.chance(k, m) for m in METRICS)) for k in ks)


def tenths() -> list[str]:
    return [f"{low}-{low + 10}%" for low in range(0, 100, 10)]
