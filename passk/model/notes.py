"""Notes: facts about the data that change how to read a result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from passk.text.masking import masked
from passk.text.message import edited

MOST_ALIKE = 3


@dataclass(frozen=True)
class Note:
    """Something about the data that changes how to read a result."""

    code: str
    message: str
    headline: bool = False
    """Whether it changes the headline, and so belongs beside it on every page."""
    models: tuple[str, ...] = ()
    """The models that it concerns; empty for all."""
    benchmark: str | None = None
    """Set where it concerns only their run on one benchmark."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", edited(self.message, masked))


CUT_OFF = Note(
    "truncated",
    "the last line is cut off, as in a run that is still being written, and was left out.",
)
FROM_CACHE = Note(
    "cached",
    "some trials came from a cache, so they may only repeat an earlier answer.",
    headline=True,
)
"""Each is the end of a sentence that begins by naming the files."""


def briefly(notes: Sequence[Note]) -> list[str]:
    """The messages, with one standing for all where many have the same code."""
    by_code = defaultdict(list)
    for note in notes:
        by_code[note.code].append(note.message)
    said = []
    for first, *rest in by_code.values():
        if len(rest) < MOST_ALIKE:
            said += [first, *rest]
        else:
            said.append(
                edited(first, lambda text: text.rstrip("."))
                + f"; {len(rest):,} more notes are like this."
            )
    return said
