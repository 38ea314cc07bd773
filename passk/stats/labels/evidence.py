"""How often each grade is wrong, from a random sample of its trials that a reference has labelled.

Every array has a last axis of two: the graded passes, then the graded failures.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from passk.stats.arrays import Floats, Ints, distinct_rows

DRAWS = 4000
_CHANCE = 4


class Errors(NamedTuple):
    """The first row is the estimate, and the others are draws that show its uncertainty."""

    wrong: Floats
    """The share of each grade's trials that the reference overturns."""
    stuck: Floats
    """The share of those errors that the grader would make on every trial of their task."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A row for each task, or family, that has a label. Equal values hash alike."""

    rows: Floats
    """Four sums for each: its labels, those that overturn the grade, how stuck those look, and the
    variance of that by chance. They are weighted as the tasks are, on the scale of equal labels."""
    shares: Floats
    """The shares of all trials that were graded a pass and a failure. The rest have no grade."""
    total: int
    overturned: int

    @classmethod
    def of(cls, table: Ints, n: Ints, c: Ints, weight: Floats | None, family: Ints | None) -> Self:
        """`table` has each task's labelled passes, false passes, labelled failures, false failures,
        and the trials that count as failures although they have no grade.
        """
        each = (1 if weight is None else weight) / n
        labelled, wrong = table[:, [0, 2]], table[:, [1, 3]]
        stuck, noise = _stuck(n, c, each)
        sums = np.stack([labelled, wrong, wrong * stuck, wrong * noise], 1) * each[:, None, None]
        unit = np.arange(len(n)) if family is None else np.unique(family, return_inverse=True)[1]
        rows = np.zeros((unit.max() + 1, 4, 2))
        np.add.at(rows, unit, sums)
        rows = rows[rows[:, 0].any(axis=1)] * _ratio(each @ labelled, each**2 @ labelled)
        graded = np.column_stack([c, np.maximum(n - c - table[:, 4], 0)])
        return cls(rows, _ratio(each @ graded, each @ n), int(labelled.sum()), int(wrong.sum()))

    @classmethod
    def pooled(cls, parts: Sequence["Labels"]) -> Self:
        """Several runs' labels, as a sample of a mix of those runs."""
        sizes = np.array([one.sizes for one in parts])
        shares = _ratio(sizes.sum(axis=1), sizes.sum())[:, None] * [one.shares for one in parts]
        each = _ratio(shares, sizes)
        each *= _ratio((each * sizes).sum(axis=0), (each**2 * sizes).sum(axis=0))
        rows = np.vstack([one.rows * own for one, own in zip(parts, each, strict=True)])
        total, overturned = np.sum([(one.total, one.overturned) for one in parts], axis=0).tolist()
        return cls(rows, shares.sum(axis=0), total, overturned)

    @property
    def sizes(self) -> Floats:
        """How many equal labels each grade's are worth."""
        return np.asarray(self.rows[:, 0].sum(axis=0))

    @cached_property
    def errors(self) -> Errors:
        """A Bayesian bootstrap over tasks, since the labels of one task may err together.

        Each grade gets one more task, which is half wrong on average. On single labels that gives
        about Jeffreys' interval or, where no error was found, the more cautious mid-P interval.
        """
        rng = np.random.default_rng(0)
        _, errors, stuck, noise = self.rows.sum(axis=0)
        kinds, kind = distinct_rows(self.rows[:, :2].reshape(-1, 4).round(9))
        repeats = np.bincount(kind, minlength=len(kinds)).astype(float)
        weights = np.vstack([repeats, rng.standard_gamma(repeats, (DRAWS, len(repeats)))])
        labelled, wrong = np.split(weights @ kinds, 2, axis=1)
        usual = [np.median(own[own > 0]) if own.any() else 1 for own in self.rows[:, 0].T]
        added = np.vstack([[0, 0], rng.standard_exponential((DRAWS, 2))]) * np.maximum(usual, 1)
        caution = np.clip(errors / 4, 1e-3, 0.5)
        wrong = _ratio(wrong + added * rng.beta(caution, caution, added.shape), labelled + added)
        # A share that chance could explain is shrunk to 0. With no error to go by, it is unknown.
        share = _ratio(stuck, errors).clip(0, 1)
        share -= _CHANCE * (1 - share) * _ratio(noise, errors**2 * share.clip(1e-6))
        return Errors(wrong, np.where(errors > 0, share.clip(0), rng.uniform(size=added.shape)))

    def truly_passing(self, wrong: Floats, passing: Floats) -> Floats:
        """The share of trials that really pass, given the share that were graded a pass."""
        return np.asarray(passing + self._false(wrong, passing) @ [-1, 1])

    def rates(self, wrong: Floats, passing: Floats | None = None) -> Floats:
        """By Bayes' rule, how often the grader passes a real failure, and fails a real pass."""
        passing = np.full(len(wrong), self.shares[0]) if passing is None else passing
        good = self.truly_passing(wrong, passing)
        return _ratio(self._false(wrong, passing), np.column_stack([1 - good, good])).clip(0, 1)

    def _false(self, wrong: Floats, passing: Floats) -> Floats:
        graded = _ratio(self.shares[1], 1 - self.shares[0])
        return np.asarray(np.column_stack([passing, (1 - passing) * graded]) * wrong)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels) and self._key == other._key

    @cached_property
    def _key(self) -> bytes:
        return self.rows.tobytes() + self.shares.tobytes()


def _stuck(n: Ints, c: Ints, each: Floats) -> tuple[Floats, Floats]:
    """How stuck an error on each task looks, and the variance of that for a random error.

    It is 1 if the task's other trials all got the same wrong grade. It is 0 if they got it as often
    as they do beside a trial with the other grade, which is how a random error looks.
    """
    same, repeated = np.column_stack([c, n - c]), (n > 1)[:, None]
    others, weight = np.maximum(n - 1, 1)[:, None], each[:, None] * same[:, ::-1] * repeated
    mean, square = (_ratio((weight * (same / others) ** p).sum(0), weight.sum(0)) for p in (1, 2))
    stuck = _ratio((same - 1) / others - mean, 1 - mean)
    return stuck * repeated, _ratio(square - mean**2, (1 - mean) ** 2) * repeated


def _ratio(part: Floats, whole: Floats) -> Floats:
    """0 where the whole is."""
    return np.asarray(part / np.where(whole > 1e-15 * np.abs(part), whole, np.inf))
