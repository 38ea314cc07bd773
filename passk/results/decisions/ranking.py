"""Which of many models is best at the chosen k, and which cannot be told apart from it?"""

from dataclasses import dataclass, field
from math import comb
from typing import Literal

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.errors import PasskError
from passk.results.decisions.differences import difference_at
from passk.results.decisions.lineup import Lineup, ranks
from passk.results.decisions.slice_leaders import SliceLeaders, coarse_columns
from passk.results.estimate import Point, points_at
from passk.results.labelled import GraderRates, advice, grader_rates, helps_most
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.compare.permutation import LEVEL
from passk.stats.counts import Scope
from passk.stats.metrics import METRICS, PASS_HAT_K, Metric
from passk.text.blocks import Block, Record, Table
from passk.text.words import amount, count, listed, scope_line

Standing = Literal["best", "too close", "worse", "unknown"]


@dataclass(frozen=True)
class RankedModel:
    model: str
    standing: Standing
    """Models that tie for the lead are all best. Unknown means too few graded trials."""
    rank_pass_hat_k: int | None
    rank_pass_at_k: int | None
    point: Point
    cost_per_trial: float | None
    grader: GraderRates | None


@dataclass(frozen=True, kw_only=True)
class Ranking(Result):
    metric: str
    k: int
    scope: Scope
    shared_tasks: int
    unshared_tasks: int
    left_out: tuple[str, ...]
    """Models that ran too few of the tasks that most of the others ran."""
    split_pools: tuple[str, ...]
    """Models whose files disagree by more than chance. No verdict rests on them."""
    entries: tuple[RankedModel, ...]
    remarks: tuple[str, ...]
    """The weights, families and grader error that the standings rest on."""
    slice_columns: tuple[str, ...] = field(metadata=NOT_IN_JSON)
    """The per-task columns that split the shared tasks into a few slices."""
    by_slice: SliceLeaders | None = None
    ranked_by: Metric = field(metadata=NOT_IN_JSON)

    def models(self, standing: Standing) -> list[str]:
        return [entry.model for entry in self.entries if entry.standing == standing]

    @property
    def decided(self) -> bool:
        """Whether one model is shown to be better than every other."""
        return len(self.models("worse")) == len(self.entries) - 1 and not self.left_out

    @property
    def answer(self) -> str:
        best, close, unknown = (self.models(each) for each in ("best", "too close", "unknown"))
        name, value = self.ranked_by.name(self.k), self.entries[0].point[self.ranked_by].text()
        if not best:
            said = [f"No model has enough trials per task to be ranked on {name}."]
        elif len(best) == 1 and len(close) == len(self.entries) - 1:
            among = "the two" if len(close) == 1 else f"all {len(self.entries):,}"
            said = [f"Too close to call among {among}. On {name}, {best[0]} is ahead at {value}."]
        else:
            said = [f"On {name}, {listed(best)} {'tie' if len(best) > 1 else 'leads'} at {value}."]
            if close:
                said.append(f"{_few(close, 'other')} could be as good.")
            elif len(best) == 1 and not unknown:
                others = self.entries[1].model if len(self.entries) == 2 else "Every other model"
                said.append(f"{others} is worse{' among those ranked' if self.left_out else ''}.")
        if best and unknown:
            why = "Pooled files that disagree" if self.split_pools else "Too few graded trials"
            said.append(f"{why} leave {_few(unknown, 'model')} in doubt.")
        if self.left_out:
            said.append(f"{listed(self.left_out)} ran too few of these tasks to be ranked.")
        return " ".join(said)

    @property
    def coverage(self) -> str:
        said = f"The ranking is on {count(self.shared_tasks, 'shared task')}"
        if self.unshared_tasks:
            said += f", which leaves out {self.unshared_tasks:,} that not every model ran"
        return f"{said}."

    @property
    def method(self) -> str:
        said = [self.coverage, *self.remarks]
        if len(self.entries) > 2:
            said.append(
                f"Standings allow for all {comb(len(self.entries), 2):,} pairs of models, so a "
                "pair that differs when compared alone can be too close to call here."
            )
        return " ".join([*said, scope_line(self.scope)])

    def table(self) -> Table:
        metric, entries = self.ranked_by, self.entries
        columns: dict[str, list[str]] = {
            "Model": [entry.model for entry in entries],
            metric.name(self.k): [entry.point[metric].cell() for entry in entries],
            "As graded": [e.point.graded[metric].cell() if e.point.graded else "" for e in entries],
            "False passes": [e.grader.false_pass.text() if e.grader else "" for e in entries],
            "False failures": [e.grader.false_fail.text() if e.grader else "" for e in entries],
            f"Rank by pass^{self.k}": [str(entry.rank_pass_hat_k or "") for entry in entries],
            f"Rank by pass@{self.k}": [str(entry.rank_pass_at_k or "") for entry in entries],
            "Cost per trial": [
                amount(e.cost_per_trial) if e.cost_per_trial else "" for e in entries
            ],
            "Standing": [entry.standing for entry in entries],
        }
        return Table.of_columns(columns)

    def blocks(self) -> list[Block]:
        return [
            self.answer,
            self.table(),
            *(self.by_slice.blocks() if self.by_slice else ()),
            self.method,
        ]

    def records(self) -> list[Record]:
        return [
            {name: value for name, value in vars(entry).items() if name not in ("point", "grader")}
            | dict(entry.point.record())
            for entry in self.entries
        ]


def _few(models: list[str], noun: str) -> str:
    return listed(models) if len(models) <= 2 else count(len(models), noun)


def rank(
    lineup: Lineup, k: int, *, metric: Metric = PASS_HAT_K, analysis: Analysis = DEFAULT_ANALYSIS
) -> Ranking:
    """Rank the models on their shared tasks."""
    if len(lineup.runs) < 2:
        raise PasskError("A ranking needs two or more models.")
    points = [points_at(sample, [k], analysis)[0] for sample in lineup.samples]
    places = ranks([point[metric] for point in points])
    by_every, by_some = (ranks([point[each] for point in points]) for each in METRICS)
    leaders = [i for i, place in enumerate(places) if place == 1]
    # The leader is picked after looking, so Bonferroni's correction counts every pair.
    level = LEVEL / comb(len(points), 2)

    def standing(i: int) -> Standing:
        if i in leaders:
            return "best"
        doubtful = places[i] is None
        for leader in leaders:
            found = difference_at(lineup.pairing(leader, i), k, metric, analysis.scope, level=level)
            if found.verdict == "worse":
                return "worse"
            doubtful |= found.why_withheld is not None
        return "unknown" if doubtful else "too close"

    def cost(i: int) -> float | None:
        costs = lineup.logged_costs(i)
        return None if costs is None else float(np.average(costs, weights=lineup.samples[i].weight))

    more = helps_most([sample.counts for sample in lineup.samples], k, metric, analysis.scope)
    return Ranking(
        metric=metric.key,
        k=k,
        scope=analysis.scope,
        shared_tasks=lineup.shared_tasks,
        unshared_tasks=lineup.unshared_tasks,
        left_out=lineup.left_out,
        split_pools=tuple(run.model for run in lineup.runs if run.disagreeing_sources),
        entries=tuple(
            RankedModel(
                lineup.runs[i].model,
                standing(i),
                by_every[i],
                by_some[i],
                points[i],
                cost(i),
                grader_rates(lineup.samples[i].counts, analysis),
            )
            for i in sorted(range(len(points)), key=lambda i: places[i] or np.inf)
        ),
        remarks=(*lineup.remarks(analysis), *filter(None, [advice(more)])),
        slice_columns=coarse_columns(lineup),
        ranked_by=metric,
    )
