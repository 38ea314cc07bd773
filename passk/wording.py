"""Small pieces of the sentences that reading writes."""

from collections.abc import Iterable


def listed(items: Iterable[str], most: int = 4, last: str = "and") -> str:
    """Join the distinct items as in "a, b and 7 more"."""
    names = list(dict.fromkeys(items))
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(value: object) -> str:
    """A value from a file, short enough for a message and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
