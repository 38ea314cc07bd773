from hypothesis import given
from hypothesis import strategies as st

from passk.ui.short_names import short_labels


def test_labels_keep_the_part_in_which_long_names_differ():
    names = tuple(f"terminus-2 / openai/gpt-5-2025-08-07 (effort={e})" for e in ("low", "high"))
    assert list(short_labels(names).values()) == [
        "gpt-5-2025-08-07 · effort=low",
        "gpt-5-2025-08-07 · effort=high",
    ]


def test_a_difference_in_the_middle_of_one_long_word_is_kept():
    names = tuple(f"support-agent-finetune-v{v}-with-retrieval-and-long-context" for v in (7, 8))
    for version, label in zip((7, 8), short_labels(names).values(), strict=True):
        assert f"v{version}" in label
        assert len(label) <= 30


@given(st.lists(st.text("ab/ (),-", min_size=1, max_size=50), unique=True, max_size=6))
def test_no_two_names_share_a_label(names):
    assert len(set(short_labels(tuple(names)).values())) == len(names)


def test_a_sweep_of_checkpoints_and_settings_fits_the_sidebar():
    names = tuple(
        f"agent / acme/support-finetune-2026-checkpoint-{step} (temperature={heat}, effort=high)"
        for step in (100, 1800)
        for heat in (0, 0.7)
    )
    assert short_labels(names)[names[-1]] == "checkpoint-1800 · temp=0.7"


def test_a_lone_name_keeps_its_model():
    name = "LeadArchitectAgent / orchestrator-opus"
    assert short_labels((name,)) == {name: "orchestrator-opus"}
