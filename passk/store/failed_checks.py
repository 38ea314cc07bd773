"""The SQL that finds the first failed item among a row's checks, tests or errors."""

import json
from dataclasses import dataclass

from passk.model.recipe import Names
from passk.store import sql
from passk.store.cause_patterns import FAILED_CHECK

NAME_KEYS = ("name", "check", "test", "test_name", "nodeid", "title", "id", "description", "type")
TEXT_KEYS = ("message", "msg", "error", "reason", "code")
VERDICT_KEYS = ("passed", "pass", "ok", "success", "status", "outcome", "result", "verdict")
FAILED = ("false", "fail", "failed", "failure", "error", "no", "0", "0.0")
KEYS = NAME_KEYS + TEXT_KEYS + VERDICT_KEYS
_RAISED = ("true", "yes", "1", "1.0")
_QUOTE = "[\"']"
_FIELDS = r"""(?:[^{}"']|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*?"""
"""Text within one object, whose strings may hold braces."""
_INNER_OBJECT = rf"(?:^\[|{_QUOTE}:)\s*\{{"


@dataclass(frozen=True)
class CheckColumn:
    """A column with the verdict of one check, or with an object or a list of several."""

    column: str
    check: str = ""
    """The name of the one check."""
    faults: bool = False
    """Whether it holds what went wrong, so that any text, or a true, is a failure."""
    texts: bool = False
    """Whether a list of texts in it names only failures."""
    keys: Names = ()
    """Those of the usual keys that its first objects have. Reading only these is quicker."""
    by_task: bool = False
    """Whether its names differ by task, and are too many to be causes."""

    def cause(self, cell: str) -> str:
        """Return SQL for the cause that a cell gives, or null."""
        start, words = "" if self.faults else FAILED_CHECK, _RAISED if self.faults else FAILED
        if self.check:
            named = sql.literal(start + self.check)
            return f"if(lower({cell}) IN ({sql.literals(words)}), {named}, NULL)"
        verdict = rf"{_QUOTE}(?:{'|'.join(VERDICT_KEYS)}){_QUOTE}:\s*"
        word = rf"{_QUOTE}?(?i:{'|'.join(words)}){_QUOTE}?\s*[,}}]"
        # Each cell shows its own shape, since that may change from row to row.
        nested = f"regexp_matches({cell}, {sql.literal(_INNER_OBJECT)})"
        flat = rf"{_QUOTE}:\s*{word}"
        if self.by_task:
            inner, outer = (
                f"regexp_matches({cell}, {sql.literal(one)})" for one in (verdict + word, flat)
            )
            return f"if(if({nested}, {inner}, {outer}), 'Tests failed', NULL)"
        one_check = f"regexp_matches({cell}, {sql.literal(verdict)})"
        name = rf"{_QUOTE}(?:{'|'.join(NAME_KEYS)}){_QUOTE}:"
        has_name = f"regexp_matches({cell}, {sql.literal(name)})"
        outside = sql.replaced(cell, [(rf":\s*\{{{_FIELDS}\}}", ": null")])
        in_object = _first_key(cell, rf"{_QUOTE}:\s*\{{{_FIELDS}{verdict}{word}")
        first = f"""coalesce(if(json_valid({cell}), {cell} ->> 0, NULL),
            try_cast({cell} AS VARCHAR[])[1])"""
        found = f"""CASE WHEN starts_with({cell}, '{{') THEN CASE
                WHEN {nested} THEN coalesce({in_object}, {_first_key(outside, flat)})
                WHEN {one_check} AND {has_name} THEN {self._in_objects(f"'[' || {cell} || ']'")}
                ELSE {_first_key(cell, flat)} END
            WHEN regexp_matches({cell}, '^\\[\\s*\\{{') THEN {self._in_objects(cell)}
            WHEN starts_with({cell}, '[') THEN {first if self.texts else "NULL"}
            WHEN {self.faults} AND try_cast({cell} AS DOUBLE) IS NULL
                AND try_cast({cell} AS BOOL) IS NULL THEN {cell} END"""
        return f"{sql.literal(start)} || nullif({found}, '')"

    def _in_objects(self, cell: str) -> str:
        usual, every = (self._by_keys(cell, keys) for keys in (self.keys, KEYS))
        return f"coalesce(nullif({usual}, 'unnamed'), {every})"

    def _by_keys(self, cell: str, known: Names) -> str:
        def first(usual: Names) -> str:
            own = [f"item.{sql.identifier(key)}" for key in usual if key in known]
            return f"coalesce({', '.join([*own, 'NULL::VARCHAR'])})"

        shape = sql.literal(json.dumps([dict.fromkeys(known, "VARCHAR")]))
        items = f"from_json(if(json_valid({cell}), {cell}, NULL), {shape})"
        failed = f"coalesce(lower({first(VERDICT_KEYS)}) IN ({sql.literals(FAILED)}), {self.texts})"
        keys = TEXT_KEYS + NAME_KEYS if self.faults else NAME_KEYS + TEXT_KEYS
        name = first(keys) if self.faults else f"coalesce({first(keys)}, 'unnamed')"
        return f"list_any_value(list_transform({items}, lambda item: if({failed}, {name}, NULL)))"


def _first_key(cell: str, value: str) -> str:
    """The first key of an object that is followed by this pattern, or null."""
    # Cutting the text at the verdict is far quicker than capturing the name before it.
    before = f"regexp_replace({cell}, {sql.literal(f'(?s){value}.*')}, '')"
    key = f"""string_split({before}, if({cell}[2] = '\'\'', '\'\'', '"'))[-1]"""
    return f"if(regexp_matches({cell}, {sql.literal(value)}), {key}, NULL)"
