"""Functions from a result to an Altair chart."""

from collections.abc import Callable
from typing import Any

import altair as alt

from passk.analysis.comparison import Comparison
from passk.analysis.plan import Plan
from passk.analysis.purchases import Purchase
from passk.analysis.ranking import Ranking
from passk.analysis.result import Result
from passk.analysis.slices import Slices
from passk.analysis.summary import RunSummary, Summary
from passk.analysis.task_changes import TaskChanges
from passk.analysis.users import UserRisk, Users
from passk.charts import comparison, curves, intervals, planning
from passk.charts.style import Chart
from passk.errors import PasskError

_CHARTS: dict[type[Result], Callable[[Any], Chart]] = {
    RunSummary: curves.run_curves,
    UserRisk: curves.user_risk,
    Comparison: comparison.panels,
    TaskChanges: comparison.task_rates,
    Ranking: intervals.ranking,
    Slices: intervals.slices,
    Plan: planning.precision,
    Purchase: planning.tradeoff,
}


def chart(result: Result) -> Chart:
    """The Altair chart of a result. Several runs give a panel each."""
    if isinstance(result, Summary | Users):
        return alt.vconcat(*(chart(run).properties(title=run.label) for run in result.runs))
    if type(result) not in _CHARTS:
        raise PasskError(f"A {type(result).__name__} result has no chart.")
    return _CHARTS[type(result)](result)
