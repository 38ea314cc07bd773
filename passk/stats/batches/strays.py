"""Finds the repeats of a whole suite that are far out of line with the others, as in an outage."""

import numpy as np

from passk.stats.arrays import Bools, Ints

FALSE_ALARMS = 0.001
FAR = 0.1
"""How far a batch's pass rate must lie from the others', unless that is over half of their rate."""
_FEWEST_TASKS = 3


def stray_batches(passed: Bools, failed: Bools) -> Bools:
    """Mark the batches to distrust. The arrays have a row for each batch, and a column per task.

    The batch that is furthest out is set aside until the rest agree. If it lies above them, or if
    that takes half of the batches, nothing shows which are right, and all are marked.
    """
    graded = (passed | failed).sum(axis=1) > 0
    kept = graded.copy()
    if sorted_by_outcome(passed, failed):
        return np.zeros(len(kept), bool)
    while furthest := _furthest_out(passed[kept], failed[kept]):
        place, above = furthest
        kept[np.flatnonzero(kept)[place]] = False
        if above or 2 * kept.sum() <= graded.sum():
            return np.asarray(graded)
    return np.asarray(graded & ~kept)


def skipped_trials(tried: Bools) -> Ints:
    """For each task, the batches that most tasks have, and that it lacks below its last one."""
    holders = tried.sum(axis=1)
    common = tried[(2 * holders > tried.shape[1]) & (holders >= _FEWEST_TASKS)]
    later = np.logical_or.accumulate(common[::-1])[::-1]
    gaps = (later & ~common).sum(axis=0)
    return np.asarray(np.minimum(gaps, np.maximum(len(common) - tried.sum(axis=0), 0)))


def _furthest_out(passed: Bools, failed: Bools) -> tuple[int, bool] | None:
    """The batch that is furthest out of line, if any is, and whether it lies above the others.

    If batches are alike, a task's passes are as likely to lie in any of them. A batch's passes are
    then a sum of unlike coin flips, whose tails are within a binomial's (Hoeffding, 1956).
    """
    graded = passed | failed
    n, c = graded.sum(axis=0), passed.sum(axis=0)
    mixed, rate = (c > 0) & (c < n), c / np.maximum(n, 1)
    own, seen = graded[:, mixed], passed[:, mixed].sum(axis=1)
    flips, expected = own.sum(axis=1), np.array([rate[mixed][row].sum() for row in own])
    overlap = np.array([((n - 1) / np.maximum(n, 1))[row].sum() for row in graded])
    gap = (seen - expected) / np.maximum(overlap, 1e-9)
    far = np.abs(gap) >= min(FAR, rate.mean() / 2)
    if not (far & (flips > 0)).any():
        return None
    from scipy.special import bdtr  # Loading does without SciPy unless a batch is in doubt.

    chance = expected / np.maximum(flips, 1)
    tail = np.minimum(bdtr(seen, flips, chance), bdtr(flips - seen, flips, 1 - chance))
    out = far & (tail < FALSE_ALARMS / 2 / len(passed))
    place = int((np.abs(gap) * out).argmax())
    return (place, bool(gap[place] > 0)) if out.any() else None


def sorted_by_outcome(passed: Bools, failed: Bools) -> bool:
    """Rows written out from counts have each task's passes first, or last, and are no batches.

    The outage of a flawless agent is in that order too, but it leaves a batch with no pass, and
    begins at the same place in every task, give or take a trial.
    """
    mixed = passed.any(axis=0) & failed.any(axis=0)
    dead = (failed.any(axis=1) & ~passed.any(axis=1)).any()
    return not mixed.any() or any(
        not (first & np.logical_or.accumulate(then)).any()
        and (not dead or np.ptp(first[:, mixed].sum(axis=0)) > 1)
        for first, then in ((passed, failed), (failed, passed))
    )
