"""Proposes where in a JSON document the trials lie, from the names and types of its fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from passk.ingest.tables.records import VALUE, Object, is_records
from passk.ingest.vocabulary import marks, names
from passk.model.grades import Grade
from passk.model.paths import ITEMS, Step, Steps, spelled
from passk.model.recipe import Names

MOST_NODES = 40
MOST_STEPS = 8
_SURE_TASK = names.TASK_IDS + names.TASK_NAMES
_GRADES = (*names.OUTCOME, *(name for name in names.C if name != "c"), "status", "ok")
_ASIDE = (*names.FAILURES, *(name for name in names.ERRORS if name != "e"))
_FIELDS = _GRADES + names.WRAPPERS + names.SUMMARIES + _ASIDE
_SYSTEMS = names.words("models agents systems configs configurations conditions variants")
_KEYS = Step("keys")


class RowsProposal(NamedTuple):
    paths: Names
    """The places where the trials could be, the likeliest first."""
    sure: bool
    """Whether the first is the file's one list of records, or its one record."""


@dataclass(frozen=True, eq=False)
class _Place:
    steps: Steps
    nodes: Sequence[Object]
    """Some of the objects that lie there."""
    size: float
    """About how many there are."""
    parent: "_Place | None" = None
    labels: tuple[Names, ...] = ()
    """Some of the keys at each of the steps through keys."""

    @cached_property
    def own(self) -> Object:
        """A value of each plain field."""
        return _plain_fields(self.nodes)

    @cached_property
    def fields(self) -> Object:
        """The same, with the fields one object down."""
        inner = (value for node in self.nodes for value in node.values() if isinstance(value, dict))
        return _plain_fields(islice(inner, MOST_NODES)) | self.own

    def has(self, role: Names) -> bool:
        return any(names.is_among(key, role) for key in self.own)

    @cached_property
    def grade(self) -> int:
        """2 if a field has an outcome's usual name, and 1 if one looks like a grade."""
        flags = {key for key, value in self.fields.items() if _is_flag(value, bare=key == VALUE)}
        numbers = {
            key for key, value in self.fields.items() if isinstance(value, int | float | list)
        }
        if (
            any(names.is_among(key, _GRADES) for key in flags | (numbers & self.own.keys()))
            or {"n", "c"} <= numbers
        ):
            return 2
        return int(bool(flags) or any(names.mentions(key, names.GRADE_WORDS) for key in numbers))

    @property
    def holder(self) -> str:
        return next((step.name for step in reversed(self.steps) if step.kind == "field"), "")

    @property
    def lineage(self) -> list["_Place"]:
        """This place, and those around it."""
        return [self, *(self.parent.lineage if self.parent else ())]

    @cached_property
    def is_part(self) -> bool:
        """Whether these are the checks or steps of a trial that has its own verdict."""
        if self.parent and self.parent.is_part:
            return True
        labelled = any(all(map(names.TRIAL_LABEL.fullmatch, keys)) for keys in self.labels[-1:])
        repeats = labelled or names.mentions(self.holder, names.TRIAL_LISTS + _SYSTEMS)
        repeats |= self.has(names.TRIAL + names.MODEL)
        parts = names.mentions(self.holder, names.PARTS)
        checks = parts and "test" not in self.holder.lower()
        for outer in (place for place in self.lineage[1:] if place.grade):
            verdict = any(map(_is_flag, outer.own.values())) and outer.steps != self.steps[:-1]
            a_trial = ((verdict and outer.size > 1) or checks) and not self.has(_SURE_TASK)
            if (outer.has(_SURE_TASK) or a_trial) and (outer.has(names.TRIAL) or not repeats):
                return parts or not self.has(names.TASK_IDS)
        return False

    @property
    def likelihood(self) -> tuple[float, ...]:
        summary = any(names.mentions(step.name, names.SUMMARIES) for step in self.steps)
        main = not (summary or names.mentions(self.holder, _ASIDE))
        task = any(names.mentions(k, names.TASK_WORDS) for p in self.lineage for k in p.fields)
        many = self.size > 1 or self.has(names.TASK)
        named = task or bool(self.labels)
        # An object with only a summary of grades holds the better rows, if it holds any.
        usual = self.grade == 2 or bool(self.parent and self.parent.parent and self.grade)
        return (
            not self.is_part,
            self.grade > 0,
            many,
            main,
            named,
            usual,
            self.size,
            len(self.steps),
        )

    @property
    def path(self) -> str:
        roles = self._key_roles()
        return spelled([Step("keys", roles.pop(0)) if s == _KEYS else s for s in self.steps])

    def _key_roles(self) -> list[str]:
        """Keys number trials if they look it. Of the others, the most numerous name the task."""
        holders = [
            self.steps[i - 1].name if i else "" for i, s in enumerate(self.steps) if s == _KEYS
        ]
        inside = any(place.has(_SURE_TASK) for place in self.lineage) or self.has(("id", "name"))
        if self.steps[-1:] == (ITEMS,):
            inside |= any(
                names.mentions(key, ("eval", "task", "test", "case")) and isinstance(value, str)
                for key, value in self.own.items()
            )
        roles = []
        for i, (holder, keys) in enumerate(zip(holders, self.labels, strict=True)):
            labelled = all(map(names.TRIAL_LABEL.fullmatch, keys))
            trials = labelled and (inside or i > 0 or not keys[0].isdigit())
            roles.append("trial" if trials or holder in names.TRIAL_LISTS else "model")
        free = [i for i, role in enumerate(roles) if role == "model" and holders[i] not in _SYSTEMS]
        named = [i for i in free if names.mentions(holders[i], ("tasks", "tests", "cases"))]
        if named or (free and not inside):
            roles[max(named or free, key=lambda i: (len(self.labels[i]), i))] = "task"
        fields = {key for place in self.lineage for key in place.own} - {"task"}
        return [
            f"key{i + 1}" if role in {*roles[:i], *fields} else role for i, role in enumerate(roles)
        ]


def propose_rows(document: Any) -> RowsProposal:
    """`document` is a file's object, or some of its records."""
    if isinstance(document, dict):
        top = _Place((), [document], 1)
    else:
        top = _Place((ITEMS,), _some(document), max(len(document), 2))
    places = [top, *_below(top, top.nodes, top.steps, (), top.size)]
    best, *others = sorted(places, key=lambda place: place.likelihood, reverse=True)
    beside = [p for p in others if p.parent is top is best.parent and p.steps[-1] == ITEMS]
    one_list = sum(step.kind != "field" for step in best.steps) == 1 and not beside
    deeper = any(best in place.lineage and place.grade and not place.is_part for place in others)
    sure = not deeper and (best is top or (one_list and best.has(names.TASK)))
    lost = [place for place in beside if _lists_lost_trials(place, best)]
    paths = [",".join(place.path for place in (best, *lost)), *(p.path for p in (best, *others))]
    return RowsProposal(tuple(dict.fromkeys(paths))[:MOST_NODES], sure)


def _lists_lost_trials(place: _Place, main: _Place) -> bool:
    """Say whether a list such as `errors` names tasks, and does not repeat the main rows."""
    failing = any(_is_flag(v) and not marks.passes(str(v)) for n in main.nodes for v in n.values())
    named = names.mentions(place.holder, names.TROUBLE if failing else names.TROUBLE + _ASIDE)
    return named and place.has(names.TASK) and not main.labels


def _is_flag(value: Any, *, bare: bool = False) -> bool:
    """A `bare` value may also be 0 or 1, or a list of flags."""
    if isinstance(value, str):
        return value in ("0", "1") or (
            len(value) > 1 and marks.mark(value) in (Grade.PASS, Grade.FAIL)
        )
    if bare and isinstance(value, list):
        return all(_is_flag(item, bare=True) for item in value[:1])
    return isinstance(value, bool) or (bare and value in (0, 1))


def _plain_fields(nodes: Iterable[Object]) -> Object:
    pairs = (pair for node in nodes for pair in node.items())
    return {k: v for k, v in pairs if not (v is None or isinstance(v, dict) or is_records(v))}


def _some(values: Iterable[Any]) -> list[Object]:
    return [v if isinstance(v, dict) else {VALUE: v} for v in islice(values, MOST_NODES)]


def _below(
    parent: _Place, values: Sequence[Any], steps: Steps, labels: tuple[Names, ...], size: float
) -> Iterator[_Place]:
    """Yield each place within some values that lie at one path, of which there are about `size`."""
    if len(steps) > MOST_STEPS:
        return
    if lists := [value for value in values if is_records(value)]:
        items = _some(item for value in lists for item in value[: 1 + MOST_NODES // len(lists)])
        count = size * sum(map(len, lists)) / len(values)
        yield (place := _Place((*steps, ITEMS), items, count, parent, labels))
        yield from _below(place, items, place.steps, labels, count)
    objects = [value for value in values if isinstance(value, dict) and value]
    keys = [k for node in objects for k, value in node.items() if isinstance(value, dict | list)]
    if objects and _is_keyed(objects, record=steps[-1:] == (ITEMS,)):
        entries = [pair for node in objects for pair in _entries(node).items()]
        inner, count = [value for _, value in entries], size * len(entries) / len(values)
        path, own = (*steps, _KEYS), (*labels, tuple(dict(entries)))
        place = _Place(path, _some(inner), count, parent, own)
        if not (lists := list(filter(is_records, inner))):
            yield place
        yield from _below(parent if lists else place, inner[:MOST_NODES], path, own, count)
        # A few lists that look alike may still be different things.
        keys = keys if lists and not labels and len(keys) <= MOST_STEPS else []
    for key in islice(dict.fromkeys(keys), MOST_NODES):
        inner = [node.get(key) for node in objects]
        yield from _below(parent, inner, (*steps, Step("field", key)), labels, size)


def _entries(node: Object) -> Object:
    return {key: value for key, value in node.items() if isinstance(value, dict | list)} or node


def _is_keyed(objects: Sequence[Object], *, record: bool) -> bool:
    """Say whether the keys of some objects are data, such as task ids, and not names of fields."""
    if all(len(node) == 1 for node in objects) and objects[1:]:
        return len(set().union(*objects)) > len(objects) / 2
    node = objects[0]
    entries = dict(islice(_entries(node).items(), MOST_NODES))
    values, numbered = list(entries.values()), all(re.search(r"\d", key) for key in entries)
    if record or 2 * len(_entries(node)) < len(node) - 4:
        return False
    if not isinstance(values[0], dict | list):
        fields = any(
            names.is_among(k, _FIELDS) or names.mentions(k, names.GRADE_WORDS) for k in entries
        )
        flags = all(_is_flag(value, bare=True) for value in values)
        return flags and len(values) > 1 and (numbered or not fields)
    data = [value for key, value in entries.items() if not names.is_among(key, _FIELDS)]
    alike = max((sum(_alike(one, other) for other in data) for one in data[:4]), default=0)
    return 2 * alike > len(values) > 1 or (len(node) == len(data) == 1 and numbered)


def _alike(one: Any, two: Any) -> bool:
    if is_records(one) and is_records(two):
        one, two = one[0], two[0]
    if isinstance(one, dict) and isinstance(two, dict):
        return 2 * len(one.keys() & two.keys()) > max(len(one), len(two))
    return all(isinstance(value, list) and _is_flag(value, bare=True) for value in (one, two))
