"""Counts the trials of a layout as a recipe says."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

from passk.ingest.recipes.clutter import may_hold_clutter, may_hold_header, sole_model, total_rows
from passk.ingest.recipes.layouts import Layout
from passk.ingest.recipes.propose import Proposal
from passk.ingest.recipes.sample import Columns, chosen, names_of
from passk.ingest.recipes.tables import Table
from passk.ingest.tables.partitions import parts_folder
from passk.ingest.vocabulary import marks, names
from passk.ingest.vocabulary.dates import DateOrder, date_order_of, night_in, seconds
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.grouping import group_by
from passk.model.reading import Totals
from passk.model.recipe import Recipe
from passk.store import Counted, Database, Tally, count, tallies
from passk.store.cells import Cells
from passk.store.counting import MOST_NUMBERS, sums_by_task
from passk.store.outcomes import Outcomes
from passk.store.repeats import Clash, contained_sources, drop_repeated_rows
from passk.store.tables import JOINER, TableQuery
from passk.store.values import Reader, grade_of_score

MAX_SMALL_SERIAL = 16_384
_THOUSANDS = re.compile(r"\d+[.,]000")


@dataclass(frozen=True)
class Context:
    """What counting a layout needs of the load around it."""

    database: Database
    about_tasks: tuple[str, ...]
    """The columns by which the user filters, weights or groups the tasks."""
    grouped: Callable[[Table], Hashable | None]
    """The model that the user's options put a table in, whatever its rows say, if they do."""
    several_tables: bool
    date_order: DateOrder | None
    progress: Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Count:
    """What a recipe makes of a layout."""

    layout: Layout
    proposal: Proposal
    query: TableQuery
    counted: Counted
    tallies: Sequence[Tally]
    owners: Mapping[int, int]
    """For each table, a number that tells apart the models which its rows do not name."""
    left_out: Mapping[int, tuple[int, int]]
    """For each table, the rows that `keep_rows` left out, and the others that are no trials."""
    unclear_totals: Sequence[str] = ()
    clash: Clash | None = None

    @property
    def recipe(self) -> Recipe:
        return self.proposal.recipe

    @property
    def owner(self) -> str:
        return _owner(self.owners)

    @cached_property
    def _tables(self) -> dict[int, Table]:
        return {table.number: table for table in self.layout.tables}

    def table(self, source: int) -> Table:
        return self._tables[source]

    def row(self, source: int, position: int) -> dict[str, str]:
        return self.query.cells.at(self.query.database, source, [position])[position]

    def place(self, source: int, position: int) -> str:
        """Say where a row is, with its file if the layout has several."""
        table = self.table(source)
        if table.raw.one_record:
            return table.file.name
        [place] = table.raw.places([position])
        return f"{table.file.name}, {place}" if self.layout.tables[1:] else place

    @cached_property
    def by_table(self) -> dict[int, list[Tally]]:
        return group_by(self.tallies, lambda tally: tally.source)

    @cached_property
    def by_run(self) -> dict[tuple[int, str, str], list[Tally]]:
        return group_by(self.tallies, lambda t: (self.owners[t.source], t.system, t.benchmark))

    @cached_property
    def copies(self) -> dict[int, int]:
        """For each table whose every row another table of its model has, that other."""
        shared = any(own[1:] for own in self.by_run.values())
        if not shared or self.recipe.id_column or self.recipe.copies == "separate":
            return {}
        found = contained_sources(self.query.database, self.counted, self.owner)
        return {part: whole for part, whole in found.items() if not self._apart(part, whole)}

    def _apart(self, *sources: int) -> bool:
        """The parts of one table may be equal by chance, as may two nights with no measurements."""
        one, two = map(self.table, sources)
        if parts_folder(one.file) and one.origin == two.origin:
            return True
        details, nights = self.proposal.details, {night_in(table.file.name) for table in (one, two)}
        return len(nights - {""}) == 2 and not (
            self.recipe.time_column or details.duration or details.cost
        )

    @cached_property
    def most_rows(self) -> int:
        """The rows of the task that has most, for one model."""
        return max(self.per_task("rows"), default=0)

    def per_task(self, name: str) -> list[int]:
        """One of the tallies' sums for each task of each model, over all the tables that count."""
        found: list[int] = []
        for own in self.by_run.values():
            own = [t for t in own if self.recipe.copies != "once" or t.source not in self.copies]
            found += (
                own[0].sums[name].tolist() if len(own) == 1 else sums_by_task(own, name).values()
            )
        return found

    def total(self, name: str) -> int:
        return sum(int(tally.sums[name].sum()) for tally in self.tallies)

    def totals(self) -> Totals | None:
        if self.clash or self.total("faults") or not any(trials := self.per_task("trials")):
            return None
        tasks: dict[str, set[str]] = defaultdict(set)
        for tally in self.tallies:
            tasks[tally.benchmark].update(tally.tasks)
        return Totals(
            models=len({key[:2] for key in self.by_run}),
            tasks=sum(map(len, tasks.values())),
            fewest=min(trials),
            most=max(trials),
            trials=sum(trials),
            passes=sum(self.per_task("passes")),
            errors=sum(self.per_task("errors")),
        )


def count_layout(layout: Layout, cells: Cells, proposal: Proposal, context: Context) -> Count:
    """Count the rows, and count again if the tallies show rows that are no trials, or repeats."""
    database, recipe = context.database, proposal.recipe
    owners = _owners(layout, recipe, context)

    def scan(query: TableQuery) -> Count:
        keep_ids = context.several_tables
        counted = count(database, query.view, keep_ids=keep_ids, progress=context.progress)
        left_out = query.left_out() if recipe.keep_rows or query.totals is not None else {}
        return Count(layout, proposal, query, counted, tallies(database, counted), owners, left_out)

    for one in recipe.keep_rows:
        if one.operator in ("=", "!=") and one.number is not None:
            one.require_spelling(cells.distinct(database, one.column), hint("keep_rows"))
    found = scan(_query(layout, cells, proposal, owners, context))
    rows = [row for tally in found.tallies for row in total_rows(recipe, found.tallies, tally)]
    totals = [key for key, sure in rows if sure]
    joined = any(may_hold_header(layout.header, tally) for tally in found.tallies)
    if joined and (at := found.query.other_header()):
        raise PasskError(
            f"{found.place(*at)} is a second header, with the columns in another order. Put each"
            " table in a file of its own."
        )
    if totals or joined or any(may_hold_clutter(recipe, tally) for tally in found.tallies):
        query = replace(found.query, totals=totals)
        found = (
            scan(query)
            if query.left_out().keys() - found.left_out.keys() or recipe.keep_rows
            else found
        )
    if model := sole_model(found.tallies):
        found = scan(replace(found.query, sole_system=model))
    found = replace(
        found,
        unclear_totals=[
            key[-1] for key, _ in rows if (key[0], key[-1]) not in {(t[0], t[-1]) for t in totals}
        ],
    )
    once = found.counted if found.total("faults") else drop_repeated_rows(database, found.counted)
    if isinstance(once, Clash):
        return replace(found, clash=once)
    return (
        found
        if once is found.counted
        else replace(found, counted=once, tallies=tallies(database, once))
    )


def _owners(layout: Layout, recipe: Recipe, context: Context) -> dict[int, int]:
    numbers: dict[Hashable, int] = {}

    def owner(table: Table) -> Hashable:
        if (group := context.grouped(table)) is not None:
            return group
        return "" if recipe.model_column else layout.home(table) or (table.origin, table.raw.sheet)

    return {table.number: numbers.setdefault(owner(table), len(numbers)) for table in layout.tables}


def _owner(owners: Mapping[int, int]) -> str:
    """The owners as an expression of `source`."""
    if not any(owners.values()):
        return "0 * source"
    return f"('{[owners.get(i, 0) for i in range(max(owners) + 1)]}'::INT[])[source + 1]"


def reader(columns: Columns, recipe: Recipe) -> Reader:
    """How the store grades the cells of some columns."""
    grading, usual = marks.Grading(recipe), Counter[str]()
    for column in columns[:64]:
        for cell in column.written:
            usual.update(
                marks.ITEM_GAP.split(cell.strip(" []()")) if recipe.lists == "trials" else [cell]
            )
    plain = not any(marks.number(word) is not None for word in grading.given)
    return Reader(
        lru_cache(maxsize=4096)(grading),
        [cell for cell, _ in usual.most_common() if len(cell) < 40],
        partial(grade_of_score, recipe.threshold) if plain else None,
    )


def _moment(
    layout: Layout, recipe: Recipe, order: DateOrder | None
) -> Callable[[str], float | None]:
    """How the store orders times. Only rows of one trial on several days need the date's order."""
    texts = [cell for column in chosen(layout.sample, recipe.time_column) for cell in column.values]
    needed = recipe.same_trial == "last" and not recipe.trial_column
    known = order or date_order_of(texts, sure=needed)
    return lambda text: seconds(text, known)


def _query(
    layout: Layout, cells: Cells, proposal: Proposal, owners: Mapping[int, int], context: Context
) -> TableQuery:
    recipe, columns = proposal.recipe, layout.sample
    trial = chosen(columns, recipe.trial_column)
    small = len(trial) == 1 and trial[0].holds_whole_numbers and not recipe.trial_in_task
    counts = chosen(
        columns,
        (*recipe.c_column, *recipe.n_column, *recipe.failures_column, *recipe.errors_column),
    )
    rows = zip(*(column.cells for column in trial), strict=True)
    labels = {JOINER.join(row) for row in rows if all(row)}
    details = proposal.details
    outcomes = Outcomes(
        database=context.database,
        cells=cells,
        recipe=recipe,
        reasons=tuple(filter(None, [details.cause, details.message])),
        checks=details.checks,
        grader=reader(chosen(columns, recipe.outcome_column), recipe),
        criterion=cache(lambda name: reader(chosen(columns, [name]), replace(recipe, lists="all"))),
        in_thousands=names_of(c for c in counts if not all(map(_THOUSANDS.fullmatch, c.values))),
    )
    return TableQuery(
        outcomes=outcomes,
        details=details,
        content=tuple(name for name in layout.header if not names.ROW_NUMBERS.fullmatch(name)),
        # Files of one record each are the rows of one table.
        scope=_owner(owners) if layout.tables[0].raw.one_record else "source",
        trial_ending=names.TRIAL_ENDING,
        infrastructure_error=marks.INFRASTRUCTURE_ERROR.pattern,
        totals_label=rf"{names.TOTALS.pattern}|.* total:?",
        moment=_moment(layout, recipe, context.date_order),
        small_trial_numbers=small and all(0 <= n < MAX_SMALL_SERIAL for n in trial[0].numbers),
        batched=recipe.trial_in_task or any(len(c.values) < c.values.total() for c in trial),
        trial_labels=sorted(labels) if len(labels) <= MOST_NUMBERS else (),
    )
