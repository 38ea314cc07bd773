"""What a person may see of a trial when they are to judge it without knowing its grade."""

from passk.ingest.parts import TrialSource
from passk.ingest.vocabulary import names
from passk.model.trial import TrialDetail

_GRADING_STEPS = ("test output", "log")
_REFERENCES = ("target", "choices", "answer", "expected output", "expected_answer")
"""The fields of a log that belong to the task. Its output is in its steps."""
_TEXTS = names.words("""
    output outputs response answer completion generation prediction pred reply solution patch code
    sql text content message messages transcript conversation trajectory query context target
    choices rubric prompt question input instruction
""")
_TELLING = (
    *names.GRADE_WORDS,
    *names.VOTES,
    *names.INVERTED,
    *names.words("test tests check eval evaluator scorer verifier status reason feedback stderr"),
)


def blinded(detail: TrialDetail, source: TrialSource) -> TrialDetail:
    """Keep the task and what the agent did. A field stays only if its name shows it to be such."""
    reading = source.report.reading
    graded_by = reading.recipe.used if reading else ()

    def harmless(name: str, value: str) -> bool:
        if source.kind == "log":
            return name in _REFERENCES
        if name in graded_by or value == detail.explanation:
            return False
        expected = names.is_among(name, names.EXPECTED)
        return expected or (names.ends_in(name, _TEXTS) and not names.mentions(name, _TELLING))

    return TrialDetail(
        prompt=detail.prompt,
        steps=tuple(step for step in detail.steps if step.role not in _GRADING_STEPS),
        expected=detail.expected,
        fields=tuple(field for field in detail.fields if harmless(*field)),
    )
