"""Names the model of each part. Parts with one name on one benchmark are pooled into a run."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import translate
from pathlib import Path, PurePosixPath

from passk.ingest.files.input_file import UNKNOWN_SETTING
from passk.ingest.parts import Part
from passk.ingest.runs.origins import UNNAMED, distinct_labels, ending, folder_below, naming_paths
from passk.ingest.runs.tags import tag_ending, tag_of
from passk.ingest.vocabulary.spelling import plain_spelling, same_names
from passk.model.declared import hint
from passk.model.grouping import group_by
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.store.tables import JOINER
from passk.text.masking import masked_name
from passk.text.words import listed, quoted

FEWEST_LOOK_ALIKES = 4
MANY_LOOK_ALIKES = 8
_MODEL_SETTINGS = {"reasoning_effort", "effort", "reasoning_tokens", "model_path"}
"""The settings that make another system even where they differ only between benchmarks."""


@dataclass(frozen=True)
class NamedParts:
    parts: Mapping[tuple[str, str], Sequence[Part]]
    """By model and benchmark, sorted."""
    notes: tuple[Note, ...]
    problems: tuple[str, ...]
    unmatched: Mapping[str, str]
    """A message for each pattern to rename that matches no model."""


def group_by_run(parts: Sequence[Part], options: ReadOptions, given: Sequence[Path]) -> NamedParts:
    """Name the parts' models by what the files say, and then as the options ask."""
    benchmarks = same_names(Counter(part.benchmark for part in parts))
    parts = [replace(part, usual_benchmark=benchmarks.get(part.benchmark, "")) for part in parts]
    trials: Counter[str] = Counter()
    for part in parts:
        trials[part.system.model] += part.total("trials")
    usual = same_names(trials)
    names: dict[Part, str] = {}
    endings: dict[str, str] = {}
    for tag, own in group_by(parts, lambda part: tag_of(part.source, options)).items():
        tagged = [masked_name(n + tag_ending(tag)) for n in _names(own, usual, options, given)]
        names |= dict(zip(own, tagged, strict=True))
        endings |= dict.fromkeys(tagged, tag_ending(tag))
    renamed, unmatched = _renamed(endings, options.rename)
    problems = []
    if options.by_folder and parts and not any(folder_below(given, [p.source.file for p in parts])):
        problems.append("No results lie in a folder under the path given" + hint("by_folder"))

    runs = group_by(parts, lambda part: (renamed.get(names[part], names[part]), part.benchmark))
    regrouped = options.by_file or options.by_folder
    notes = [] if regrouped else list(_look_alike_notes(runs, options, given))
    notes += _look_alike_models(runs)
    if merged := benchmarks | ({} if options.name else usual):
        pairs = listed(f"{quoted(variant)} as {quoted(name)}" for variant, name in merged.items())
        message = f"Names that differ only in case, spacing or a full stop count as one: {pairs}."
        notes.append(Note("spelling", message, headline=True))
    return NamedParts(dict(sorted(runs.items())), tuple(notes), tuple(problems), unmatched)


def _names(
    parts: Sequence[Part], usual: Mapping[str, str], options: ReadOptions, given: Sequence[Path]
) -> list[str]:
    names = _with_settings(parts, _base_names(parts, usual))
    if name := (options.name or "").strip():
        names = [name] * len(parts)
    if options.by_folder:
        folders = folder_below(given, [part.source.file for part in parts])
        names = [folder or name for folder, name in zip(folders, names, strict=True)]
    if options.by_file:
        labels = distinct_labels({part.system.run: part.system.origin for part in parts})
        names = [
            f"{name} ({labels[part.system.run]})"
            if part.system.model or options.name or options.by_folder
            else _joined(part.system.agent, labels[part.system.run])
            for part, name in zip(parts, names, strict=True)
        ]
    return names


def _joined(*names: str) -> str:
    return JOINER.join(filter(None, names))


def _index_groups(parts: Sequence[Part], key: Callable[[int], Hashable]) -> list[list[int]]:
    """Group the parts' positions in the list by a key."""
    return list(group_by(range(len(parts)), key).values())


def _base_names(parts: Sequence[Part], usual: Mapping[str, str]) -> list[str]:
    """Name each part by its model, or else by its path. Two paths never get one name."""
    paths = naming_paths([part for part in parts if not part.system.model])
    names = [
        _joined(s.agent, usual.get(s.model, s.model) or s.label or ending(paths[part], 1))
        or UNNAMED
        for part, s in ((part, part.system) for part in parts)
    ]
    for group in _index_groups(parts, lambda i: (names[i], parts[i].benchmark)):
        places: dict[int, PurePosixPath] = {
            i: paths.get(parts[i], parts[i].system.origin) for i in group
        }
        if len(set(places.values())) > 1 and any(parts[i] in paths for i in group):
            labels = distinct_labels({str(p): p for p in places.values()}, avoid=names[group[0]])
            for i in (i for i in group if parts[i] in paths):
                names[i] = _joined(parts[i].system.agent, labels[str(places[i])])
    return names


def _with_settings(parts: Sequence[Part], names: list[str]) -> list[str]:
    """Add to a name as many settings as it takes to tell its systems apart on each benchmark.

    Most settings may differ between benchmarks and still mean one system.
    """
    settings = _known_settings(parts, names)
    shown_keys: dict[str, set[str]] = defaultdict(set)
    for group in _index_groups(parts, names.__getitem__):
        own = [
            {k: v for k, v in settings[i].items() if k.rpartition(".")[2] in _MODEL_SETTINGS}
            for i in group
        ]
        shown_keys[names[group[0]]] = _distinguishing_keys(own, set())
    for group in _index_groups(parts, lambda i: (names[i], parts[i].benchmark)):
        name = names[group[0]]
        shown_keys[name] = _distinguishing_keys([settings[i] for i in group], shown_keys[name])
    details = (
        ", ".join(f"{key}={own[key]}" for key in sorted(shown_keys[name] & own.keys()))
        for name, own in zip(names, settings, strict=True)
    )
    return [f"{name} ({d})" if d else name for name, d in zip(names, details, strict=True)]


def _distinguishing_keys(settings: Sequence[Mapping[str, str]], chosen: set[str]) -> set[str]:
    """Add keys to `chosen` until they tell all the systems apart, the most useful first."""
    systems = [dict(items) for items in {frozenset(own.items()) for own in settings}]

    def distinct_systems(keys: set[str]) -> int:
        return len({tuple(own.get(key) for key in keys) for own in systems})

    keys = sorted({key for own in systems for key in own}, key=lambda key: (len(key), key))
    while distinct_systems(chosen) < len(systems):
        chosen = max((chosen | {key} for key in keys), key=distinct_systems)
    return chosen


def _known_settings(parts: Sequence[Part], names: list[str]) -> list[dict[str, str]]:
    """Return the settings in each part's log, with an unknown one taken from its run."""
    settings = [dict(part.source.system.settings) for part in parts]
    for group in _index_groups(parts, lambda i: (names[i], parts[i].system.run)):
        known = {
            k: value for i in group for k, value in settings[i].items() if value != UNKNOWN_SETTING
        }
        for i in group:
            settings[i] |= {k: v for k, v in known.items() if settings[i].get(k) == UNKNOWN_SETTING}
    _fill_templates(parts, names, settings)
    return settings


def _fill_templates(
    parts: Sequence[Part], names: list[str], settings: list[dict[str, str]]
) -> None:
    """Give promptfoo's `out.jsonl` the template of `out.json`, or the only one its label has."""
    for group in _index_groups(parts, lambda i: (names[i], settings[i].get("prompt"))):
        stated = {i: settings[i]["template"] for i in group if "template" in settings[i]}
        known = {i: value for i, value in stated.items() if value != UNKNOWN_SETTING}
        stems = {i: str(parts[i].system.origin).rpartition(".")[0] for i in stated}
        for i in stated.keys() - known.keys():
            templates = {known[j] for j in known if stems[j] == stems[i]} or set(known.values())
            if len(templates) == 1:
                settings[i]["template"] = templates.pop()


def _renamed(
    endings: Mapping[str, str], renames: Sequence[tuple[str, str]]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the new names, and a message for each pattern that matches no model.

    `endings` has each name with what its tag added. A pattern must spell that out to match.
    """
    names = sorted(endings)
    renamed: dict[str, str] = {}
    unmatched = {}
    for old, new in renames:
        pattern = re.compile(translate(old))
        alike = (name for name in names if pattern.match(name) and old.endswith(endings[name]))
        matched = {masked_name(old)} & set(names) or set(alike)
        if names and not matched:
            there = listed(map(quoted, names), most=12)
            unmatched[old] = (
                f"No model matches {quoted(old)}" + hint("rename") + f" The models are {there}."
            )
        renamed = dict.fromkeys(matched if new.strip() else (), masked_name(new.strip())) | renamed
    return renamed, unmatched


def _look_alike_models(runs: Mapping[tuple[str, str], Sequence[Part]]) -> Iterator[Note]:
    """Note the models, such as `GPT 4o` and `gpt-4o`, whose names differ only in separators."""
    alike: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for (name, _), parts in runs.items():
        pieces = re.findall(r"[^\W\d_]+|\d+|[^\w\s.-]", plain_spelling(name))
        if model := parts[0].system.model:
            alike[tuple(pieces)][name] = model
    for models in alike.values():
        if len(models) > 1 and len(set(models.values())) > 1:
            names = sorted(models)
            message = (
                f"{listed(map(quoted, names))} look alike but count as separate models; if they"
                " are one, give them one name" + hint("rename")
            )
            yield Note("look_alike_runs", message, headline=True, models=tuple(names))


def _look_alike_notes(
    runs: Mapping[tuple[str, str], Sequence[Part]], options: ReadOptions, given: Sequence[Path]
) -> Iterator[Note]:
    """Say how to group the runs that are named after paths which differ only in numbers."""
    alike = defaultdict(list)
    for (name, benchmark), parts in runs.items():
        if not (parts[0].system.model or tag_of(parts[0].source, options)):
            alike[re.sub(r"[0-9a-f]{8,}|\d+(?:[-_.:T]\d+)*", "*", name), benchmark].append(name)
    for (pattern, benchmark), names in alike.items():
        if len(names) >= FEWEST_LOOK_ALIKES:
            folders = folder_below(given, [runs[name, benchmark][0].source.file for name in names])
            how = "make one model of each folder" + hint("by_folder", end="")
            if not 1 < len(set(folders)) < len(names):
                how = f"rename {quoted(pattern)} to one name" + hint("rename", end="")
            message = (
                f"{len(names):,} runs are named after look-alike paths, such as {quoted(names[0])};"
                f" if they are repeats, " + how + "."
            )
            yield Note("look_alike_runs", message, len(names) >= MANY_LOOK_ALIKES, tuple(names))
