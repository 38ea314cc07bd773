"""A part of a memo."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from passk.render.charts.style import Chart
from passk.text.blocks import Block

Part = Block | tuple[str, ...]
"""A paragraph, a table, or the items of a list."""
_STANDS_ALONE = 40
"""A shorter sentence, such as "Chance could explain it.", is about the one before it."""


@dataclass(frozen=True)
class Section:
    heading: str
    sentences: Sequence[Part]
    """What the short version keeps."""
    charts: Sequence[tuple[str, Chart]] = ()
    """Each with its text alternative."""
    details: Sequence[Part] = ()


def said(*parts: Part | None) -> list[Part]:
    return [part for part in parts if part]


class Unsaid:
    """Takes out of each paragraph the sentences that an earlier one had.

    Several results end on the same remarks, such as the grader's rates.
    """

    def __init__(self, opening: str) -> None:
        self._seen: set[str] = set()
        self._new(opening)

    def parts(self, parts: Iterable[Part]) -> list[Part]:
        return said(*(self._new(part) if isinstance(part, str) else part for part in parts))

    def sections(self, sections: Iterable[Section]) -> list[Section]:
        kept = (
            replace(one, sentences=self.parts(one.sentences), details=self.parts(one.details))
            for one in sections
        )
        return [one for one in kept if one.sentences or one.charts or one.details]

    def _new(self, paragraph: str) -> str:
        own = re.split(r"(?<=\.) (?=[A-Z])", paragraph)
        new = [one for one in own if one not in self._seen or len(one) < _STANDS_ALONE]
        if self._seen.issuperset(own):
            return ""
        self._seen.update(own)
        return " ".join(new)
