"""A temporary folder of one visitor's uploads."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import IO


class Uploads:
    """The folder never changes: adding or dropping files makes a new one, of hard links."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="passk-upload-")
        self.root = Path(self._folder.name).resolve()
        self._names: dict[str, None] = {}

    def entries(self) -> list[Path]:
        """The files and folders in the order that they were uploaded."""
        return [self.root / name for name in self._names]

    def adding(self, files: Iterable[tuple[str, IO[bytes]]]) -> "Uploads":
        """A name that is taken goes into a numbered folder, so that nothing is overwritten."""
        new = self.without(None)
        for name, content in files:
            path = _inside(name)
            places = itertools.chain([Path()], (Path(str(number)) for number in itertools.count(2)))
            target = next(
                new.root / place / path
                for place in places
                if not (self.root / place / path.parts[0]).exists()
                and not (new.root / place / path).exists()
            )
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                shutil.copyfileobj(content, file)
            new._names[target.relative_to(new.root).parts[0]] = None
        return new

    def without(self, entry: str | None) -> "Uploads":
        new = Uploads()
        new._names = {name: None for name in self._names if name != entry}
        shutil.copytree(
            self.root,
            new.root,
            ignore=lambda folder, _: [entry] if entry and Path(folder) == self.root else [],
            copy_function=os.link,
            dirs_exist_ok=True,
        )
        return new

    def delete(self) -> None:
        self._folder.cleanup()


def _inside(name: str) -> Path:
    """The browser's name for a file, with nothing that could lead out of the folder."""
    path = PureWindowsPath(name)
    parts = path.parts[1:] if path.anchor else path.parts
    return Path(*[part for part in parts if part.strip(". ")] or ["upload"])
