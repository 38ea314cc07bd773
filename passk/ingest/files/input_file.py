"""The files that readers are given, and the scratch folder that holds their working copies."""

import hashlib
import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from passk.model.errors import InputError, QuestionError
from passk.model.reading import Doubt, Reading
from passk.model.recipe import Names, Recipe
from passk.text.masking import masked_name, masked_settings

UNKNOWN_SETTING = "unknown"
"""A setting's value in a trial that broke before it could record the real one."""


@dataclass(frozen=True, eq=False, kw_only=True)
class InputFile:
    path: Path
    """Where its bytes are: in the scratch folder, if it came out of an archive."""
    name: str
    """The name to show."""
    location: PurePosixPath
    """Its path, from which a run may take its name, without an ending such as `.gz`."""
    chosen: bool
    """Whether the user named or uploaded it, and did not just name a folder that holds it."""
    uploaded: bool = False
    base: str = ""
    """The folder from which the name starts, unless it was uploaded."""
    on_disk: Path | None = None
    """The file as the user has it, compressed or not. None for a pipe or an archive's member."""

    @property
    def suffix(self) -> str:
        return self.location.suffix.lower()

    @property
    def paths(self) -> tuple[str, ...]:
        """What a pattern for some files is matched against."""
        full = [f"{self.base}/{self.name}"] if self.base else []
        return (*dict.fromkeys([self.name, str(self.location), *full]),)

    @property
    def loose(self) -> bool:
        """Whether it was uploaded by itself, so that the files beside it may be unrelated."""
        return self.uploaded and self.chosen

    def starts_with(self, magic: bytes | tuple[bytes, ...]) -> bool:
        with self.path.open("rb") as stream:
            return stream.read(8).startswith(magic)

    def sha256(self) -> str:
        """Hash the file as the user has it, compressed or not."""
        with (self.on_disk or self.path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def error(self, problem: str, place: str = "") -> InputError:
        return InputError((f"{self.name}, {place}: " if place else f"{self.name}: ") + problem)

    def question(
        self, doubt: Doubt, proposed: Recipe, *, scorers: Names = (), said: str = ""
    ) -> QuestionError:
        """Ask how to read this one file. The message has the doubt's text, unless one is `said`."""
        own = (self.name,)
        reading = Reading(files=own, match=own, recipe=proposed, doubts=(doubt,), scorers=scorers)
        return QuestionError(f"{self.name}: " + (said or doubt.text), reading)


class NoResultsError(Exception):
    """A file belongs to a harness but holds no trials to count. The message says what it is."""


class UnrecognisedError(InputError):
    """Nothing in the file looks like results. In a folder, such a file is skipped."""


class Scratch:
    """A temporary folder, removed on `close` or when nothing refers to it."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="passk-", ignore_cleanup_errors=True)
        self._numbers = itertools.count()
        self.path = Path(self._folder.name)

    def new_path(self) -> Path:
        """Return an unused path. It holds no name from the input, so it cannot lead outside."""
        return self.path / str(next(self._numbers))

    def close(self) -> None:
        self._folder.cleanup()


@dataclass(frozen=True, kw_only=True)
class System:
    """What the input says about the system that made some trials."""

    model: str = ""
    """Empty where the input names none. The origin then stands in."""
    agent: str = ""
    settings: tuple[tuple[str, str], ...] = ()
    """Systems that differ in any of these are kept apart."""
    origin: PurePosixPath
    """The file or folder that holds one run of the system."""
    run_id: str = ""
    """Tells runs apart in place of the origin, where the harness writes one."""
    home: PurePosixPath | None = None
    """Where a recipe makes one model of several tables, the folder that stands in for it."""
    label: str = ""
    """A better stand-in for the model than the origin's own name."""

    def __post_init__(self) -> None:
        for name in ("model", "agent", "label"):
            object.__setattr__(self, name, masked_name(getattr(self, name)))
        object.__setattr__(self, "settings", masked_settings(self.settings))

    @property
    def run(self) -> str:
        return self.run_id or str(self.origin)
