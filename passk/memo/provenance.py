"""What a reader needs to make the same memo again."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from passk.install import version
from passk.loading import Dataset
from passk.memo.findings import Brief
from passk.options import ReadOptions
from passk.records import Run
from passk.text.blocks import Table


@dataclass(frozen=True)
class Provenance:
    version: str
    command: str
    hashes: Table
    left_out: Table


def provenance(sources: Sequence[Dataset], chosen: Mapping[str, Run], brief: Brief) -> Provenance:
    """`chosen` holds the run behind each of the options --model, --baseline and --candidate."""
    hashes = [source.hashes() for source in sources]
    if len(sources) == 1:
        words = [*_inputs(sources[0]), *(f"--{flag}={run.model}" for flag, run in chosen.items())]
    else:
        words = []
        for (flag, run), source in zip(chosen.items(), sources, strict=True):
            paths = _inputs(source)
            whole = len(paths) == 1 and all(other.model == run.model for other in source.runs)
            words += [f"--{flag}={paths[0]}"] if whole else [*paths, f"--{flag}={run.model}"]
    words += [f"--{name}={value}" for name, value in vars(brief).items() if value is not None]
    return Provenance(
        version=version(),
        command=shlex.join(
            ["passk", "report", *words, *_flags(sources[0].options), "--output=memo.html"]
        ),
        hashes=Table(["Input file", "SHA-256"], [row for each in hashes for row in each.items()]),
        left_out=Table(
            ["File", "Left out"],
            [
                [file.name, file.reason]
                for source in sources
                for file in source.files
                if file.reason
            ],
        ),
    )


def _inputs(source: Dataset) -> list[str]:
    """The files and folders that were given, by their last names."""
    return list(dict.fromkeys(file.name.split("/")[0] for file in source.files))


def _flags(options: ReadOptions) -> list[str]:
    flags = [f"--rename={old}={new}" for old, new in options.rename]
    for field in fields(options):
        flag, value = f"--{field.name.replace('_', '-')}", getattr(options, field.name)
        if value is True:
            flags.append(flag)
        elif isinstance(value, str | float | int) and value is not False:
            flags.append(f"{flag}={value}")
    return flags
