"""The commands that put a question to some results. Each calls the function of its name."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import passk
from passk.cli import exit_codes
from passk.cli.app import OptionalPaths, Paths, command
from passk.cli.loading import read, read_sides
from passk.cli.output import print_markdown, progress_bar, show, tell
from passk.model.notes import Note
from passk.model.settings import Settings
from passk.text.blocks import to_csv, to_text
from passk.text.escape import plain_cell

Markdown = Annotated[bool, Option("--markdown", help="Print Markdown, as for a pull request.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
LISTED_AS_TEXT = 20


@command("results.csv --k 1,4,20")
def summary(settings: Settings, paths: Paths, json: Json = False) -> None:
    """Show pass^k and pass@k, with intervals, for every run.

    By default k runs up to the trials that were run.
    """
    data = read(paths, settings)
    show(passk.summary(data, settings=settings), as_json=json)


@command("logs/ > counts.csv")
def counts(settings: Settings, paths: Paths) -> None:
    """Print trials and passes per task, as CSV that passk can load."""
    from passk.results.count_table import count_records

    data = read(paths, settings)
    tell(data.notes)
    typer.echo(to_csv(count_records(data.runs), escape=plain_cell).encode(), nl=False)


@command("results.csv --repeats 8 --target 0.95")
def users(settings: Settings, paths: Paths, json: Json = False) -> None:
    """Give the chance that a user meets a failure in a month."""
    show(passk.users(read(paths, settings), settings=settings), as_json=json)


@command("logs/ --k 4")
def tasks(settings: Settings, paths: Paths, json: Json = False) -> None:
    """Show which tasks fail, why, and what to fix first.

    By default k is 4, or the trials run if fewer, and the limit is 20, or none with --json.
    """
    if settings.limit is None and not json:
        settings = replace(settings, limit=LISTED_AS_TEXT)
    data = read(paths, settings)
    with progress_bar() as progress:
        result = passk.tasks(data, settings=settings, progress=progress)
    show(result, as_json=json)


@command("--baseline last-week.csv --candidate today.csv --k 1,4")
def compare(
    settings: Settings, paths: OptionalPaths = None, json: Json = False, markdown: Markdown = False
) -> None:
    """Say whether the candidate beats the baseline on shared tasks."""
    data, settings = read_sides(paths, settings)
    show(passk.compare(data, settings=settings), as_json=json, as_markdown=markdown)


@command("results.csv --k 4")
def rank(settings: Settings, paths: Paths, json: Json = False) -> None:
    """Rank the models, and say which are too close to call."""
    show(passk.rank(read(paths, settings), settings=settings), as_json=json)


@command("results.csv --k 4 --price small=0.02 --price large=0.3")
def cost(settings: Settings, paths: Paths, json: Json = False) -> None:
    """Weigh a cheap model with retries against a costly one.

    k is the most tries: by default the trials per task, up to 8.
    """
    show(passk.cost(read(paths, settings), settings=settings), as_json=json)


@command("results.csv --k 4 --min 0.5")
def gate(
    settings: Settings, paths: OptionalPaths = None, json: Json = False, markdown: Markdown = False
) -> None:
    """Pass or fail a run in CI, against a floor or a baseline.

    The exit code is 0 if the gate is met, 1 if it is missed, 3 if it is inconclusive, 2 for bad
    input, and 4 if passk itself fails.
    """
    settings.needed_k()
    data, settings = read_sides(paths, settings)
    result = passk.gate(data, settings=settings)
    show(result, as_json=json, as_markdown=markdown)
    if settings.allow_inconclusive and result.verdict == "inconclusive":
        if result.waivable:
            typer.echo("Sampling noise is the only doubt, so this is waived.", err=True)
            return
        typer.echo("This is more than sampling noise, so it is not waived.", err=True)
    raise typer.Exit(exit_codes.VERDICTS[result.verdict])


@command("results.csv --k 8 --target 0.95 --output memo.html")
def report(
    settings: Settings,
    output: Annotated[Path, Option(help="An .html or .md file.", show_default=False)],
    paths: OptionalPaths = None,
) -> None:
    """Write a launch memo, and print its short version.

    By default k is the fewest trials of any task.
    """
    data, settings = read_sides(paths, settings)
    memo = passk.report(data, settings=settings)
    memo.save(output)
    tell([note for note in memo.notes if note.code in ("config", "retries")])
    print_markdown(memo.markdown)


@command("history/ --k 4")
def trend(settings: Settings, paths: Paths, json: Json = False, markdown: Markdown = False) -> None:
    """Follow each model over time, and say when it changed.

    By default k is 4.
    """
    result = passk.trend(read(paths, settings), settings=settings)
    show(result, as_json=json, as_markdown=markdown)


@command("results.csv --to history/")
def save(
    settings: Settings,
    paths: Paths,
    to: Annotated[Path, Option(metavar="DIR", help="The history's folder.", show_default=False)],
    label: Annotated[str | None, Option(help="A date, build or commit to name it by.")] = None,
    json: Json = False,
) -> None:
    """Save runs to a history folder, without their transcripts."""
    show(passk.save(read(paths, settings), to, label=label), as_json=json)


@command("results.csv --k 8 --budget 2000 --output next.csv")
def plan(
    settings: Settings,
    paths: OptionalPaths = None,
    output: Annotated[Path | None, Option(help="Write the trials to add, as CSV.")] = None,
    json: Json = False,
) -> None:
    """Say which trials to run next.

    With no goal, such as a budget, it plans for 3 x k trials per task.
    """
    from passk.ingest.discovery.overwriting import refuse_overwrite

    if output:
        refuse_overwrite(output, [*(paths or ()), *map(Path, settings.tables.values())])
    if settings.config and not paths:
        tell([Note("config", f"The options in {settings.config} apply.")])
    result = passk.plan(read(paths, settings) if paths else None, settings=settings)
    if output:
        result.save(output)
    show(result, as_json=json)
    if not json and result.schedule and (harness := result.schedule.harness()):
        said, lines = harness
        typer.echo(f"\n{to_text([said])}\n\n{lines}")


@command("results.csv --count 100 --output to-label.csv")
def label(
    settings: Settings,
    paths: Paths,
    output: Annotated[Path, Option(help="The CSV file to write.")] = Path("to-label.csv"),
    json: Json = False,
) -> None:
    """Write the trials for a person to label next.

    They are chosen to narrow the intervals, and no grade is shown.
    """
    from passk.results.to_label import refuse_filled

    refuse_filled(output)
    result = passk.label(read(paths, settings), settings=settings)
    result.save(output)
    show(result, as_json=json)
    typer.echo(to_text([f"Wrote {output}."]), err=True)
