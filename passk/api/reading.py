"""Turn what a caller has (paths, a frame, a loaded dataset, a model's name) into runs."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from passk.api.asking import analysis_of, question
from passk.ingest import Dataset, read_frame, read_paths
from passk.model.config import DEFAULT_PATH, configured, to_toml
from passk.model.errors import InputError, PasskError, QuestionError
from passk.model.options import ReadOptions, Share
from passk.model.output_file import write_output
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.load_summary import ErrorRules, LoadSummary, summarize_load, under_both_rules
from passk.results.selection import notes_for, one_model
from passk.text.message import join

if TYPE_CHECKING:
    import pandas as pd

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "PathLike | Sequence[PathLike] | pd.DataFrame"
Data: TypeAlias = "Source | Dataset"
Filters: TypeAlias = Mapping[str, object] | Iterable[tuple[str, object] | str]
"""The values to keep, by column: a mapping, pairs, or texts such as "topic=refunds"."""


def load(source: Source, *, config: PathLike | None = None, **options: Any) -> Dataset:
    """Read files, folders or a pandas frame.

    Args:
        source: A path, a list of paths, or a pandas frame.
        config: A file of options, to read in place of ./passk.toml. Keywords override it.
        **options: The reading options of the command line, such as `errors="exclude"`,
            `threshold=0.8` or `pass_if=["correct", "latency_ms<4000"]`. `where` also takes
            `{"topic": ["refunds", "bags"]}`, `rename` takes new names by old name or pattern, and
            `pick` takes options by file, as `{"a.csv": {"task_column": "Case"}}`.

    Returns:
        The runs, with a report on each file and notes on the data. Every question takes it.

    Raises:
        InputError: If any results cannot be read or need confirming, or an option fits nothing.

    Example:
        >>> data = passk.load("data/example.csv", errors="exclude")
        >>> len(data.runs)
        3
    """
    given = {name: value for name, value in options.items() if value is not None}
    return dataset(source, configured(config).updated(**given))


def init(
    source: PathLike | Sequence[PathLike],
    output: PathLike | None = DEFAULT_PATH,
    **options: Any,
) -> str:
    """Write how passk proposes to read some files, as a commented `passk.toml` to check and edit.

    Args:
        source: A path or a list of paths.
        output: The file to make, or None to write nothing.
        **options: The reading options, as in `load`. They are written too.

    Returns:
        The file's text.

    Raises:
        PasskError: If `output` exists, or a file cannot be read by any recipe.

    Example:
        >>> 'task-column = "task_id"' in passk.init("data/example.csv", output=None)
        True
    """
    paths = [source] if isinstance(source, str | os.PathLike) else source
    given = ReadOptions().updated(**options)
    return write_config(read_paths([Path(path).expanduser() for path in paths], given), output)


def write_config(data: Dataset, output: PathLike | None) -> str:
    """Write the recipes of a load, whose files may still wait for an answer."""
    waiting = any(isinstance(failure, QuestionError) for failure in data.failures)
    failures = [str(one) for one in data.failures if not isinstance(one, QuestionError)]
    # Until the files are read, nothing is known about their tasks or their models.
    if failures and (
        not waiting or data.load.problems or any(f.error and not f.reading for f in data.files)
    ):
        raise InputError("\n".join(failures))
    path = Path(output or DEFAULT_PATH).expanduser()
    text = to_toml(data.options, data.load.readings, folder=path.parent)
    if output is not None:
        if os.path.lexists(path):
            raise PasskError(
                f"{path} exists, and stays as it is. To print what to add, use --output -."
            )
        write_output(path, text)
    return text


def select_tasks(
    data: Data,
    *,
    where: Filters = (),
    task_info: PathLike | None = None,
    weight_column: str | None = None,
    family_column: str | None = None,
    shares: tuple[str, Mapping[str, float]] | None = None,
) -> Dataset:
    """Filter, weight or group the tasks of loaded results, without reading them again.

    Args:
        data: What `load` returned. The options that it was loaded with stay, unless given here.
        where: The tasks to keep, as in `load`.
        task_info: A table with a row per task, as in `load`.
        weight_column: The column that weights each task, as in `load`.
        family_column: The column that groups the tasks, as in `load`.
        shares: A column, and the share of real use that some of its values have, such as
            `("topic", {"refunds": 0.6})`. The other tasks divide the rest.

    Returns:
        A dataset with new runs and notes, whose trials can still be opened.

    Raises:
        PasskError: If a column or value fits no task, or the weights cannot be used.

    Example:
        >>> data = passk.select_tasks("data/example.csv", family_column="none")
        >>> data.runs[0].families is None
        True
    """
    loaded = data if isinstance(data, Dataset) else dataset(data)
    given = {
        "where": where,
        "task_info": task_info,
        "weight_column": weight_column,
        "family_column": family_column,
        "share": shares and [Share(shares[0], *one) for one in shares[1].items()],
    }
    options = loaded.options.updated(**{key: value for key, value in given.items() if value})
    return loaded.with_tasks(options)


def load_summary(data: Data) -> LoadSummary:
    """Say what was read from each file, how, and what was left out.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        A sentence that accounts for every trial, and tables of the files and the runs.

    Example:
        >>> passk.load_summary("data/example.csv").answer
        'Read 3,600 trials from 1 file into 3 runs.'
    """
    loaded = data if isinstance(data, Dataset) else dataset(data)
    return summarize_load(loaded.files, loaded.runs, loaded.options.errors)


@question
def error_rules(data: Data, settings: Settings) -> ErrorRules:
    """Give pass^1 and pass^k with errored trials counted as failures, and with them left out.

    Args:
        data: Results that hold one model.

    Returns:
        The two estimates under each rule.

    Example:
        >>> one = passk.select("data/example.csv", model="polarised (simulated)")
        >>> passk.error_rules(one, k=4).errors
        0
    """
    run = one_model(dataset_for(data, settings).runs, None)
    return under_both_rules(run, settings.needed_k(), analysis_of(settings))


def dataset_for(data: Data, settings: Settings) -> Dataset:
    """Load `data` by the settings unless it is a Dataset, and keep their benchmark."""
    return on_benchmark(dataset(data, settings.reading), settings.benchmark)


def one_run(data: Data, settings: Settings) -> tuple[Dataset, Run]:
    """Do as `dataset_for`, and also give the model that the settings name, or the only one."""
    loaded = dataset_for(data, settings)
    return loaded, one_model(loaded.runs, settings.model)


def on_benchmark(data: Dataset, benchmark: str | None) -> Dataset:
    if benchmark in (None, data.options.benchmark):
        return data
    if not (runs := tuple(run for run in data.runs if run.benchmark == benchmark)):
        raise PasskError(f'No such run is on the benchmark "{benchmark}".')
    options = replace(data.options, benchmark=benchmark)
    return replace(data, runs=runs, notes=notes_for(data.notes, *runs), options=options)


def dataset(data: Data, options: ReadOptions | None = None, *, one_side: bool = False) -> Dataset:
    """Load `data` unless it is a Dataset. Raises InputError if any file failed.

    In `one_side` of a comparison, a pick or a renaming may be meant for the other side.
    """
    if isinstance(data, str | os.PathLike):
        data = [data]
    if isinstance(data, Sequence) and all(isinstance(path, str | os.PathLike) for path in data):
        data = read_paths([Path(path).expanduser() for path in data], options or configured())
    elif not isinstance(data, Dataset):
        import pandas as pd  # Slow to import, and the command line never needs it.

        if not isinstance(data, pd.DataFrame):
            raise PasskError("Results must be a path, a list of paths or one pandas DataFrame.")
        data = read_frame(data, options or configured())
    excused = set(data.load.unmatched.values() if one_side else ())
    failures = [failure for failure in data.failures if str(failure) not in excused]
    if failures:
        raise failures[0] if len(failures) == 1 else InputError(join("\n\n", map(str, failures)))
    return replace(data, failures=()) if data.failures else data
