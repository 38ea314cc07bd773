"""What a result rests on: its weights, families and grader, said the same way everywhere."""

from collections.abc import Mapping
from dataclasses import replace

from passk.model.analysis import Analysis
from passk.model.notes import Note
from passk.model.run import Run
from passk.results.labelled import GRADER_ERRORS, grader_rates
from passk.stats.arrays import Ints
from passk.stats.grader_fit import rates_fit
from passk.text.words import count, exact_percent, listed

CORRECTED = "Reference labels correct these figures, though not those of single tasks."


def effective_tasks(run: Run) -> float:
    """How many equally weighted tasks would say as much as the run's weighted ones."""
    sample = run.sample if run.sample.family is None else replace(run.sample, family=None)
    return sample.counts.units.effective


def family_count(run: Run) -> int | None:
    """The number of families; None where tasks are taken to be independent."""
    return None if run.sample.family is None else len(set(run.sample.family.tolist()))


def conditions(run: Run, analysis: Analysis) -> list[str]:
    """A sentence for each of weights, families and grader error that is in use."""
    said, tasks = [], count(len(run.sample), "task")
    if weighting := run.weighting:
        ways = [f"by {weighting.column}"] if weighting.column else []
        ways += ["by their slice's share of use"] if weighting.shares else []
        said.append(
            f"Tasks are weighted {' and '.join(ways)}, so {tasks} say as much as"
            f" {effective_tasks(run):,.0f} of equal weight."
        )
        if weighting.shares:
            said.append(f"As given, {weighting.stated}.")
        if run.lacking_slices:
            said.append(f"No task here is of {run.lacking_slices}, so that share is left out.")
        if weighting.averaged:
            said.append("The runs weight tasks differently, so each task has its mean weight.")
    if (families := family_count(run)) and analysis.scope == "population":
        said.append(
            f"The {tasks} come in {families:,} {'family' if families == 1 else 'families'},"
            " and the ranges treat each family as one draw."
        )
    if rates := grader_rates(run.counts, analysis):
        said += [CORRECTED, rates.sentence(" of all runs" if analysis.pooled else "")]
    elif analysis.corrects:
        errors = " and ".join(
            grader_errors(analysis.false_pass or None, analysis.false_fail or None)
        )
        said.append(f"The figures are corrected for a grader that {errors}, as given.")
    return said


def slice_remark(run: Run, slices: Mapping[str, Ints]) -> str | None:
    """Say how shares of use apply to these groups of a run's rows, unless they change nothing."""
    own = run.weighting
    if not (own and own.shares) or all(len(set(own.slices[rows])) == 1 for rows in slices.values()):
        return None
    short = listed((name for name, rows in slices.items() if own.lacking(rows)), most=5)
    but = f" A share with no task is left out, in {short}." if short else ""
    return f"Within each slice, {own.stated}.{but}"


def grader_notes(run: Run, analysis: Analysis) -> tuple[Note, ...]:
    """A note if the correction for the grader cannot be trusted, or if labels go unused."""
    if message := misfit(run, analysis):
        return (Note("grader_rates", message, headline=True, models=(run.model,)),)
    if run.labels and not analysis.learns:
        message = f"These figures for {run.label} are as graded. Its labels do not enter them."
        return (Note("as_graded", message, headline=True, models=(run.model,)),)
    return ()


def misfit(run: Run, analysis: Analysis) -> str | None:
    """Say so if the run contradicts the grader's error rates. No verdict may then rest on them."""
    if rates := grader_rates(run.counts, analysis):
        if 2 * rates.overturned <= rates.labels or rates.false_pass.low + rates.false_fail.low < 1:
            return None
        return (
            f"{rates.overturned:,} of {rates.labels:,} labels overturn the grade of {run.label},"
            " which is worse than chance. Check that pass and fail are not swapped."
        )
    if not analysis.corrects or rates_fit(run.counts, analysis.false_pass, analysis.false_fail):
        return None
    errors = " and ".join(grader_errors(analysis.false_pass or None, analysis.false_fail or None))
    return (
        f"The grader's error rates cannot fit {run.label}: its results are steadier than a grader"
        f" that {errors} could give, so do not trust the corrected figures."
    )


def grader_errors(false_pass: float | None, false_fail: float | None) -> list[str]:
    """A phrase for each kind of error that the grader makes."""
    kinds = zip(GRADER_ERRORS, (false_pass, false_fail), strict=True)
    return [words.format(exact_percent(rate)) for words, rate in kinds if rate is not None]
