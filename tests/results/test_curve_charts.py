import numpy as np
import pytest

import passk
from tests.support import AIRLINE, write_counts


def layers(result, mark):
    found = passk.chart(result.runs[0]).layer
    return [one for one in found if one.mark["type"] == mark]


@pytest.mark.parametrize("rate", [0.99, 0.999])
def test_a_reliable_agents_lines_rise_off_the_edge(tmp_path, rate):
    passes = np.random.default_rng(0).binomial(20, rate, 2000)
    file = write_counts(tmp_path / "a.csv", agent=(20, passes))
    for result in (passk.users(file, repeats=4, target=0.5), passk.summary(file)):
        (line,), (band,) = layers(result, "line"), layers(result, "area")
        bottom, top = line.encoding.y["scale"]["domain"]
        assert np.ptp([row["value"] for row in line.data["values"]]) > (top - bottom) / 5
        assert all(bottom <= row["low"] <= row["high"] <= top for row in band.data["values"])


def test_a_month_is_shaded_only_past_the_trials_that_were_run(tmp_path):
    file = write_counts(tmp_path / "a.csv", deep=(20, [19] * 5), shallow=(4, AIRLINE))
    assert not layers(passk.users(file, model="deep", repeats=4), "rect")
    shallow = passk.users(file, model="shallow", repeats=4)
    assert layers(shallow, "rect")[0].data["values"] == ({"x": 4, "end": 12},)
    assert layers(shallow, "text")[0].mark["text"] == "model-based: same task"
