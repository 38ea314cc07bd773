"""Did the outcomes decide how many trials ran? An event is a success, or else a failure."""

from passk.stats.counts import Ints

_FEWEST_EARLY_STOPS = 4
_BEYOND_CHANCE = 0.001


def stops_at_first(events: Ints, n: Ints) -> bool:
    """No task has the event twice, and nearly every task that ended early has it once."""
    early = (n > 0) & (n < n.max())
    if early.sum() < _FEWEST_EARLY_STOPS:
        return False
    return bool((events > 1).mean() <= 0.02 and (events[early] == 1).mean() >= 0.9)


def reruns_after(events: Ints, n: Ints) -> bool:
    """The tasks with the fewest trials never had the event, as the others' rates cannot explain."""
    events, n = events[n > 0], n[n > 0]
    short = n == n.min()
    if min(short.sum(), (~short).sum()) < _FEWEST_EARLY_STOPS or events[short].any():
        return False
    spared = (1 - events[~short] / n[~short]) ** n.min()
    chance = (spared.sum() + 1) / (len(spared) + 1)
    return bool((events[~short] > 0).mean() >= 0.9 and chance ** short.sum() < _BEYOND_CHANCE)
