"""How often each grade is wrong, from a random sample of its trials that a reference has labelled.

Every array has a last axis of two: the graded passes, then the graded failures.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from passk.stats.arrays import Floats, Ints, distinct_rows

DRAWS = 4000
_BY_CHANCE = 1.7
"""Errors may lie so many standard deviations from where random ones would, and count as random."""
_FEW_LABELS, _STRETCH = (15, 40), (1.12, 1)
"""A bootstrap of few labels spreads too little, so a grade's draws are stretched by so much."""


@dataclass(frozen=True, eq=False)
class Labels:
    """Labels are weighted as their tasks are, on the scale of equal ones."""

    units: Floats
    """For each task or family that has a label: its labels, and those that overturn the grade."""
    tasks: Ints
    """The n and c of each task that has an error."""
    errors: Floats
    """Those tasks' errors."""
    unevenness: float
    """From 0 if the errors fall on tasks as random ones would, to 1 if they clearly do not."""
    shares: Floats
    """The shares of all trials that were graded a pass and a failure. The rest have no grade."""
    trials: int
    total: int
    overturned: int

    @classmethod
    def of(cls, table: Ints, n: Ints, c: Ints, weight: Floats | None, family: Ints | None) -> Self:
        """`table` has each task's labelled passes, false passes, labelled failures, false failures,
        and the trials that count as failures although they have no grade.
        """
        each = (1 if weight is None else weight) / n
        labelled, wrong = table[:, [0, 2]], table[:, [1, 3]]
        scale = each[:, None] * _ratio(each @ labelled, each**2 @ labelled)
        unit = np.arange(len(n)) if family is None else np.unique(family, return_inverse=True)[1]
        units = np.zeros((unit.max() + 1, 2, 2))
        np.add.at(units, unit, np.stack([labelled * scale, wrong * scale], axis=1))
        graded, erred = np.column_stack([c, np.maximum(n - c - table[:, 4], 0)]), wrong.any(axis=1)
        return cls(
            units=units[units[:, 0].any(axis=1)],
            tasks=np.column_stack([n, c])[erred],
            errors=(wrong * scale)[erred],
            unevenness=_unevenness(n, c, wrong),
            shares=_ratio(each @ graded, each @ n),
            trials=int(graded.sum()),
            total=int(labelled.sum()),
            overturned=int(wrong.sum()),
        )

    @classmethod
    def pooled(cls, parts: Sequence["Labels"]) -> Self:
        """Several runs' labels, as a sample of a mix of those runs."""
        sizes = np.array([one.sizes for one in parts])
        shares = _ratio(sizes.sum(axis=1), sizes.sum())[:, None] * [one.shares for one in parts]
        each = _ratio(shares, sizes)
        each *= _ratio((each * sizes).sum(axis=0), (each**2 * sizes).sum(axis=0))
        return cls(
            units=np.vstack([one.units * own for one, own in zip(parts, each, strict=True)]),
            tasks=np.vstack([one.tasks for one in parts]),
            errors=np.vstack([one.errors * own for one, own in zip(parts, each, strict=True)]),
            unevenness=max(one.unevenness for one in parts),
            shares=shares.sum(axis=0),
            trials=sum(one.trials for one in parts),
            total=sum(one.total for one in parts),
            overturned=sum(one.overturned for one in parts),
        )

    @property
    def sizes(self) -> Floats:
        """How many equal labels each grade's are worth."""
        return np.asarray(self.units[:, 0].sum(axis=0))

    @cached_property
    def wrong(self) -> Floats:
        """The share of each grade's trials that are wrong: the estimate, and then each draw.

        This is a Bayesian bootstrap over tasks, since the labels of one task may err together. Each
        grade gets one more task, which is half wrong on average. On single labels that gives about
        Jeffreys' interval or, where no error was found, the more cautious mid-P interval.
        """
        rng = np.random.default_rng(0)
        kinds, kind = distinct_rows(np.vstack([np.zeros(4), self.units.reshape(-1, 4).round(9)]))
        repeats = np.bincount(kind).astype(float)
        weights = np.vstack([repeats, rng.standard_gamma(repeats, (DRAWS, len(repeats)))])
        labelled, wrong = np.split(weights @ kinds, 2, axis=1)
        usual = [np.median(own[own > 0]) if own.any() else 1 for own in self.units[:, 0].T]
        added = np.vstack([[0, 0], rng.standard_exponential((DRAWS, 2))]) * np.maximum(usual, 1)
        caution = np.clip(wrong[0] / 4, 1e-3, 0.5)
        drawn = _ratio(wrong + added * rng.beta(caution, caution, added.shape), labelled + added)
        stretch = np.interp(self.sizes, _FEW_LABELS, _STRETCH)
        return np.asarray(drawn[0] + (drawn - drawn[0]) * stretch).clip(0, 1)

    def false_trials(self, wrong: Floats, passing: Floats) -> Floats:
        """The shares of all trials that have a wrong grade, given the share graded a pass."""
        graded = _ratio(self.shares[1], 1 - self.shares[0])
        return np.asarray(np.column_stack([passing, (1 - passing) * graded]) * wrong)

    def rates(self, wrong: Floats, passing: Floats) -> Floats:
        """By Bayes' rule, how often the grader passes a real failure, and fails a real pass."""
        false = self.false_trials(wrong, passing)
        good = passing - false[:, 0] + false[:, 1]
        return _ratio(false, np.column_stack([1 - good, good])).clip(0, 1)

    @cached_property
    def rate_ranges(self) -> Floats:
        """The two rates and their 95% ends, in three rows. NaN where no label could show a rate."""
        passes, others = self.trials * np.array([self.shares[0], 1 - self.shares[0]]) + 1e-9
        passing = np.r_[self.shares[0], np.random.default_rng(2).beta(passes, others, DRAWS)]
        drawn = self.rates(self.wrong, passing)
        low, high = np.quantile(drawn[1:], [0.025, 0.975], axis=0)
        false = self.false_trials(self.wrong[:1], passing[:1])[0]
        real = np.array([1 - passing[0], passing[0]]) + false - false[::-1]
        seen = (self.sizes > 0)[self.shares > 0].all() & (real > 1e-9)
        ends = np.minimum(low, drawn[0]), np.maximum(high, drawn[0])
        return np.where(seen, [drawn[0], *ends], np.array([[np.nan], [0], [1]]))

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels) and self._key == other._key

    @cached_property
    def _key(self) -> bytes:
        parts = self.units, self.tasks, self.errors, np.r_[self.shares, self.unevenness]
        return b"".join(part.tobytes() for part in parts)


def _unevenness(n: Ints, c: Ints, wrong: Ints) -> float:
    """Do the tasks of the errors pass as often as those of the trials that they should be among?

    Beside a random false pass, a task's other trials look as they do beside a graded failure.
    """
    same, repeated = np.column_stack([c, n - c]), (n > 1)[:, None]
    others, beside, wrong = (
        np.maximum(n - 1, 1)[:, None],
        same[:, ::-1] * repeated,
        wrong * repeated,
    )
    mean, square = (_ratio((beside * (same / others) ** p).sum(0), beside.sum(0)) for p in (1, 2))
    gap = (wrong * ((same - 1) / others - mean)).sum(axis=0)
    z = _ratio(np.abs(gap), np.sqrt(wrong.sum(axis=0) * np.maximum(square - mean**2, 1e-6)))
    return float(np.clip(z.max() - _BY_CHANCE, 0, 1))


def _ratio(part: Floats, whole: Floats) -> Floats:
    """0 where the whole is."""
    return np.asarray(part / np.where(whole > 1e-15 * np.abs(part), whole, np.inf))
