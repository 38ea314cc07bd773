"""The ranking of all models, and what they cost."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

import passk
from passk.ingest import Dataset
from passk.model.settings import AMOUNT, Price, Settings
from passk.render.charts import cost_charts, interval_charts
from passk.results.decisions.cost import MOST_TRIES
from passk.results.decisions.ranking import Ranking
from passk.results.selection import model_names, notes_for
from passk.text.blocks import Record
from passk.text.escape import markdown
from passk.text.words import flag
from passk.ui import controls, link, show, table_views, widgets
from passk.ui.caching import remembered
from passk.ui.view import View, about

_PRICES_SHOWN = 5
_STANDING = "Too close means that the data cannot tell it from the leader."


def show_ranking(view: View, data: Dataset, settings: Settings) -> None:
    if settings.metric == "pass_at_k" and settings.use == "customer":
        about(use="verify")

    def ranked(by: str | None = None) -> Ranking:
        return remembered(
            f"ranking {bool(by)}",
            (data.runs, settings, by),
            lambda: passk.rank(data, settings=settings, by=by or False),
        )

    full = ranked()
    result = replace(
        full,
        entries=tuple(replace(entry, model=view.short(entry.model)) for entry in full.entries),
        left_out=tuple(map(view.short, full.left_out)),
    )
    word = "Clear leader" if result.decided else "No clear leader"
    show.verdict(word, result.answer, tone="good" if result.decided else "unsure")
    show.say(result.coverage if result.unshared_tasks else None)
    leaders = [run for run in data.runs if run.model in (e.model for e in full.entries[:2])]
    show.cautions(notes_for(full.notes, *leaders))
    show.chart(
        interval_charts.ranking(result), result.answer, name="ranking", caption=result.method
    )
    if (
        result.slice_columns
        and (section := show.details("The leader by slice", key="leaders")).open
    ):
        with section:
            columns = result.slice_columns
            by = widgets.select("Slice by", columns, columns[0], key="leaders_by")
            if by_slice := ranked(by).by_slice:
                show.say(by_slice.answer)
                table_views.plain(by_slice.table(), name="leaders-by-slice", csv=by_slice.to_csv)
    if (section := show.details("The table", key="ranks")).open:
        with section:
            _ranking_table(result, full)
    show.method(result.method)


def _ranking_table(result: Ranking, full: Ranking) -> None:
    metric, k = result.ranked_by, result.k
    rows: list[Record] = [
        {
            "Model": entry.model,
            metric.symbol(k): entry.point[metric].value,
            "95% range": entry.point[metric].span(exact=True) + flag(entry.point[metric].basis),
            "As graded": entry.point.graded[metric].value if entry.point.graded else None,
            "False passes": entry.grader.false_pass.text() if entry.grader else None,
            "False failures": entry.grader.false_fail.text() if entry.grader else None,
            f"Rank by pass^{k}": entry.rank_pass_hat_k,
            f"Rank by pass@{k}": entry.rank_pass_at_k,
            "Cost per trial": entry.cost_per_trial,
            "Standing": entry.standing,
        }
        for entry in result.entries
    ]
    used = [heading for heading in rows[0] if any(row[heading] is not None for row in rows)]
    table_views.sortable(
        [{heading: row[heading] for heading in used} for row in rows],
        name="ranking",
        bars=[metric.symbol(k)],
        percents=["As graded"],
        help={"Standing": _STANDING},
        csv=full.to_csv,
    )


def show_cost(view: View, data: Dataset, settings: Settings) -> None:
    answer = st.container()
    logged = any(run.cost is not None for run in data.runs)
    with st.expander("Prices and the checker", expanded=not logged):
        with widgets.row():
            controls.draw("checker_false_pass", settings)
            names, prices = model_names(data.runs), dict(settings.prices)
            if len(names) > _PRICES_SHOWN:
                names = [widgets.choice("Model to price", names, 0, key="priced")]
            for name in names:
                _price(view, name, prices)
        if len(names) == 1:
            show.aside("; ".join(f"{view.short(name)}: {one:g}" for name, one in prices.items()))
    with answer, show.refusals():
        full = passk.cost(data, settings=settings, k=min(view.k, MOST_TRIES))
        about(use="verify", model=full.choice.model)
        result = replace(
            full, options=tuple(replace(one, model=view.short(one.model)) for one in full.options)
        )
        show.answer(result.answer)
        if result.omissions:
            st.caption(show.message(result.omissions))
        show.chart(cost_charts.frontier(result), result.answer, name="cost", caption=result.method)
        if (section := show.details("Cost per success", key="costs")).open:
            with section:
                rows: list[Record] = [
                    {
                        "Model": one.model,
                        "Tries": one.tries,
                        "Success": one.success.value,
                        "95% range": one.success.span(exact=True) + flag(one.basis),
                        "Spend per task": one.spend,
                        "95% range of spend": one.spend_span,
                        "Cost per success": one.cost_per_success,
                        "On the frontier": "yes" if one.on_frontier else "",
                    }
                    for one in result.options
                ]
                table_views.sortable(rows, name="cost", bars=["Success"], csv=full.to_csv)
        show.method(result.method)


def _price(view: View, model: str, prices: Mapping[str, float | None]) -> None:
    def changed(price: float | None) -> None:
        given = {**prices, model: price}
        link.put(prices=tuple(Price(name, one) for name, one in given.items() if one is not None))

    label, key = markdown(f"A trial of {view.short(model)}"), f"price of {model}"
    controls.number(
        label, prices.get(model), AMOUNT, changed, key=key, placeholder="As logged", step=0.01
    )
