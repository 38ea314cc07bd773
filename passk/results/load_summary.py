"""Says what a load read, how, and what it left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from passk.model.analysis import Analysis
from passk.model.file_report import FileReport
from passk.model.options import ErrorRule
from passk.model.run import Run
from passk.results.estimate import Estimate, points_at
from passk.results.result import Result
from passk.stats.counts import Basis, Scope
from passk.stats.metrics import PASS_HAT_K
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, listed

_FILES_APART = 8
_RULES: dict[ErrorRule, str] = {"fail": "errors count as failures", "exclude": "errors left out"}


@dataclass(frozen=True)
class RunSize:
    label: str
    tasks: int
    trials: int
    errors: int
    min_n: int
    median_n: int
    max_n: int


@dataclass(frozen=True, kw_only=True)
class LoadSummary(Result):
    """The account of a load: every trial is in a run, or was left out for a stated reason."""

    files: tuple[FileReport, ...]
    runs: tuple[RunSize, ...]
    error_rule: ErrorRule

    @property
    def answer(self) -> str:
        read, skipped, failed = (
            sum(file.status == status for file in self.files)
            for status in ("read", "skipped", "failed")
        )
        trials, errored, repeats, filtered = (
            sum(getattr(file, name) for file in self.files)
            for name in ("trials", "errored", "duplicated", "filtered")
        )
        excluded = errored if self.error_rule == "exclude" else 0
        said = (
            f"Read {count(trials - excluded, 'trial')} from {count(read, 'file')} into "
            f"{count(len(self.runs), 'run')}."
        )
        reasons = {"not on the tasks kept": filtered, "errored": excluded, "seen twice": repeats}
        if left := [f"{n:,} {why}" for why, n in reasons.items() if n]:
            said += f" Trials left out: {', '.join(left)}."
        left = [f"{n:,} {how}" for n, how in ((skipped, "skipped"), (failed, "not read")) if n]
        return f"{said} Files left out: {', '.join(left)}." if left else said

    def file_table(self, *, grouped: bool = False) -> Table:
        """A row for each file. If they are many and `grouped`, those read alike share a row."""
        alike: dict[object, list[FileReport]] = {}
        for place, file in enumerate(self.files):
            many = grouped and len(self.files) > _FILES_APART
            alike.setdefault((_reading(file), file.reason) if many else place, []).append(file)
        rows = [
            [listed((f.name for f in own), most=2), _reading(own[0]), _tally(own), own[0].reason]
            for own in alike.values()
        ]
        return Table(["File", "Read as", "Trials", "Left out"], rows)

    def run_table(self) -> Table:
        return Table(
            ["Run", "Tasks", "Trials", "Errored", "Trials per task: least, median, most"],
            [
                [
                    run.label,
                    *(f"{n:,}" for n in (run.tasks, run.trials, run.errors)),
                    f"{run.min_n:,} / {run.median_n:,} / {run.max_n:,}",
                ]
                for run in self.runs
            ],
        )

    def blocks(self) -> list[Block]:
        return [self.answer, self.file_table(), self.run_table()]

    def records(self) -> list[Record]:
        names = (
            "status",
            "format",
            "encoding",
            "pass_rule",
            "trials",
            "errored",
            "duplicated",
            "skipped",
        )
        return [
            {
                "file": file.name,
                **{name: getattr(file, name) for name in (*names, "filtered", "planned", "reason")},
                "columns": _columns(file),
            }
            for file in self.files
        ]


@dataclass(frozen=True, kw_only=True)
class ErrorRules(Result):
    """The headline under both rules for errored trials."""

    label: str
    k: int
    scope: Scope
    errors: int
    rules: tuple[tuple[ErrorRule, Basis, Estimate, Estimate], ...]
    """The rule, the basis at k, pass^1 and pass^k."""

    @property
    def answer(self) -> str:
        if not self.errors:
            return f"{self.label} has no errored trials, so both rules for errors agree."
        return f"{self.label} has {count(self.errors, 'errored trial')}, with no grade."

    def table(self) -> Table:
        return Table(
            ["Rule", "pass^1", PASS_HAT_K.symbol(self.k)],
            [[_RULES[rule], one.text(), all_k.text()] for rule, basis, one, all_k in self.rules],
        )

    def blocks(self) -> list[Block]:
        return [self.answer, self.table()]

    def records(self) -> list[Record]:
        return [
            {"errors": rule, **one.record("pass_1"), "k": self.k, **all_k.record("pass_hat_k")}
            | {"basis": basis, "scope": self.scope}
            for rule, basis, one, all_k in self.rules
        ]


def summarize_load(
    files: Sequence[FileReport], runs: Sequence[Run], error_rule: ErrorRule
) -> LoadSummary:
    order = ("failed", "read", "skipped")
    return LoadSummary(
        files=tuple(sorted(files, key=lambda file: order.index(file.status))),
        runs=tuple(map(_size, runs)),
        error_rule=error_rule,
    )


def _size(run: Run) -> RunSize:
    n = np.sort(run.n[run.kept])
    least, median, most = n[[0, (len(n) - 1) // 2, -1]].tolist()
    return RunSize(run.label, len(n), int(n.sum()), int(run.errors.sum()), least, median, most)


def under_both_rules(run: Run, k: int, analysis: Analysis) -> ErrorRules:
    rules = []
    for rule in _RULES:
        if (ruled := replace(run, error_rule=rule)).kept.any():
            one, at_k = points_at(ruled.sample, [1, k], analysis)
            rules.append((rule, at_k.pass_hat_k.basis, one.pass_hat_k, at_k.pass_hat_k))
    errors = int(run.errors.sum())
    return ErrorRules(label=run.label, k=k, scope=analysis.scope, errors=errors, rules=tuple(rules))


def _columns(file: FileReport) -> str:
    return ", ".join(f"{role} = {column}" for role, column in file.columns.items())


def _reading(file: FileReport) -> str:
    if file.status != "read":
        return file.status
    rule = file.pass_rule and f"pass rule: {file.pass_rule}"
    return "; ".join(
        filter(
            None,
            [file.format, file.encoding and f"encoding: {file.encoding}", _columns(file), rule],
        )
    )


def _tally(files: Sequence[FileReport]) -> str:
    tallies = {
        "read": sum(file.trials for file in files),
        "planned": sum(file.planned or 0 for file in files),
        "errored": sum(file.errored for file in files),
        "duplicated": sum(file.duplicated for file in files),
        "skipped": sum(file.skipped for file in files),
        "filtered out": sum(file.filtered for file in files),
    }
    return ", ".join(f"{n:,} {what}" for what, n in tallies.items() if n)
