"""What visitors have loaded, each under an unguessable token, within bounded memory."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from cachetools import TTLCache

from passk.ingest import Dataset, read_paths
from passk.ingest.discovery.folders import absolute, list_files
from passk.model.install import APP_FOLDER
from passk.model.options import ReadOptions
from passk.ui import launch
from passk.ui.recipes.entries import with_new_names, without_leftovers
from passk.ui.uploads import Uploads

Progress = Callable[[float, str], None]
IDLE_HOURS = 12
_MOST_SOURCES, _MOST_IN_MEMORY = 2000, 12


@dataclass(frozen=True)
class Source:
    """Input and how to read it.

    Every change makes a new source under a new token, so a link never shows what is uploaded
    later. Only removing an upload reaches back to earlier links.
    """

    paths: tuple[Path, ...]
    options: ReadOptions
    uploads: Uploads | None = None
    task_info: Uploads | None = field(default=None, compare=False)
    """An uploaded table of per-task columns, which is joined after reading."""
    labels: Uploads | None = field(default=None, compare=False)
    """Holds the file of labels that the options name, if it was uploaded or made here."""
    lost_files: bool = False
    """Whether a file went after the options were set, so that some may no longer apply."""
    lineage: str = field(default="", compare=False)
    """The same for all sources that grew from one another."""
    loading: threading.Lock = field(default_factory=threading.Lock, compare=False)

    @property
    def inputs(self) -> list[Path]:
        return [*self.paths, *(self.uploads.entries() if self.uploads else [])]

    @property
    def root(self) -> Path | None:
        return self.uploads.root if self.uploads else None

    @property
    def folders(self) -> set[Uploads]:
        return {one for one in (self.uploads, self.task_info, self.labels) if one}

    def changed(self, **fields: Any) -> "Source":
        """A path's shown name grows when a namesake comes, and its recipe must follow it."""
        new = replace(self, **fields)
        if not (new.paths and new.options.files) or new.inputs == self.inputs:
            return new
        before, after = self._shown_names(), new._shown_names()
        names = {before[path]: after[path] for path in before.keys() & after.keys()}
        return replace(new, options=with_new_names(new.options, names))

    def _shown_names(self) -> dict[Path, str]:
        files = list_files(list(map(absolute, self.inputs)), self.root)
        return {file.path: file.name for file in files if not file.uploaded}


EXAMPLE = Source(tuple(sorted((APP_FOLDER / "data" / "support").iterdir())), ReadOptions())
NOTHING = Source((), ReadOptions())

_lock = threading.Lock()
_readers = threading.BoundedSemaphore(3)
"""Reading is what takes memory, so only a few visitors' files are read at once."""
_sources: TTLCache[str, Source] = TTLCache(_MOST_SOURCES, IDLE_HOURS * 3600)
_datasets: TTLCache[Source, Dataset] = TTLCache(_MOST_IN_MEMORY, IDLE_HOURS * 3600)
_folders: set[Uploads] = set()


@cache
def launched() -> Source:
    """What the command line named, which every visitor sees."""
    return Source(launch.current.paths, launch.current.options)


def find(token: str) -> Source | None:
    with _lock:
        if source := _sources.get(token):
            _sources[token] = source  # Use restarts its idle time.
        return source


def register(source: Source) -> str:
    token = secrets.token_urlsafe(24)
    with _lock:
        _keep(token, replace(source, lineage=source.lineage or token, loading=threading.Lock()))
    return token


def revise(lineage: str, change: Callable[[Source], Source | None]) -> None:
    """Change every source of a lineage under its token, and delete the files that they drop.

    Where `change` gives None, the link ends.
    """
    with _lock:
        for token, source in list(_sources.items()):
            if source.lineage != lineage:
                continue
            if changed := change(source):
                _keep(token, changed)
            else:
                _sources.pop(token, None)
        _delete_unused()


def _keep(token: str, source: Source) -> None:
    _sources[token] = source
    _folders.update(source.folders)


def _delete_unused() -> None:
    """Delete the uploads that no link leads to, even if an open tab still refers to them."""
    used = {folder for one in _sources.values() for folder in one.folders}
    for folder in _folders - used:
        for source in [other for other in _datasets if other.uploads is folder]:
            _datasets.pop(source).close()
        _folders.remove(folder)
        folder.delete()


def read(source: Source, progress: Progress | None = None) -> Dataset:
    """Read the source's files. Nothing is kept here, so the caller closes the data."""
    options = source.options
    with _readers:
        while True:
            data = read_paths(source.inputs, options, root=source.root, progress=progress)
            if not source.lost_files or (options := without_leftovers(data)) == data.options:
                return data
            data.close()


def load(source: Source, progress: Progress | None = None) -> Dataset:
    """The source's data. What dropped out of memory is read again from disk."""
    with source.loading:
        with _lock:
            dataset = _datasets.get(source)
        if dataset is None:
            dataset = read(source, progress)
            threading.Thread(target=_prepare_lookups, args=[dataset], daemon=True).start()
        with _lock:
            _datasets[source] = dataset
    return dataset


def _prepare_lookups(dataset: Dataset) -> None:
    """Index a large table in the background, so that opening a task does not scan it again."""
    with _readers:
        dataset.prepare_lookups()


def refresh(source: Source) -> None:
    with _lock:
        for same in [other for other in _datasets if other.inputs == source.inputs]:
            _datasets.pop(same, None)


def drop_idle() -> None:
    with _lock:
        _sources.expire()
        _datasets.expire()
        _delete_unused()


def drop_all() -> None:
    with _lock:
        _sources.clear()
        _delete_unused()
        while _datasets:
            _datasets.popitem()[1].close()
