"""Lets a format look at the other files of a load, such as the one that names a run's model."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, TypeVar, cast

from passk.ingest.files.decoding import encoding_of
from passk.ingest.files.documents import STREAMED_BYTES, JsonFile, shallow
from passk.ingest.files.input_file import InputFile
from passk.model.grouping import group_by

Sidecar = tuple[InputFile, Any]
"""A file, and its parsed JSON."""
T = TypeVar("T")
CACHED_DOCUMENTS = 32


class Sidecars:
    def __init__(self, files: Sequence[InputFile]) -> None:
        self.files = {file.location: file for file in files}
        self._by_name: dict[str, dict[tuple[str, ...], InputFile]] = defaultdict(dict)
        for file in files:
            self._by_name[file.location.name][file.location.parts[:-1]] = file
        self._on_disk: dict[PurePosixPath, InputFile] = {}
        self._surveys: dict[object, object] = {}
        self._document = lru_cache(CACHED_DOCUMENTS)(_document)
        self._by_product = lru_cache(CACHED_DOCUMENTS)(_by_product)

    def above(self, file: InputFile, name: str, levels: int = 0) -> Sidecar | None:
        """Read the file of that name in the file's own folder, or that many folders up.

        Unless the file was uploaded, this looks on the disk too. Raises InputError if it is broken.
        """
        if levels >= len(file.location.parents):
            return None
        location = file.location.parents[levels] / name
        found = self.files.get(location)
        if not found and not file.uploaded and file.on_disk:
            path = file.on_disk.parents[levels] / name
            if path.is_file():
                shown = PurePosixPath(file.name).parents
                folder = shown[levels] if levels < len(shown) else PurePosixPath("..")
                found = InputFile(
                    path=path,
                    name=str(folder / name),
                    location=location,
                    chosen=False,
                    on_disk=path,
                )
                found = self._on_disk.setdefault(location, found)
        return (found, self._document(found)) if found else None

    def document(self, location: PurePosixPath) -> Any:
        """Return the JSON of the load's file at a location, or None if it is absent or broken."""
        file = self.files.get(location)
        return self._by_product(file) if file else None

    def text(self, location: PurePosixPath) -> str:
        """Return the text of the load's file at a location, which is empty if there is none."""
        file = self.files.get(location)
        return file.path.read_text(encoding_of(file), errors="replace") if file else ""

    def enclosing(self, file: InputFile, name: str) -> Iterator[InputFile]:
        """Yield the load's files of that name in the folders around the file, innermost first."""
        if named := self._by_name.get(name):
            parts = file.location.parts
            folders = (parts[:length] for length in reversed(range(len(parts))))
            yield from (named[folder] for folder in folders if folder in named)

    def markers(self, file: InputFile, name: str) -> Iterator[tuple[PurePosixPath, Any]]:
        """Yield the folder and the JSON of each other small file that `enclosing` finds."""
        for found in self.enclosing(file, name):
            if found.location != file.location and found.path.stat().st_size <= STREAMED_BYTES:
                yield found.location.parent, self._by_product(found)

    def beside(self, file: InputFile, pattern: str) -> list[InputFile]:
        """Return the load's files in the file's folder whose names match a glob pattern."""
        siblings = self.within(file.location.parent)
        return [sibling for sibling in siblings if sibling.location.match(pattern)]

    def within(self, folder: PurePosixPath) -> list[InputFile]:
        """Return the load's files that lie directly in a folder."""
        return self.survey(_by_folder).get(folder, [])

    def named(self, name: str) -> list[InputFile]:
        """Return every file of the load that has that name."""
        return list(self._by_name.get(name, {}).values())

    def uploads(self, name: str) -> list[InputFile]:
        """Return every uploaded file of that name."""
        return [file for file in self.named(name) if file.uploaded]

    def read_uploads(self, name: str) -> list[Sidecar]:
        return [(file, self._document(file)) for file in self.uploads(name)]

    def survey(self, function: Callable[["Sidecars"], T]) -> T:
        """Return `function(self)`, computed once for the whole load."""
        if function not in self._surveys:
            self._surveys[function] = function(self)
        return cast(T, self._surveys[function])


def _document(file: InputFile) -> Any:
    return JsonFile(file, encoding_of(file), dict).document


def _by_product(file: InputFile) -> Any:
    """Parse a file that no one is likely to have saved again, so it is in Unicode."""
    try:
        return shallow(file, json.loads(file.path.read_bytes()))
    except (OSError, RecursionError, ValueError):
        return None


def _by_folder(sidecars: Sidecars) -> dict[PurePosixPath, list[InputFile]]:
    return group_by(sidecars.files.values(), lambda file: file.location.parent)
