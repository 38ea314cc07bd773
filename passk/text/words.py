"""The product's wording for numbers, metrics, scopes and names."""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING

from passk.text.masking import masked
from passk.text.message import join

if TYPE_CHECKING:
    from passk.stats.counts import Basis, Scope

BASIS: "dict[Basis, str]" = {"measured": "measured", "model": "model-based"}
SCOPE: "dict[Scope, str]" = {"population": "tasks like these", "suite": "these exact tasks"}
ASSUMPTIONS = (
    "The numbers assume that trials are independent. Unless families, weights, labels or error "
    "rates are given, they also assume that tasks are independent, that they are like the real "
    "traffic, and that the grader is right."
)
_TINY = 1e-5


def flag(basis: "Basis") -> str:
    """The model-based label where it ends a list, as in "24% (16% to 35%, model-based)"."""
    return ", model-based" if basis == "model" else ""


def tag(*bases: "Basis | None") -> str:
    """The model-based label in brackets of its own, if any of the figures needs it."""
    return " (model-based)" if "model" in bases else ""


def joined(*sentences: str | None) -> str:
    """One paragraph of the sentences that are not empty."""
    return join(" ", filter(None, sentences))


def scope_line(scope: "Scope") -> str:
    return f"Ranges are 95% intervals for {SCOPE[scope]}."


def percent(value: float | None, *, whole: bool = False) -> str:
    """A probability. A small one never rounds to 0%, nor a large one to 100%."""
    if value is None or math.isnan(value):
        return "unknown"
    edge = round(min(value, 1 - value), 12)
    if value <= 0 or value >= 1:
        return f"{value:.0%}"
    if edge < _TINY:
        return "<0.001%" if value < 0.5 else ">99.999%"
    if whole:
        decimals = max(0, math.ceil(-math.log10(edge * 100)))
    else:
        decimals = 1 if edge >= 0.01 else 2 if edge >= 0.0001 else 3
    return f"{_rounded(value * 100, decimals)}%"


def _rounded(number: float, decimals: int) -> Decimal:
    """Halves round up, whichever way the last bits of a float happened to fall."""
    return Decimal(f"{number:.9f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)


def exact_percent(value: float) -> str:
    """A given figure, such as a target. It keeps up to four digits of its way to 0% or 100%."""
    edge = min(abs(value), abs(1 - value)) * 100
    decimals = 3 - math.floor(math.log10(edge)) if edge > 1e-9 else 0
    return f"{round(value * 100, decimals):.12g}%"


def points(value: float | None, *, signed: bool = True, whole: bool = False) -> str:
    """A difference of probabilities, in percentage points. One that is not 0 never rounds to 0."""
    if value is None or math.isnan(value):
        return "unknown"
    if abs(value) < 1e-12:
        return "0"
    number = abs(value) * 100
    decimals = 0 if whole and number >= 1 else 1
    size = f"{number:.1g}" if number < 0.1 else str(_rounded(number, decimals))
    return f"{'+' if value > 0 else '-'}{size}" if signed else size


def in_points(number: str) -> str:
    """A number from `points`, with its unit."""
    return f"{number} point" if number.lstrip("+-") == "1" else f"{number} points"


def margin(ratio: float | None) -> str:
    """A half-width as a share of the estimate."""
    if ratio is None or not math.isfinite(ratio):
        return "undefined"
    return "over ±1,000%" if ratio > 10 else f"±{ratio:.{0 if ratio >= 0.1 else 1}%}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def every(number: int, noun: str) -> str:
    """All of two or more, as in "both attempts" or "all 4 attempts"."""
    return f"both {noun}" if number == 2 else f"all {number:,} {noun}"


def tally(*parts: tuple[int, str]) -> str:
    """Join the counts that are not 0, as in "3 passed and 1 failed"."""
    return listed(f"{number:,} {words}" for number, words in parts if number)


def count_range(least: int, most: int) -> str:
    return f"{least:,} to {most:,}" if most > least else f"{least:,}"


def times(number: int) -> str:
    return "once" if number == 1 else f"{number:,} times"


def listed(items: Iterable[str], most: int = 4, last: str = "and") -> str:
    """Join the distinct items as in "a, b and 7 more"."""
    names = list(dict.fromkeys(items))
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return join(f" {last} ", filter(None, [join(", ", names[:-1]), *names[-1:]]))


def quoted(value: object) -> str:
    """A value from a file, short enough for a message and with control characters spelled out."""
    text = masked(str(value)[:1000])
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
