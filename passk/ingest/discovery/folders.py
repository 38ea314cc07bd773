"""Lists the files under the paths that were given, each once."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from passk.ingest.discovery.skipping import is_hidden
from passk.ingest.files.input_file import InputFile
from passk.ingest.vocabulary.dates import natural_key

STANDARD_INPUT = Path("-")


def absolute(path: Path) -> Path:
    """Return the full path with `..` worked out, and links left as they are named."""
    return path if path == STANDARD_INPUT else Path(os.path.normpath(path.absolute()))


def list_files(paths: Sequence[Path], root: Path | None) -> list[InputFile]:
    """Return every file under the absolute `paths`, and every folder that was not entered.

    Links are followed last, so that a file with several names is listed by its own.
    """
    chosen, bases = set(paths), _bases(paths)
    seen: set[tuple[int, int] | Path] = set()
    waiting = deque((path, bases[path]) for path in paths)
    files = []

    def walk(path: Path, base: Path | None) -> Iterator[Path]:
        if (identity := _identity(path)) in seen:
            return
        seen.add(identity)
        try:
            closed = path == STANDARD_INPUT or (is_hidden(path.name) and path not in chosen)
            children = None if closed else sorted(path.iterdir(), key=_order)
        except OSError:
            children = None
        if children is None:
            yield path
        for child in children or ():
            if not os.path.islink(child):  # noqa: PTH114 (it never raises)
                yield from walk(child, base)
            elif not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(child)):
                waiting.append((child, base))

    while waiting:
        start, base = waiting.popleft()
        uploaded = root is not None and start.is_relative_to(root)
        for path in walk(start, base):
            top = root if uploaded else base
            name = _printable(path.relative_to(top) if top else path)
            files.append(
                InputFile(
                    path=path,
                    name=name,
                    location=PurePosixPath(name if uploaded else _printable(path)),
                    chosen=path in chosen,
                    uploaded=uploaded,
                    base=_printable(top) if top and not uploaded else "",
                    on_disk=path,
                )
            )
    return files


def _order(path: Path) -> tuple[list[tuple[str, int]], str]:
    """Trials with no numbers take them from this order, in which run2 comes before run10."""
    return natural_key(path.name), path.name


def _identity(path: Path) -> tuple[int, int] | Path:
    try:
        status = path.stat()
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _bases(paths: Sequence[Path]) -> dict[Path, Path | None]:
    """Return the folder that each path is shown from, which tells paths of one name apart.

    Paths on two drives share no folder, and are shown in full.
    """
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[path.name].append(path.parent)
    shared = {
        name: Path(os.path.commonpath(folders))
        for name, folders in namesakes.items()
        if len({folder.anchor for folder in folders}) == 1
    }
    return {path: shared.get(path.name) for path in paths}


def _printable(path: Path) -> str:
    return path.as_posix().encode(errors="replace").decode()
