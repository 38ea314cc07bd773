"""Checks the layouts of a load against one another. One may repeat another, or add its errors."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from passk.ingest.parts import Batch, TrialSource
from passk.ingest.recipes.counting import Count
from passk.ingest.recipes.guess import NO_TASK
from passk.ingest.recipes.reading import ReadLayout
from passk.model.declared import hint
from passk.model.reading import Doubt
from passk.model.recipe import Recipe
from passk.store.counting import sums_by_task


def compared(found: Sequence[ReadLayout]) -> list[ReadLayout]:
    """Propose to leave out a layout that only repeats another, or only seems to go with it."""
    if not found[1:]:
        return list(found)
    counts = {read: read.count for read in found if read.count and read.count.totals()}
    seen: dict[Hashable, str] = {}
    changed = {}
    # Of two exports of one run, keep the one that needs no guess and has the trials themselves.
    labelled_first = sorted(counts, key=lambda read: not read.recipe.label_column)
    for read in sorted(labelled_first, key=lambda read: (bool(read.doubts), read.recipe.counts)):
        runs = list(_runs(counts[read]))
        derived = read.doubts or read.recipe.counts
        twins = [
            seen.get((held, model)) or (seen.get(held) if derived else None)
            for held, model, _ in runs
        ]
        if all(twins) and read.recipe.copies != "separate":
            text = (
                f"{twins[0]} has the same counts. If it is another run, keep copies separate"
                + hint("copies", value="separate")
            )
            changed[read] = _left_out(read, text, asked=read.recipe.copies != "once")
        seen = {key: name for held, model, name in runs for key in (held, (held, model))} | seen
    sure = [count for read, count in counts.items() if not read.doubts]
    for read in (read for read in found if read.doubts and sure and read not in changed):
        chosen = any(table.file.chosen and not table.raw.sheet for table in read.layout.tables)
        if not chosen and (not read.count or (NO_TASK in read.doubts and read.count.most_rows < 2)):
            changed[read] = _left_out(
                read, "Other files hold results, and this may only go with them."
            )
        elif (
            read.count
            and _only_errors(read.recipe)
            and any(_has_room(count, read.count) for count in sure)
        ):
            changed[read] = _left_out(
                read, "Other files seem to have a row for each of these errors."
            )
    return [changed.get(read, read) for read in found]


def _left_out(read: ReadLayout, why: str, *, asked: bool = True) -> ReadLayout:
    doubts = [*read.doubts, Doubt("copy", why)] if asked or read.doubts else []
    return replace(read, recipe=Recipe(skip=True), doubts=doubts)


def _runs(count: Count) -> Iterator[tuple[Hashable, str, str]]:
    """Yield what each table holds on each model, with the model's and the table's names."""
    for tally in count.tallies:
        sums = (tally.sums[name].tobytes() for name in ("trials", "passes"))
        table = count.table(tally.source)
        yield (
            (table.origin.parent, table.given.tag, tuple(tally.tasks), *sums),
            tally.system or table.origin.stem,
            table.paths[0],
        )


def _only_errors(recipe: Recipe) -> bool:
    return not (recipe.outcome_column or recipe.pass_if or recipe.counts)


def _has_room(results: Count, errors: Count) -> bool:
    """Say whether some results lack no trial, and have a trial that did not pass for each error."""
    unpassed = sums_by_task(results.tallies, "trials") - sums_by_task(results.tallies, "passes")
    whole = len(set(results.per_task("trials"))) == 1
    return whole and all(unpassed[task] for tally in errors.tallies for task in tally.tasks)


def with_their_models(batches: Sequence[Batch]) -> list[Batch]:
    """Give a file of errors that names no model the model of the one other in its folder."""

    def lists_errors(source: TrialSource) -> bool:
        recipe = source.report.reading.recipe if source.report.reading else Recipe()
        return _only_errors(recipe) and not recipe.model_column

    def adopted(source: TrialSource) -> TrialSource:
        systems = {
            replace(other.system, model=tally.system or other.system.model)
            for batch in batches
            for other in batch.sources
            if other.file.location.parent == source.file.location.parent and not lists_errors(other)
            for tally in batch.tallies
            if tally.source == other.number
        }
        return replace(source, system=systems.pop()) if len(systems) == 1 else source

    return [
        replace(batch, sources=list(map(adopted, batch.sources)))
        if lists_errors(batch.sources[0])
        else batch
        for batch in batches
    ]
