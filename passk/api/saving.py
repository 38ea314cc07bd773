"""Keep runs in a history's folder, and list, rename and delete them."""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from passk.api.history import apart_from_pooling
from passk.api.reading import Data, PathLike, dataset
from passk.ingest import Dataset
from passk.ingest.history.names import checked, history_name, proposed_name
from passk.ingest.history.saved_files import headers_in
from passk.ingest.history.saving import drafts_of
from passk.ingest.history.snapshots import histories
from passk.ingest.history.storing import files_in, rename_files, save_snapshots
from passk.model.errors import PasskError
from passk.model.options import ReadOptions
from passk.model.saved_header import Header
from passk.results.history.saved import Saved, SavedRun, SavedSnapshot, pass_rate


def save(data: Data, to: PathLike, *, label: str | None = None) -> Saved:
    """Add each snapshot to a history's folder, as one Parquet file with no transcripts.

    Many jobs may save at once. A snapshot that the folder already holds is not stored again.

    Args:
        data: Paths, a pandas frame, or what `load` returned.
        to: The folder, which is made if it is missing.
        label: A name for the snapshot, such as a date or a commit. The data must then hold only
            one snapshot of each system.

    Returns:
        The `snapshots`, each with its `file` and whether it is `new`.

    Example:
        >>> len(passk.save("data/example.csv", "history").snapshots)
        3
    """
    return _save(dataset(data), to, (label or "").strip(), {}, None)


def proposed_names(data: Dataset, folder: Path) -> dict[str, str]:
    """Offer a history to save to for each name that the results have."""
    held = headers_in(files_in(folder))[0].values()
    own = {history_name(draft.header): draft.header for draft in drafts_of(data)}
    return {name: proposed_name(header, held) for name, header in own.items()}


def save_as(
    data: Dataset, folder: Path, names: Mapping[str, str], settings: Mapping[str, list[str]]
) -> Saved:
    """Save with the dashboard's settings, to the histories chosen for the `proposed_names`."""
    names = {own: checked(name) for own, name in names.items()}
    saved = _save(data, folder, "", names, settings)
    _unite(folder, set(names.values()))
    return saved


def _save(
    loaded: Dataset,
    to: PathLike,
    label: str,
    names: Mapping[str, str],
    settings: Mapping[str, list[str]] | None,
) -> Saved:
    stored = save_snapshots(loaded, Path(to).expanduser(), label, names, settings)
    return Saved(
        folder=os.fspath(to),
        snapshots=tuple(
            SavedSnapshot(
                file=path.name,
                model=draft.header.system,
                benchmark=draft.header.benchmark,
                label=draft.header.shown_label,
                time=draft.header.time or None,
                tasks=len(draft.run.task_ids),
                trials=int(draft.run.tried.sum()),
                new=new,
            )
            for draft, path, new in stored
        ),
        notes=apart_from_pooling(loaded.notes),
    )


def history_folder(history: Path | None, *, shared: bool) -> Path | None:
    """Return where the dashboard saves runs, or None if it must not.

    Every visitor sees the saved runs, so a `shared` server saves only to a folder that was named.
    """
    if history is not None:
        return history.expanduser().absolute()
    return None if shared else user_data_path("passk", appauthor=False) / "history"


def saved_runs(folder: Path) -> tuple[list[SavedRun], list[PasskError]]:
    """Return the histories in a folder, the latest first, and the error of each damaged file."""
    headers, errors = headers_in(files_in(folder))
    groups: dict[str, dict[Path, Header]] = defaultdict(dict)
    for path, header in headers.items():
        groups[history_name(header)][path] = header
    runs = [SavedRun(name, own) for name, own in groups.items()]
    return sorted(runs, key=lambda run: run.saved_at, reverse=True), list(errors)


def saved_snapshots(run: SavedRun) -> list[SavedRun]:
    """Divide a history into snapshots, the latest first. Each has the files that it replaced too.

    A history that cannot be read as a whole is still divided, so that the bad night can go.
    """
    occasions: dict[object, dict[Path, Header]] = defaultdict(dict)
    for path, header in sorted(run.headers.items(), key=lambda one: (one[1].time, one[1].saved_at)):
        occasions[header.occasion][path] = header
    by_name = {path.name: header.occasion for path, header in run.headers.items()}
    found = []
    with suppress(PasskError), closing(dataset(run.paths, ReadOptions())) as data:
        for snapshot in (one for history in histories(data) for one in history.snapshots):
            own = (occasions.pop(by_name[file], {}) for file in snapshot.run.files)
            headers = {path: header for files in own for path, header in files.items()}
            found += [SavedRun(snapshot.label, headers, pass_rate(snapshot.run))] if headers else []
    rest = (SavedRun("", headers) for headers in occasions.values())
    return [*found, *(replace(one, name=one.latest.shown_label) for one in rest)][::-1]


def rename_saved(run: SavedRun, name: str, *, merge: bool = False) -> None:
    """Give a history another name. Only with `merge` may it be that of another history."""
    name, folder = checked(name), run.paths[0].parent
    if name == run.name:
        return
    if not merge and any(other.name == name for other in saved_runs(folder)[0]):
        raise PasskError(f'A saved run is called "{name}" already.')
    rename_files(run.headers, name)
    _unite(folder, {name})


def delete_saved(run: SavedRun) -> None:
    try:
        for path in run.paths:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise PasskError(f"Could not delete {run.name} ({error.strerror}).") from None


def _unite(folder: Path, names: set[str]) -> None:
    """Snapshots that only their paths name would be read apart from others that joined them."""
    for run in saved_runs(folder)[0]:
        unnamed = {path: one for path, one in run.headers.items() if one.named_by == "path"}
        if run.name in names and 0 < len(unnamed) < len(run.headers):
            rename_files(unnamed, run.name)
