"""Short names for runs and models, which keep the parts in which they differ."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from passk.model.run import Run
from passk.render.charts.style import shortened

LONGEST = 30
_SEPARATOR = re.compile(r"\s*(?:[/(),·|]|__)\s*")
_WORD = re.compile(r"[-_: ]*[^-_: ]+|[-_: ]+")
_SETTING = re.compile(r"^(?:\w+_)?(\w{1,6}(?==)|\w{4})\w*=")


@lru_cache(maxsize=64)
def short_labels(names: tuple[str, ...]) -> dict[str, str]:
    """A different label for each name. A name that is short enough stays as it is."""
    parts = {name: _parts(name) for name in names}
    uses = Counter(part for own in parts.values() for part in set(own))
    return _distinct({name: _label(name, parts, uses) for name in names})


def run_labels(runs: Sequence[Run]) -> dict[str, str]:
    """Map each run's label to a short one, which names the benchmark only where it must."""
    models = Counter(run.model for run in runs)
    model = short_labels(tuple(models))
    benchmark = short_labels(tuple(dict.fromkeys(run.benchmark for run in runs)))
    labels = {}
    for run in runs:
        labels[run.label] = model[run.model]
        if run.benchmark and models[run.model] > 1:
            labels[run.label] += f" on {benchmark[run.benchmark]}"
    return _distinct(labels)


def _distinct(labels: dict[str, str]) -> dict[str, str]:
    taken = Counter(labels.values())
    return {name: label if taken[label] == 1 else name for name, label in labels.items()}


def _parts(name: str) -> list[str]:
    return list(filter(None, _SEPARATOR.split(name)))


def _label(name: str, parts: dict[str, list[str]], uses: Counter[str]) -> str:
    """Take the name's rarest parts until no other name has them all, and then those that fit."""
    if len(name) <= LONGEST or not parts[name]:
        return name
    model = _parts(name.partition("(")[0])[-1:]  # As in "agent / provider/model (settings)".
    rivals = [own for other, own in parts.items() if other != name]
    kept: list[str] = []
    for part in sorted(parts[name], key=lambda part: (uses[part], part not in model, -len(part))):
        tells_apart = any(part not in rival for rival in rivals)
        if tells_apart or not kept or len(" · ".join([*kept, part])) <= LONGEST:
            kept.append(part)
            rivals = [rival for rival in rivals if part in rival]
    kept.sort(key=parts[name].index)
    if len(label := " · ".join(kept)) <= LONGEST:
        return label
    return " · ".join(_trimmed(part, list(uses)) for part in kept)


def _trimmed(part: str, every_part: Sequence[str]) -> str:
    """Abbreviate a setting's name, or drop the words that all similar parts share."""
    if _SETTING.match(part):
        return shortened(_SETTING.sub(r"\1=", part), LONGEST)
    words = _WORD.findall(part)
    alike = [own for own in map(_WORD.findall, every_part) if own[0] == words[0]]
    if len(alike) == 1 or len(part) <= LONGEST // 2:
        return shortened(part, LONGEST)
    start, end = _shared_words(alike), _shared_words([own[::-1] for own in alike])
    middle = words[max(start - 1, 0) : max(len(words) - end, start)]
    return shortened("".join(middle).lstrip("-_: "), LONGEST)


def _shared_words(parts: Sequence[Sequence[str]]) -> int:
    """How many words all the parts start with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*parts, strict=False))))
