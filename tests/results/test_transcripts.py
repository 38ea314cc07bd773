"""Two trials, aligned call by call."""

import json

import pytest

import passk
from passk.model.trial import ToolCall
from passk.results.failures.transcripts import Side, align
from passk.text.blocks import to_text


def call(name, failed=False, **arguments):
    return ToolCall(name, json.dumps(arguments, sort_keys=True), failed)


FIND, BOOK, CANCEL = call("find", id=1), call("book", seat=1), call("cancel", id=1)


def against(failure, *passes, behaviours=()):
    return align(Side("A", passes[0], "pass"), Side("B", failure, "fail"), passes, behaviours)


def marked(found):
    return [difference for row in found.rows for difference in row.matters]


def think(words):
    return call("think", thought=f"I think that it is {words}")


def test_rows_meet_again_after_an_extra_call_and_what_is_shared_folds():
    found = against([FIND, FIND, CANCEL, BOOK], [FIND, FIND, BOOK])
    assert [row.places for row in found.rows] == [(0, 0), (1, 1), (None, 2), (2, 3)]
    assert [len(r) if isinstance(r, list) else r.mark for r in found.folded()] == [2, "extra", 1]
    assert found.sentence == "B makes an extra call to cancel."


def test_a_call_is_paired_with_the_one_most_like_it():
    found = against(
        [call("pay", to=2, sum=9), call("pay", to=1, sum=6)], [call("pay", to=1, sum=5)]
    )
    assert [(row.places, row.changed) for row in found.rows] == [
        ((None, 0), ()),
        ((0, 1), ("sum",)),
    ]


def test_a_difference_must_hold_against_every_pass_or_be_a_behaviour():
    assert marked(against([], [FIND, BOOK], [BOOK])) == [("skipped", "book", None)]
    found = against([], [FIND, BOOK], [BOOK], behaviours=[("skipped", "find", None)])
    assert found.sentence == "B skips find. 1 more difference marked."


def test_another_order_and_a_call_that_returned_an_error_do_not_matter():
    assert not marked(against([BOOK, call("cancel", failed=True), FIND], [FIND, BOOK]))
    failed = call("book", failed=True, seat=1)
    assert marked(against([failed], [BOOK])) == [("skipped", "book", None)]


def test_free_text_matters_only_where_the_passes_agree_on_it():
    thought = "arguments", "think", "thought"
    assert not marked(against([think("c")], [think("a")], [think("b")], behaviours=[thought]))
    assert not marked(against([think("c")], [think("a")]))
    assert marked(against([think("c")], [think("a")], [think("a")])) == [thought]


def test_only_a_failure_is_marked_on_whichever_side_it_stands():
    passed, failed = Side("A", [BOOK], "pass"), Side("B", [], "fail")
    found = align(failed, passed, [[BOOK]])
    assert [(row.places, row.mark) for row in found.rows] == [((None, 0), "skipped")]
    assert not marked(align(passed, Side("C", [], "pass"), [[BOOK]], [("skipped", "book", None)]))


def test_with_no_pass_only_behaviours_matter():
    sides = Side("Expected", [BOOK]), Side("B", [FIND, CANCEL], "fail")
    extra = "extra", "cancel", None
    assert marked(align(*sides, [], [extra])) == [extra]


@pytest.mark.parametrize("text", ["", "ls -l", "[1]", "null", '{"a": ', "[" * 5000], ids=len)
def test_arguments_need_not_be_a_json_object(text):
    found = against([ToolCall("run", text)], [ToolCall("run", "pwd")])
    assert marked(found) == [("arguments", "run", "input")]


def test_the_command_prints_the_alignment(tmp_path):
    def trial(reward, *names):
        calls = [{"function": {"name": name, "arguments": "{}"}} for name in names]
        traj = [{"role": "assistant", "tool_calls": calls}]
        return {"task_id": 0, "trial": reward, "reward": reward, "info": {}, "traj": traj}

    (tmp_path / "log.json").write_text(json.dumps([trial(1, "find", "book"), trial(0, "find")]))
    text = to_text(passk.tasks(passk.load(tmp_path / "log.json"), task="0").blocks())
    assert "Failed #2 skips book. Passed #1 Failed #2 Matters" in " ".join(text.split())
    assert "(1 call in common) book (skipped) skipped" in " ".join(text.split())


def test_a_whole_number_and_a_null_mean_what_they_do_to_behaviours():
    assert marked(against([call("pay", sum=5.0, note=None)], [call("pay", sum=5)])) == []
