"""What do the formulas give for one rate, or one task? This page needs no data."""

from typing import Any

import passk
from passk.model.limits import MAX_K
from passk.render.charts import curve_charts
from passk.stats.metrics import METRICS
from passk.text.words import exact_percent, percent
from passk.ui import show, table_views, widgets
from passk.ui.view import current

TABS = "One rate", "One task", "A mean and a spread", "Same pass@1, three agents"
POPULATIONS = {"All tasks alike": 0, "Some tasks harder": 1 / 11, "Mostly easy or hopeless": 0.5}
ICC_HELP = "At 0, every task has the same pass rate. At 1, each task always or never passes."


def inputs(tab: str) -> dict[str, Any]:
    if tab == "One rate":
        return {"rate": widgets.share("Pass rate", 0.75, key="rate", closed=True)}
    if tab == "One task":
        return {
            "n": widgets.whole("Trials, n", 10, MAX_K, key="n"),
            "c": widgets.whole("Passes, c", 7, MAX_K, key="c", least=0),
        }
    given = {"rate": widgets.share("Mean pass rate", 0.6, key="mean", closed=True)}
    if tab == "A mean and a spread":
        given["icc"] = widgets.number("Spread, icc", 0.5, 0, 1, key="icc", step=0.05, help=ICC_HELP)
    return given


def one_agent(k: int, given: dict[str, Any]) -> None:
    result = passk.calculate(k=k, **given)
    cards = [
        show.Card(m.symbol(k), percent(result.at_k[m]), f"The chance that {m.meaning(k)}")
        for m in METRICS[:k]  # At one attempt they are one metric.
    ]
    show.answer(result.answer)
    with show.beside(*cards):
        show.chart(curve_charts.calculation(result), result.answer, name="calculator")
    if result.table:
        table_views.plain(result.table, name="calculator")


def lesson(k: int, rate: float) -> None:
    results = {name: passk.calculate(k=k, rate=rate, icc=icc) for name, icc in POPULATIONS.items()}
    every = [percent(result.at_k.pass_hat_k) for result in results.values()]
    said = f"Three agents each pass {exact_percent(rate)} of attempts"
    if every[0] != every[-1]:
        said += f", yet pass^{k} runs from {every[0]} to {every[-1]}"
    said += ". Only repeated trials can tell them apart." if 0 < rate < 1 else "."
    cards = [
        show.Card(name, value, f"pass^{k}; its pass@{k} is {percent(result.at_k.pass_at_k)}")
        for (name, result), value in zip(results.items(), every, strict=True)
    ]
    show.answer(said)
    with show.beside(*cards):
        show.chart(curve_charts.populations(results), said, name="three-agents")
    show.aside(
        "When tasks are alike, failures are luck: retries help, and nothing passes every time. "
        "When tasks differ, the easy ones are dependable, and retries cannot save the rest."
    )


show.header("Calculator")
tab, body = widgets.tabs(*TABS, key="calculate")
with body:
    with widgets.row():
        default = current().k
        k = widgets.optional_whole("Attempts", MAX_K, key="attempts", placeholder=f"k = {default}")
        given = inputs(tab)
    if tab == TABS[-1]:
        lesson(k or default, given["rate"])
    else:
        one_agent(k or default, given)
