"""promptfoo: a row for each test, prompt and provider. The system is the provider with a prompt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from passk.ingest.files.input_file import UNKNOWN_SETTING, System
from passk.ingest.format import Format, Log, SourceFile, TrialRow
from passk.ingest.harnesses import conversations, tool_calls
from passk.ingest.harnesses import fields as f
from passk.ingest.harnesses.settings import settings
from passk.model.grades import FULL_MARKS
from passk.model.trial import Check, TrialDetail
from passk.text import words

FIELDS = f.Fields(
    task="testIdx",
    trial="repeatIndex",
    score="success",
    uid="id",
    message="error",
    cost="cost",
    duration="latencyMs",
    attributes=("testCase.metadata",),
)
ASSERTIONS = "gradingResult.componentResults"
RUNTIME_VARIABLE = re.compile("__.*|_conversation|sessionId")
PROVIDER_ERROR = 2
TEST_NAME_LENGTH = 60
PROMPT_LABEL_LENGTH = 30


class Promptfoo(Format):
    name = "promptfoo"
    records_calls = True

    def recognises(self, source: SourceFile) -> bool:
        row = f.get(source.first, "results.results.0") or source.first
        return f.has(row, "testIdx promptIdx success")

    def read(self, source: SourceFile) -> Iterator[Log]:
        header = source.first
        records = f.placed(header, "results.results") or list(source.json.records())
        tests = _tests([record for _, record in records])
        columns: dict[tuple[str, str], list[tuple[TrialRow, Any]]] = defaultdict(list)
        for (place, record), test in zip(records, tests, strict=True):
            key = f.text(record, "provider.label|provider.id"), f.text(record, "promptIdx")
            columns[key].append((_row(source, place, record, test), record))

        for (provider, column), pairs in columns.items():
            rows, own = zip(*pairs, strict=True)
            # Columns that look alike are still two systems, such as a model at two temperatures.
            look_alikes = [
                c
                for (p, c), other in columns.items()
                if p == provider and _alike(other[0][1], own[0])
            ]
            prompt = f.get(header, f"results.prompts.{column}")
            identity = {
                "provider": f.get(own[0], "provider.id"),
                "prompt": f.get(own[0], "prompt.label")
                or f.get(prompt, "label")
                or f.get(own[0], "promptId"),
                "template": _template(prompt),
                "column": look_alikes.index(column) + 1 if len(look_alikes) > 1 else None,
            }
            configs = f.entries(own[0], "prompt.config"), _provider_config(header, own[0])
            yield Log(
                system=System(
                    model=provider,
                    settings=settings(identity, *configs),
                    origin=source.file.location,
                ),
                benchmark=f.text(header, "config.description"),
                rows=rows,
                columns={
                    "model": "provider and prompt",
                    **FIELDS.roles,
                    "task": "vars and assertions",
                },
                pass_rule="success is true",
                time=f.instant(header, "results.timestamp"),
                repeats_by=tuple(filter(None, (f.text(config, "seed") for config in configs))),
                cut_off=source.json.cut_off,
                remarks=_remarks(own),
            )

    def fetch(self, source: SourceFile, place: str) -> TrialDetail:
        record = source.json.at(place)
        prompt = f.get(record, "prompt.raw")
        chat = tool_calls.decoded(prompt)
        asked = conversations.steps(chat if f.get(chat, "0.role") else f.as_text(prompt))
        output = f.get(record, "response.output")
        return TrialDetail(
            prompt=conversations.first_request(asked),
            steps=asked + conversations.steps(_as_messages(output), "assistant"),
            checks=tuple(
                Check(
                    _assertion(number, result),
                    bool(f.get(result, "pass")),
                    f.text(result, "reason"),
                )
                for number, result in enumerate(f.items(record, ASSERTIONS), 1)
            ),
            explanation=f.text(record, "error|gradingResult.reason"),
            fields=conversations.as_fields(_variables(record)),
        )


def _row(source: SourceFile, place: str, record: Any, test: str) -> TrialRow:
    row = f.row(source, place, record, FIELDS, FULL_MARKS)
    row.task, row.cached = test, f.get(record, "response.cached") is True
    row.duration = row.duration and row.duration / 1000
    failed = [result for result in f.items(record, ASSERTIONS) if not f.get(result, "pass")]
    if f.get(record, "failureReason") == PROVIDER_ERROR:
        f.mark_error(row)
    elif kind := next(filter(None, (f.text(result, "assertion.type") for result in failed)), ""):
        row.cause = f"Assertion failed: {kind}"
        # An assertion's message quotes the test and the output, which may well speak of limits.
        row.beside_error = row.beside_error and not row.message.startswith("Expected")
    return row


def _assertion(number: int, result: Any) -> str:
    kind = f.text(result, "assertion.metric|assertion.type")
    value = " ".join(f.text(result, "assertion.value").split())[:TEST_NAME_LENGTH]
    return f"Assertion {number}: {kind} {value}".strip()


def _as_messages(output: Any) -> Any:
    """A provider's output is text, any JSON, a list of tool calls, or a whole message."""
    if f.get(output, "0.function"):
        return [{"tool_calls": output}]
    blocks = {"role": "assistant", "content": output if isinstance(output, list) else [output]}
    if tool_calls.by_message([blocks]):
        return [blocks]
    return [output] if f.get(output, "tool_calls") else f.as_text(output)


def _template(prompt: Any) -> str:
    """Identify a prompt by its text, since its id is only a hash of its label.

    A row has the text with its variables filled in, so without a header the template is unknown.
    """
    if not (raw := f.get(prompt, "raw")):
        return UNKNOWN_SETTING
    label = " ".join(f.text(prompt, "label").split())[:PROMPT_LABEL_LENGTH]
    return f"{label} #{f.digest(f.as_text(raw))}".strip()


def _alike(one: Any, other: Any) -> bool:
    return all(f.get(one, path) == f.get(other, path) for path in ("promptId", "prompt.label"))


def _provider_config(header: Any, row: Any) -> dict[str, Any]:
    name = f.get(row, "provider.label|provider.id")
    found = [p for p in f.items(header, "config.providers") if f.get(p, "label|id") == name]
    return f.entries(found[0], "config") if len(found) == 1 else {}


def _variables(row: Any) -> dict[str, Any]:
    """Return a test's variables, less those that promptfoo adds at run time."""
    given = f.entries(row, "testCase.vars") or f.entries(row, "vars")
    return {name: value for name, value in given.items() if not RUNTIME_VARIABLE.fullmatch(name)}


def _tests(rows: Sequence[Any]) -> list[str]:
    """Name each row's test by its content, since each repeat has a new testIdx."""
    names, groups = [], defaultdict(set)
    for row in rows:
        description, variables = f.text(row, "testCase.description"), _variables(row)
        content = f.as_text([description, variables, f.get(row, "testCase.assert")])
        readable = description or ", ".join(f.as_text(variables[key]) for key in sorted(variables))
        name = f"{' '.join(readable.split())[:TEST_NAME_LENGTH]} #{f.digest(content)}".strip()
        names.append(name)
        groups[name].add(f.text(row, "repeatGroupId"))
    return [
        f"{name} {f.text(row, 'repeatGroupId')}".strip() if len(groups[name]) > 1 else name
        for name, row in zip(names, rows, strict=True)
    ]


def _remarks(rows: Sequence[Any]) -> dict[str, str]:
    remarks = {}
    if cached := sum(f.get(row, "response.cached") is True for row in rows):
        remarks["cached"] = (
            f"{words.count(cached, 'trial')} came from promptfoo's cache and may replay earlier"
            " ones; run it with --no-cache for fresh trials."
        )
    identities = (_variables(r) or f.get(r, "testCase.description|repeatGroupId") for r in rows)
    if len(rows) > 1 and not any(identities):
        remarks["tests_unnamed"] = (
            "tests have no vars or description, so those with equal assertions count as one task;"
            " export it with its vars."
        )
    return remarks


FORMAT = Promptfoo()
