"""Finds names that were typed in several ways."""

import re
import unicodedata
from collections.abc import Mapping

from passk.model.grouping import group_by

_MARKUP = re.compile(r"\x1b\[[\d;]*m|^\*\*|\*\*$|</?(?:b|i|em|strong)>|&nbsp;")


def plain_spelling(name: str) -> str:
    """Return a name in lower case, with no extra spaces, last full stop, bold or colour codes."""
    text = unicodedata.normalize("NFKC", _MARKUP.sub("", name))
    return " ".join(text.casefold().split()).rstrip(". ")


def same_names(trials_by_name: Mapping[str, int]) -> dict[str, str]:
    """Map each name that differs from a commoner one only in case, spacing or a last full stop.

    Example:
        >>> same_names({"ALPHA": 1, "alpha": 3, "beta": 4})
        {'ALPHA': 'alpha'}
    """
    return {name: usual for usual, *rest in _groups(trials_by_name) for name in rest}


def same_tasks(trials_by_task: Mapping[str, int]) -> dict[str, str]:
    """Do as `same_names` for one run's tasks, except where each spelling is a whole task.

    Ids such as `a` and `A` can be two tasks. They are taken for one only if together they have
    no more trials than some other task has.
    """
    groups = _groups(trials_by_task)
    alike = {name for group in groups for name in group}
    most = max((n for name, n in trials_by_task.items() if name not in alike), default=0)
    slips = (group for group in groups if sum(trials_by_task[name] for name in group) <= most)
    return {name: usual for usual, *rest in slips for name in rest}


def _groups(trials: Mapping[str, int]) -> list[list[str]]:
    """Return each set of two or more spellings, the commonest first."""
    groups = group_by(trials, plain_spelling)
    return [sorted(g, key=lambda name: (-trials[name], name)) for g in groups.values() if g[1:]]
