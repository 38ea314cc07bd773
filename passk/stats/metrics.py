"""The metrics. Each is the chance that enough of k attempts at a task pass."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from passk.stats.arrays import Floats, Ints
from passk.stats.estimators import log_all_pass


class _Mirrorable(Protocol):
    def mirrored(self) -> Self: ...


_Oriented = TypeVar("_Oriented", bound=_Mirrorable)


class Metric(ABC):
    """A new metric gives its key, wording, direction and `needed`; the rest follows from those."""

    learns: ClassVar[bool] = False
    """Whether it is corrected by reference labels, and so only for a whole run."""

    @property
    @abstractmethod
    def key(self) -> str:
        """Its name in JSON and in options."""

    @property
    @abstractmethod
    def rises(self) -> bool:
        """Whether it rises with k, or else falls."""

    @abstractmethod
    def symbol(self, k: int | str = "k") -> str:
        """Its short name, such as pass^4."""

    @abstractmethod
    def meaning(self, k: int | str = "k") -> str:
        """What it is the chance of, such as "all 4 succeed"."""

    @abstractmethod
    def needed(self, k: Ints) -> Ints:
        """How many of the k attempts must pass."""

    @property
    def streak(self) -> "Streak | None":
        """Itself, if it has forecasts, closed forms and stopping rules, as a streak does."""
        return None

    @property
    def as_graded(self) -> "Metric":
        """The metric with no correction for the grader."""
        return self

    @property
    def corrects(self) -> bool:
        return self.as_graded is not self

    @property
    def last_k(self) -> int:
        """The largest k at which it can be computed."""
        return sys.maxsize

    def name(self, k: int | str = "k") -> str:
        return f"{self.symbol(k)} ({'one attempt succeeds' if k == 1 else self.meaning(k)})"

    def defined_at(self, k: int) -> bool:
        return bool(self.needed(np.asarray(k)) <= k)

    def chance(self, rate: ArrayLike, k: ArrayLike) -> Floats:
        """Its true value on a task with this pass rate. The arguments broadcast."""
        k = np.asarray(k)
        needed = self.needed(k)
        return np.where(needed <= k, betainc(needed, np.maximum(k - needed + 1, 1), rate), 0.0)

    def estimate(self, n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Floats:
        """Its unbiased estimate from c passes in a fixed n trials; NaN where k > n.

        This is the share of all sets of k of the n trials in which enough pass.
        """
        from scipy.stats import hypergeom  # Slow to import, and the usual metrics do without it.

        return np.asarray(hypergeom.sf(self.needed(np.asarray(k)) - 1, n, c, k))

    def limits(self, least: ArrayLike, most: ArrayLike, k: Ints) -> tuple[Floats, Floats]:
        """The lowest and highest estimate from k trials, of which `least` to `most` pass."""
        needed = self.needed(k)
        return np.where(needed <= np.asarray(least), 1.0, 0.0), np.where(
            needed <= np.asarray(most), 1.0, 0.0
        )


class Streak(Metric):
    """A metric that depends only on whether all k attempts have the same outcome."""

    of_passes: ClassVar[bool]

    @property
    def rises(self) -> bool:
        return not self.of_passes

    @property
    def streak(self) -> Self:
        return self

    def orient(self, value: _Oriented) -> _Oriented:
        """Turn counts, a population or a band so that this metric is pass^k, or back again."""
        return value if self.of_passes else value.mirrored()


@dataclass(frozen=True)
class _AllPass(Streak):
    key = "pass_hat_k"
    of_passes = True

    def symbol(self, k: int | str = "k") -> str:
        return f"pass^{k}"

    def meaning(self, k: int | str = "k") -> str:
        return f"all {_grouped(k)} succeed"

    def needed(self, k: Ints) -> Ints:
        return k

    def estimate(self, n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Floats:
        return np.exp(log_all_pass(n, c, k))


@dataclass(frozen=True)
class _AnyPass(Streak):
    key = "pass_at_k"
    of_passes = False

    def symbol(self, k: int | str = "k") -> str:
        return f"pass@{k}"

    def meaning(self, k: int | str = "k") -> str:
        return f"at least one of {_grouped(k)} succeeds"

    def needed(self, k: Ints) -> Ints:
        return np.ones_like(k)

    def estimate(self, n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Floats:
        return 0.0 - np.expm1(log_all_pass(n, np.subtract(n, c), k))


@dataclass(frozen=True)
class AtLeast(Metric):
    """The chance that at least m of k attempts pass. Papers call it G-Pass@k."""

    m: int
    key = "at_least"
    rises = True

    def symbol(self, k: int | str = "k") -> str:
        return f"at least {self.m:,} of {_grouped(k)}"

    def meaning(self, k: int | str = "k") -> str:
        return f"{self.symbol(k)} succeed"

    def name(self, k: int | str = "k") -> str:
        return f"the chance that {self.meaning(k)}"

    def needed(self, k: Ints) -> Ints:
        return np.full_like(k, self.m)


PASS_HAT_K: Streak = _AllPass()
PASS_AT_K: Streak = _AnyPass()
METRICS = PASS_HAT_K, PASS_AT_K
"""The two that every result shows."""


def _grouped(k: int | str) -> str:
    return k if isinstance(k, str) else f"{k:,}"
