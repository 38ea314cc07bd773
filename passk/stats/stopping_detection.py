"""Tells from a run's counts whether its outcomes decided how many trials each task got.

Loading calls this for every run, so SciPy is imported only once a rule seems to fit.
"""

from math import inf, lgamma, log

import numpy as np

from passk.stats.arrays import Bools, Floats, Ints, distinct_rows
from passk.stats.stopping import FIXED_N, UNKNOWN_ORDER, StoppingRule

_FEWEST_EARLY_STOPS = 3
_NEARLY_ALL, _MOST = 0.9, 0.6
_STRAYS = 0.02
"""The share of tasks that may have run past the rule, as when one was rerun by hand."""
_BY_CHANCE = 0.001
_NEGLIGIBLE_BIAS = 0.01
_SIZES_TESTED = 30
_FAR = 3.0
"""In standard deviations."""
_FAR_IF_CLEAN = 1.5
"""Weaker evidence will do where the tasks that went on are exactly those of one kind."""
_EXACTLY_BY_CHANCE = 0.0001
_MISSING_STOPS = 0.2
"""For each task that ended early, how many longer ones should have begun as it did."""


def recognise(n: Ints, c: Ints, first_passes: Ints | None = None) -> StoppingRule:
    """The rule behind these per-task counts. An unfinished or merely uneven run gives `FIXED_N`.

    `first_passes` are the passes among each task's first min(n) trials, if their order is known.
    """
    if not len(n):
        return FIXED_N
    if rule := _stop_at_count(n, c):
        return rule
    if rule := _stop_at_count(n, c, partly=True):
        # The other tasks may be unfinished, or follow a rule of their own. First trials suit both.
        return rule if first_passes is None else StoppingRule(irregular="first trials")
    if not _outcomes_follow_n(n, c):
        return FIXED_N
    if first_passes is None:
        return UNKNOWN_ORDER if _only_some_went_on(n, c, None) else FIXED_N
    far = _FAR_IF_CLEAN if _only_some_went_on(n, c, first_passes) else _FAR
    selected = _first_trials_differ(n, c, first_passes, far) or _split_at_mark(n, c, first_passes)
    return StoppingRule(irregular="first trials") if selected else FIXED_N


def without_errors(rule: StoppingRule, graded: Ints, c: Ints, errors: Ints) -> StoppingRule:
    """The rule behind the graded trials alone, given the `rule` that all the trials followed."""
    if not errors.any():
        return rule
    # A harness that runs errored trials again applies its rule, or its fixed n, to the others.
    n = graded[graded > 0]
    if len(n) and (own := _stop_at_count(n, c[graded > 0])):
        return own
    if rule.irregular and np.mean(graded != np.median(graded)) <= _STRAYS:
        return FIXED_N
    # Where errors helped to stop a task, the counts do not show whether a failure came last.
    failures = graded - c
    doubtful = (failures < rule.failures) & (failures + errors >= rule.failures)
    bias = doubtful * failures / rule.failures * c / np.maximum(graded * (graded - 1), 1)
    return UNKNOWN_ORDER if rule.irregular or bias.mean() > _NEGLIGIBLE_BIAS else rule


def needs_order(n: Ints, c: Ints) -> bool:
    """Whether `recognise` needs `first_passes`, which take another scan of the trials."""
    if _stop_at_count(n, c):
        return False
    return _outcomes_follow_n(n, c) or bool(_stop_at_count(n, c, partly=True))


def _stop_at_count(n: Ints, c: Ints, *, partly: bool = False) -> StoppingRule:
    """The simplest rule that no task ran past, and that explains why the early ones ended."""
    early = n < n.max()
    if early.sum() < _FEWEST_EARLY_STOPS:
        return FIXED_N
    passes, failures = (int(np.quantile(x, 1 - _STRAYS, method="higher")) for x in (c, n - c))
    # A count that only tasks at the cap reached shows no rule.
    limits = [
        limit if 0 < limit == x[early].max(initial=0, where=x[early] <= limit) else inf
        for limit, x in ((passes, c), (failures, n - c))
    ]
    rules = (
        StoppingRule(limits[0]),
        StoppingRule(inf, limits[1]),
        StoppingRule(limits[0], limits[1]),
    )
    explained = [_on_boundary(rule, n[early], c[early]).mean() for rule in rules]
    rule = rules[int(np.argmax(explained))]
    # A partial fit is evidence only of a limit well under the cap, reached after varying numbers
    # of trials. Two fixed sizes, given out by difficulty, can look like a partial fit otherwise.
    roomy = n.max() >= max(2 * min(rule.passes, rule.failures) - 1, 3)
    telling = roomy and np.ptp(n[early]) > 0
    enough = _MOST if partly and telling else _NEARLY_ALL
    fits = max(explained) >= enough and _chance_of_fit(rule, n, c) < _BY_CHANCE
    return rule if fits else FIXED_N


def _on_boundary(rule: StoppingRule, n: Ints, c: Ints) -> Bools:
    return np.asarray((c == rule.passes) != (n - c == rule.failures))


def _chance_of_fit(rule: StoppingRule, n: Ints, c: Ints) -> float:
    """How often would so many early tasks end on the rule's boundary, if cut short at random?

    The longer tasks stand in for them, each thinned to the early task's n.
    """
    from scipy.stats import binom, hypergeom

    rows, index = distinct_rows(np.column_stack([n, c]))
    tasks, landed = np.bincount(index), _on_boundary(rule, n, c)
    sizes = np.unique(n)[:-1][:_SIZES_TESTED]
    expected = 0.0
    for size in sizes:
        longer = rows[:, 0] > size
        ends = [end for end in (rule.passes, size - rule.failures) if 0 <= end <= size]
        chances = hypergeom.pmf(np.array(ends)[:, None], *rows[longer].T, size).sum(axis=0)
        chance = (tasks[longer] @ chances + 0.5) / (tasks[longer].sum() + 1)
        expected += min(chance, 1) * (n == size).sum()
    tested = n <= sizes[-1]
    return float(binom.sf(landed[tested].sum() - 1, tested.sum(), expected / tested.sum()))


def _outcomes_follow_n(n: Ints, c: Ints) -> bool:
    """Do the tasks with the fewest trials have other outcomes than the rest, beyond chance?"""
    short = n == n.min()
    if min(short.sum(), (~short).sum()) < _FEWEST_EARLY_STOPS:
        return False
    features = _expected_features(n, c, int(n.min()))
    gap = features[short].mean(axis=0) - features[~short].mean(axis=0)
    pooled = features.mean(axis=0)
    variance = np.r_[features[:, 0].var(), pooled[1:] * (1 - pooled[1:])].clip(1e-12)
    return bool((gap**2 > _FAR**2 * variance * (1 / short.sum() + 1 / (~short).sum())).any())


def _only_some_went_on(n: Ints, c: Ints, first_passes: Ints | None) -> bool:
    """Were only tasks with a failure, only those with a pass, or only mixed ones run further?"""
    first, short = n.min(), n == n.min()
    ended_on = np.unique(c[short])
    if not np.isin(ended_on, (0, first)).all():
        return False
    if first_passes is None:  # Only a task with one outcome throughout shows how it began.
        first_passes = np.where(c == n, first, np.where(c == 0, 0, -1))
    return bool(np.isin(first_passes[~short], ended_on).mean() <= _STRAYS)


def _split_at_mark(n: Ints, c: Ints, first_passes: Ints) -> bool:
    """Did exactly the tasks with the best first trials, or the worst, end there, beyond chance?

    This shows a rule that stops too few tasks to change the others' first trials by much.
    """
    short = n == n.min()
    ended, went_on = first_passes[short], first_passes[~short]
    best = ended.min() > went_on.max()
    log_splits = lgamma(len(n) + 1) - lgamma(len(ended) + 1) - lgamma(len(went_on) + 1)
    if not (best or ended.max() < went_on.min()) or -log_splits > log(_EXACTLY_BY_CHANCE):
        return False
    from scipy.stats import hypergeom

    # Difficulty alone can split tasks so, if the longer ones could hardly have begun like the rest.
    starts = hypergeom(n[~short], c[~short], n.min())
    missing = starts.sf(ended.min() - 1) if best else starts.cdf(ended.max())
    return bool(missing.sum() >= _MISSING_STOPS * len(ended))


def _first_trials_differ(n: Ints, c: Ints, first_passes: Ints, far: float) -> bool:
    """Are the longer tasks' first trials unlike their later ones? Hard tasks alone cannot do it."""
    first, longer = int(n.min()), n > n.min()
    n, c, first_passes = n[longer], c[longer], first_passes[longer]
    expected = _expected_features(n, c, first)
    seen = _expected_features(np.full_like(n, first), first_passes, first)
    variance = np.maximum(expected * (1 - expected), 0)
    variance[:, 0] *= (n - first) / (n - 1) / first
    excess = (seen - expected).sum(axis=0)
    return bool((excess**2 > far**2 * variance.sum(axis=0) + 1e-9).any())


def _expected_features(n: Ints, c: Ints, first: int) -> Floats:
    """Of `first` trials drawn from each task: the pass rate, and the chances that all pass, that
    none does, and that they all agree.
    """
    rows, index = distinct_rows(np.column_stack([n, c]))
    streaks = [np.zeros(len(rows))] * 2
    if first <= _SIZES_TESTED:
        drawn = np.arange(first)
        streaks = [
            (np.maximum(events[:, None] - drawn, 0) / (rows[:, :1] - drawn)).prod(axis=1)
            for events in (rows[:, 1], rows[:, 0] - rows[:, 1])
        ]
    return np.column_stack([rows[:, 1] / rows[:, 0], *streaks, sum(streaks)])[index]
