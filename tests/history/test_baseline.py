"""The baseline of a history rises with the agent, and falls only when someone accepts that."""

import numpy as np
import pandas as pd
import pytest

import passk
from passk.api.history import history_baseline, read_history
from passk.api.saving import rename_saved, saved_runs
from tests.history.support import counted, day, nightly, write, write_each
from tests.support import lets_through

TASKS = 100


def baseline_in(folder, candidate, **options):
    return history_baseline(read_history(folder, candidate), candidate, **options)


def gate_last_night(tmp_path, table, **options):
    last = table.date == table.date.max()
    table[~last].to_csv(tmp_path / "nights.csv", index=False)
    return passk.gate(table[last], history=tmp_path, k=4, **options)


def levels(*rates):
    return counted(np.repeat(np.c_[list(rates)], TASKS, axis=1))


@pytest.mark.parametrize(
    "rates",
    [
        [0.9] * 3 + [0.7] * 22,
        [0.9] + [0.7] * 24,
        np.linspace(0.95, 0.8, 25),
        [0.7] * 8 + [0.9] * 8 + [0.7] * 9,
        [0.95] * 5 + [0.3] * 5 + [0.8] * 15,
        [0.1] + [0.9] * 4 + [0.75],
        [0, 0.9, 0.6],
    ],
    ids=["step", "after one night", "slide", "rise undone", "part recovery", "bad start", "young"],
)
def test_a_lower_level_stays_red(tmp_path, rates):
    gate = gate_last_night(tmp_path, levels(*rates))
    assert gate.verdict == "missed"
    assert "--accepted" in str(gate)


@pytest.mark.parametrize(
    "rates",
    [[0.9] * 4 + [0.5] * 5 + [0.9], [0.8] * 4 + [1] + [0.8] * 4, [0.7] * 6 + [0.9] * 6],
    ids=["recovery", "one freak night", "rise"],
)
def test_the_agents_own_level_is_green(tmp_path, rates):
    assert lets_through(gate_last_night(tmp_path, levels(*rates)))


def test_accepting_a_snapshot_starts_the_baseline_there(tmp_path):
    table = levels(*[0.9] * 4, *[0.6] * 4)
    gate = gate_last_night(tmp_path, table, accepted=str(day(4)))
    assert lets_through(gate)
    assert f"the baseline of {day(4)} to {day(6)}" in gate.headline
    with pytest.raises(passk.PasskError, match=f"no snapshot labelled 'x'.*{day(6)}"):
        gate_last_night(tmp_path, table, accepted="x")


@pytest.mark.parametrize("column", ["benchmark", "topic"])
def test_tasks_are_retired_only_by_accepting(tmp_path, column):
    table = levels(*[0.9] * 8)
    table[column] = np.where(table.task_id < "t4", "old", "new")
    table = table[(table[column] == "new") | (table.date < str(day(3)))]
    gate = gate_last_night(tmp_path, table)
    assert (lets_through(gate), gate.missing_tasks) == (False, 34)
    assert lets_through(gate_last_night(tmp_path, table, accepted=str(day(3))))


def test_a_new_task_is_held_to_its_own_first_nights(tmp_path):
    rates = np.ones((14, 30))
    rates[11:, 20:] = 0
    table = counted(rates)
    added = table.task_id.str[1:].astype(int) >= 20
    assert (
        gate_last_night(tmp_path, table[~added | (table.date >= str(day(9)))]).verdict == "missed"
    )
    assert lets_through(gate_last_night(tmp_path, table[~added | (table.date == str(day(13)))]))


def test_a_task_that_died_early_stays_broken(tmp_path):
    rates = np.ones((12, 30))
    rates[1:, 0] = 0
    gate = gate_last_night(tmp_path, counted(rates), each_task=True, margin=0.2)
    assert (gate.verdict, [task.task_id for task in gate.broken_tasks]) == ("missed", ["t0"])
    assert gate_last_night(tmp_path, counted(rates), each_task=True, margin=0.2, quarantine="t0")


def test_a_new_setting_does_not_reset_the_baseline(tmp_path):
    for night, rows in enumerate(nightly(6, broken_from=3, model="agent")):
        rows = [row | {"temperature": int(night >= 3)} for row in rows]
        if night < 5:
            passk.save(write(tmp_path / "new.csv", rows), tmp_path / "past", label=str(day(night)))
    gate = passk.gate(write(tmp_path / "new.csv", rows), history=tmp_path / "past", k=4)
    assert gate.verdict == "missed"


def test_outages_and_the_runs_own_copy_are_left_out(tmp_path):
    *nights, new = nightly(5, model="agent")
    for row in nights[2]:
        row["passed"] = ""
    candidate = passk.load(write(tmp_path / "night-5.csv", new))
    passk.save(write_each(tmp_path / "nights", nights), tmp_path / "history")
    passk.save(candidate, tmp_path / "history")
    for folder in ("nights", "history"):
        assert set(baseline_in(tmp_path / folder, candidate).run.n) == {3 * 4}
    assert set(baseline_in(tmp_path / "history", candidate, accepted="night-5").run.n) == {4}


def test_errors_that_come_every_night_are_the_agents_own(tmp_path):
    table = levels(*[0.75] * 6)
    table["errors"] = np.minimum(table.n - table.c, 1)
    assert lets_through(gate_last_night(tmp_path, table))
    table.loc[table.date == table.date.max(), "errors"] = 0
    assert not lets_through(gate_last_night(tmp_path, table))


def test_a_task_that_was_fixed_is_held_to_its_new_level(tmp_path):
    rates = np.full((20, 60), 0.9)
    rates[:, 0] = [0] * 8 + [1] * 11 + [0]
    gate = gate_last_night(tmp_path, counted(rates), each_task=True, margin=0.3)
    assert (gate.verdict, [task.task_id for task in gate.broken_tasks]) == ("missed", ["t0"])


def test_a_new_name_does_not_reset_the_baseline(tmp_path):
    table = levels(*[0.9] * 3, *[0.6] * 3)
    table["model"] = np.where(table.date < str(day(3)), "old", "new")
    assert gate_last_night(tmp_path, table).verdict == "missed"
    assert lets_through(gate_last_night(tmp_path, table, accepted=str(day(3))))


def test_a_model_that_runs_alongside_is_no_baseline(tmp_path):
    ours, theirs = levels(*[0.6] * 5)[2 * TASKS :], levels(*[0.9] * 4).assign(model="other")
    assert lets_through(gate_last_night(tmp_path, pd.concat([theirs, ours])))


def test_a_whole_benchmark_can_be_quarantined(tmp_path):
    table = levels(*[0.9] * 4)
    table["benchmark"] = np.where(table.task_id < "t4", "old", "new")
    table.loc[(table.benchmark == "old") & (table.date == str(day(3))), "c"] = 0
    assert lets_through(gate_last_night(tmp_path, table, quarantine="old: *"))


def test_a_flawless_agent_passes_its_second_night(tmp_path):
    table = levels(1).drop(columns="date")
    passk.save(table, tmp_path, label=str(day(0)))
    assert lets_through(passk.gate(table, history=tmp_path, k=4))


def test_nothing_but_an_outage_is_no_baseline(tmp_path):
    table = levels(0, 0.9)
    table["errors"] = table.n * (table.date == str(day(0)))
    with pytest.raises(passk.PasskError, match="nothing but outages"):
        gate_last_night(tmp_path, table)


def test_a_baseline_is_never_guessed(tmp_path):
    candidate = passk.load(write(tmp_path / "new.csv", *nightly(1, model="c")))
    with pytest.raises(passk.PasskError, match="no history"):
        baseline_in(tmp_path / "history", candidate)
    for model in "ab":
        passk.save(write(tmp_path / "old.csv", *nightly(1, model=model)), tmp_path / "history")
    with pytest.raises(passk.PasskError, match="Before 'c', the history holds 'a' and 'b'"):
        baseline_in(tmp_path / "history", candidate)


@pytest.mark.parametrize("named", [{"model": "agent"}, {}])
def test_a_gate_follows_a_renamed_history(tmp_path, named):
    folder, nights = tmp_path / "history", nightly(4, **named)
    for night, rows in enumerate(nights[:3]):
        passk.save(write(tmp_path / f"agent-{day(night)}.csv", rows), folder)
    rename_saved(saved_runs(folder)[0][0], "support")
    for night, rows in enumerate(nightly(3, model="rival", trials=2)):
        passk.save(write(tmp_path / f"rival-{day(night)}.csv", rows), folder)
    gate = passk.gate(write(tmp_path / f"agent-{day(3)}.csv", nights[3]), history=folder, k=1)
    assert any("3 snapshots of support" in note.message for note in gate.notes)
