"""Says which testcases of a JUnit report are trials of one task.

A task is a test's address less the number of its repeat. The address is the project, file, suites,
class and name. A task's name has the last two, and those others that tell it from its namesakes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from passk.ingest.files.xml_elements import Element
from passk.ingest.format import TrialRow
from passk.ingest.harnesses import fields as f
from passk.model.grades import Grade
from passk.model.grouping import group_by

PYTEST_REPEAT = re.compile(r"(?:\[|(?P<more>-))(?P<step>\d{1,9})-(?P<steps>\d{1,9})\]$")
"""The step and the count, alone as in `[2-5]` or after parameters as in `[refund-2-5]`."""
FLAKEFINDER = re.compile(r"(?s)([^\[]+)\[(\d{1,9})(?:-(.*))?\]")
"""The step from 0, alone as in `[0]` or before parameters as in `[0-refund]`."""
OTHER_REPEAT = re.compile(
    r"(?s)(.+\((?:(?:RepetitionInfo|TestInfo|TestReporter)(?:, )?)*\))\[\d+\]"  # No parameters.
    r"|(.+\([^()]*\bRepetitionInfo\b[^()]*\))\[\d+\]"
    r"|(.*?)[ :]{0,4}\brepetition \d+ of \d+"  # JUnit 5's display name.
    r"|(Test\w*/.*[^/])#\d\d+"  # Go numbers a subtest's name when it is used again.
)
NO_METHOD = re.compile(r"repetition |\[\d+\] ")
"""How Gradle names repetitions and parameters, without their method."""
GO_TEST = re.compile(r"(?:Test|Fuzz|Benchmark)\w*(?:/|$)")
RUN_NUMBER = re.compile(
    r"(?i)(?:(?<![a-z])(?:run|trial|repeat|repetition|attempt|iteration|round|epoch|seed|pytest)"
    r"[-_ #=]{0,3}|^)\d+(?![\w.])"
)


@dataclass
class Case:
    """A testcase element. It holds several attempts where the runner records reruns inside it."""

    file: str
    group: str
    title: str
    suite: Element
    rows: list[TrialRow]

    @property
    def name(self) -> str:
        return _joined(self.group, self.title)

    @property
    def runner(self) -> str:
        """The runner that has signed the report. A user can rename pytest's suite."""
        top = self.suite.lineage[0].get("name")
        if top in ("pytest tests", "jest tests", "vitest tests"):
            return top.removesuffix(" tests")
        python = self.title.startswith("test_") and "version" not in self.suite.attributes
        return "pytest" if python or self.suite.get("name") == "pytest" else ""


class Tasks(NamedTuple):
    names: list[str]
    """The task of each case."""
    doubtful: str
    """A name whose number could as well be a repeat's as a parameter."""
    pooled: str
    """A name whose number most likely is a repeat's, and was read as one."""
    parted: str
    """A name that was read as several tests, although their addresses are the same."""


def tasks(cases: Sequence[Case], lookalikes: str | None) -> Tasks:
    """Name the tasks. `lookalikes` is the user's word on what the report leaves open."""
    titles, doubtful, pooled = _unnumbered(cases, lookalikes)
    names = [_joined(case.group, titles.get(case.name, case.title)) for case in cases]
    places, twins = _places(cases, lookalikes), _twins(cases, lookalikes)
    namesakes = group_by(range(len(names)), names.__getitem__)
    parted = ""
    for name, own in namesakes.items():
        columns = [_telling(column) for column in zip(*(places[i] for i in own), strict=True)]
        addresses = [_joined(*parts, name) for parts in zip(*columns, strict=True)]
        marks = defaultdict(set)
        for index, address in zip(own, addresses, strict=True):
            marks[address].add(twins[index])
        for index, address in zip(own, addresses, strict=True):
            names[index] = address
            if len(marks[address]) > 1:
                names[index], parted = _joined(twins[index], address), name
    return Tasks(names, doubtful, pooled, parted)


def without_summaries(cases: Sequence[Case]) -> list[Case]:
    """Leave out Go's parent tests, but for one that broke more often than its subtests did."""
    broken: Counter[str] = Counter()
    below: Counter[str] = Counter()
    for case in cases:
        if GO_TEST.match(case.title):
            broken[case.name] += sum(
                row.grade is not Grade.PASS and row.cause != "Skipped" for row in case.rows
            )
    for name, times in broken.items():
        # A subtest's own name may hold a slash, so its parent is the nearest that exists.
        while (name := name.rpartition("/")[0]) and name not in broken:
            pass
        below[name] += times
    return [c for c in cases if c.name not in below or broken[c.name] > below[c.name]]


def without_pytest_step(title: str) -> str:
    """Turn `test[refund-2-5]` into `test[refund]`."""
    suffix = PYTEST_REPEAT.search(title)
    return title[: suffix.start()] + "]" * bool(suffix["more"]) if suffix else title


def _joined(*parts: str) -> str:
    return "::".join(filter(None, parts))


def _unnumbered(cases: Sequence[Case], lookalikes: str | None) -> tuple[dict[str, str], str, str]:
    """Map the names of repeats to their test's title. Also give a doubtful and a likely repeat."""
    titles: dict[str, str] = {}
    doubtful = pooled = ""
    if lookalikes != "tasks" and not (titles := _pytest_repeats(cases)):
        titles = _flakefinder_repeats(cases, chosen=bool(lookalikes))
        doubtful = "" if lookalikes else next(iter(titles), "")
    elif not lookalikes and not _all_repeated(cases, titles):
        doubtful = next(iter(titles))
    for case in cases:
        certain = "repetition" in case.title.lower()
        if (certain or lookalikes != "tasks") and (found := OTHER_REPEAT.fullmatch(case.title)):
            title = titles[case.name] = found[found.lastindex or 0]
            if not lookalikes and not certain:
                pooled = pooled or case.name
                # Surefire numbers a @TestFactory's tests in the same way. They run as lambdas.
                method, trace = title.partition("(")[0], case.rows[0].message
                if f".lambda${method}$" in trace and f".{method}(" not in trace:
                    doubtful = case.name
    return titles, doubtful, pooled


def _pytest_repeats(cases: Sequence[Case]) -> dict[str, str]:
    """Two parameters can look like a repeat, as in `test_add[1-2]`.

    So a test's suffixes must share one count, and some test must have every step of that count.
    """
    tests: dict[tuple[str, str], dict[str, tuple[int, int]]] = defaultdict(dict)
    for case in cases:
        if suffix := PYTEST_REPEAT.search(case.title):
            test = case.group, without_pytest_step(case.title)
            tests[test][case.name] = int(suffix["step"]), int(suffix["steps"])
    counts = {}
    for test, suffixes in tests.items():
        most = max(steps for _, steps in suffixes.values())
        if most > 1 and all(1 <= step <= steps == most for step, steps in suffixes.values()):
            counts[test] = most
    complete = {steps for test, steps in counts.items() if len(tests[test]) == steps}
    return {name: test[1] for test in counts if counts[test] in complete for name in tests[test]}


def _all_repeated(cases: Sequence[Case], titles: dict[str, str]) -> bool:
    """Only `--count` numbers every test alike. A marker's numbers look just like parameters."""
    ran = [case for case in cases if case.name in titles or case.rows[0].grade is not Grade.ERROR]
    tests = {(case.group, titles.get(case.name)) for case in ran}
    return len(tests) > 1 and all(title for _, title in tests)


def _flakefinder_repeats(cases: Sequence[Case], *, chosen: bool) -> dict[str, str]:
    """It runs every test equally often, unless it is stopped in the last function."""
    titles: dict[str, str] = {}
    steps: dict[str, set[int]] = defaultdict(set)
    for case in cases:
        found = FLAKEFINDER.fullmatch(case.title)
        if found and (chosen or case.runner == "pytest"):
            titles[case.name] = found[1] + (f"[{found[3]}]" if found[3] else "")
            steps[_joined(case.group, titles[case.name])].add(int(found[2]))
    if chosen or not steps:
        return {n: title for n, title in titles.items() if not title.endswith(")")}
    whole, last = set(range(max(map(len, steps.values())))), next(reversed(steps)).partition("[")[0]
    even = all(own == whole or test.partition("[")[0] == last for test, own in steps.items())
    # It repeats a unittest method under the same name, and cannot number a file that broke.
    others = Counter(
        c.name for c in cases if c.name not in titles and c.rows[0].grade is not Grade.ERROR
    )
    fits = len(whole) > 1 and whole in steps.values() and even and 1 not in others.values()
    return titles if fits else {}


def _places(cases: Sequence[Case], lookalikes: str | None) -> list[tuple[str, str, str]]:
    """The project, file and suites of each case."""
    suites = dict.fromkeys(case.suite for case in cases)
    paths = {
        suite: _joined(*(s.get("name") for s in suite.lineage if s.tag == "testsuite"))
        for suite in suites
    }
    if lookalikes != "tasks":
        numbers = re.compile(r"\d+") if lookalikes else RUN_NUMBER
        alike: dict[str, str] = {}
        paths = {s: alike.setdefault(numbers.sub("#", path), path) for s, path in paths.items()}
    projects = _hosts_are_projects(cases, suites)
    return [(c.suite.get("hostname") if projects else "", c.file, paths[c.suite]) for c in cases]


def _hosts_are_projects(cases: Sequence[Case], suites: Iterable[Element]) -> bool:
    """Playwright writes the project as the hostname. Machines do not start in one instant."""
    hosts = defaultdict(set)
    for suite in suites:
        if re.search(r"\.\d*[1-9]", started := suite.get("timestamp")):
            hosts[started].add(suite.get("hostname"))
    # It also names each suite and class for the file, and gives the report an id.
    return any(len(own) > 1 for own in hosts.values()) or all(
        case.group == case.suite.get("name") and "id" in case.suite.lineage[0].attributes
        for case in cases
    )


def _telling(parts: Sequence[str]) -> list[str]:
    """One part of the namesakes' addresses, less the folders that they share; nothing if equal."""
    if len(set(parts)) == 1:
        return [""] * len(parts)
    folders = zip(*(re.findall(r"[^/\\]*[/\\]", part) for part in parts), strict=False)
    shared = sum(len(own[0]) for own in takewhile(lambda own: len(set(own)) == 1, folders))
    return [part[shared:] for part in parts]


def _twins(cases: Sequence[Case], lookalikes: str | None) -> list[str]:
    """Mark the cases whose address is known to be incomplete.

    Jest and Vitest write a suite for each file and project, but may name neither. Its titles
    then stand for it, since its position changes from run to run. Node's top-level tests have no
    suite, and Gradle's repetitions no method, so only their order tells them apart.
    """
    if lookalikes == "repeats":
        return [""] * len(cases)
    titles = defaultdict(set)
    for case in cases:
        unplaced = case.group in (case.title, "test") and not case.file
        if case.runner in ("jest", "vitest") or (unplaced and case.runner != "pytest"):
            titles[case.suite].add(case.name)
    seen: Counter[object] = Counter()
    marks: dict[Element, str] = {}
    for suite, own in titles.items():
        mark = "suite " + f.digest("\n".join(sorted(own)))
        seen[key := (mark, suite.get("name"))] += 1
        marks[suite] = f"{mark} #{seen[key]}"
    found, shared = [], _shared_names(cases)
    for case in cases:
        loose = case.group == "test" and case.suite.tag == "testsuites" and not case.file
        if loose or NO_METHOD.match(case.title) or (case.suite, case.name) in shared:
            seen[case.suite, case.name] += 1
            found.append(f"test #{seen[case.suite, case.name]}")
        else:
            found.append(marks.get(case.suite, ""))
    return found


def _shared_names(cases: Sequence[Case]) -> set[tuple[Element, str]]:
    """Find the tests that only share a name, as those of a data provider do.

    A runner that repeats does so for most tests, and one that reruns does so after a failure.
    """
    times = Counter(case.name for case in cases)
    if 2 * sum(number > 1 for number in times.values()) >= len(times):
        return set()
    passed, shared = set(), set()
    for case in (case for case in cases if case.runner != "pytest"):
        if (key := (case.suite, case.name)) in passed:
            shared.add(key)
        if case.rows[-1].grade is Grade.PASS:
            passed.add(key)
    return shared
