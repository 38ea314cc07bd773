"""pydantic-evals: an EvaluationReport saved as JSON. Cases that raised are in `failures`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from passk.ingest.files.input_file import System
from passk.ingest.format import MAX_CHOICES, Format, Log, SourceFile, TrialRow
from passk.ingest.harnesses import conversations, known
from passk.ingest.harnesses import fields as f
from passk.ingest.harnesses.settings import settings
from passk.ingest.vocabulary.marks import Grading, mark
from passk.model.declared import hint
from passk.model.grades import FULL_MARKS, Grade, PassRule
from passk.model.reading import Doubt
from passk.model.trial import Check, Step, TrialDetail
from passk.text.masking import cut
from passk.text.words import listed, quoted

ALL_ASSERTIONS = "assertions"
RESULTS = ("assertions", "scores", "labels")
REPEAT_SUFFIX = re.compile(r" \[(\d+)/\d+\]$")


class PydanticEvals(Format):
    name = "pydantic-evals"

    def recognises(self, source: SourceFile) -> bool:
        case, failure = (f.get(source.first, f"{key}.0") for key in ("cases", "failures"))
        return f.has(case, "name inputs assertions") or (
            "cases" in source.first and f.has(failure, "name inputs error_message")
        )

    def read(self, source: SourceFile) -> Iterator[Log]:
        report = source.first
        cases = f.placed(report, "cases")
        assertions, scores, labels = (
            list(dict.fromkeys(name for _, case in cases for name in f.entries(case, key)))
            for key in RESULTS
        )
        combined = [ALL_ASSERTIONS] if assertions or not (scores or labels) else []
        scorers = list(dict.fromkeys([*combined, *assertions, *scores, *labels]))
        usual = (labels if source.recipe.pass_values else []) or combined or scores or labels
        scorer = source.scorer(scorers, None if usual[1:] else usual[0])
        rule = source.rule(FULL_MARKS) if scorer in scores else FULL_MARKS
        passes = rule.text if scorer in scores else "holds"
        if scorer in labels:
            _check_labels(source, cases, scorer, tuple(scorers))
            passes = f"is {listed(map(quoted, source.recipe.pass_values), last='or')}"
        records = cases + f.placed(report, "failures")
        metadata = f.entries(report, "experiment_metadata")
        yield Log(
            system=System(
                model=f.text(metadata, "model"),
                settings=settings(metadata, harmless=("model",)),
                origin=source.file.location,
            ),
            benchmark=f.text(report, "dataset_name"),
            rows=[_row(source, place, case, scorer, rule) for place, case in records],
            columns={"task": "source_case_name or name", "trial": "name", "outcome": scorer},
            pass_rule="all its assertions hold"
            if scorer == ALL_ASSERTIONS
            else f"{scorer} {passes}",
            scorers=tuple(scorers) if scores or labels or len(assertions) > 1 else (),
            by_words=scorer in labels,
        )

    def fetch(self, source: SourceFile, place: str) -> TrialDetail:
        case = source.json.at(place)
        prompt, output = f.text(case, "inputs"), f.text(case, "output")
        checks = [
            Check(f.as_text(name), f.get(result, "value") is True, f.text(result, "reason"))
            for name, result in f.entries(case, "assertions").items()
        ]
        errors = [
            f.text(failure, "error_stacktrace|error_message")
            for failure in (case, *f.items(case, "evaluator_failures"))
        ]
        values = {"expected output": f.get(case, "expected_output")} | f.entries(case, "metrics")
        for key in ("scores", "labels"):
            values |= {name: f.get(one, "value") for name, one in f.entries(case, key).items()}
        steps = Step("user", prompt), Step("assistant", output)
        return TrialDetail(
            prompt=prompt,
            steps=tuple(step for step in steps if step.text),
            checks=tuple(checks),
            explanation=conversations.paragraphs(*errors),
            fields=conversations.as_fields({k: v for k, v in values.items() if v is not None}),
        )


def _row(source: SourceFile, place: str, case: Any, scorer: str, rule: PassRule) -> TrialRow:
    name = f.text(case, "name")
    repeat = REPEAT_SUFFIX.search(name)
    # A null source says that the case is no repeat, whatever its name ends with.
    if f.has(case, "source_case_name") and case["source_case_name"] is None:
        repeat = None
    task = f.text(case, "source_case_name") or (name[: repeat.start()] if repeat else name)
    if not task:
        raise source.file.error("the case has no name. Repair or remove it.", place)
    error = f.text(case, "error_message|evaluator_failures.0.error_message")
    assertions, numbers, labels = (
        known.shaped(source, place, k, case.get(k), dict) for k in RESULTS
    )
    results = assertions
    if scorer != ALL_ASSERTIONS:
        results = {k: v for k, v in (labels | numbers | assertions).items() if k == scorer}
    scores, grades = {}, {}
    for key, result in results.items():
        known.layout(source, place, [result], "value")
        if key in assertions or key in numbers:
            read = known.flag if key in assertions else known.number
            scores[key] = read(source, place, quoted(key), result["value"])
            grades[key] = rule.grade(scores[key])
        else:
            grades[key] = _label_grade(source, f.text(result, "value"))
    failed = [key for key, grade in grades.items() if grade in (Grade.FAIL, Grade.PARTIAL)]
    # An evaluator that raised might have failed the case, so the others cannot pass it.
    undecided = Grade.ERROR in grades.values() or (error and scorer == ALL_ASSERTIONS)
    if failed:
        grade, cause = grades[failed[0]], f"Failed check: {f.as_text(failed[0])}"
        error = f.text(results[failed[0]], "reason")
    elif undecided or not grades:
        grade, cause = Grade.ERROR, f.error_cause(error) or "No evaluator graded it"
    else:
        grade, cause = Grade.PASS, ""
    return TrialRow(
        task=task,
        grade=grade,
        place=place,
        score=scores.get(scorer),
        trial=repeat[1] if repeat else "",
        message=cut(error, f.MAX_MESSAGE_LENGTH),
        cause=cause,
        cost=f.amount(case, "metrics.cost"),
        duration=f.amount(case, "task_duration"),
        attributes=f.labels(f.entries(case, "metadata")),
    )


def _label_grade(source: SourceFile, label: str) -> Grade:
    """Only a label that the user named can pass. The usual words for a failure need no naming."""
    if (given := Grading(source.recipe).given.get(label.lower().rstrip(".!"))) is not None:
        return given
    usual = mark(label)
    return Grade.UNKNOWN if usual is None or usual is Grade.PASS else usual


def _check_labels(
    source: SourceFile, cases: list[tuple[str, Any]], scorer: str, scorers: tuple[str, ...]
) -> None:
    labels = sorted({f.text(f.entries(case, "labels").get(scorer), "value") for _, case in cases})
    unread = [label for label in labels if _label_grade(source, label) is Grade.UNKNOWN]
    if unread or not source.recipe.pass_values:
        names = listed(map(quoted, filter(None, labels)), most=MAX_CHOICES)
        problem = f"{quoted(scorer)} gives the labels {names}. Say "
        problem += (
            f"whether {quoted(unread[0])} passes" if source.recipe.pass_values else "which pass"
        )
        problem += hint("pass_values", "fail_values")
        proposed = replace(source.recipe, scorer=scorer)
        raise source.file.question(Doubt("guess", problem), proposed, scorers=scorers)


FORMAT = PydanticEvals()
