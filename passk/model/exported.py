"""The columns in which a table of counts carries what the estimates need beside the counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from passk.model.run import DOUBTS, LABELS, Run, Texts
from passk.model.task_versions import task_versions
from passk.stats.stopping import FIXED_N, UNKNOWN_ORDER, StoppingRule

APPLIED_WEIGHT = "applied_weight"
APPLIED_SHARES = "applied_shares"
"""The shares that are in the applied weights, so that they can be applied anew to other tasks."""
OTHER_COST = "mean_other_cost"
"""A saved task's mean cost per trial, apart from the agent's."""
SINGLE_FAMILY = "single_family"
"""Marks a run whose tasks are all one family. Otherwise a constant `family` column is ignored."""
STOPPING_COLUMNS = ("stopping_rule", "first_n", "first_passes")
_FIELD_COLUMNS = (*STOPPING_COLUMNS, "unstarted_tasks", "disagreeing_sources")
BATCH_OUTCOMES = "batch_outcomes"
"""A letter for each batch, where they differ enough to widen an interval."""
BATCH_LETTERS = ".PpfF"
"""Indexed by a cell of `Run.batches`, so small letters are the trials of stray batches."""
GAP_COLUMNS = (*DOUBTS, "planned_n", BATCH_OUTCOMES)
"""What a gate needs to tell whether a run is whole. Pooling reads these from each part."""
EXPORTED = (APPLIED_WEIGHT, APPLIED_SHARES, SINGLE_FAMILY, *_FIELD_COLUMNS, *GAP_COLUMNS, *LABELS)
_IRREGULAR = {
    "first trials": StoppingRule(irregular="first trials"),
    "unknown order": UNKNOWN_ORDER,
}


def exported_columns(run: Run) -> dict[str, Sequence[Any]]:
    """Return the columns that a run needs, each with a value for every task."""
    one_family = run.families is not None and len(set(run.families)) == 1
    whole = {
        "stopping_rule": _rule_text(run.stopping) if run.kept.any() else "",
        "unstarted_tasks": run.unstarted_tasks,
        "planned_n": run.planned_n if (run.n < run.planned_n).any() else 0,
        "disagreeing_sources": "; ".join(run.disagreeing_sources),
        APPLIED_SHARES: "; ".join(map(str, run.weighting.shares if run.weighting else ())),
        SINGLE_FAMILY: "marked" if one_family else "",
    }
    per_task = {
        APPLIED_WEIGHT: run.weights,
        "family": run.families,
        "first_n": run.first_n,
        "first_passes": run.first_passes,
        **run.doubts,
        BATCH_OUTCOMES: _batch_texts(run),
        **run.labels,
        **task_versions(run),
    }
    return {name: values.tolist() for name, values in per_task.items() if values is not None} | {
        name: [value] * len(run.n) for name, value in whole.items() if value
    }


def from_exported_columns(run: Run) -> Run:
    """Move what `exported_columns` wrote from a run's task columns into its fields.

    Weights and families stay, since they are read as any such column is.
    """
    pooled = (*GAP_COLUMNS, *LABELS)
    columns = {name: own for name, own in run.task_columns.items() if name not in pooled}
    rules, sizes, passes, unstarted, sources = (columns.pop(name, [""]) for name in _FIELD_COLUMNS)
    run = replace(
        run,
        task_columns=columns,
        unstarted_tasks=max(
            run.unstarted_tasks, *(int(n) if n.isdecimal() else 0 for n in unstarted)
        ),
        disagreeing_sources=run.disagreeing_sources
        or tuple(filter(None, max(sources).split("; "))),
    )
    if len(run.files) > 1:
        return run  # A rule says nothing about the sum of two runs that each followed it.
    if all(re.fullmatch(r"\d{1,9}", text) for text in (*sizes, *passes)):
        first_n = np.minimum(np.array(sizes, np.int64), run.tried)
        run = replace(
            run, first_n=first_n, first_passes=np.minimum(np.array(passes, np.int64), first_n)
        )
    return replace(run, inherited_stopping=_rule(min(rules)))


def _batch_texts(run: Run) -> Texts | None:
    if run.batches is None or not (run.kept.any() and run.counts.batches):
        return None
    letters = np.array(list(BATCH_LETTERS))[np.ascontiguousarray(run.batches)]
    return letters.view(f"U{letters.shape[1]}")[:, 0].astype(object)


def _rule_text(rule: StoppingRule) -> str:
    limits = {"passes": rule.passes, "failures": rule.failures}
    regular = " or ".join(f"{n:.0f} {what}" for what, n in limits.items() if n < inf)
    return next((text for text, same in _IRREGULAR.items() if rule == same), regular)


def _rule(text: str) -> StoppingRule | None:
    limits = {what: int(n) for n, what in re.findall(r"([1-9]\d*) (passes|failures)", text)}
    rule = StoppingRule(limits.get("passes", inf), limits.get("failures", inf))
    return _IRREGULAR.get(text, None if rule == FIXED_N else rule)
