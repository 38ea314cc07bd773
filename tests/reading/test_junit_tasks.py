"""JUnit XML: which testcases are trials of one task."""

import pytest

import passk
from tests.reading.support import counts, notes, only, question, refusal

FAIL = "<failure/>"


def case(name, body="", group="t", more=""):
    return f'<testcase classname="{group}" name="{name}" {more}>{body}</testcase>'


def suite(*cases, name="s", more=""):
    inside = "".join(one if one.startswith("<") else case(one) for one in cases)
    return f'<testsuite name="{name}" {more}>{inside}</testsuite>'


def report(*suites, more=""):
    return f"<testsuites {more}>{''.join(suites)}</testsuites>"


def session(*cases, tests=None):
    return suite(*cases, name="pytest", more=f'tests="{tests or len(cases)}"')


@pytest.mark.parametrize(
    ("order", "tests", "expected"),
    [
        ("aab", 2, {"t::a": (2, 1), "t::b": (1, 1)}),
        ("aab", 3, {"t::a": (2, 1), "t::b": (1, 1)}),  # One subtest makes up for the rerun.
        ("aba", 7, {"t::a": (2, 1), "t::b": (1, 1)}),  # xdist.
        ("aa", 5, {"t::a": (2, 1)}),
        ("abab", 4, {"t::a": (2, 2), "t::b": (2, 2)}),  # --keep-duplicates.
        ("abab", 8, {"t::a": (2, 2), "t::b": (2, 2)}),
    ],
)
def test_pytest_reruns_are_told_from_repeats_whatever_subtests_add(load, order, tests, expected):
    assert only(load(session(*order, tests=tests), "r.xml")) == expected


def test_another_runners_low_count_fails_nothing(load):
    assert only(load(suite("a", "a", more='tests="1"'), "r.xml")) == {"t::a": (2, 2)}


def test_flakefinders_numbers_are_a_question_with_two_answers(load):
    text = session("a[0-x]", case("a[1-x]", FAIL), "b[0]", "b[1]", "c", "c")
    assert question(load(text, "r.xml")).recipe.lookalikes == "repeats"
    repeats = only(load(text, "r.xml", lookalikes="repeats"))
    assert repeats == {"t::a[x]": (2, 1), "t::b": (2, 2), "t::c": (2, 2)}
    plain = session("a[0]", case("a[1]", FAIL))
    assert only(load(plain, "r.xml", lookalikes="tasks")) == {"t::a[0]": (1, 1), "t::a[1]": (1, 0)}


@pytest.mark.parametrize(
    "names", [["a[0]", "a[1]", "b"], ["a[1]", "a[2]"], ["a[0-x]", "a[1-y]"], ["a[0]", "b[0]"]]
)
def test_numbers_that_flakefinder_cannot_have_written_are_parameters(load, names):
    assert only(load(session(*names), "r.xml")) == {f"t::{name}": (1, 1) for name in names}


@pytest.mark.parametrize(
    ("names", "task"),
    [
        (["a()[1]", "a()[2]"], "t::a()"),
        (["a(Db, RepetitionInfo)[1]", "a(Db, RepetitionInfo)[2]"], "t::a(Db, RepetitionInfo)"),
        (["a() :: repetition 1 of 2", "a() :: repetition 2 of 2"], "t::a()"),
        (["TestA/x", "TestA/x#01"], "t::TestA/x"),
        (["a(String)[1]", "a(String)[2]"], None),
        (["a[0]", "a[1]"], None),
        (["TestA/#00", "TestA/#01"], None),
        (["GET /a", "GET /a/b"], None),
    ],
)
def test_only_a_repeats_number_leaves_the_name(load, names, task):
    expected = {task: (2, 2)} if task else {f"t::{name}": (1, 1) for name in names}
    assert only(load(suite(*names), "r.xml")) == expected


def test_a_test_factory_that_shows_itself_is_a_question(load):
    text = suite("a()[1]", case("a()[2]", "<failure>at t.lambda$a$0(T.java:6)</failure>"))
    assert question(load(text, "r.xml")).recipe.lookalikes == "tasks"


def test_gradles_repetitions_of_two_methods_are_two_tasks(load):
    first, second = "repetition 1 of 2", "repetition 2 of 2"
    found = only(load(suite(first, second, case(first, FAIL), second), "r.xml"))
    assert found == {"test #1::t": (2, 2), "test #2::t": (2, 1)}


def test_a_go_parent_counts_only_if_it_broke_by_itself(load):
    summed = [case(name, FAIL, "x/y") for name in ("TestA", "TestA/b", "TestA/b/c/d")]
    text = suite(*summed, case("TestB", FAIL), "TestB/e", "TestC")
    assert only(load(text, "r.xml")) == {
        "x/y::TestA/b/c/d": (1, 0),
        "t::TestB": (1, 0),
        "t::TestB/e": (1, 1),
        "t::TestC": (1, 1),
    }


def test_hosts_are_projects_only_if_they_start_in_one_instant(load):
    def read(*starts):
        about = (f'hostname="m-{i}" timestamp="2026-01-01T00:00:{s}"' for i, s in enumerate(starts))
        return only(load(report(*(suite("a", more=more) for more in about)), "r.xml"))

    assert read("01.25", "01.25") == {"m-0::t::a": (1, 1), "m-1::t::a": (1, 1)}
    assert read("01.25", "01.75") == read("01", "01") == {"t::a": (2, 2)}


def test_a_file_or_an_outer_suite_tells_namesakes_apart(load):
    files = suite(case("a", more='file="/ci/x/1.js"'), case("a", FAIL, more='file="/ci/x/2.js"'))
    assert only(load(files, "r.xml")) == {"1.js::t::a": (1, 1), "2.js::t::a": (1, 0)}
    nested = report(*(suite(suite("a"), name=name) for name in ("gpt-4", "gpt-5")))
    assert only(load(nested, "r.xml")) == {"gpt-4::s::t::a": (1, 1), "gpt-5::s::t::a": (1, 1)}


def test_jests_unnamed_files_pair_between_runs_in_any_order(load_folder):
    good = suite(case("a", group="a"), case("b", group="b"), name="undefined")
    bad = suite(case("a", FAIL, group="a"), name="undefined")
    data = load_folder({"run1.xml": report(good, bad), "run2.xml": report(bad, good)})
    assert sorted(only(data).values()) == [(2, 0), (2, 2), (2, 2)]
    assert "namesakes" in notes(data)


@pytest.mark.parametrize("body", [FAIL, "<error/>", "<flakyError/>"])
def test_a_broken_set_up_of_a_class_is_one_trial_with_no_grade(load, body):
    data = load(suite(case("", body), "a"), "r.xml")
    assert only(data) == {"t": (1, 0), "t::a": (1, 1)}
    (trial,) = data.trials(data.runs[0].model, "", "t")
    assert trial.outcome == "error"
    assert not data.detail(trial.ref).checks


@pytest.mark.parametrize(
    ("unknown", "named"),
    [
        (case("a", "<timeout/>"), "timeout"),
        (case("a", more='status="aborted"'), "aborted"),
        (case("a", more='status="run" result="interrupted"'), "interrupted"),
        ('<testcase classname="t"/>', "no name"),
    ],
)
def test_what_is_unknown_is_refused_by_name(load, unknown, named):
    assert named in refusal(load(suite("b", unknown), "r.xml"))


def test_playwrights_hidden_retries_are_noted(load):
    trace = "<system-out>[[ATTACHMENT|../test-results/a-retry1/trace.zip]]</system-out>"
    assert (
        "INCLUDE_RETRIES" in notes(load(suite(case("a", trace)), "r.xml"))["hidden_retries"].message
    )
    shown = load(suite(case("a", trace + "<flakyFailure/>")), "r.xml")
    assert "hidden_retries" not in notes(shown)


def test_nodes_top_level_namesakes_are_two_tasks(load):
    text = report(case("a", FAIL, "test"), case("a", group="test"))
    assert sorted(only(load(text, "r.xml")).values()) == [(1, 0), (1, 1)]
    assert only(load(text, "r.xml", lookalikes="repeats")) == {"test::a": (2, 1)}


def jest(seconds, name="jest tests"):
    """The failure of an `afterAll` hook is not among the suite's counts either."""
    about = 'errors="0" failures="1" skipped="0" timestamp="2026-03-02T10:00:00" time="2" tests="2"'
    cases = case("later", more='time="0"'), case("a", more=f'time="{seconds}"'), case("b", FAIL)
    return report(suite(*cases, case("hook", FAIL), more=about), more=f'name="{name}"')


@pytest.mark.parametrize("name", ["jest tests", "evals"])
def test_jests_todo_tests_are_left_out(load, name):
    data = load(jest(0.4, name), "r.xml")
    assert only(data) == {"t::a": (1, 1), "t::b": (1, 0), "t::hook": (1, 0)}
    assert "1 todo test" in notes(data)["todo_tests"].message


def test_a_todo_test_among_instant_passes_is_refused(load):
    assert "'later' and 'a'" in refusal(load(jest(0), "r.xml"))


@pytest.mark.parametrize("others", [[], ["test_b"], ["test_b[x]", "test_c[1-2]", "test_c[2-2]"]])
def test_steps_that_are_not_on_every_test_may_be_parameters(load, others):
    text = session("test_a[1-3]", "test_a[2-3]", case("test_a[3-3]", FAIL), *others)
    assert "test_a[1-3]" in question(load(text, "r.xml")).doubts[0].text
    assert only(load(text, "r.xml", lookalikes="repeats"))["t::test_a"] == (3, 2)
    assert only(load(text, "r.xml", lookalikes="tasks"))["t::test_a[3-3]"] == (1, 0)


@pytest.mark.parametrize(
    ("folders", "expected"),
    [(["run1", "run2"], [(2, 2)]), (["gpt-4", "gpt-5"], [(1, 1), (1, 1)])],
)
def test_a_folder_with_a_file_for_each_class_is_one_run(load_folder, folders, expected):
    files = {
        f"{folder}/surefire-reports/TEST-{name}.xml": suite(case("a", group=name), name=name)
        for folder in folders
        for name in ("x.A", "x.B")
    }
    found = list(counts(load_folder(files)).values())
    assert found == [{"x.A::a": each, "x.B::a": each} for each in expected]


def test_files_and_suites_named_for_models_stay_apart(load_folder):
    files = {f"out/TEST-{name}.xml": suite("a", name=name) for name in ("gpt-4", "gpt-5")}
    assert len(load_folder(files).runs) == 2


def test_a_name_that_a_few_tests_share_is_no_repeat_unless_it_follows_a_failure(tmp_path):
    names = ["a", "b", "c", "d", "e", "provider", "provider", "provider", "retried", "retried", ""]
    cases = [
        f'<testcase classname="C" name="{name}">{"<failure/>" * (place in (6, 8))}</testcase>'
        for place, name in enumerate(names)
    ]
    (file := tmp_path / "a.xml").write_text(f'<testsuite name="C">{"".join(cases)}</testsuite>')
    (run,) = passk.load(file).runs
    assert (len(run.n), run.n.sum(), run.passes.sum(), run.n.max()) == (10, 11, 9, 2)


def test_an_error_outside_any_testcase_is_a_trial_with_no_grade(tmp_path):
    text = '<testsuite name="s"><testcase name="a"/><error message="It crashed"/></testsuite>'
    (file := tmp_path / "a.xml").write_text(text)
    data = passk.load(file)
    (run,) = data.runs
    assert (run.n.sum(), run.passes.sum(), run.errors.sum()) == (2, 1, 1)
    assert data.detail(data.trials(run.model, "", "s")[0].ref).explanation == "It crashed"
