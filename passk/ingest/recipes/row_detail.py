"""Reads one row of a table as a whole trial."""

from collections.abc import Mapping, Sequence

from passk.ingest.harnesses import conversations, tool_calls
from passk.ingest.recipes.propose import Proposal
from passk.ingest.recipes.row_checks import take_checks
from passk.ingest.recipes.row_transcript import columns_of, take_transcript
from passk.ingest.vocabulary.names import key
from passk.model.trial import TrialDetail

_PROMPT = ("prompt", "question", "input", "instruction")


def row_detail(row: Mapping[str, str], proposal: Proposal) -> TrialDetail:
    """Find a prompt, a transcript and checks among a row's cells. The rest are fields."""
    roles, message = proposal.recipe.roles, proposal.details.message
    keys = {
        name for role in ("model", "benchmark", "task", "trial") for name in roles.get(role, ())
    }
    fields = {name: cell for name, cell in row.items() if cell and name not in keys}

    def take(names: Sequence[str], kind: type) -> object:
        for name, cell in fields.items():
            value = cell if kind is str else key(name) in names and tool_calls.decoded(cell)
            if key(name) in names and isinstance(value, kind):
                del fields[name]
                return value
        return None

    transcript = take_transcript(fields, columns_of(fields))
    checks = tuple(take_checks(fields))
    return TrialDetail(
        prompt=str(take(_PROMPT, str) or conversations.first_request(transcript.steps)),
        steps=transcript.steps,
        expected=transcript.expected,
        checks=checks,
        explanation=row[message] if message else "",
        fields=tuple(fields.items()),
    )
