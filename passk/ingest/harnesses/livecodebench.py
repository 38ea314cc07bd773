"""LiveCodeBench: a row for each problem, with a list of grades. The folder names the model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from passk.ingest.files.input_file import NoResultsError, System
from passk.ingest.format import Format, Log, SourceFile
from passk.ingest.harnesses import conversations, known, tool_calls
from passk.ingest.harnesses import fields as f
from passk.ingest.harnesses.settings import settings
from passk.model.grades import FULL_MARKS
from passk.model.trial import Check, TrialDetail

FIELDS = f.Fields(task="question_id", attributes=("difficulty", "platform"))
FAILED_TEST = {"input": "inputs", "expected": "expected", "output": "output"}
ERROR_CODES = {
    "-1": "Compilation error",
    "-2": "Wrong answer",
    "-3": "Timeout",
    "-4": "Runtime error",
    "-5": "Test runner error",
}
TASK_KEYS = {"testoutputprediction": ("question_id", "test_id"), "codeexecution": ("id",)}
"""One problem gives several tasks in the two scenarios that are about its tests."""
FILE_NAME = re.compile(
    r"Scenario\.(?P<scenario>[a-z]+)_\d+_(?P<temperature>[\d.]+)(?P<cot>_cot)?_eval_all"
)
METRICS_NAME = re.compile(r"Scenario\..*_eval")
BULK = {"output_list": ("output_list", "code_list")}


class LiveCodeBench(Format):
    name = "LiveCodeBench"
    bulk = BULK

    def recognises(self, source: SourceFile) -> bool:
        keys = ["question_id graded_list", "question_id output_list"]
        keys += ["pass@1"] if METRICS_NAME.match(source.file.location.stem) else []
        return any(f.has(source.first, k) for k in keys) and source.json.layout == "array"

    def read(self, source: SourceFile) -> Iterator[Log]:
        if "graded_list" not in source.first:
            raise NoResultsError(
                "LiveCodeBench outputs or metrics; the grades are in _eval_all.json"
            )
        rows, records, platforms = [], list(source.json.records()), defaultdict(set)
        for _, record in records:
            platforms[_task(record)].add(f.text(record, "platform"))
        for place, record in records:
            task = _task(record)
            task = f"{f.text(record, 'platform')}/{task}" if len(platforms[task]) > 1 else task
            grades = known.shaped(source, place, "graded_list", f.get(record, "graded_list"), list)
            for number, value in enumerate(grades or [None]):
                where = f"{place}.graded_list[{number}]"
                row = f.row(source, where, record, FIELDS, FULL_MARKS, value)
                known.flag(source, where, "the grade", value)
                row.task, row.trial = task, str(number)
                if not value:
                    row.cause = ERROR_CODES.get(f.text(_failure(record, number), "error_code"), "")
                rows.append(row)
        origin = source.file.location
        named = FILE_NAME.match(origin.stem)
        in_folder = named and origin.parent.name and not origin.parent.name.isdecimal()
        own = {"temperature": named["temperature"], "cot": bool(named["cot"])} if named else {}
        yield Log(
            system=System(
                model=origin.parent.name if in_folder else "", settings=settings(own), origin=origin
            ),
            benchmark=f"LiveCodeBench {named['scenario'] if named else _scenario(source.first)}",
            rows=rows,
            columns={**FIELDS.roles, "outcome": "graded_list"},
            pass_rule="the item of graded_list is true",
        )

    def fetch(self, source: SourceFile, place: str) -> TrialDetail:
        problem, _, number = place.removesuffix("]").partition(".graded_list[")
        record = source.json.at(problem)
        failure = _failure(record, int(number))
        error = conversations.paragraphs(f.text(failure, "error_message"), f.text(failure, "error"))
        answer = f.get(record, f"output_list.{number}|code_list.{number}")
        return TrialDetail(
            prompt=f.text(record, "question_content|code|question_title"),
            steps=conversations.steps(answer, "assistant"),
            checks=(Check("Tests", bool(f.get(record, f"graded_list.{number}")), error),),
            explanation=error,
            fields=conversations.named(failure, FAILED_TEST),
        )


def _failure(record: Any, number: int) -> Any:
    """Return what is recorded about a sample's first failed test, which is JSON inside a string."""
    return tool_calls.decoded(f.get(record, f"metadata.{number}"))


def _scenario(record: Any) -> str:
    if "test_id" in record:
        return "testoutputprediction"
    return "codeexecution" if f.has(record, "id function_name") else "codegeneration"


def _task(record: Any) -> str:
    return "/".join(f.text(record, key) for key in TASK_KEYS.get(_scenario(record), (FIELDS.task,)))


FORMAT = LiveCodeBench()
