"""Which options each question takes. A command and the function of its name share a row."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from passk.model.settings import ASKING, Settings

_GRADER = ("scope", "false_pass", "false_fail", "pool_labels")
_SHARED = (*_GRADER, "at_least")
_SIDES = ("model", "baseline", "candidate", "change")
_RULES = (
    *("margin", "each_task", "must_pass", "must_pass_rate", "quarantine"),
    *("shared_only", "trials", "looks"),
)
_PRICES = ("prices", "checker_false_pass")
GOALS = ("budget", "precision", "target", "detect")

TAKES: dict[str, tuple[str, ...]] = {
    "summary": ("k", "model", "all_snapshots", *_SHARED),
    "users": ("repeats", "k", "target", "mix", "users", "model", "all_snapshots", *_SHARED),
    "safety": ("volume", "target", "model", *_SHARED),
    "heterogeneity": ("model", *_SHARED),
    "error_rules": ("k", *_SHARED),
    "tasks": ("k", "model", "task", "search", "kind", "cause", "limit", *_SHARED),
    "causes": ("k", "model", *_SHARED),
    "behaviours": ("k", "model", *_SHARED),
    "behaviour_changes": (*_SIDES, "k", *_SHARED),
    "slices": ("by", "k", "model", *_SHARED),
    "label": ("count", "model"),
    "suspects": ("limit",),
    "compare": (*_SIDES, "k", "at", "metric", *_SHARED),
    "changed_tasks": (*_SIDES, "k", *_SHARED),
    "cause_changes": (*_SIDES, "k", *_SHARED),
    "rank": ("k", "metric", "by", *_SHARED),
    "cost": ("k", *_PRICES, *_GRADER),
    "gate": (
        *("k", "floor", *_SIDES, "history", "accepted", *_RULES, "allow_inconclusive"),
        *("metric", *_SHARED),
    ),
    "report": (
        *("k", "use", "target", "volume", *_SIDES, "all_snapshots", *_RULES, *_PRICES),
        *("show_arguments", "metric", *_SHARED),
    ),
    "trend": ("k", "model", *_SHARED),
    "plan": (
        *("k", *GOALS, "stop_early", "new_tasks", "trial_cost", "task_cost", "beta", "tasks"),
        *("trials", "looks", "model", "metric", *_SHARED),
    ),
}
_PAIRS = [("baseline", "candidate"), ("change",)]
_ALTERNATIVES: dict[str, list[tuple[str, ...]]] = {
    "gate": [("floor",), ("history",), *_PAIRS],
    "plan": [(goal,) for goal in GOALS],
    **dict.fromkeys(
        ("compare", "changed_tasks", "cause_changes", "behaviour_changes", "report"), _PAIRS
    ),
}
"""Ways to put a question. One that is given by hand overrides the others in a file."""


def asked(question: str, settings: Settings, given: Mapping[str, Any]) -> Settings:
    """Lay the options that are given over the settings, less those of other questions."""
    given = {name: value for name, value in given.items() if value is not None}
    ways = _ALTERNATIVES.get(question, [])
    others = [name for way in ways if given.keys().isdisjoint(way) for name in way]
    if len(others) < sum(map(len, ways)):
        settings = settings.without(*others)
    settings = settings.without(*(name for name in ASKING if name not in TAKES[question]))
    return replace(settings.updated(**given), by_hand=settings.by_hand.union(given))
