"""Says where a trial lies in the results, and finds it there again under any way to load them.

The `#` that passk shows will not do for that: it moves with the order of the files, and with the
rows that are kept.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from passk.ingest.parts import TrialSource
from passk.store.labels import Arrays
from passk.text.masking import masked_name

_WRITTEN = re.compile(r"(?:trial (.+?), )?record ([\d.]+) of (.+)", re.DOTALL)


class Whereabouts(NamedTuple):
    trial: str
    """The results' own number or id, if it names one trial of the task in its file."""
    record: str
    file: str

    @classmethod
    def of(cls, trial: str, record: str, source: TrialSource) -> "Whereabouts":
        return cls(trial, record, _paths(source)[0])

    @classmethod
    def read(cls, text: str) -> "Whereabouts | None":
        return cls(*found.groups("")) if (found := _WRITTEN.fullmatch(text)) else None

    def __str__(self) -> str:
        return f"trial {self.trial}, " * bool(self.trial) + f"record {self.record} of {self.file}"


def located(
    wanted: Mapping[int, tuple[int, Whereabouts]],
    found: Arrays,
    sources: Mapping[int, Sequence[TrialSource]],
) -> tuple[list[int], list[int]]:
    """Return the places in `found` of the trials meant, and the entries whose record has moved.

    `wanted` has the scope and whereabouts of each entry, `found` the trials that have an entry's
    number or record in any file, and `sources` those of each scope.
    """
    named, rivals = defaultdict(set), defaultdict(list)
    for scope, where in wanted.values():
        named[scope].add(where.file)
    for place, entry in enumerate(found["entry"].tolist()):
        rivals[entry].append(place)

    @cache
    def files(scope: int) -> dict[str, dict[int, int]]:
        """By a file's name, the sources that no other name fits better, and how well it does."""
        fits: dict[str, dict[int, int]] = defaultdict(dict)
        for source in sources[scope]:
            paths = _paths(source)
            shared = {name: _shared_ending(name, paths) for name in named[scope]}
            best = max(shared.values())
            for name in (name for name in shared if 0 < shared[name] == best):
                fits[name][source.number] = best
        # Where no name fits, the files were renamed, or merged.
        return fits or {name: {s.number: 0 for s in sources[scope]} for name in named[scope]}

    chosen, moved = [], []
    for entry, (scope, where) in wanted.items():
        fit = files(scope).get(where.file, {})
        best = max(fit.values(), default=None)
        own = [place for place in rivals[entry] if fit.get(found["source"][place], -1) == best]
        if len(own) > 1:
            own = [place for place in own if found["record"][place] == where.record]
        merged = best == 0 and len(named[scope]) > 1
        if len(own) == 1 and (where.trial or not merged):
            chosen += own
        elif fit and not where.trial:
            moved.append(entry)
    return chosen, moved


def _paths(source: TrialSource) -> list[str]:
    sheet = f"/{source.sheet}" * bool(source.sheet)
    return [masked_name(path + sheet) for path in source.file.paths]


def _shared_ending(name: str, paths: Sequence[str]) -> int:
    """How many of their last folders and names a path has in common with one of some others."""
    ends = (f"/{name}"[at:] for at, letter in enumerate(f"/{name}") if letter == "/")
    return sum(any(f"/{path}".endswith(end) for path in paths) for end in ends)
