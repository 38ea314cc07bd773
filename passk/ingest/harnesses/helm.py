"""HELM: a run's `per_instance_stats.json`, with a record per instance, train trial and metric.

`run_spec.json` names the run. `scenario_state.json` holds the requests, and no grades.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from passk.ingest.files.input_file import System
from passk.ingest.files.sidecars import Sidecars
from passk.ingest.format import Format, Log, SourceFile, TrialRow
from passk.ingest.harnesses import conversations
from passk.ingest.harnesses import fields as f
from passk.ingest.harnesses.scales import rule_for
from passk.ingest.harnesses.settings import settings, without
from passk.model.grouping import group_by
from passk.model.trial import TrialDetail

STATS, SPEC, STATE = "per_instance_stats.json", "run_spec.json", "scenario_state.json"
FIELDS = f.Fields(task="instance_id", trial="train_trial_index")
BY_PRODUCT = re.compile(
    r"(run_specs?|scenario(_state)?|stats|instances|display_\w+|schema|summary|costs|runs"
    r"|runs_to_run_suites|groups(_metadata|/.*)?)\.json"
)
NOT_A_GRADE = re.compile(
    r"(num|finish_reason)_.*|.*(perplexity|logprob|_per_byte|_runtime|_cost|@\d+)"
    r"|prompt_truncated|max_prob|batch_size|predicted_index"
)
HEADLINES = (
    *("chain_of_thought_correctness", "math_equiv_chain_of_thought", "math_equiv"),
    *("final_number_exact_match", "exact_match_indicator"),
    *("ifeval_strict_accuracy", "omni_math_accuracy"),
)
"""Stats that HELM's leaderboards show for the scenarios that compute them."""
MATCHES = ("exact_match", "quasi_exact_match")
HARMLESS = ("max_eval_instances", "num_train_trials", "num_trials", "eval_splits", "random")
NOT_THE_SCENARIO = ("model", "model_deployment", "groups", "data_augmentation", *HARMLESS)

Key = tuple[str, str, str]
"""An instance's id, its perturbation and the train trial."""


@dataclass
class Attempt:
    place: str
    record: Any
    split: str = ""
    stats: dict[str, Any] = field(default_factory=dict)


class Helm(Format):
    name = "HELM"

    def companion(self, source: SourceFile) -> str | None:
        location, folders = source.file.location, source.sidecars.survey(_runs_and_suites)
        around = (folder for folder in location.parents if folder in folders)
        if folders and any(BY_PRODUCT.fullmatch(str(location.relative_to(a))) for a in around):
            return f"a by-product of HELM; the grades are in {STATS}"
        return None

    def recognises(self, source: SourceFile) -> bool:
        first = source.first
        return (
            f.has(first, "instance_id train_trial_index stats")
            or f.has(first, "adapter_spec request_states")
            or f.has(first, "adapter_spec metric_specs")
            or (f.has(first, "count sum sum_squared") and f.has(first.get("name"), "name"))
        )

    def read(self, source: SourceFile) -> Iterator[Log]:
        if not isinstance(source.first.get("stats"), list):
            raise source.file.error(
                f"HELM keeps each instance's grades in {STATS}. Bring that, or the run's folder."
            )
        attempts, spec, state = _attempts(source), _beside(source, SPEC), _beside(source, STATE)
        adapter = f.entries(spec or state, "adapter_spec")
        names = dict.fromkeys(name for one in attempts.values() for name in one.stats)
        scorers = [name for name in names if not NOT_A_GRADE.fullmatch(name)]
        if not scorers:
            raise source.file.error("none of its stats grades an answer. Add a metric that does.")
        scorer = source.scorer(scorers, _headline(scorers, list(attempts.values()), adapter))
        rule = rule_for(source, scorer, (one.stats.get(scorer) for one in attempts.values()))
        folder = source.file.location.parent
        # A folder with a name of the user's own stands for the model, if nothing else names it.
        name = f.text(spec, "name") or (folder.name if adapter or "model=" in folder.name else "")
        scenario, named_model = _scenario(name, adapter)
        model = f.text(adapter, "model") or named_model
        requests = _requests(state)
        benchmarks: dict[str, list[TrialRow]] = defaultdict(list)
        for key, one in attempts.items():
            row = f.row(source, one.place, one.record, FIELDS, rule, one.stats.get(scorer))
            row.cause = f"No {scorer}" if row.score is None else f"Failed check: {scorer}"
            if seed := f.text(one.record, "perturbation.seed"):
                row.trial += f", seed {seed}"
            benchmark = f"{scenario} {_variant(one)}".strip()
            _add_calls(row, requests.get(key, ()), f"{benchmark} {key[:2]}")
            benchmarks[benchmark].append(row)
        system = System(
            model=model,
            settings=settings(without(adapter, "model"), harmless=HARMLESS),
            origin=folder if folder.name else source.file.location,
        )
        for benchmark, rows in benchmarks.items():
            yield Log(
                system=system,
                benchmark=benchmark,
                rows=rows,
                columns={**FIELDS.roles, "outcome": scorer},
                pass_rule=f"{scorer} {rule.text}",
                scorers=tuple(scorers),
                planned=len(requests) if requests and len(benchmarks) == 1 else None,
                remarks={} if model else {"no_metadata": f"the model is unknown; add {SPEC}."},
            )

    def fetch(self, source: SourceFile, place: str) -> TrialDetail:
        key = _key(source.json.at(place))
        call = next(iter(_requests(_beside(source, STATE)).get(key, ())), None)
        asked = conversations.steps(f.get(call, "request.messages|request.prompt"))
        answer = conversations.steps(f.get(call, "result.completions.0.text"), "assistant")
        return TrialDetail(
            prompt=f.text(call, "instance.input.text"),
            steps=asked + answer,
            explanation=f.text(call, "result.error"),
            fields=conversations.as_fields(_attempts(source)[key].stats),
        )


def _runs_and_suites(sidecars: Sidecars) -> set[PurePosixPath]:
    runs = {file.location.parent for file in sidecars.named(STATS)}
    return runs | {run.parent for run in runs if "model=" in run.name}


def _beside(source: SourceFile, name: str) -> Any:
    """Read another file of the run. Among the loose files of several runs, none can be told."""
    if source.file.loose and len(source.sidecars.uploads(STATS)) > 1:
        return None
    found = source.sidecars.above(source.file, name)
    return found[1] if found else None


def _key(record: Any) -> Key:
    return (
        f.text(record, "instance_id|instance.id"),
        f.text(record, "perturbation|instance.perturbation"),
        f.text(record, FIELDS.trial),
    )


def _attempts(source: SourceFile) -> dict[Key, Attempt]:
    """Join the records that each metric wrote about one answer."""
    attempts: dict[Key, Attempt] = {}
    for place, record in source.json.records():
        attempt = attempts.setdefault(_key(record), Attempt(place, record))
        for stat in f.items(record, "stats"):
            attempt.split = attempt.split or f.text(stat, "name.split")
            if (mean := f.get(stat, "mean")) is not None:
                attempt.stats.setdefault(f.text(stat, "name.name"), mean)
    return attempts


def _headline(names: Sequence[str], attempts: Sequence[Attempt], adapter: Any) -> str | None:
    """Return the stat that is the grade, if there is no doubt. A run does not record which is."""
    if headline := next((name for name in HEADLINES if name in names), None):
        return headline
    matches = [name for name in MATCHES if name in names]
    choice = f.text(adapter, "method").startswith("multiple_choice")
    if choice and MATCHES[0] in names:
        return MATCHES[0]
    agree = all(one.stats.get(m) == one.stats.get(matches[0]) for one in attempts for m in matches)
    only_matches = all(name.endswith("exact_match") for name in names)
    return matches[0] if matches and agree and only_matches else None


def _scenario(run: str, adapter: Mapping[str, Any]) -> tuple[str, str]:
    """Split a name such as `mmlu:subject=law,model=x` into the scenario and the model."""
    name, _, rest = run.partition(":")
    arguments = {a.partition("=")[0]: a for a in rest.split(",") if a}
    own = [a for key, a in arguments.items() if key not in (*NOT_THE_SCENARIO, *adapter)]
    model = arguments.get("model", "").partition("=")[2]
    return f"{name}:{','.join(own)}".rstrip(":"), model


def _variant(attempt: Attempt) -> str:
    """HELM scores each split and each perturbation apart, so each is a benchmark."""
    perturbation = without(f.entries(attempt.record, "perturbation"), "seed", "computed_on")
    details = without(perturbation, "name", "robustness", "fairness")
    parts = [
        "" if attempt.split == "test" else attempt.split,
        f.text(perturbation, "name"),
        *(f"{name}={value}" for name, value in settings(details)),
    ]
    return f"({', '.join(filter(None, parts))})" if any(parts) else ""


def _requests(state: Any) -> dict[Key, list[Any]]:
    return group_by(f.items(state, "request_states"), _key)


def _add_calls(row: TrialRow, calls: Sequence[Any], instance: str) -> None:
    """Record what the calls to the model show. A replay keeps the time of its original."""
    row.cached = bool(calls) and all(f.get(call, "result.cached") is True for call in calls)
    row.duration = f.total(f.amount(call, "result.request_time") for call in calls)
    if calls and (sent := f.get(calls[0], "result.request_datetime")):
        row.time = f.as_instant(sent)
        said = f.text(calls[0], "request") + f.text(calls[0], "result.completions")
        row.uids = (f"{instance} {sent} {row.duration} {f.digest(said)}",)
    if failed := [call for call in calls if f.get(call, "result.success") is False]:
        f.set_exception(row, "", f.text(failed[0], "result.error"))
        f.mark_error(row)
        row.cause = f.error_cause(row.message) or "The request failed"


FORMAT = Helm()
