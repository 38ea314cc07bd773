"""What the formulas give, with no data: for one rate, one task, or a mean and a spread."""

from dataclasses import dataclass

from passk.model.errors import PasskError
from passk.results.estimate import ks_up_to
from passk.results.reliability.forecast_checks import Rate
from passk.results.result import Result
from passk.stats.counts import Counts
from passk.stats.curves import curve
from passk.stats.metrics import METRICS
from passk.stats.spread.plug_in import plug_in, plug_in_bias
from passk.stats.spread.population import Population
from passk.text.blocks import Block, Record, Table
from passk.text.words import amount, count, every, exact_percent, percent, points


@dataclass(frozen=True, kw_only=True)
class Calculation(Result):
    given: str
    k: int
    curve: tuple[Rate, ...]
    table: Table | None = None

    @property
    def at_k(self) -> Rate:
        return next(rate for rate in self.curve if rate.k == self.k)

    @property
    def answer(self) -> str:
        always, some = (percent(self.at_k[metric]) for metric in METRICS)
        if self.k == 1:
            return f"{self.given}, one attempt succeeds {always} of the time."
        return (
            f"{self.given}, {every(self.k, 'attempts')} succeed {always} of the time, and at least "
            f"one does {some} of the time."
        )

    def blocks(self) -> list[Block]:
        return [self.answer, self.table] if self.table else [self.answer]

    def records(self) -> list[Record]:
        return [vars(rate).copy() for rate in self.curve]


def one_rate(rate: float, k: int) -> Calculation:
    given = f"At a pass rate of {exact_percent(rate)}"
    return Calculation(given=given, k=k, curve=_rates(Population(rate, 0), k))


def mean_and_spread(mean: float, icc: float, k: int) -> Calculation:
    population = Population(mean, icc)
    beta = ", Beta({}, {})".format(*map(amount, population.shape)) if population.shape else ""
    rows = {"All alike": Population(mean, 0), f"With this spread{beta}": population}
    return Calculation(
        given=f"With a mean of {exact_percent(mean)} and this spread",
        k=k,
        curve=_rates(population, k),
        table=Table(
            ["Tasks", *(metric.name(k) for metric in METRICS)],
            [[name, *(percent(p.chance(k, m)) for m in METRICS)] for name, p in rows.items()],
        ),
    )


def one_task(n: int, c: int, k: int) -> Calculation:
    if c > n:
        raise PasskError(f"A task cannot pass {c:,} times in {count(n, 'trial')}.")
    if k > n:
        raise PasskError(
            f"No unbiased estimate exists for {k:,} attempts from {count(n, 'trial')}. Lower the "
            "attempts, or raise n."
        )
    ks = ks_up_to(n, including=[k])
    values = (curve(Counts.of([n], c), ks, metric).value.tolist() for metric in METRICS)
    rates = tuple(map(Rate, ks, *values))
    return Calculation(
        given=f"Judging by {c:,} of {count(n, 'trial')} passed",
        k=k,
        curve=rates,
        table=Table(
            ["Metric", "Unbiased estimate", "Taking c/n as the true rate", "That shortcut's bias"],
            [
                [
                    metric.name(k),
                    percent(rates[ks.index(k)][metric]),
                    percent(plug_in(n, c, k, metric)),
                    f"{points(plug_in_bias(n, c / n, k, metric))} points",
                ]
                for metric in METRICS
            ],
        ),
    )


def _rates(population: Population, k: int) -> tuple[Rate, ...]:
    ks = ks_up_to(max(2 * k, 12), including=[k])
    return tuple(Rate(each, *(population.chance(each, m) for m in METRICS)) for each in ks)
