"""Gives each part the name of its model. Parts that end up with one name are pooled."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePosixPath

from passk.loading.discovery import SUFFIXES
from passk.loading.ledger import Part
from passk.options import ReadOptions
from passk.readers.tables.scan import JOINER

UNNAMED = "results"


def model_names(parts: Sequence[Part], options: ReadOptions) -> list[str]:
    if name := (options.name or "").strip():
        names = [name] * len(parts)
    else:
        names = _with_settings(parts, _own_names(parts))
    if options.by_file:
        labels = _distinct_origins(parts)
        names = [
            label
            if not (part.system.model or part.system.agent or options.name)
            else f"{name} ({label})"
            if part.system.model or options.name
            else _joined(part.system.agent, label)
            for part, name, label in zip(parts, names, labels, strict=True)
        ]
    renamed = {old: new.strip() for old, new in options.rename if new.strip()}
    return [renamed.get(name, name) for name in names]


def _joined(*names: str) -> str:
    return JOINER.join(filter(None, names))


def _groups(parts: Sequence[Part], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for i in range(len(parts)):
        groups[key(i)].append(i)
    return list(groups.values())


def _own_names(parts: Sequence[Part]) -> list[str]:
    """Where the origin stands in for the model, two origins never share a name on a benchmark."""
    names = [
        _joined(s.agent, s.model or s.label or _ending(s.origin, 1)) or UNNAMED
        for s in (part.system for part in parts)
    ]
    for group in _groups(parts, lambda i: (names[i], parts[i].benchmark)):
        if len({parts[i].system.run for i in group}) > 1:
            labels = _distinct_origins([parts[i] for i in group], avoid=names[group[0]])
            for i, label in zip(group, labels, strict=True):
                if not parts[i].system.model:
                    names[i] = _joined(parts[i].system.agent, label)
    return names


def _with_settings(parts: Sequence[Part], names: list[str]) -> list[str]:
    """Add to a name the settings in which its systems differ."""
    named = list(names)
    for group in _groups(parts, lambda i: (names[i], parts[i].benchmark)):
        settings = [set(parts[i].system.settings) for i in group]
        for i, own in zip(group, settings, strict=True):
            if apart := sorted(own - set.intersection(*settings)):
                named[i] += f" ({', '.join(f'{key}={value}' for key, value in apart)})"
    return named


def _distinct_origins(parts: Sequence[Part], avoid: str = "") -> list[str]:
    """A label for each part's run: the shortest end of its path that no other run has."""
    origins = {part.system.run: part.system.origin for part in reversed(parts)}
    labels: dict[str, str] = {}
    depth = max((len(origin.parts) for origin in origins.values()), default=0)
    tries = [(n, False) for n in range(1, depth + 1)] + [(1, True)]
    for length, suffix in tries:
        endings = {run: _ending(origin, length, suffix) for run, origin in origins.items()}
        uses = Counter([avoid, "", *endings.values()])
        labels = {run: end for run, end in endings.items() if uses[end] == 1} | labels
    for number, run in enumerate(sorted(origins.keys() - labels.keys()), 1):
        labels[run] = f"{_ending(origins[run], 1) or UNNAMED} #{number}"
    return [labels[part.system.run] for part in parts]


def _ending(origin: PurePosixPath, length: int, suffix: bool = False) -> str:
    if origin.suffix.lower() in SUFFIXES and not suffix:
        origin = origin.with_suffix("")
    return "/".join(part for part in origin.parts[-length:] if part != "/").strip()
