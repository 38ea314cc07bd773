"""Two trials of one task, aligned call by call, with the differences that matter marked."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

from passk.model.trial import Outcome, ToolCall
from passk.stats.call_differences import Difference, parsed
from passk.text.masking import cut
from passk.text.words import count, listed

Calls = Sequence[ToolCall]
_PROSE_WORDS = 4
_NEARBY = 100
"""How many of a tool's unmatched calls, on either side, are tried as a call's counterpart."""


@dataclass(frozen=True)
class Side:
    """A trial's calls, or with no outcome the calls that the task expects."""

    name: str
    calls: Calls
    outcome: Outcome | None = None


@dataclass(frozen=True)
class Row:
    places: tuple[int | None, int | None]
    """The place of the call among each side's calls. A side with no call here has None."""
    changed: tuple[str, ...] = ()
    """The arguments in which the call differs from its counterpart."""
    moved: bool = False
    """Whether the counterpart is in another row, because the calls came in another order."""
    matters: tuple[Difference, ...] = ()

    @property
    def shared(self) -> bool:
        return None not in self.places and not self.changed

    @property
    def mark(self) -> str:
        """Name what matters in this row."""
        names = [argument for _, _, argument in self.matters if argument]
        return f"other {listed(names, most=3)}" if names else "".join(d.kind for d in self.matters)


@dataclass(frozen=True)
class Alignment:
    sides: tuple[Side, Side]
    rows: tuple[Row, ...]
    sentence: str

    def folded(self) -> Iterator[Row | list[Row]]:
        """Yield each row that differs, and each stretch of shared rows as a list."""
        for shared, rows in groupby(self.rows, lambda row: row.shared):
            stretch = list(rows)
            yield from [stretch] if shared else stretch

    def gap(self, row: Row, side: int) -> str:
        """What to show where a side has no call."""
        if row.moved:
            return "(in another order)"
        return "(skipped)" if row.matters and self.sides[side].outcome == "fail" else ""


def arguments(call: ToolCall) -> dict[str, str]:
    """Return each argument's value as JSON."""
    named = parsed(call.arguments).items()
    return {name: json.dumps(value, ensure_ascii=False) for name, value in named}


def brief(call: ToolCall, first: Collection[str] = ()) -> str:
    """The arguments on one line, starting with those named."""
    named = sorted(arguments(call).items(), key=lambda item: item[0] not in first)
    return ", ".join(f"{name}: {value}" for name, value in named)


def align(
    left: Side, right: Side, passes: Sequence[Calls] = (), behaviours: Collection[Difference] = ()
) -> Alignment:
    """Align two sides. A failure beside a pass or the expected calls has its differences marked.

    A difference matters if it is among the `behaviours`, or holds against all of the `passes`.
    """
    if left.outcome == "fail" and right.outcome == "pass":
        found = align(right, left, passes, behaviours)
        flipped = (replace(row, places=(row.places[1], row.places[0])) for row in found.rows)
        return Alignment((left, right), tuple(flipped), found.sentence)
    pairs = _pairs(left.calls, right.calls)
    judged = right.outcome == "fail" and left.outcome in ("pass", None)
    against_each = [_held(calls, right.calls) for calls in passes] if judged else []
    held = set.intersection(*against_each) if against_each else set()
    back = {j: i for i, j in pairs.items()}
    rows = []
    for here, j in _in_order(len(left.calls), len(right.calls), back):
        if j is None and here in pairs:
            rows.append(Row((here, None), moved=True))
            continue
        i = here if j is None else back.get(j)
        one, other = _at(left.calls, i), _at(right.calls, j)
        matters = tuple(
            found
            for found in (_differences(one, other) if judged else ())
            if _matters(found, one, passes, found in behaviours, (found, j) in held)
        )
        changed = _changed(one, other) if one and other else ()
        rows.append(Row((here, j), changed, here != i, matters))
    return Alignment((left, right), tuple(rows), _sentence(left, right, rows, behaviours))


def _at(calls: Calls, place: int | None) -> ToolCall | None:
    return None if place is None else calls[place]


def _pairs(left: Calls, right: Calls) -> dict[int, int]:
    """Match equal calls in order, and then each tool's other calls, the most alike first."""
    old, new = ([(call, call.failed) for call in calls] for calls in (left, right))
    blocks = SequenceMatcher(None, old, new, autojunk=len(right) > 500).get_matching_blocks()
    pairs = {i + step: j + step for i, j, size in blocks for step in range(size)}
    taken = set(pairs.values())
    spare: dict[tuple[str, bool], tuple[list[tuple[int, int, set[tuple[str, str]]]], ...]]
    spare = defaultdict(lambda: ([], []))
    for side, (calls, matched) in enumerate(((left, pairs), (right, taken))):
        stretch = 0
        for place, call in enumerate(calls):
            if place in matched:
                stretch += 1
            else:
                values = set(arguments(call).items())
                spare[call.name, call.failed][side].append((place, stretch, values))
    candidates = [
        (one != other, -len(one & other), abs(here - there), i, j)
        for ones, others in spare.values()
        for rank, (i, here, one) in enumerate(ones)
        for j, there, other in others[max(rank - _NEARBY, 0) : rank + _NEARBY]
    ]
    for *_, i, j in sorted(candidates):
        if i not in pairs and j not in taken:
            pairs[i] = j
            taken.add(j)
    return pairs


def _in_order(
    left: int, right: int, back: dict[int, int]
) -> Iterator[tuple[int | None, int | None]]:
    """Yield the places in each row. A pair shares a row where both sides' orders allow."""
    matcher = SequenceMatcher(None, range(left), [back.get(j, -1) for j in range(right)], False)
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        if tag == "equal":
            yield from zip(range(i, i_end), range(j, j_end), strict=True)
        else:
            yield from zip_longest(range(i, i_end), ())
            yield from zip_longest((), range(j, j_end))


def _changed(one: ToolCall, other: ToolCall) -> tuple[str, ...]:
    return tuple(sorted({name for name, _ in arguments(one).items() ^ arguments(other).items()}))


def _differences(reference: ToolCall | None, made: ToolCall | None) -> list[Difference]:
    """A call that returned an error did nothing, so it makes no difference."""
    if reference and made:
        changed = () if made.failed else _changed(reference, made)
        return [Difference("arguments", made.name, name) for name in changed]
    call = reference or made
    if call is None or call.failed:
        return []
    return [Difference("skipped" if reference else "extra", call.name)]


def _held(reference: Calls, made: Calls) -> set[tuple[Difference, int | None]]:
    """Return each difference from one reference, with the place of the call that shows it."""
    pairs = _pairs(reference, made)
    rows: list[tuple[ToolCall | None, int | None]]
    rows = [(call, pairs.get(i)) for i, call in enumerate(reference)]
    rows += [(None, j) for j in set(range(len(made))) - set(pairs.values())]
    return {(found, j) for call, j in rows for found in _differences(call, _at(made, j))}


def _matters(
    found: Difference, reference: ToolCall | None, passes: Sequence[Calls], known: bool, held: bool
) -> bool:
    _, tool, argument = found
    if not (reference and argument and _is_prose(arguments(reference).get(argument, ""))):
        return known or held
    wordings = {
        frozenset(arguments(c).get(argument) for c in calls if c.name == tool and not c.failed)
        for calls in passes
    }
    # One pass cannot show that the wording counts.
    return len(wordings) < 2 and (known or (held and len(passes) > 1))


def _is_prose(value: str) -> bool:
    return value.startswith('"') and len(value.split(maxsplit=_PROSE_WORDS)) >= _PROSE_WORDS


def _sentence(
    left: Side, right: Side, rows: Sequence[Row], behaviours: Collection[Difference]
) -> str:
    def weight(row: Row) -> tuple[bool, bool]:
        call = _at(right.calls, row.places[1]) or _at(left.calls, row.places[0])
        values = arguments(call).values() if call else ()
        only_words = bool(values) and all(map(_is_prose, values))
        return any(found in behaviours for found in row.matters), not only_words

    if marked := [row for row in rows if row.matters]:
        # Of equals, the last is named: first calls tend to look things up, and later ones to act.
        top = max(reversed(marked), key=weight)
        kind, tool, _ = top.matters[0]
        did = {"skipped": "skips", "extra": "makes an extra call to"}.get(kind, "calls")
        how = f" with {cut(top.mark, 120)}" if kind == "arguments" else ""
        rest = f" {count(len(marked) - 1, 'more difference')} marked." if marked[1:] else ""
        return f"{right.name} {did} {cut(tool, 80)}{how}.{rest}"
    if all(row.shared for row in rows):
        return "Both make the same tool calls." if rows else ""
    if left.outcome is None and left.calls:
        made = Counter(call for call in right.calls if not call.failed)
        exact = (Counter(left.calls) & made).total()
        return f"{right.name} makes {exact:,} of {count(len(left.calls), 'expected call')} exactly."
    if (left.outcome, right.outcome) == ("pass", "fail"):
        return "The tool calls differ, but in no way that sets this failure apart."
    return "The tool calls differ."
