"""Finds a row's checks, tests and errors by their usual names."""

from collections.abc import Iterator

from passk.ingest.harnesses.tool_calls import decoded
from passk.ingest.recipes.sample import Column, Columns, chosen
from passk.ingest.vocabulary import marks, names
from passk.model.grades import Grade
from passk.model.recipe import Recipe
from passk.model.trial import Check
from passk.store.failed_checks import FAILED, KEYS, NAME_KEYS, TEXT_KEYS, VERDICT_KEYS, CheckColumn

MOST_COLUMNS = 256
_CELLS_SEEN = 400
_MOST_NAMES = 100
_TALLIES = (*names.OUTCOME, *names.INVERTED, *names.words("skipped total count run ran"))


def check_columns(columns: Columns, recipe: Recipe) -> tuple[CheckColumn, ...]:
    """Return the columns that may say what failed. Errors come before the checks they break."""
    outcome, used = chosen(columns, recipe.outcome_column[:1]), set(recipe.used)
    found = (_read(c, outcome) for c in columns if not c.inherited and c.name not in used)
    return tuple(sorted(filter(None, found), key=lambda one: not one.faults))[:MOST_COLUMNS]


def _place(name: str) -> tuple[str, list[str]]:
    """Split a dotted name into the key of what holds the checks, if any, and the path within."""
    path, holders = name.split("."), names.ranks(names.CHECKS + names.FAULTS)
    places = [i for i, step in enumerate(path) if names.key(step) in holders]
    return (names.key(path[places[0]]), path[places[0] + 1 :]) if places else ("", [])


def _check_name(path: list[str]) -> str:
    """`format.passed` is the check `format`, and `format.required` is no check."""
    if path[1:] and path[-1] in VERDICT_KEYS:
        return ".".join(path[:-1])
    return "" if path[1:] and path[-1].isidentifier() else ".".join(path)


def _read(column: Column, outcome: Columns) -> CheckColumn | None:
    holder, path = _place(column.name)
    if not holder:
        return None
    faults = holder in names.ranks(names.FAULTS)
    if path and (column.holds_marks or not column.values):
        tally = names.is_among(path[0], _TALLIES) and not path[1:]
        check = "" if tally and (column.holds_numbers or not faults) else _check_name(path)
        return CheckColumn(column.name, check, faults) if check else None
    listed = bool(path) and names.is_among(path[-1], ("failed", *names.FAULTS))
    cells = [cell for cell in column.values if cell[0] in "[{"][:_CELLS_SEEN]
    if not (cells or faults) or (path and not (faults or listed)):
        return None
    # A list of the tests' names says which failed only if it is empty in a pass.
    rows = zip(outcome[0].cells, column.cells, strict=True) if outcome else ()
    in_passes = {cell for word, cell in rows if marks.level(word) == 1}
    texts = faults or listed or (bool(in_passes) and in_passes <= {"", "[]"})
    seen = "".join(cells)
    keys = tuple(key for key in KEYS if f'"{key}"' in seen)
    found = [_pairs(decoded(cell)) for cell in cells]
    nested = any(isinstance(item, dict) for pairs in found for _, item in pairs)
    different = len({name for pairs in found for name, _ in pairs})
    graded = not (faults or listed) and (not nested or any(key in VERDICT_KEYS for key in keys))
    by_task = graded and different > max(_MOST_NAMES, 4 * max(map(len, found), default=0))
    return CheckColumn(column.name, "", faults, texts, keys or KEYS, by_task)


def _pairs(value: object) -> list[tuple[str, object]]:
    """The name and the item of each check in an object or a list."""
    if isinstance(value, list):
        return [(_first(item, NAME_KEYS), item) for item in value]
    return list(value.items()) if isinstance(value, dict) else []


def take_checks(fields: dict[str, str]) -> Iterator[Check]:
    """Yield the checks of one row, and remove the fields that hold nothing else."""
    for name, cell in list(fields.items()):
        holder, path = _place(name)
        if holder not in names.ranks(names.CHECKS):
            continue
        value = {_check_name(path): cell} if path else decoded(cell)
        found = [_check(*pair) for pair in _pairs(value)]
        yield from filter(None, found)
        if found and all(found):
            del fields[name]


def _check(name: str, item: object) -> Check | None:
    verdict = (_first(item, VERDICT_KEYS) if isinstance(item, dict) else str(item)).lower()
    passed = marks.mark(verdict) is Grade.PASS or verdict in ("1", "1.0")
    known = name and not names.is_among(name, _TALLIES) and (passed or verdict in FAILED)
    return Check(name, passed, _first(item, TEXT_KEYS)) if known else None


def _first(item: object, keys: tuple[str, ...]) -> str:
    own = item if isinstance(item, dict) else {}
    return next((str(own[key]) for key in keys if own.get(key) is not None), "")
