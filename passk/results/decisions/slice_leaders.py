"""Does the best model change from one kind of task to another?"""

from collections import Counter
from dataclasses import dataclass, field
from math import comb

import numpy as np

from passk.model.errors import PasskError
from passk.model.run import Texts
from passk.results.conditions import slice_remark
from passk.results.decisions.differences import difference_at
from passk.results.decisions.lineup import Lineup, ranks
from passk.results.estimate import Estimate, estimates
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.compare.permutation import LEVEL
from passk.stats.counts import Scope
from passk.stats.metrics import Metric
from passk.text.blocks import Block, Record, Table
from passk.text.words import listed

MOST_SLICES = 30
_FEW_SLICES, _TASKS_PER_SLICE = 12, 5


@dataclass(frozen=True)
class SliceLeader:
    name: str
    tasks: int
    leaders: tuple[str, ...]
    """Several if they tie, and none if no model has enough trials."""
    estimate: Estimate
    overall_leader: Estimate
    """The figure, on this slice, of the model that leads over all tasks."""
    beats_overall_leader: bool
    """Whether the slice's leader is better than that model here by more than chance."""


@dataclass(frozen=True, kw_only=True)
class SliceLeaders(Result):
    column: str
    k: int
    overall_leader: str
    slices: tuple[SliceLeader, ...]
    """The largest first."""
    ranked_by: Metric = field(metadata=NOT_IN_JSON)
    remark: str | None = None
    """How the shares of use apply within the slices."""

    @property
    def answer(self) -> str:
        lost = [
            one for one in self.slices if one.leaders and self.overall_leader not in one.leaders
        ]
        if not lost:
            return f"By {self.column}, no model is ahead of {self.overall_leader} on any slice."
        places: dict[str, list[str]] = {}
        for one in lost:
            places.setdefault(listed(one.leaders, 2), []).append(one.name)
        leads = [f"{leader} on {listed(names)}" for leader, names in places.items()]
        others = "; ".join(leads[:3]) + ("; others elsewhere" if leads[3:] else "")
        shown = [one.name for one in lost if one.beats_overall_leader]
        doubt = f"On {listed(shown)}, that is beyond chance" if shown else "Chance could explain it"
        start = f"The leader changes by {self.column}: {self.overall_leader} leads overall"
        return f"{start}, but {others}. {doubt}."

    def table(self) -> Table:
        symbol = self.ranked_by.symbol(self.k)
        return Table(
            [self.column, "Tasks", "Leader", f"Its {symbol}", f"Overall leader's {symbol}"],
            [
                [
                    one.name,
                    f"{one.tasks:,}",
                    listed(one.leaders, 3),
                    one.estimate.cell(),
                    one.overall_leader.cell() + (", worse" if one.beats_overall_leader else ""),
                ]
                for one in self.slices
            ],
        )

    def blocks(self) -> list[Block]:
        return [self.answer, self.table(), *filter(None, [self.remark])]

    def records(self) -> list[Record]:
        return [
            {
                "slice": one.name,
                "tasks": one.tasks,
                "leaders": "; ".join(one.leaders),
                **one.estimate.record("leader"),
                **one.overall_leader.record("overall_leader"),
                "beats_overall_leader": one.beats_overall_leader,
                "basis": one.estimate.basis,
            }
            for one in self.slices
        ]


def slice_columns(lineup: Lineup) -> dict[str, Texts]:
    """The per-task columns that all models agree on, with the shared tasks' values."""
    columns: dict[str, list[Texts]] = {}
    for run, rows in zip(lineup.runs, lineup.rows, strict=True):
        for name, values in run.attributes.items():
            columns.setdefault(name, []).append(values[rows])
    return {
        name: first
        for name, (first, *rest) in columns.items()
        if all(np.array_equal(first, other) for other in rest)
    }


def coarse_columns(lineup: Lineup) -> tuple[str, ...]:
    """The columns that split the tasks into a few slices of some size."""
    most = min(_FEW_SLICES, lineup.shared_tasks // _TASKS_PER_SLICE)
    columns = slice_columns(lineup).items()
    return tuple(name for name, values in columns if 1 < len(set(values)) <= most)


def slice_leaders(
    lineup: Lineup, column: str, k: int, metric: Metric, scope: Scope
) -> SliceLeaders:
    """The leader on each of the column's largest slices, set against the overall leader."""
    columns = slice_columns(lineup)
    if column not in columns:
        have = listed((f'"{name}"' for name in columns), 8) or "none"
        raise PasskError(f'The models share no per-task column "{column}". They share {have}.')
    values, weight = columns[column], lineup.samples[0].weight
    sizes = Counter((values if weight is None else values[weight > 0]).tolist())
    names = [name for name, _ in sizes.most_common(MOST_SLICES)]
    level = LEVEL / (comb(len(lineup.runs), 2) * len(names))

    def leading(tasks: Lineup) -> tuple[list[int], list[Estimate]]:
        found = [estimates(sample, [k], metric, scope)[0] for sample in tasks.samples]
        return [i for i, place in enumerate(ranks(found)) if place == 1], found

    overall = next(iter(leading(lineup)[0]), 0)
    slices = []
    for name in names:
        tasks = lineup.subset(values == name)
        leaders, found = leading(tasks)
        first = overall if overall in leaders or not leaders else leaders[0]
        beaten = False
        if first != overall:
            lead = difference_at(tasks.pairing(overall, first), k, metric, scope, level=level)
            beaten = lead.verdict == "better"
        slices.append(
            SliceLeader(
                name=name or "(empty)",
                tasks=tasks.shared_tasks,
                leaders=tuple(lineup.runs[i].model for i in leaders),
                estimate=found[first],
                overall_leader=found[overall],
                beats_overall_leader=beaten,
            )
        )
    return SliceLeaders(
        column=column,
        k=k,
        overall_leader=lineup.runs[overall].model,
        slices=tuple(slices),
        ranked_by=metric,
        remark=slice_remark(
            lineup.runs[0], {name or "(empty)": lineup.rows[0][values == name] for name in names}
        ),
    )
