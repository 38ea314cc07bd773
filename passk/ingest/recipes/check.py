"""Checks a recipe against all the rows of a layout.

No check looks at a column's name or at a pass rate, and none depends on the order of the rows.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from passk.ingest.recipes.check_columns import no_unused_column_matters
from passk.ingest.recipes.counting import Count
from passk.ingest.recipes.sample import Column, chosen
from passk.ingest.vocabulary.marks import Grading
from passk.model.declared import hint
from passk.model.grades import Grade
from passk.model.reading import Doubt
from passk.model.recipe import OUTCOME_WORDS
from passk.text.words import listed, quoted

MOST_WORDS = 50
_IDS_SEEN = 2000
"""The first in sorted order, where the trials of one task stand together."""


def check(count: Count) -> list[Doubt]:
    """Return the doubts. A later check runs only once the earlier ones hold."""
    for step in (
        _every_outcome_has_a_grade,
        _no_trial_comes_twice,
        _no_name_numbers_trials,
        no_unused_column_matters,
    ):
        if doubts := list(step(count)):
            return doubts
    return []


def _every_outcome_has_a_grade(count: Count) -> Iterator[Doubt]:
    for label in count.unclear_totals[:1]:
        yield Doubt(
            "total", f"The row for {quoted(label)} could be a task or a total" + hint("total_rows")
        )
    for outcome in chosen(count.layout.sample, count.recipe.outcome_column[:1]):
        explained = count.recipe.error_if or count.proposal.details.message
        if (
            not (any(outcome.cells) or explained)
            and count.total("errors") == count.total("trials") > 0
        ):
            yield Doubt(
                "empty", f"{quoted(outcome.name)} is empty in every row" + hint("outcome_column")
            )
    if doubt := _unlisted_status(count):
        yield doubt
        return
    faults = count.query.faults(10 * MOST_WORDS) if count.total("faults") else []
    for grade in (Grade.UNKNOWN, Grade.OFF_SCALE):
        if not (own := [fault for fault in faults if fault.grade is grade]):
            continue
        cells = tuple(dict.fromkeys(str(fault.evidence[0]).strip() for fault in own))[:MOST_WORDS]
        row = count.row(own[0].source, own[0].position)
        tested = (*count.recipe.outcome_column, *(one.column for one in count.recipe.pass_if))
        column = next((name for name in tested if cells[0] in row[name]), tested[0])
        where = f"in {quoted(column)} ({count.place(own[0].source, own[0].position)})"
        if grade is Grade.UNKNOWN:
            options = hint(*OUTCOME_WORDS)
            text = f"{listed(map(quoted, cells))} {where}: not a pass, a fail or a score" + options
        else:
            text = f"{quoted(cells[0])} {where} is outside 0..1. Set a pass mark" + hint(
                "threshold"
            )
        if grade is Grade.UNKNOWN:
            sources = frozenset(t.source for t in count.tallies if t.sums["faults"].any())
            yield Doubt("word", text, (column,), cells, row, sources)
        else:
            yield Doubt("scale", text, (column,), cells, row)


def _unlisted_status(count: Count) -> Doubt | None:
    """Where a tool's recipe lists its statuses, any other is unknown, even a number."""
    tool, recipe = count.layout.tables[0].tool, count.recipe
    if (
        not (tool and tool.recipe.fail_values)
        or recipe.outcome_column != tool.recipe.outcome_column
    ):
        return None
    grading, [name] = Grading(recipe), recipe.outcome_column
    column = Column(name, count.query.cells.distinct(count.query.database, name))
    if not (
        cells := tuple(c for c in column.values if c.lower() not in grading.given)[:MOST_WORDS]
    ):
        return None
    text = f"{listed(map(quoted, cells))} in {quoted(column.name)}: no known status of {tool.name}"
    return Doubt("word", text + hint(*OUTCOME_WORDS), (column.name,), cells)


def _no_trial_comes_twice(count: Count) -> Iterator[Doubt]:
    if clash := count.clash:
        one, two = (count.row(*place) for place in clash.rows)
        apart = [name for name in count.query.content if one[name] != two[name]]
        unused = [name for name in apart if name not in count.recipe.used]
        places = listed(count.place(*at) for at in clash.rows)
        trial = f"trial {quoted(clash.trial)} of " if clash.trial else ""
        text = (
            f"Two rows are both {trial}task {quoted(clash.task)}, but differ in"
            f" {listed(map(quoted, unused or apart))} ({places})."
            " Give what tells them apart a role, or say how they combine" + hint("same_trial")
        )
        # A run that was appended repeats most trials, and one that was resumed only a few.
        rule = (
            "separate"
            if 4 * clash.trials > count.total("rows") / 2 or count.recipe.counts
            else "last"
        )
        yield Doubt("repeat", text, tuple(unused), (rule,), sources=clash.sources)
    elif count.copies and not count.recipe.copies:
        part, whole = (count.table(number).file.name for number in min(count.copies.items()))
        text = f"{whole} has every row of {part}. It may be a copy, or another run" + hint("copies")
        yield Doubt("copy", text, values=(part, whole))


def _no_name_numbers_trials(count: Count) -> Iterator[Doubt]:
    """Ids that differ only in endings such as `#1` and `#2` may be the trials of one task."""
    recipe = count.recipe
    if recipe.trial_column or count.layout.given.task_column or recipe.task_column[1:]:
        return
    if count.most_rows > 1 and not recipe.time_column:
        return
    endings = defaultdict(set)
    tasks = {task for tally in count.tallies for task in tally.tasks[:_IDS_SEEN]}
    for task in sorted(tasks)[:_IDS_SEEN]:
        ending = match[0] if (match := re.search(count.query.trial_ending, task)) else ""
        endings[task.replace(ending, "")].add(ending)
    numbered = [own for stem, own in endings.items() if stem and len(own) > 1]
    sure = any(re.search(r"\d ?(/|of) ?\d", ending) for own in numbered for ending in own)
    if 2 * len(numbered) > len(endings) and (numbered[1:] or sure):
        ending, task = max(numbered[0]).strip(), recipe.task_column[0]
        yield Doubt(
            "ending", f"Endings such as {quoted(ending)} in {quoted(task)} may number trials."
        )
