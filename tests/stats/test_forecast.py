import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import passk
from benchmarks.accuracy import backtest, past_n
from passk.stats.counts import Counts
from passk.stats.curves import curve
from passk.stats.forecast.extreme_shapes import extreme_shapes
from passk.stats.metrics import METRICS
from tests.support import AIRLINE

TASKS = st.integers(1, 40).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, n)))


def beta_moment(alpha, beta, k):
    return np.prod([(alpha + j) / (alpha + beta + j) for j in range(k)])


@pytest.mark.parametrize("shape", [(6, 4), (0.6, 0.4), (4.5, 0.25), (600, 400)])
def test_on_a_beta_population_the_line_converges_to_the_truth(shape):
    tasks = np.round(1e6 * stats.betabinom.pmf(range(5), 4, *shape))
    band = curve(Counts.of(4, range(5), tasks), [8, 20])
    truth = [beta_moment(*shape, k) for k in (8, 20)]
    assert band.value == pytest.approx(truth, abs=0.002)
    assert (band.low <= truth).all()
    assert (truth <= band.high).all()


def test_hopeless_tasks_bend_the_forecast_far_less_than_a_moment_fit():
    reliable = np.round(1000 * stats.binom.pmf(range(17), 16, 0.95))
    mixed = Counts.of(16, range(17), reliable + 1000 * (np.arange(17) == 0))
    size = 0.475 * 0.525 / 0.475**2 - 1  # Of the Beta with the true mean and variance.
    truth, matched = 0.95**64 / 2, beta_moment(0.475 * size, 0.525 * size, 64)
    assert abs(curve(mixed, 64).value[0] - truth) < (matched - truth) / 3


@settings(max_examples=25)
@given(st.lists(TASKS, min_size=1, max_size=12), st.sampled_from(["population", "suite"]))
def test_curves_are_monotone_far_past_n(tasks, scope):
    counts, ks = Counts.of(*zip(*tasks, strict=True)), [*range(1, 44), 1000, 10**6]
    for metric, direction in zip(METRICS, (-1, 1), strict=True):
        band = curve(counts, ks, metric, scope=scope)
        assert not (direction * np.diff(band) < -1e-6).any()


def test_the_band_joins_the_measured_one_and_stays_inside_the_assumption_free_one():
    ks = np.array([4, 5, 8, 64])
    value, low, high = curve(Counts.of(4, AIRLINE), ks)
    exact = stats.binomtest(10, 50).proportion_ci()
    assert (low >= exact.low ** (ks / 4) - 1e-9).all()
    assert (high <= exact.high + 1e-9).all()
    assert (value[1], low[1], high[1]) == pytest.approx((0.2, exact.low, exact.high), abs=0.04)


def test_a_figure_does_not_depend_on_which_other_k_are_asked():
    counts = Counts.of([4, 4, 6, 9, 9, 30], [4, 2, 6, 8, 9, 30])
    assert np.ravel(curve(counts, 12)) == pytest.approx(np.array(curve(counts, [5, 12, 99]))[:, 1])


def test_one_trial_per_task_gives_only_the_assumption_free_band():
    value, low, high = curve(Counts.of(1, [1] * 30 + [0] * 20), 3)
    exact = stats.binomtest(30, 50).proportion_ci()
    assert np.isnan(value).all()
    assert (low[0], high[0]) == pytest.approx((exact.low**3, exact.high))


def test_a_flawless_run_does_not_rule_out_one_rate_just_below_one():
    # At 0.985, all of 200 trials pass about one time in twenty.
    assert curve(Counts.of(4, [4] * 50), 64).low[0] <= 0.985**64


@pytest.mark.parametrize(
    "name", ["Levels 0.1, 0.5, 0.9", "Spike at 1 (30%), flat middle", "Spike at 1 (5%), rest 0.7"]
)
def test_the_band_covers_populations_that_no_beta_fits(name):
    rng = np.random.default_rng(0)
    rows = [row for n in (4, 8) for row in backtest.simulate(rng, 40, name, 200, n)]
    assert np.mean([row["covers"] for row in rows]) >= 0.88


@pytest.mark.parametrize("name", ["Levels 0, 0.8, 1", "Levels 0.2, 0.98"])
def test_a_suite_with_sharp_levels_is_covered_at_every_k(name):
    rows = past_n.one_suite(np.random.default_rng(0), 100, name, 200, 4)
    covers = np.reshape([row["covers"] for row in rows], (100, -1))
    assert covers.mean(axis=0).min() >= 0.93


@pytest.mark.parametrize("tasks", [200, 1000, 10**6])
def test_the_band_holds_a_shape_that_the_library_lacks(tasks):
    rates, ks = np.array([0.1, 0.4, 0.7, 0.95]), np.array([32, 64, 256])
    expected = tasks * stats.binom.pmf(np.arange(17)[:, None], 16, rates).mean(axis=1)
    truth = (rates[:, None] ** ks).mean(axis=0)
    for scope in ("population", "suite"):
        _, low, high = curve(Counts.of(16, range(17), np.round(expected)), ks, scope=scope)
        assert ((low <= truth) & (truth <= high)).all()


def test_with_one_trial_the_extreme_shapes_give_the_binomial_likelihood_interval():
    rates = np.linspace(0, 1, 11)
    ends = extreme_shapes(np.array([rates, 1 - rates]), np.array([30.0, 20]), rates[None]) @ rates
    loss = stats.binom.logpmf(30, 50, 0.6) - stats.binom.logpmf(30, 50, ends)
    assert ends[0] < 0.6 < ends[1]
    assert 2 * loss == pytest.approx([stats.chi2.ppf(0.95, 1)] * 2, abs=0.1)


def test_on_real_runs_it_beats_the_moment_beta_with_a_band_that_covers(shared):
    rng, rows = np.random.default_rng(0), []
    for run in passk.load(shared / "real/deep/humaneval-plus.csv").runs:
        for n in backtest.TRIALS * (run.counts.min_n >= 1000):
            rows += backtest.thin(rng, 1, run.n, run.passes, n, True)

    def mean(name):
        return np.mean([row[name] for row in rows])

    assert mean("error") <= 0.78 * mean("moment_error")
    assert mean("covers") >= 0.93
    assert mean("width") <= 0.76 * mean("free_width")
