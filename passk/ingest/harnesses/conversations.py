"""Turns the chat messages that harnesses record into the steps of a transcript."""

from collections.abc import Mapping
from typing import Any

from passk.ingest.harnesses import fields as f
from passk.ingest.harnesses.tool_calls import by_message
from passk.model.trial import Step, ToolCall

_UNREAD = Step("", "")


def steps(messages: Any, role: str = "user", *, text: bool = True) -> tuple[Step, ...]:
    """Read messages in the shapes of OpenAI, Anthropic, Gemini, Inspect and tau2-bench.

    Plain text in place of the list is one message, from `role`. Without `text`, a step holds only
    its calls, which is much quicker.
    """
    if not isinstance(messages, list):
        return (Step(role, content(messages)),) if messages not in (None, "") else ()
    calls = by_message(messages)
    if text:
        return tuple(_step(one, role, tuple(calls.get(i, ()))) for i, one in enumerate(messages))
    found = [_UNREAD] * len(messages)
    for i, made in calls.items():
        found[i] = Step("assistant", "", tuple(made))
    return tuple(found)


def _step(message: Any, role: str, calls: tuple[ToolCall, ...]) -> Step:
    if not isinstance(message, dict):
        return Step(role, content(message))
    parts = (
        f.get(part, "text|function_response.response|functionResponse.response")
        for part in f.items(message, "parts")
    )
    said = (
        content(f.get(message, "reasoning_content")),
        content(f.get(message, "content|message|output")),
        *map(content, parts),
        f.text(message, "error.message"),
    )
    if calls or f.text(message, "type").endswith("_call_output"):
        role = "assistant" if calls else "tool"
    return Step(f.text(message, "role") or role, paragraphs(*said), calls)


def content(value: Any) -> str:
    """Return a message's text, with indentation kept. An image or other medium is only named."""
    if isinstance(value, str):
        return f.encodable(value)
    if isinstance(value, list):
        return paragraphs(*map(content, value))
    kind = f.text(value, "type")
    if not kind:
        return f.as_text(value)
    said = f.get(
        value, "summary" if f.get(value, "redacted") else "text|reasoning|thinking|content"
    )
    return content(said) or ("" if kind in ("text", "tool_use") else f"[{kind}]")


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def first_request(transcript: tuple[Step, ...]) -> str:
    """Return the user's first message, which stands for the task where no prompt is recorded."""
    return next((step.text for step in transcript if step.role == "user"), "")


def named(record: Any, paths: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """Return, for `TrialDetail.fields`, each name with the value at its path, if there is one."""
    values = {name: f.get(record, path) for name, path in paths.items()}
    return as_fields({name: value for name, value in values.items() if value not in (None, [], {})})


def as_fields(values: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """Return names and values as the pairs of text that `TrialDetail.fields` holds."""
    return tuple((f.as_text(name), f.as_text(value)) for name, value in values.items())
