"""Describes each counted table: its system, its report, and how to fetch its rows."""

from collections.abc import Iterator, Sequence
from functools import partial

from passk.ingest.files.input_file import System
from passk.ingest.parts import TrialSource
from passk.ingest.recipes.counting import Count
from passk.ingest.recipes.refusals import blank_model
from passk.ingest.recipes.sample import chosen, named
from passk.ingest.recipes.tables import Table
from passk.ingest.vocabulary import marks, names
from passk.model.declared import hint
from passk.model.file_report import FileReport
from passk.model.notes import CUT_OFF, FROM_CACHE, Note
from passk.model.reading import Reading
from passk.model.recipe import Recipe
from passk.model.trial import TrialDetail, TrialRef
from passk.store.counting import VARIES
from passk.text import words


def sources_of(count: Count, reading: Reading, tables: Sequence[Table]) -> Iterator[TrialSource]:
    recipe, details = count.recipe, count.proposal.details
    roles = {role: ",".join(own) for role, own in recipe.roles.items()} | details.roles
    settings = tuple(name for name in details.attributes if names.ends_in(name, names.SETTING))
    families = [
        c.name for c in named(chosen(count.layout.sample, details.attributes), names.FAMILY)
    ]
    views = {piece.source: piece.text_view for piece in count.query.cells.pieces}
    time = chosen(count.layout.sample, recipe.time_column)
    model, rule = blank_model(count), _pass_rule(recipe)
    for table in tables:
        file, raw = table.file, table.raw
        unwanted, clutter = count.left_out.get(table.number, (0, 0))
        others = clutter + raw.remarks
        reasons = {
            f"{words.count(others, 'row')} of totals or remarks left out": others,
            f"{words.count(unwanted, 'row')} left out by the choice of rows"
            + hint("keep_rows", end=""): unwanted,
            "a cut-off last line left out": raw.cut_off,
            f"counts are for all {len(table.parts) + 1:,} parts": table.parts,
        }
        report = FileReport(
            name=file.name,
            status="read",
            format=raw.format,
            encoding=table.encoding,
            reason="; ".join(reason for reason, applies in reasons.items() if applies),
            columns=roles,
            reading=reading,
            pass_rule=rule,
            skipped=others + unwanted + raw.cut_off,
        )
        with_file = f"counted with {file.name}"
        yield TrialSource(
            number=table.number,
            file=file,
            sheet=raw.sheet,
            kind="counts" if recipe.counts else "table",
            system=System(model=model, origin=table.origin, home=count.layout.home(table)),
            setting_columns=settings,
            time_picked=bool(time) and not named(time, names.TIME),
            threshold=table.given.threshold,
            stops_on_pass=bool(recipe.tries_column),
            report=report,
            companions={
                part: FileReport(name=part.name, status="read", format=raw.format, reason=with_file)
                for part in table.parts
            },
            remarks=tuple(_remarks(count, table, families[:1], others, unwanted)),
            places=raw.places,
            details=partial(_details, count, table),
            transcripts=partial(_transcripts, count, table),
            transcript_bytes=partial(_transcript_bytes, count, table),
            text_view=views.get(table.number),
        )


def spans_days(count: Count) -> bool:
    """Say whether a layout has times, and no trial numbers or ones that start again."""
    time, trial = (
        chosen(count.layout.sample, own)
        for own in (count.recipe.time_column, count.recipe.trial_column)
    )
    if not time:
        return False
    most = max((tally.sums["rows"].max() for tally in count.tallies), default=0)
    return any(most > len(column.values) for column in trial) or not trial


def _pass_rule(recipe: Recipe) -> str:
    if recipe.counts:
        return f"{recipe.c_column[0]} counts the passes"
    outcome = (
        "an outcome"
        if recipe.outcome_column[1:] or recipe.lists
        else "".join(recipe.outcome_column)
    )
    rule = marks.Grading(recipe).rule.text
    own = [f"{outcome} is a pass mark, or a score that {rule}"] if recipe.outcome_column else []
    return " and ".join([*own, *map(str, recipe.pass_if)]) or "it has a grade, and none here has"


def _details(count: Count, table: Table, refs: Sequence[TrialRef]) -> dict[TrialRef, TrialDetail]:
    from passk.ingest.recipes.row_detail import row_detail  # It loads a harness's helpers.

    rows = count.query.cells.at(count.query.database, table.number, [ref.row for ref in refs])
    places = dict(zip(rows, table.raw.places(list(rows)) if rows else (), strict=True))
    return {
        ref: row_detail(rows[ref.row], count.proposal)
        for ref in refs
        if places.get(ref.row) == ref.place
    }


def _transcript_bytes(count: Count, table: Table) -> int:
    from passk.ingest.recipes.row_transcript import columns_of, may_hold_calls

    recipe = count.recipe
    if recipe.counts or recipe.lists or recipe.outcome_column[1:]:
        return 0  # A row stands for several trials, so its calls belong to no one of them.
    cells = {column.name: column.values for column in count.layout.sample}
    holds = any(
        may_hold_calls(kind, cell)
        for kind, name in columns_of(table.raw.columns)
        for cell in cells.get(name) or ["[]"]
    )
    return sum(file.path.stat().st_size for file in (table.file, *table.parts)) if holds else 0


def _transcripts(
    count: Count, table: Table, positions: Sequence[int]
) -> Iterator[tuple[int, TrialDetail]]:
    from passk.ingest.recipes.row_transcript import columns_of, take_transcript

    columns, wanted = columns_of(table.raw.columns), set(positions)
    own = [name for _, name in columns]
    for position, cells in count.query.cells.each(count.query.database, table.number, own):
        if position in wanted:
            yield position, take_transcript(cells, columns, text=False)


def _remarks(
    count: Count, table: Table, families: Sequence[str], skipped: int, unwanted: int
) -> Iterator[Note]:
    own = count.by_table.get(table.number, ())
    if table.raw.cut_off:
        yield CUT_OFF
    if skipped:
        yield Note("rows_skipped", "rows that are not trials, such as totals, were left out.")
    if unwanted:
        kept = words.listed(map(str, count.recipe.keep_rows))
        yield Note("rows_skipped", f"only the rows with {kept} are trials" + hint("keep_rows"))
    if any(tally.sums["cached_trials"].any() for tally in own):
        yield FROM_CACHE
    if any(VARIES in set(tally.attributes[name]) for tally in own for name in families):
        message = "some task has more than one family, so the tasks are taken as independent."
        yield Note("families_ignored", message, headline=True)
