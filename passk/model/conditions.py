"""A condition on one column, such as `score>=0.8`. It is parsed, and never run as code."""

import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

from passk.model.errors import PasskError
from passk.text.words import quoted

UNSET = ("", "-", "0", "0.0", "false", "f", "no", "n", "none", "null", "nan", "n/a", "[]", "{}")
"""A column alone holds unless its cell, in lower case, is one of these."""
NUMBER = r"[+-]?(\d{1,15}([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?"
"""Two such values are compared as numbers. More digits are an id, and are compared as text."""
_FLAGS = (("true", "yes", "1", "1.0"), ("false", "no", "0", "0.0"))
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONDITION = re.compile(r"\A(.*?)\s*(?:(!=|<>|<=|>=|==?|<|>)\s*(.*))?\Z", re.DOTALL)


class Condition(NamedTuple):
    """A column alone, or a column, an operator and a value."""

    column: str
    operator: str = ""
    value: str = ""

    @classmethod
    def parse(cls, text: str, flag: str) -> "Condition":
        """Raises PasskError, which names the option by its `flag`."""
        [(column, sign, value)] = _CONDITION.findall(text.strip())
        if value[1:] and value[0] == value[-1] in "'\"":
            value = value[1:-1]
        parsed = cls(column, {"==": "=", "<>": "!="}.get(sign, sign), value)
        mistyped = sign == "=" and value[:1] in ("<", ">") and _number(value[1:]) is not None
        if not column or mistyped or (sign in _ORDERS and parsed.number is None):
            raise PasskError(
                flag + f" takes a column alone, COLUMN=VALUE, COLUMN!=VALUE, or a column with"
                f" <, <=, > or >= and a number, not {quoted(text)}."
            )
        return parsed

    def __str__(self) -> str:
        return "".join(self)

    @property
    def number(self) -> float | None:
        return _number(self.value)

    @property
    def spellings(self) -> tuple[str, ...]:
        """The texts, in lower case, that equal the value. A yes or a no has several."""
        text = self.value.strip().lower()
        return next((flag for flag in _FLAGS if text in flag), (text,))

    @property
    def label(self) -> str:
        """A pattern for the number as it names a group, where 2 is 2.0 but 1.10 is not 1.1."""
        whole, _, fraction = self.value.strip().lower().replace(",", ".").partition(".")
        end = f"[.,]{re.escape(fraction)}" if fraction.strip("0") else "(?:[.,]0*)?"
        return re.escape(whole) + end

    def holds(self, cell: str, *, as_text: bool = False, as_label: bool = False) -> bool:
        """Compare numbers as numbers, and text in any case. Task ids go `as_text`."""
        text, number = cell.strip().lower(), _number(cell)
        if not self.operator:
            return text not in UNSET
        if number is None or self.number is None or (as_text and self.operator not in _ORDERS):
            equal = text in self.spellings
        elif self.operator in _ORDERS:
            return bool(_ORDERS[self.operator](number, self.number))
        elif as_label:
            equal = text in self.spellings or bool(re.fullmatch(self.label, text))
        else:
            equal = number == self.number
        return self.operator == ("=" if equal else "!=")

    def require_spelling(self, cells: Iterable[str], option: str) -> None:
        """Raise PasskError if a filter's number is there only in another spelling."""
        same = self._replace(operator="=")
        alike = list(filter(same.holds, cells)) if self.operator in ("=", "!=") else []
        if alike and not any(same.holds(cell, as_label=True) for cell in alike):
            raise PasskError(
                f"Column {quoted(self.column)} has {quoted(alike[0])}, but no {quoted(self.value)}"
                + option
                + " If they are the same, write it as the column does."
            )


def _number(text: str) -> float | None:
    text = text.strip().lower()
    return float(text.replace(",", ".")) if re.fullmatch(NUMBER, text, re.ASCII) else None
