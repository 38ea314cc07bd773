"""Replays count once, costs stay apart, and an unknown value is no grade."""

import pytest

import passk
from passk.ingest import read_paths
from tests.reading.support import lines, notes, only, refusal
from tests.reading.test_harnesses import inspect_header, sample, simulation, tau2, tau_bench
from tests.support import lets_through

SHORT = ["4", "9", "B"]
LONG = [f"Step {i}. " + "We add the numbers and carry the one. " * 6 for i in range(3)]


def lm_eval(day, replies, seed=0, cache=None, metric="exact_match", score=1):
    stamp = f"2026-01-0{day}T00-00-00.000000"
    rows = (
        {"doc_id": i, "resps": reply if isinstance(reply, list) else [[reply]]}
        | {"filtered_resps": [], "filter": "none", "metrics": [metric], metric: score if i else 0}
        for i, reply in enumerate(replies)
    )
    summary = {"results": {"sums": {"alias": "sums"}}, "model_name": "m", "date": day}
    return {
        f"samples_sums_{stamp}.jsonl": lines(*rows),
        f"results_{stamp}.json": summary | {"config": {"random_seed": seed, "use_cache": cache}},
    }


LIKELIHOODS = [[[["-0.31", "True"]], [[f"-2.{i}", "False"]]] for i in range(3)]


@pytest.mark.parametrize(
    ("first", "second", "n"),
    [
        (lm_eval(1, SHORT), lm_eval(2, SHORT), 1),
        (lm_eval(1, LIKELIHOODS), lm_eval(2, LIKELIHOODS), 1),
        (lm_eval(1, SHORT, 1, "db"), lm_eval(2, SHORT, 2, "db"), 1),
        (lm_eval(1, LONG, None), lm_eval(2, LONG, None), 1),
        (lm_eval(1, SHORT, None), lm_eval(2, SHORT, None), 2),
        (lm_eval(1, SHORT, 1), lm_eval(2, SHORT, 2), 2),
        (lm_eval(1, LONG), lm_eval(2, [*LONG[:2], "Other"]), 2),
    ],
    ids=["seed", "likelihoods", "cache", "long", "short", "other seed", "other reply"],
)
def test_what_proves_a_replay(load_folder, first, second, n):
    data = load_folder(first | second)
    assert only(data) == {"0": (n, 0), "1": (n, n), "2": (n, n)}
    assert ("cached" in notes(data)) == (n == 1)


def test_the_user_can_count_equal_runs_apart(load_folder):
    assert only(load_folder(lm_eval(1, LONG) | lm_eval(2, LONG), copies="separate"))["1"] == (2, 2)


def test_a_replay_apart_from_its_original_is_cached(load_folder):
    data = load_folder(lm_eval(1, SHORT) | lm_eval(2, SHORT), by_file=True)
    assert [(r.n.sum(), r.doubted("cached_trials").sum()) for r in data.runs] == [(3, 0), (3, 3)]


@pytest.mark.parametrize("way", ["paths", "loaded", "history"])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_gate_sees_a_replay_of_its_baseline(write, way, seed):
    replies = [str(i) for i in range(200)]
    old, new = write(lm_eval(1, replies)), write(lm_eval(2, replies, seed))
    if way == "loaded":
        old, new = passk.load(old), passk.load(new)
    sides = (
        {"data": new, "history": old} if way == "history" else {"baseline": old, "candidate": new}
    )
    gate = passk.gate(**sides, k=1, margin=0.1)
    assert lets_through(gate) == (seed == 1)
    assert any("200 trials replay" in note.message for note in gate.notes) == (seed == 0)


def promptfoo(run, *cached):
    rows = [
        {"id": f"{run}{i}", "testIdx": i, "promptIdx": 0, "success": True, "vars": {"q": "a"}}
        | {"provider": {"id": "m"}, "response": {"output": "ok", "cached": hit}}
        for i, hit in enumerate(cached)
    ]
    return {"results": {"results": rows}}


def test_only_the_cached_trials_of_a_longer_run_are_replays(load_folder):
    data = load_folder(
        {"a.json": promptfoo("a", True, True, False), "b.json": promptfoo("b", 0, 0)}
    )
    assert list(only(data).values()) == [(3, 3)]
    assert not data.runs[0].doubts


def test_two_records_of_one_cached_run_do_not_cancel(load_folder):
    log = promptfoo("a", True, True)
    data = load_folder({"a.json": log, "b.json": log | {"evalId": "e"}})
    assert data.runs[0].doubted("cached_trials").tolist() == [2]


def call(model, cost=0, **fields):
    return {"event": "model", "model": model, "output": {"usage": {"total_cost": cost}}, **fields}


SCORING = {"event": "span_begin", "type": "scorers"}


@pytest.mark.parametrize(
    ("events", "cached"),
    [
        ([call("m", cache="read"), SCORING, call("judge")], 1),
        ([call("m", cache="read"), call("m", cache="write")], 0),
        ([call("m"), SCORING, call("judge", cache="read")], 0),
        ([], 0),
    ],
)
def test_an_inspect_trial_is_cached_if_all_the_agents_calls_were(load, events, cached):
    data = load(inspect_header(samples=[sample(1, "C") | {"events": events}]), "log.json")
    assert data.runs[0].doubted("cached_trials").sum() == cached


@pytest.mark.parametrize(
    ("models", "roles", "events", "agent"),
    [
        ({"m": 1, "judge": 6}, {}, [], 1),
        ({"m": 7}, {"grader": 5}, [], 2),
        ({"m": 7}, {}, [call("m", 3), SCORING, call("m", 4)], 3),
        ({"m": 1, "aide": 3, "judge": 3}, {}, [call("m"), call("aide"), SCORING, call("judge")], 4),
        ({"m": 5, "u": 2}, {"user": 2}, [call("m"), call("u", role="user")], 5),
    ],
)
def test_inspect_costs(load, models, roles, events, agent):
    usage = {
        name: {key: {"total_cost": cost} for key, cost in costs.items()}
        for name, costs in (("model_usage", models), ("role_usage", roles))
    }
    log = inspect_header(samples=[sample(1, "C") | usage | {"events": events}])
    (run,) = load(log, "log.json").runs
    assert (run.cost.tolist(), run.full_cost.tolist()) == ([agent], [7])


def test_both_costs_survive_saving_and_pooling(load, tmp_path):
    for name, user_costs in (("a", [1, 2]), ("b", [6]), ("c", [None])):
        trials = [
            simulation(f"{name}{i}", 1) | {"agent_cost": 0.5, "user_cost": cost}
            for i, cost in enumerate(user_costs)
        ]
        passk.save(load(tau2(name, simulations=trials), "r.json"), tmp_path, label=name)
    (run,) = read_paths([tmp_path]).runs
    assert (run.cost.tolist(), run.full_cost.tolist()) == ([0.5], [3.5])
    assert not run.task_columns.keys() & {"mean_other_cost"}
    plan = passk.plan(tmp_path, k=1, beta=(2, 2), budget=100, trial_cost="logged")
    assert plan.assumptions.prices.per_trial == 3.5


def test_the_simulated_users_cost_is_not_the_agents(load):
    (run,) = load([row | {"info": {"user_cost": 2}} for row in tau_bench(1.0)], "m.json").runs
    assert (run.cost, run.other_cost.tolist(), run.full_cost) == (None, [2], None)


def vitals(run, started, value):
    log = inspect_header(samples=[sample(1, value) | {"id": 7}], stats={"started_at": started})
    return log | {"eval": log["eval"] | {"run_id": run, "config": {}}}


def test_runs_of_vitals_add_up_even_under_one_seed(load_folder):
    logs = [vitals("a", "10:00", "C"), vitals("b", "10:00", "I"), vitals("a", "11:00", "C")]
    data = load_folder({f"{i}.json": log for i, log in enumerate(logs)})
    assert (data.runs[0].task_ids.tolist(), only(data)) == (["7"], {"7": (3, 2)})


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"a.json": inspect_header(samples=[sample(1, "c")])}, "'c'"),
        ({"a.json": inspect_header(samples=[sample(1, "C")], status="paused")}, "'paused'"),
        ({"a.json": inspect_header(samples=[sample(1, "C")], version=3)}, "version is '3'"),
        ({"a.json": tau2(simulations=[simulation("s", 0, "lost")])}, "'lost'"),
        ({"a.json": tau2(simulations=[simulation("s", 0) | {"reward_info": {"r": 1}}])}, "reward"),
        ({"a.json": [*tau_bench(1.0), {"task_id": 1, "score": 1}]}, "no reward"),
        (lm_eval(1, SHORT, score="right"), "'right'"),
    ],
)
def test_an_unknown_value_is_named_and_not_graded(load_folder, files, named):
    assert named in refusal(load_folder(files))


def test_lm_eval_without_grades_gives_no_run(load_folder):
    assert not load_folder(lm_eval(1, SHORT, metric="bypass", score=999)).runs
