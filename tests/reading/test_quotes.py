"""A quote in a model's answer never takes rows away."""

import csv

import pytest

import passk

ANSWERS = ['"Sure, I can', "Done", 'It is "done"', 'the end"', '"whole"', '""', '"a" and "b"']


def totals(file):
    (run,) = passk.load(file).runs
    return len(run.task_ids), int(run.n.sum()), int(run.passes.sum())


def rows(copies, answers=ANSWERS):
    """Each answer is one task's, and the first of its two trials passes."""
    return [
        (f"t{copy}-{task}", answer, str(passed))
        for copy in range(copies)
        for task, answer in enumerate(answers)
        for passed in (1, 0)
    ]


@pytest.mark.parametrize("copies", [1, 3000])
@pytest.mark.parametrize("answers", [ANSWERS, ['"opens', 'closes"']])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_tsv_with_no_quoting_keeps_every_row(tmp_path, copies, answers, ending):
    lines = map("\t".join, [("task", "output", "passed"), *rows(copies * 3, answers)])
    (file := tmp_path / "a.tsv").write_bytes(ending.join(lines).encode())
    tasks = 3 * copies * len(answers)
    assert totals(file) == (tasks, 2 * tasks, tasks)


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize("copies", [1, 3000])
def test_a_writers_quotes_still_hold_a_cell_together(tmp_path, delimiter, copies):
    with (file := tmp_path / "a.txt").open("w", newline="") as stream:
        answers = [*ANSWERS, "two\nlines", "a\ttab", "if a {\n\tb()\n\tc()\n\t}"]
        table = [("task", "output", "passed"), *rows(copies, answers)]
        csv.writer(stream, delimiter=delimiter).writerows(table)
    assert totals(file) == (10 * copies, 20 * copies, 10 * copies)


def test_a_stray_quote_among_ragged_rows_is_named(tmp_path):
    lines = ["task,output,passed", 'a,"Sure,1', "a,fine,0", 'b,It is "done",1', 'b,"x, y",1']
    (file := tmp_path / "a.csv").write_text("\n".join(lines) + "\n")
    with pytest.raises(passk.InputError, match=r"line 2.*quote opens"):
        passk.load(file)


@pytest.mark.parametrize("copies", [1, 9000])
@pytest.mark.parametrize("between", [[], ["b\t0"], ["b\t0\tx\t", "", "b\t0"]])
def test_two_stray_quotes_do_not_join_the_rows_of_a_ragged_tsv(tmp_path, copies, between):
    sound = [f"task{i}\t{i % 2}\ta long enough answer\tnote" for i in range(copies)]
    lines = ["task\tpassed\toutput\tnote", *sound, 'a\t1\t"opens', *between, 'a\t0\tcloses"\tnote']
    (file := tmp_path / "a.tsv").write_text("\n".join(lines) + "\n")
    with pytest.raises(passk.InputError, match=rf"line {copies + 2:,}.*look like rows"):
        passk.load(file)
