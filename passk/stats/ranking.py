"""Can a run be told apart from the best of many?"""

from math import comb

from scipy.special import ndtr

from passk.stats.counts import Metric
from passk.stats.difference import difference, z_score
from passk.stats.pairs import Pairs
from passk.stats.permutation import LEVEL


def trails(pairs: Pairs, k: int, metric: Metric, *, runs: int) -> bool:
    """Is the candidate worse than the baseline, allowing for every pair among `runs` runs?

    The best run is picked after looking, so Bonferroni's correction counts all pairs. It is
    applied to the sign-flip test's normal limit, which errs on the safe side so far out.
    """
    if k <= pairs.min_n and 2 * ndtr(z_score(pairs, k, metric)) > LEVEL / comb(runs, 2):
        return False
    return bool(difference(pairs, k)[metric].sign[0] < 0)
