"""What a cell says: a pass or a failure in words, a number, or a list of these."""

import json
import re
from functools import lru_cache

from passk.ingest.vocabulary import names
from passk.ingest.vocabulary.names import words
from passk.model.grades import FULL_MARKS, TOLERANCE, Grade, PassRule
from passk.model.recipe import Recipe

MARKS = {
    **dict.fromkeys(
        words("""
            true t yes y pass passed p success successful succeeded correct c ok solved resolved
            accepted wahr vrai verdadero verdadeiro vero waar ja oui sí истина ✓ ✔ ✅ ☑ √
        """),
        Grade.PASS,
    ),
    **dict.fromkeys(
        [
            *words("""
                false f no n fail failed failure unsuccessful incorrect i wrong unsolved
                unresolved rejected falsch faux falso onwaar nein non ложь ✗ ✘ ✖ ✕ ❌ ☒ \xd7
            """),
            *("not passed", "not solved", "not resolved", "not ok", "wrong answer"),
        ],
        Grade.FAIL,
    ),
    **dict.fromkeys(["partial", "partially correct"], Grade.PARTIAL),
    **dict.fromkeys(
        [
            *words(
                r"""
                null none nil nan na n/a <na> \N - -- error errored err exception crashed
                timeout ungraded unscored skipped infrastructure_error infra_error cancelled
                canceled aborted pending running skip invalid inconclusive
                #n/a #value! #div/0! #ref! #name? #num! #null!
            """.lower()
            ),
            *("", "timed out", "\N{EN DASH}", "\N{EM DASH}"),
        ],
        Grade.ERROR,
    ),
}

ERROR_PHRASE = re.compile(
    r"^\W*(?:\w+\W+){0,3}?\w*(?:error|exception|time[d _-]*out|cancel|abort|crash|interrupt|killed"
    r"|rate[ _-]?limit|too many requests|unavailable|overloaded|quota|out of memory|oom\b"
    r"|connection (?:reset|refused|lost|closed)|bad gateway|(?:not|didn't)[ _](?:run|finish)"
    r"|api[ _]fail|not[ _]graded|context[ _](?:length|window)|no response|http [45]\d\d|infra)"
)
"""In lower case, an error written in words, such as "api error" or "request timed out"."""
FAIL_PHRASE = re.compile(
    r"^(?:fail|failed|failure|incorrect|wrong)\b ?[:(-]|assertion|wrong[ _]answer"
    r"|(?:compil\w+|syntax|runtime)[ _]error|(?:time|memory)[ _]limit[ _]exceeded"
)
"""A failure with its reason, such as "failed: timeout", or a judge's verdict on a program."""
NO_ERROR_PHRASE = re.compile(
    r"^(?:pass|ok\b|succe|correct)|\b(?:no|without|0)[ _](?:err|exce|time)"
)
"""A phrase that mentions an error and need not report one, such as "passed with errors"."""

INFRASTRUCTURE_ERROR = re.compile(
    r"(?i)rate.?limit|too many requests|quota|overloaded|service.?unavailable|internal.?server"
    r"|bad.?gateway|gateway.?time|connect(ion)?.?(error|reset|refused|aborted|timeout)"
    r"|econn(reset|refused)|network.?error|api.?(status|timeout)?.?error|authentication.?error"
    r"|(status|code|http|error)\W{0,3}(429|50[0234]|529)\b"
)
"""Error text that blames the provider or the network, and not the agent."""

NO_REFERENCE = "not a label. Write pass or fail, or leave the cell blank."

SHARE = re.compile(r"(\d{1,9}) ?(?:/|of|out of) ?(\d{1,9})")
ITEM_GAP = re.compile(r"\s*[,;|]\s*|\s+")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?\s*%?", re.IGNORECASE)
_DIGIT_GAP = re.compile(r"(?<=\d)\s(?=\d{3})")
_SIGN = re.compile(r"^[✅❌✓✔✗✘⚠🟢🔴]\s*(?=[a-z]+$)|(?<=[a-z])\s*[✅❌✓✔✗✘⚠🟢🔴]$")
"""A tick or a cross that only decorates a word, as in `✅ PASS`."""
_WORST_FIRST = (Grade.UNKNOWN, Grade.OFF_SCALE, Grade.ERROR, Grade.FAIL, Grade.PARTIAL, Grade.PASS)


def _word(cell: str) -> str:
    word = cell.lower().replace("\ufe0f", "").strip().strip("'\"*")
    return word.rstrip(".!") or word


@lru_cache(maxsize=4096)
def mark(cell: str) -> Grade | None:
    """Return the grade that a word such as `pass` or `timeout` stands for, if it is a usual one."""
    word = _word(cell)
    return MARKS.get(word, MARKS.get(_SIGN.sub("", word), MARKS.get(f"{word}!")))


def phrase(cell: str) -> Grade | None:
    """Return the grade of a failure or an error that is written out, such as `API error`."""
    text = cell.lower()
    if FAIL_PHRASE.search(text):
        return Grade.FAIL
    return Grade.ERROR if ERROR_PHRASE.search(text) and not NO_ERROR_PHRASE.search(text) else None


@lru_cache(maxsize=4096)
def number(cell: str) -> float | None:
    """Return the number in a cell, which may have a decimal comma or a percent sign."""
    cell = _DIGIT_GAP.sub("", cell.strip())
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", ".").rstrip("%"))
    return value / 100 if cell.endswith("%") else value


def is_mark(cell: str) -> bool:
    return mark(cell) is not None or cell in ("0", "1", "0.0", "1.0")


def passes(cell: str) -> bool:
    """Say whether a cell is a pass under the default rule."""
    return mark(cell) is Grade.PASS or number(cell) == 1


def items(cell: str) -> list[str]:
    """Return the items of a list, or the values of an object. A record stands for its verdict."""
    if "{" not in cell:
        return [item.strip("'\"") for item in ITEM_GAP.split(cell.strip("[]() ")) if item]
    try:
        found = json.loads(cell)
        return list(map(_verdict, found.values() if isinstance(found, dict) else found))
    except (ValueError, TypeError, RecursionError):
        return [cell]


def _verdict(item: object) -> str:
    if isinstance(item, dict):
        ranks = names.ranks(names.OUTCOME + names.STATUS)
        ranked = {ranks[names.key(key)]: key for key in item if names.key(key) in ranks}
        item = item[ranked[min(ranked)]] if ranked else "?"
    return str(item).lower()


@lru_cache(maxsize=4096)
def is_list(cell: str) -> bool:
    """Say whether a cell is like `[1, 0]` or `pass fail`, and not like the decimal `1,0`."""
    if cell.startswith("["):
        return True
    found = items(cell[:200]) if "{" not in cell else []
    whole = number(cell) is not None or mark(cell) is not None
    return (
        len(found) > 1 and all(map(is_mark, found[:-1])) and is_mark(items(cell)[-1]) and not whole
    )


def level(cell: str) -> float | None:
    """Return a cell as a number. A yes is 1, and a list of marks is 1 if all of them are."""
    if cell[:1] in "[{" or is_list(cell):
        levels = [None if item[:1] in "[{" else level(item) for item in items(cell)]
        known = [value for value in levels if value is not None and 0 <= value <= 1]
        return min(known) if known and len(known) == len(levels) else None
    if (grade := mark(cell)) is None:
        return number(cell)
    absent = _word(cell) in ("", "-", "null", "none", "nan", "na", "n/a")
    return None if absent else float(grade is Grade.PASS)


def reference(cell: str, recipe: Recipe) -> Grade:
    """Read a reference label as a pass, a fail, an error if it is none, or else as unknown.

    The recipe's own words count too, but one that reverses a usual word could mean either.
    """
    meanings = {1.0: Grade.PASS, 0.0: Grade.FAIL, None: mark(cell)}
    both = meanings.get(number(cell)), Grading(recipe).given.get(_word(cell))
    said = {grade for grade in both if grade is not None and grade is not Grade.PARTIAL}
    return said.pop() if len(said) == 1 else Grade.UNKNOWN


class Grading:
    """Grades one outcome as a recipe says. The store has a quick way for plain numbers."""

    def __init__(self, recipe: Recipe) -> None:
        self._threshold, self._lists = recipe.threshold, recipe.lists
        self.given = {
            _word(word): grade
            for grade in (Grade.ERROR, Grade.FAIL, Grade.PASS)
            for text in getattr(recipe, f"{grade.outcome}_values")
            for word in [text, *text.split(",")]
            if word
        }
        self._by_number = {number(word): grade for word, grade in self.given.items()}
        self._by_number.pop(None, None)

    @property
    def rule(self) -> PassRule:
        return FULL_MARKS if self._threshold is None else PassRule.at_least(self._threshold)

    def __call__(self, cell: str) -> Grade:
        if self._lists not in ("all", "last"):
            return self._grade(cell)
        listed = cell[:1] in "[{" or is_list(cell)
        grades = [self._grade(item) for item in items(cell)] if listed else [self._grade(cell)]
        grades = grades[-1:] if self._lists == "last" else grades
        return min(grades, key=_WORST_FIRST.index, default=Grade.ERROR)

    def _grade(self, cell: str) -> Grade:
        word = _word(cell)
        score = number(word)
        if (grade := self.given.get(word, self._by_number.get(score, mark(cell)))) is not None:
            return grade
        if (share := SHARE.fullmatch(word)) and int(share[2]):
            score = int(share[1]) / int(share[2])
        if score is None:
            return Grade.UNKNOWN if (grade := phrase(word)) is None else grade
        if self._threshold is None and not -TOLERANCE <= score <= 1 + TOLERANCE:
            return Grade.OFF_SCALE
        # Under a threshold such as 70, the user counts 85% as 85.
        return self.rule.grade(score * 100 if word[-1] == "%" and self.rule.low > 1 else score)
