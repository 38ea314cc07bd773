"""JUnit XML. A test is a task, and its repeats and reruns are its trials."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath

from passk.ingest.files.input_file import NoResultsError, System
from passk.ingest.files.xml_elements import Element, element_at, elements
from passk.ingest.format import Format, Log, SourceFile, TrialRow
from passk.ingest.harnesses import fields as f
from passk.ingest.harnesses.junit_tasks import (
    Case,
    Tasks,
    tasks,
    without_pytest_step,
    without_summaries,
)
from passk.ingest.vocabulary.marks import INFRASTRUCTURE_ERROR
from passk.model.declared import hint
from passk.model.errors import QuestionError
from passk.model.grades import Grade
from passk.model.reading import Doubt
from passk.model.trial import Check, Step, TrialDetail
from passk.text.masking import cut
from passk.text.words import count, listed, quoted

ROOT = re.compile(r"<testsuites?[\s>/]|<!DOCTYPE\s+testsuite")
EXCEPTION = re.compile(r'(?:failed on \w+ with ")?((?:\w+\.)*[A-Z]\w*)(?::|$)')
NUMBERED_REPORT = re.compile(r"(?i)((?:(?:junit|pytest|tests?|reports?|results?)[-_. ]?)*)(\d+)")
PLACE = re.compile(r"byte ([\d,]+)(?: \((\w+) (\d+)\))?")
EARLIER_ATTEMPTS = ("flakyFailure", "flakyError", "rerun")
LATER_ATTEMPTS = ("rerunFailure", "rerunError")
STATUSES = {
    **dict.fromkeys(("", "run", "completed", "pass", "passed", "success", "successful", "ok"), ""),
    **dict.fromkeys(("fail", "failed", "failure"), "failure"),
    **dict.fromkeys(("error", "errored"), "error"),
    **dict.fromkeys(("notrun", "disabled", "skip", "skipped", "suppressed"), "skipped"),
}
RESULTS = ("failure", "error", "skipped")
RECORDS = ("testcase", "failure", "error")
OUTPUT = ("system-out", "system-err")
NEUTRAL = (*OUTPUT, "properties", "property", "attachments", "attachment")
RETRY_FILE = re.compile(r"\[\[ATTACHMENT\|[^\n|]*-retry\d+[/\\]")
"""What Playwright leaves of the retries that it does not report."""
JEST_SUITE = ("name", "errors", "failures", "skipped", "timestamp", "time", "tests")
"""The order of its attributes shows jest-junit, even in a report that was given another name."""
RERUN = "Failed and was rerun; the report does not say why"


class JUnit(Format):
    name = "JUnit XML"
    suffixes = (".xml",)

    def recognises(self, source: SourceFile) -> bool:
        head = source.head.lstrip("\ufeff \t\r\n")
        return head.startswith("<") and bool(ROOT.search(head))

    def read(self, source: SourceFile) -> Iterator[Log]:
        found = elements(source.file, source.encoding, RECORDS, text_length=f.MAX_MESSAGE_LENGTH)
        cases, hidden = [], 0
        for element in map(_as_case, found):
            cases.append(case := _case(source, element))
            output = (out.text for out in element.find(*OUTPUT))
            hidden += len(case.rows) == 1 and any(map(RETRY_FILE.search, output))
        todo = _todo_tests(source, cases)
        if not (cases := [case for case in cases if id(case) not in todo]):
            raise NoResultsError("a JUnit report with no tests")
        cases = without_summaries(_without_second_records(cases))
        named = tasks(cases, source.recipe.lookalikes)
        if named.doubtful:
            raise _question(source, named.doubtful)
        _fail_pytest_reruns(cases, named.names)
        rows = [
            replace(row, task=task)
            for case, task in zip(cases, named.names, strict=True)
            for row in case.rows
        ]
        yield Log(
            system=System(origin=_origin(source.file.location, cases[0])),
            benchmark="",
            rows=rows,
            columns={"task": "classname and name", "outcome": "failure, error or skipped"},
            pass_rule="its testcase has no failure, error or skipped element",
            time=rows[0].time,
            remarks=dict(_remarks(cases, named, hidden, len(todo))),
        )

    def fetch(self, source: SourceFile, place: str) -> TrialDetail:
        offset, kind, number = next(PLACE.finditer(place)).groups()
        start = int(offset.replace(",", ""))
        case = _as_case(element_at(source.file, source.encoding, RECORDS, start))
        result = _attempts(case)[int(number) - 1 if kind == "attempt" else 0]
        explanation = RERUN if kind == "rerun" else _explanation(result)
        holder = result if result and result.tag in EARLIER_ATTEMPTS + LATER_ATTEMPTS else case
        passed = result is None and kind != "rerun"
        test = without_pytest_step(case.get("name"))
        graded = bool(test) and _grade(result) is not Grade.ERROR
        return TrialDetail(
            steps=tuple(Step(out.tag, out.text) for out in holder.find(*OUTPUT) if out.text),
            checks=(Check(test, passed, explanation),) if graded else (),
            explanation=explanation,
            fields=(*case.attributes.items(), *_properties(case).items()),
        )


def _as_case(element: Element) -> Element:
    """An error that lies directly in a suite is a failed set-up, as a testcase with no name is."""
    if element.tag == "testcase":
        return element
    return Element("testcase", {}, element.offset, element.parent, [element])


def _question(source: SourceFile, name: str) -> QuestionError:
    text = (
        f"The number in {quoted(name)} could count repeats of one test, or name separate tasks."
        " Say which" + hint("lookalikes", value="repeats|tasks")
    )
    proposed = replace(source.recipe, lookalikes="tasks" if ")[" in name else "repeats")
    return source.file.question(Doubt("guess", text), proposed)


def _remarks(
    cases: Sequence[Case], named: Tasks, hidden: int, todo: int
) -> Iterator[tuple[str, str]]:
    if skipped := sum(row.cause == "Skipped" for case in cases for row in case.rows):
        said = f"{count(skipped, 'skipped test')} had no grade, and so the error rule"
        yield "skipped_tests", said + hint("errors", end=" decides whether they count as failures.")
    if hidden:
        said = f"Playwright retried {count(hidden, 'test')} and reported one attempt of each,"
        yield (
            "hidden_retries",
            f"{said} so failures are missing. Set PLAYWRIGHT_JUNIT_INCLUDE_RETRIES=1.",
        )
    if todo:
        yield "todo_tests", f"Jest wrote {count(todo, 'todo test')}, which passk leaves out."
    if named.pooled:
        said = f"names such as {quoted(named.pooled)} were read as repeats. They may be tasks"
        yield "numbered_tests", said + hint("lookalikes", value="tasks")
    if named.parted:
        said = (
            f"names such as {quoted(named.parted)} belong to several tests, which nothing tells"
            " apart, so they may pair wrongly between reports. Rename them, or call them repeats"
        )
        yield "namesakes", said + hint("lookalikes", value="repeats")


def _origin(location: PurePosixPath, first: Case) -> PurePosixPath:
    """Spell `junit-2.xml` as `junit-run2.xml`, the name by which a load knows a repeat.

    Surefire, Gradle and Ant write a run as a folder with a file for each class.
    """
    outer = first.group.partition("$")[0]
    if location.stem.partition("$")[0] == f"TEST-{outer}" and location.parent.name:
        return location.parent
    numbered = NUMBERED_REPORT.fullmatch(location.stem)
    if not numbered:
        return location
    return location.with_stem(f"{numbered[1].rstrip('-_. ')}-run{numbered[2]}".lstrip("-"))


def _statuses(case: Element) -> list[str]:
    """CTest, GoogleTest and some others may give the result only as an attribute."""
    return [case.get("status").lower(), case.get("result").lower()]


def _attempts(case: Element) -> list[Element | None]:
    """The result element of each attempt in the order that they ran, with None for a pass."""
    results = [result for tag in RESULTS for result in case.find(tag)]
    tags = filter(None, map(STATUSES.get, _statuses(case)))
    results += [Element(tag, {}, case.offset, case) for tag in tags]
    attempts = [
        *case.find(*EARLIER_ATTEMPTS),
        next(iter(results), None),
        *case.find(*LATER_ATTEMPTS),
    ]
    # With no name it is a class's set-up or teardown, of which only the failures are trials.
    return attempts if case.get("name") or not any(attempts) else [*filter(None, attempts)]


def _unknown(case: Element) -> Iterator[str]:
    known = (*RESULTS, *EARLIER_ATTEMPTS, *LATER_ATTEMPTS, *NEUTRAL)
    yield from (f"element {quoted(e.tag)}" for e in case.children if e.tag not in known)
    if not case.find(*RESULTS):
        yield from (f"status {quoted(word)}" for word in _statuses(case) if word not in STATUSES)


def _case(source: SourceFile, case: Element) -> Case:
    place, suite = f"byte {case.offset:,}", case.parent or case
    group, title = case.get("classname") or suite.get("name"), case.get("name")
    attempts = _attempts(case)
    if not title and not any(attempts) and "name" in case.attributes:
        title = "(no name)"
    if not title and not (group and any(attempts)):
        raise source.file.error("the testcase has no name. Repair or remove it.", place)
    if unknown := next(_unknown(case), ""):
        raise source.file.error(
            f"the testcase has the unknown {unknown}, so it may not have passed."
            " Write it as failure, error or skipped, or remove it.",
            place,
        )
    started = suite.get("timestamp")
    attributes = f.labels(_properties(case) | {"class": group})
    rows = []
    for number, result in enumerate(attempts, 1):
        where = place if len(attempts) == 1 else f"{place} (attempt {number})"
        grade, cause = _grade(result) if title else Grade.ERROR, _cause(result)
        rows.append(
            TrialRow(
                task=title,
                grade=grade,
                place=where,
                # A start time with fractions of a second tells a copy from another run.
                uids=(f"{started} {where}",) if re.search(r"\.\d*[1-9]", started) else (),
                message=cut(_explanation(result), f.MAX_MESSAGE_LENGTH),
                cause=cut(cause, f.MAX_CAUSE_LENGTH),
                beside_error=grade is Grade.FAIL and bool(INFRASTRUCTURE_ERROR.search(cause)),
                duration=_seconds(case) if len(attempts) == 1 else None,
                time=f.as_instant(started),
                attributes=attributes,
            )
        )
    return Case(case.get("file") or suite.get("file"), group, title, suite, rows)


def _grade(result: Element | None) -> Grade:
    if result is None:
        return Grade.PASS
    ungraded = result.tag in ("error", "flakyError", "rerunError", "skipped")
    return Grade.ERROR if ungraded and result.get("type") != "pytest.xfail" else Grade.FAIL


def _cause(result: Element | None) -> str:
    """The exception's type or, for an assertion, the message that its author gave it."""
    if result is None:
        return ""
    if result.tag == "skipped":
        return "Skipped" if _grade(result) is Grade.ERROR else "Expected failure"
    line = (result.get("message") or _explanation(result)).partition("\n")[0]
    named = EXCEPTION.match(line)
    kind = (result.get("type") or (named[1] if named else "")).rpartition(".")[2]
    if kind and not re.search("assert|fail", kind, re.IGNORECASE):
        return kind
    said = line[named.end() :].strip() if named else line
    return "AssertionError" if said.startswith("assert ") else said or kind


def _explanation(result: Element | None) -> str:
    if result is None:
        return ""
    texts = [result.get("message"), result.text, *(e.text for e in result.find("stackTrace"))]
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _properties(case: Element) -> dict[str, str]:
    found = (entry for group in case.find("properties") for entry in group.children)
    return {entry.get("name"): entry.get("value") or entry.text for entry in found}


def _seconds(case: Element) -> float | None:
    try:
        seconds = float(case.get("time"))
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) else None


def _declared(suite: Element, name: str = "tests") -> int:
    tests = suite.get(name)
    return int(tests) if re.fullmatch("[0-9]{1,9}", tests) else 0


def _todo_tests(source: SourceFile, cases: Sequence[Case]) -> set[int]:
    """The `id()` of each `test.todo`, which Jest writes as an instant pass and does not count."""
    suites = defaultdict(list)
    for case in cases:
        jest = case.runner == "jest" or tuple(case.suite.attributes)[:7] == JEST_SUITE
        if jest and case.suite.get("tests") and case.rows[-1].grade is Grade.PASS:
            suites[case.suite].append(case)
    found: set[int] = set()
    for suite, passed in suites.items():
        counted = _declared(suite) - _declared(suite, "failures") - _declared(suite, "skipped")
        instant = [case for case in passed if not case.rows[-1].duration]
        if len(instant) > (todo := len(passed) - counted) > 0:
            names = listed(quoted(case.title.strip()) for case in instant)
            raise source.file.error(
                f"Jest wrote {count(todo, 'todo test')} as passing, among {names}, and does not"
                " say which. Change test.todo to test.skip, or remove it.",
                instant[0].rows[0].place,
            )
        found.update(map(id, instant if todo > 0 else ()))
    return found


def _without_second_records(cases: Sequence[Case]) -> list[Case]:
    """pytest writes a test twice if it fails and then breaks in its teardown."""
    kept = []
    last: dict[tuple[Element, str], Grade] = {}
    for case in cases:
        teardown = case.rows[0].message.startswith("failed on teardown")
        if not (teardown and last.get((case.suite, case.name)) is Grade.FAIL):
            last[case.suite, case.name] = case.rows[-1].grade
            kept.append(case)
    return kept


def _fail_pytest_reruns(cases: Sequence[Case], names: Sequence[str]) -> None:
    """pytest writes an attempt that failed and was rerun as if it had passed.

    The suite's count of tests leaves such attempts out, but subtests raise it. So where it is not
    too low, two of three signs tell reruns from a session that ran its tests several times.
    """
    suites = defaultdict(list)
    for case, task in zip(cases, names, strict=True):
        suites[case.suite].append((case, task))
    for suite, pairs in suites.items():
        members = [case for case, _ in pairs]
        declared = _declared(suite)
        if not declared or all(case.runner != "pytest" for case in members):
            continue
        final = {case.name: case for case in members}
        miscounted = declared != len(members)
        uneven = len(set(Counter(task for _, task in pairs).values())) > 1
        adjacent = len(list(groupby(case.name for case in members))) == len(final)
        if declared < len(members) or miscounted + uneven + adjacent >= 2:
            for case in members:
                if case is not final[case.name] and (last := case.rows[-1]).grade is Grade.PASS:
                    place = f"{last.place} (rerun 1)"
                    case.rows[-1] = replace(last, grade=Grade.FAIL, cause=RERUN, place=place)


FORMAT = JUnit()
