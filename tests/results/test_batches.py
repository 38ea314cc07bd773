"""Whole repeats of a suite that are good or bad together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import passk
from passk.results.selection import pooled
from passk.stats.batches.spread import batch_spread
from passk.stats.compare.difference import difference
from passk.stats.compare.drop import drop_is_proven
from passk.stats.compare.pairs import Pairs
from passk.stats.curves import curve
from passk.stats.metrics import METRICS, PASS_HAT_K
from passk.stats.sample import TaskSample

UNEVEN = np.array([0.56, 0.6, 0.5, 0.58])


def outcomes(rates, tasks=1000, seed=0):
    return np.random.default_rng(seed).random((tasks, len(rates))) < rates


def sample(passed):
    tasks, n = passed.shape
    cells = np.where(passed, 1, -1).astype(np.int8)
    return TaskSample(ids=np.arange(tasks), n=np.full(tasks, n), c=passed.sum(1), batches=cells)


def table(passed, model="a", **columns):
    task, trial = np.indices(passed.shape).reshape(2, -1)
    rows = {"model": model, "task_id": [f"t{i}" for i in task], "trial": trial + 1}
    return pd.DataFrame({**rows, "passed": passed.ravel(), **columns})


def spread_of(source, **options):
    return pooled(passk.load(source, **options).runs).counts.batches


def note_on(source, **options):
    return " ".join(n.message for n in passk.load(source, **options).notes if "batch" in n.code)


def test_the_spread_is_cochrans_q_and_the_variance_between_batches():
    passed = outcomes(UNEVEN)
    rows, columns, total = passed.sum(1), passed.sum(0), passed.sum()
    q = 3 * (4 * columns @ columns - total**2) / (4 * total - rows @ rows)
    found = sample(passed).counts.batches
    assert (found.ratio, found.freedom) == pytest.approx((q / 3, 3))
    assert found.noise * found.ratio == pytest.approx(passed.mean(0).var(ddof=1) / 4)


def test_a_task_with_no_weight_has_no_say():
    one, weight = sample(outcomes(UNEVEN)), np.arange(1000) % 2.0
    assert batch_spread(one.batches, one.n, weight) == one.subset(weight > 0).counts.batches


@pytest.mark.parametrize(("n", "tasks", "spread"), [(4, 1000, 0.05), (8, 300, 0.05)])
def test_intervals_hold_and_equal_models_tie(n, tasks, spread):
    rng, covered, differ, dropped = np.random.default_rng(0), [], [], []
    for seed in range(150):
        a, b = (sample(outcomes(rng.normal(0.6, spread, n), tasks, [seed, i])) for i in (0, 1))
        bands = [curve(a.counts, [1, 2], scope=scope) for scope in ("suite", "population")]
        covered.append([(one.low < [0.6, 0.36]) & (one.high > [0.6, 0.36]) for one in bands])
        differ.append(difference(Pairs.between(a, b), 1, (PASS_HAT_K,))[PASS_HAT_K].sign[0] != 0)
        dropped.append(drop_is_proven(a, b, n, PASS_HAT_K))
    assert np.mean(covered, axis=0).min() >= 0.92
    assert max(np.mean(differ), np.mean(dropped)) <= 0.08


def test_most_ordinary_runs_keep_their_interval():
    samples = [sample(outcomes([0.6] * 8, 100, seed)) for seed in range(100)]
    widths = [
        [
            np.ptp(curve(one.counts, 1, scope="suite")[1:])
            for one in (own, replace(own, batches=None))
        ]
        for own in samples
    ]
    ratios = np.divide(*np.transpose(widths))
    assert np.median(ratios) == 1
    assert ratios.mean() < 1.15


@pytest.mark.parametrize("scope", ["population", "suite"])
@pytest.mark.parametrize("metric", METRICS)
def test_a_band_widens_at_every_k_and_moves_as_the_metric_must(scope, metric):
    one, ks = sample(outcomes(UNEVEN)), np.arange(1, 7)
    wide, plain = (
        curve(s.counts, ks, metric, scope=scope) for s in (one, replace(one, batches=None))
    )
    assert wide.value == pytest.approx(plain.value)
    assert ((wide.high - wide.low) > (plain.high - plain.low))[:4].all()
    assert ((wide.low <= plain.low + 1e-9) & (wide.high >= plain.high - 1e-9)).all()
    assert (np.diff([wide.low, wide.high]) * (1 if metric.rises else -1) >= -1e-12).all()


def test_a_gap_within_the_spread_of_batches_decides_nothing_and_a_larger_one_does():
    def verdicts(gap, columns):
        sides = table(outcomes(UNEVEN)), table(outcomes(UNEVEN - gap, seed=1), "b")
        data, asked = passk.load(pd.concat(sides)[columns]), {"baseline": "a", "candidate": "b"}
        found = passk.compare(data, k=1, **asked).headline.pass_hat_k.verdict
        return found, passk.gate(data, k=1, margin=0.01, **asked).verdict

    plain = ["model", "task_id", "passed"]
    assert verdicts(0.04, plain) == ("worse", "missed")
    assert verdicts(0.04, [*plain, "trial"]) == ("inconclusive", "inconclusive")
    assert verdicts(0.2, [*plain, "trial"]) == ("worse", "missed")


@pytest.mark.parametrize(
    ("column", "label", "worst", "best"),
    [
        ("trial", str, "trial 3", "trial 2"),
        ("trial", "run-{}".format, "trial 'run-3'", "trial 'run-2'"),
        ("trial", " ABCD".__getitem__, "trial 'C'", "trial 'B'"),
        ("seed", lambda i: 1111 * i, "trial 3333", "trial 2222"),
        ("date", "2026-03-0{}".format, "2026-03-03", "2026-03-02"),
    ],
)
def test_the_note_names_the_worst_batch_and_the_best(column, label, worst, best):
    passed = outcomes(UNEVEN)
    rows = table(passed)
    note = note_on(rows.drop(columns="trial").assign(**{column: rows.trial.map(label)}))
    assert f"{passed[:, 2].mean():.1%} pass in {worst}, and" in note
    assert f"{passed[:, 1].mean():.1%} in {best}." in note


@pytest.mark.parametrize("start", ["2026-03-01", "2026-03-01 23:52"])
@pytest.mark.parametrize("hours", [2, 24])
def test_times_number_the_trials_that_have_no_numbers(hours, start):
    passed = outcomes(UNEVEN)
    rows = table(passed)
    seconds = rows.pop("trial") * hours * 3600 + rows.index // 4
    rows["timestamp"] = pd.Timestamp(start) + pd.to_timedelta(seconds, "s")
    assert spread_of(rows.sample(frac=1, random_state=0)) == sample(passed).counts.batches


def test_the_range_of_a_spend_allows_for_batches():
    rng, covered = np.random.default_rng(0), []
    for seed in range(30):
        passed = outcomes(rng.normal(0.6, 0.06, 4), seed=seed)
        rows = table(passed, cost=np.where(passed, 1, 10).ravel())
        twice = passk.cost(rows, k=2).options[-1]
        covered.append(twice.spend_low < (0.6 + 10 * 0.4) * 1.4 < twice.spend_high)
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("label", [str, " ABCD".__getitem__])
def test_the_spread_survives_counting_saving_and_shuffling(tmp_path, label):
    passed = outcomes(UNEVEN)
    rows = table(passed)
    rows["trial"] = rows.trial.map(label)
    passk.save(rows, tmp_path / "saved")
    passk.counts(rows).to_csv(tmp_path / "counts.csv", index=False)
    for source in (
        rows.sample(frac=1, random_state=0),
        tmp_path / "counts.csv",
        tmp_path / "saved",
    ):
        assert spread_of(source) == sample(passed).counts.batches


def test_a_subset_and_a_pool_have_their_own_spread():
    passed = np.vstack([outcomes(UNEVEN), outcomes([0.5] * 4, seed=1)])
    halves = np.repeat(["x", "y"], 4000)
    assert (
        spread_of(table(passed, topic=halves), where="topic=x")
        == sample(passed[:1000]).counts.batches
    )
    assert spread_of(table(passed, benchmark=halves)) == sample(passed).counts.batches


def test_logs_whose_numbers_start_again_hold_batches_of_their_own(tmp_path):
    passed = outcomes([*UNEVEN, *UNEVEN[::-1]])
    for i, half in enumerate(np.hsplit(passed, 2)):
        table(half).to_csv(tmp_path / f"{i}.csv", index=False)
    assert spread_of(tmp_path, same_trial="separate") == sample(passed).counts.batches


@pytest.mark.parametrize("each", [1, 4])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_nights_are_the_same_batches_in_one_table_in_files_and_saved(tmp_path, each, missing):
    """With one trial a night, the rows have no numbers. A task may miss a night."""
    passed = outcomes(np.tile(UNEVEN, each), 400)
    ran = (np.random.default_rng(1).random((400, 4)) >= missing).repeat(each, axis=1)
    rows = table(passed)[ran.ravel()]
    night, trial = np.divmod(rows.pop("trial") - 1, each)
    rows = rows.assign(**{"trial": trial} if each > 1 else {})
    (tmp_path / "files").mkdir()
    for number, own in rows.groupby(night):
        own.to_csv(tmp_path / f"files/{number}.csv", index=False)
    dated = rows.assign(date=[f"2026-03-0{number + 1}" for number in night])
    passk.save(dated, tmp_path / "saved")
    expected = batch_spread(np.where(passed, 1, -1)[ran.any(1)] * ran[ran.any(1)], ran.sum(1))
    for source in (dated, tmp_path / "files", tmp_path / "saved"):
        assert spread_of(source) == pytest.approx(expected)


@pytest.mark.parametrize(
    "columns",
    [
        lambda seed, epoch: {"seed": seed, "epoch": epoch},
        lambda seed, epoch: {"trial": "seed" + seed.astype(str) + "-epoch" + epoch.astype(str)},
        lambda seed, epoch: {"trial": 64 * seed + epoch},
    ],
)
def test_labels_that_end_alike_are_different_batches(columns):
    passed = outcomes(np.tile(UNEVEN, 4), 300)
    rows = table(passed)
    own = columns(*np.divmod(rows.pop("trial") - 1, 4))
    assert spread_of(rows.assign(**own), trial_column=list(own)) == sample(passed).counts.batches


def test_the_first_batches_of_many_stand_for_the_rest():
    passed = outcomes(np.tile(UNEVEN, 50), 200)
    first, found = sample(passed[:, :63]).counts.batches, spread_of(table(passed))
    assert found == pytest.approx((first.noise * 63 / 200, first.ratio, 62))


@pytest.mark.parametrize("n", [3, 8, 100])
@pytest.mark.parametrize("step", [1, -1])
def test_rows_written_out_from_counts_have_no_batches(n, step):
    rows = table(np.sort(outcomes([0.6] * n, 100))[:, ::step])
    assert spread_of(rows) is None
    assert not note_on(rows)


def test_an_outage_in_published_runs_is_named(shared):
    notes = passk.load(shared / "real/tables/mcpmark.csv", where="service=postgres").notes
    [note] = [n for n in notes if "batch" in n.code and n.models == ("deepseek-v3-1-terminus",)]
    assert "0% pass in trial 'run-4'" in note.message
