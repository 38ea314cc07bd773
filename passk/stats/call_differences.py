"""How one trial's tool calls differ from another's. Their order does not matter."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

Arguments = tuple[tuple[str, int], ...]
"""Each argument's name, with a hash of its value. No value is kept."""
Calls = Mapping[str, tuple[Arguments, ...]]
"""The calls of each tool, sorted."""
DifferenceKind = Literal["skipped", "extra", "arguments"]


class Difference(NamedTuple):
    kind: DifferenceKind
    tool: str
    argument: str | None = None


def _number(text: str) -> float:
    return int(value) if (value := float(text)).is_integer() else value


_UNRECORDED: Arguments = (("", 0),)
_DECODER = json.JSONDecoder(parse_float=_number)


def parsed(text: str) -> dict[str, Any]:
    """A call's arguments, less the null ones. What is not a JSON object is one argument."""
    try:
        value: Any = _DECODER.decode(text or "{}")
    except (ValueError, RecursionError):
        value = text
    named = value if isinstance(value, dict) else {"input": value}
    return {name: own for name, own in named.items() if own is not None}


def _arguments(text: str) -> Arguments:
    hashed = ((name, hash(repr(value))) for name, value in parsed(text).items())
    return tuple(sorted(hashed)) if text else _UNRECORDED


def digested(calls: Iterable[tuple[str, str]]) -> Calls:
    """Take each call's name, and its arguments as JSON with sorted keys."""
    by_tool: dict[str, list[Arguments]] = {}
    for name, arguments in calls:
        by_tool.setdefault(name, []).append(_arguments(arguments))
    return {name: tuple(sorted(own)) for name, own in by_tool.items()}


def differences(calls: Calls, reference: Calls) -> set[Difference]:
    """Set equal calls aside, and say what was skipped, was extra or had other arguments."""
    found = set()
    for tool in calls.keys() | reference.keys():
        made, wanted = calls.get(tool, ()), reference.get(tool, ())
        if made == wanted:
            continue
        if len(made) != len(wanted):
            found.add(Difference("extra" if len(made) > len(wanted) else "skipped", tool))
        if made and wanted and _UNRECORDED not in made + wanted:
            fewer, more = map(Counter, sorted((made, wanted), key=len))
            names = _unequal([*(fewer - more).elements()], [*(more - fewer).elements()])
            found.update(Difference("arguments", tool, name) for name in names)
    return found


def _unequal(fewer: list[Arguments], more: list[Arguments]) -> set[str]:
    """Name the arguments in which each call differs from the nearest of the others."""
    others = [frozenset(call) for call in more]
    nearest = (min((other ^ set(call) for other in others), key=len) for call in fewer)
    return {name for apart in nearest for name, _ in apart}
