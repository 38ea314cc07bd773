"""What a memo leaves out, and what a reader needs to make the same memo again."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from passk.ingest import Dataset
from passk.model.declared import declarations, typed
from passk.model.install import version
from passk.model.options import ReadOptions
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.decisions.comparison import Comparison
from passk.results.decisions.ranking import Ranking
from passk.text.blocks import Table
from passk.text.escape import shell_line
from passk.text.masking import masked_name
from passk.text.words import count, listed


@dataclass(frozen=True)
class Provenance:
    version: str
    command: str
    hashes: Table
    inputs: tuple[Path, ...]
    """The files and folders that were read, which the memo must not be saved over."""


def provenance(
    sources: Sequence[Dataset], chosen: Mapping[str, Run], settings: Settings
) -> Provenance:
    """`chosen` holds the run behind each of the options --model, --baseline and --candidate."""
    options, model = sources[0].options, settings.model
    tables = list(map(Path, options.tables.values()))
    *inputs, shown = _relative([*(one.given for one in sources), tables])
    if len(sources) == 1:
        hashes, words = list(sources[0].hashes().items()), inputs[0]
        # A stretch of a history has a name that no option takes.
        if {run.model for run in chosen.values()} <= {run.model for run in sources[0].runs}:
            settings = settings.without("model")
            words += (f"--{role}={run.model}" for role, run in chosen.items())
    else:
        hashes, words = [], []
        for (role, run), source, paths in zip(chosen.items(), sources, inputs, strict=True):
            hashes += [(f"{role}: {name}", digest) for name, digest in source.hashes().items()]
            whole = len(paths) == 1 and (model or all(r.model == run.model for r in source.runs))
            words += [f"--{role}={paths[0]}"] if whole else [*paths, f"--{role}={run.model}"]
    asked = settings.without("baseline", "candidate", *declarations(ReadOptions))
    words += (flag if value is None else f"{flag}={value}" for flag, value in typed(asked))
    options = options.updated(**dict(zip(options.tables, shown, strict=True)))
    reading = replace(sources[0], options=options)
    words += [*reading.arguments(*sources[1:]), *(["--no-config"] if options.config else [])]
    command = ["passk", "report", *words, "--output=memo.html"]
    given = [path for source in sources for path in source.given]
    return Provenance(
        version=version(),
        command=shell_line(shlex.join(map(masked_name, command))),
        hashes=Table(["Input file", "SHA-256"], hashes),
        inputs=(*given, *tables),
    )


def left_out(
    sources: Sequence[Dataset],
    runs: Sequence[Run],
    comparison: Comparison | None,
    ranking: Ranking | None,
) -> list[str]:
    """A sentence for each way in which tasks, trials or models do not enter the figures."""
    options = sources[0].options
    said = [f'Only the benchmark "{options.benchmark}" was kept.'] if options.benchmark else []
    if options.where:
        filters = listed((" ".join(one).strip() for one in options.where), 8)
        said.append(f"Only the tasks with {filters} were kept.")
    for run in runs:
        if excluded := int((run.graded + run.errors - run.n).sum()):
            said.append(f"{count(excluded, 'errored trial')} of {run.label} did not count.")
        if absent := int((~run.kept).sum()) + run.unstarted_tasks:
            said.append(f"{run.label} has no trial to count of {count(absent, 'task')}.")
    if comparison and comparison.unpaired:
        said.append(comparison.unpaired)
    if ranking and ranking.unshared_tasks:
        said.append(ranking.coverage)
    if ranking and ranking.left_out:
        said.append(f"Not ranked, for lack of shared tasks: {', '.join(ranking.left_out)}.")
    return said


def unread_files(sources: Sequence[Dataset]) -> Table:
    files = (file for source in sources for file in source.files)
    return Table(["File", "Left out"], [[file.name, file.reason] for file in files if file.reason])


def _relative(groups: Sequence[Sequence[Path]]) -> list[list[str]]:
    """Name the inputs from the nearest folder that holds them all. The last group is of tables.

    A table outside that folder, such as an upload, goes by its name alone.
    """
    folders = [path.parent for paths in groups[:-1] for path in paths if path.is_absolute()]
    one_drive = len({folder.anchor for folder in folders}) == 1
    top = Path(os.path.commonpath(folders)) if one_drive else None

    def named(path: Path) -> str:
        if top and path.is_relative_to(top):
            return path.relative_to(top).as_posix()
        return path.name if path.is_absolute() else path.as_posix()

    return [list(map(named, paths)) for paths in groups]
