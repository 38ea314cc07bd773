"""The form that says how files are read."""

import io
import json

import openpyxl
import pytest

from passk.model.declared import declarations
from passk.model.options import ReadOptions
from passk.model.recipe import Recipe
from passk.ui import data_sources
from tests.app.driving import control, fill, loaded, plain, press, upload, visit, words
from tests.support import HOSTILE

TASK, OUTCOME, MODEL, IGNORE = ((f"{n}_column",) for n in ("task", "outcome", "model", "ignore"))
CONFIRM = "Read it this way"


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def budgets(name="budget"):
    """Ten tasks, of which one trial in four passes with no budget, and three with one."""
    rows = (
        (f"t{t}", budget, int(i < passes))
        for budget, passes in ((0, 1), (8000, 3))
        for t in range(10)
        for i in range(4)
    )
    return csv(f"task,{name},passed", rows)


def waits(app):
    [button] = [button for button in app.button if button.label == CONFIRM]
    return button.disabled


@pytest.mark.parametrize(
    ("role", "totals", "runs"),
    [
        (MODEL, "2 models, 10 tasks and 4 trials each", [(10, 40), (30, 40)]),
        (IGNORE, "1 model, 10 tasks and 8 trials each", [(40, 80)]),
    ],
)
def test_a_column_that_could_name_a_system_waits_for_its_role(start, role, totals, runs):
    app = upload(start(), "a.csv", budgets())
    assert [control(app, name).value for name in ("task", "budget")] == [TASK, None]
    assert app.text[0].value.split() == ["t0"] * 4
    assert waits(app) and not app.metric and "--" not in words(app)
    assert f"That gives {totals}, of which 50.0% pass" in words(fill(app, {"budget": role}))
    assert not loaded(app)
    assert sorted(loaded(press(app, CONFIRM)).values()) == runs


def test_a_column_of_labels_is_offered_its_role(start):
    rows = [(f"t{i // 4}", i % 2, {0: "pass", 1: "fail"}.get(i, "")) for i in range(20)]
    app = upload(start(), "a.csv", csv("task,passed,human_label", rows))
    assert control(app, "human_label").value == ("label_column",) and not waits(app)
    [run] = press(app, CONFIRM).session_state["view"].own.runs
    assert run.labels["false_passes"].sum() == run.labels["false_failures"].sum() == 1


def test_a_draft_neither_stays_in_memory_nor_pushes_the_data_out(start):
    app = upload(start(), "a.csv", budgets())
    held = dict(data_sources._datasets)
    fill(fill(app, {"budget": MODEL}), {"budget": IGNORE})
    assert dict(data_sources._datasets) == held
    app.session_state["view"].own.load.workspace.require_open()


def test_many_files_of_one_layout_get_one_form(start, tmp_path):
    for i in range(127):
        trial = {"task": f"t{i // 8}", "repeat": i % 4, "kit": "ab"[i // 4 % 2], "success": i < 100}
        (tmp_path / f"{i}.json").write_text(json.dumps(trial))
    app = start(tmp_path)
    assert "127 files" in words(app) and control(app, "kit").value is None and waits(app)
    press(fill(app, {"kit": MODEL}), CONFIRM)
    assert loaded(app) == {"a": (52, 64), "b": (48, 63)}
    assert "126.json" not in visit(app, "data").code[0].value  # The command names no single file.


def test_any_of_four_thousand_columns_can_get_a_role(start):
    header = ",".join(["alpha", "omega", *(f"c{i}" for i in range(3998))])
    rows = ([f"t{t}", i % 2, *["same"] * 3998] for t in range(3) for i in range(2))
    app = upload(start(), "wide.csv", csv(header, rows))
    assert len(app.selectbox) < 40
    fill(app, {"Show other columns": ["c3997"], "c3997": MODEL})
    press(fill(app, {"Show other columns": []}), CONFIRM)
    assert loaded(app) == {"same": (3, 6)}


def test_many_doubtful_columns_can_be_ignored_at_once(start):
    rows = ([f"t{t}", int(i < 1), *["xy"[i % 2]] * 30] for t in range(5) for i in range(4))
    app = upload(start(), "a.csv", csv("task,passed," + ",".join(f"c{i}" for i in range(30)), rows))
    assert waits(app)
    press(fill(app, {"Ignore every column with no role": True}), CONFIRM)
    assert loaded(app) == {"a": (5, 20)}


def test_another_list_brings_its_own_columns(start):
    tasks = [
        {"task": f"t{t}", "success": True, "runs": [{"passed": i < 3} for i in range(4)]}
        for t in range(3)
    ]
    app = upload(start(), "x.json", json.dumps({"tasks": tasks}).encode())
    question = "Which list holds the trials?"
    assert control(fill(app, {question: "tasks[]"}), "runs")
    assert control(fill(app, {question: "tasks[].runs[]"}), "passed").value == OUTCOME
    assert loaded(press(app, CONFIRM)) == {"x": (9, 12)}


def test_conditions_grade_and_a_bad_one_loses_nothing(start):
    rows = ((f"t{t}", i, int(i < 3), int(i > 0)) for t in range(5) for i in range(4))
    app = upload(start(), "a.csv", csv("task,trial,correct,safe", rows))
    assert "75.0% pass" in words(app)
    assert "Pass if takes a column" in words(fill(app, {"Pass if": ["safe>high"]})) and waits(app)
    assert "no_such" in words(fill(app, {"Pass if": ["no_such"]})) and waits(app)
    press(fill(app, {"Pass if": ["correct", "safe=1"], "Keep rows": ["task!=t0"]}), CONFIRM)
    assert loaded(app) == {"a": (8, 16)}


@pytest.mark.parametrize("label", ["Encoding", "Path columns"])
def test_a_wrong_way_to_open_a_file_cannot_be_confirmed(start, label):
    app = fill(upload(start(), "a.csv", budgets()), {label: "nonsense"})
    assert app.error and waits(app)
    assert not waits(fill(app, {label: "", "budget": MODEL}))


def test_every_option_of_a_recipe_is_on_the_form(start):
    app = upload(start(), "a.csv", budgets())
    roles = [name for name in declarations(Recipe) if name.endswith("_column")]
    for name in declarations(Recipe).keys() - {*roles, "rows", "scorer", "lookalikes", "tag"}:
        assert control(app, name.replace("_", " ").capitalize())
    for name in roles:
        assert not fill(app, {"budget": (name,)}).exception


def test_a_columns_name_stays_text(start):
    name = HOSTILE.replace('"', '""')
    app = upload(start(), "a.csv", budgets(f'"{name}"'))
    [label] = [one.value for one in app.markdown if one.value.startswith(":orange[**")]
    assert "<" not in label.replace("\\<", "") and HOSTILE[:20] in plain(label)


def test_files_can_be_left_out_and_brought_back(start):
    app = press(fill(upload(start(), "a.csv", budgets()), {"Skip": True}), CONFIRM)
    assert "How should" not in words(app) and not loaded(app)
    fill(visit(app, "data", recipe=True), {"Skip": False})
    assert control(app, "budget").value is None
    assert loaded(press(fill(app, {"budget": IGNORE}), CONFIRM)) == {"a": (40, 80)}


def test_each_sheet_of_a_workbook_has_its_own_recipe(start):
    book = openpyxl.Workbook()
    for sheet, header, passes in (
        (book.active, ("alpha", "omega"), 1),
        (book.create_sheet("Other"), ("psi", "rho"), 3),
    ):
        for row in (header, *((f"t{t}", int(i < passes)) for t in range(5) for i in range(4))):
            sheet.append(row)
    book.save(content := io.BytesIO())
    app = upload(start(), "a.xlsx", content.getvalue())
    assert "25.0% pass" in words(app)
    assert "75.0% pass" in words(fill(press(app, CONFIRM), {"Skip": False}))
    assert sorted(loaded(press(app, CONFIRM)).values()) == [(5, 20), (15, 20)]


def test_a_role_that_is_set_for_all_files_is_not_shown_as_gone(start, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(budgets())
    app = start(path, options=ReadOptions().updated(model_column="budget"))
    said = words(fill(visit(app, "data", recipe=True), {"budget": IGNORE}))
    assert "That gives 2 models" in said and "a setting for all files" in said


def test_one_answer_picks_the_scorer_for_every_trial_of_a_job(start, tmp_path):
    for trial in range(3):
        result = {
            "task_name": "t",
            "trial_name": f"t__{trial}",
            "agent_info": {"name": "agent"},
            "verifier_result": {"rewards": {"style": 1, "tests": int(trial == 0)}},
        }
        (folder := tmp_path / "job" / f"t__{trial}").mkdir(parents=True)
        (folder / "result.json").write_text(json.dumps(result))
    app = fill(start(tmp_path / "job"), {"Scorer": "tests"})
    assert "1 task and 3 trials each, of which 33.3% pass" in words(app)
    assert list(loaded(press(app, CONFIRM)).values()) == [(1, 3)]
    press(fill(visit(app, "data", recipe=True), {"Scorer": "style"}), CONFIRM)
    assert list(loaded(app).values()) == [(3, 3)]


@pytest.mark.parametrize(("answer", "runs"), [("once", 1), ("separate", 2)])
def test_a_log_that_may_be_a_copy_is_asked_about(start, tmp_path, answer, runs):
    trials = [
        {"task_id": task, "trial": i, "reward": float(i), "info": {}, "traj": []}
        for task in range(3)
        for i in range(2)
    ]
    for name in ("first", "second"):
        (tmp_path / f"{name}.json").write_text(json.dumps(trials))
    app = press(fill(start(tmp_path), {"Copies": answer}), CONFIRM)
    assert list(loaded(app).values()) == [(3, 6)] * runs
