import pytest

import passk
from tests.app.driving import cards, visit, words
from tests.support import AIRLINE, write_counts

VIEWS = {
    "plan": [
        {"plan": goal, "designs": True}
        for goal in (
            "Next step",
            "Spend a budget",
            "Reach a precision",
            "Settle a target",
            "Detect a difference",
        )
    ],
    "users": [{"months": True}, {"case": "A safety rule"}],
    "heterogeneity": [
        {"spread": tab} for tab in ("Spread", "Difficulty", "Beta fit", "Self-check")
    ],
}


@pytest.fixture
def airline(tmp_path):
    return write_counts(tmp_path / "results.csv", a=(4, AIRLINE))


@pytest.mark.parametrize(
    "counts", [(1, [1, 0, 1]), (4, [4] * 5), (4, [0] * 5), (4, [3]), ([1, 2, 900], [1, 0, 450])]
)
def test_every_view_answers_on_degenerate_runs(start, tmp_path, counts):
    app = start(write_counts(tmp_path / "results.csv", a=counts))
    for page, states in VIEWS.items():
        for state in states:
            visit(app, page, **state)
            assert any(text.value.startswith("####") for text in app.markdown), (page, state)


def test_the_plan_page_gives_the_librarys_answer_from_a_link(start, airline):
    url = {"plan": "Spend a budget", "budget": "1500", "beta": "6,4", "task_cost": "3"}
    app = start(airline)
    app.query_params.update(url)
    plan = passk.plan(airline, k=4, budget=1500, beta=(6, 4), task_cost=3)
    assert plan.answer in words(visit(app, "plan"))
    assert cards(app)["Trials to add"] == f"{plan.purchases[0].best.added_trials:,}"


def test_tasks_and_trials_stay_as_typed_when_k_changes(start, airline):
    app = visit(start(airline), "plan", tasks=70, trials=20)
    assert "add 20 new tasks with 20 trials each" in words(visit(app, "plan", k=6)).lower()
    assert {key: app.query_params[key] for key in ("tasks", "trials")} == {
        "tasks": "70",
        "trials": "20",
    }


def test_the_plan_page_assumes_no_pass_rate_for_a_run_with_no_repeats(start, tmp_path):
    once = write_counts(tmp_path / "results.csv", a=(1, [1] * 95 + [0] * 5))
    assert passk.plan(once, k=4).answer in words(visit(start(once), "plan", k=4))


def test_users_repeat_a_task_as_the_sidebar_says(start, airline):
    app = visit(start(airline), "users")
    assert cards(app)["One task, 4 times"] == "80%"
    assert "9 times a month" in words(visit(app, "users", k_from="From usage", times=2, per="week"))


def test_the_calculator_gives_the_check_values(start):
    app = visit(start(), "calculator", attempts=5, calculate="One task", n=10, c=3)
    assert cards(app) == {"pass^5": "0%", "pass@5": "91.7%"}
    assert "No unbiased" in words(visit(app, "calculator", calculate="One task", attempts=11))


def test_three_agents_with_one_pass_rate_differ_at_eight_attempts(start):
    app = visit(start(), "calculator", attempts=8, calculate="Same pass@1, three agents")
    assert list(cards(app).values()) == ["1.7%", "5.3%", "28.8%"]
