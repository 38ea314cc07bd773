"""How reliable is an AI agent? pass@k and pass^k from trial logs, with honest intervals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from passk.errors import InputError, PasskError

if TYPE_CHECKING:
    from passk.api import compare, counts, gate, plan, rank, slices, summary, tasks, users
    from passk.charts import chart
    from passk.inputs import load
    from passk.memo import report

__all__ = [
    "InputError",
    "PasskError",
    "chart",
    "compare",
    "counts",
    "gate",
    "load",
    "plan",
    "rank",
    "report",
    "slices",
    "summary",
    "tasks",
    "users",
]

_HOMES = {"chart": "charts", "load": "inputs", "report": "memo"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `passk --help` waits for neither SciPy nor Altair."""
    if name not in __all__:
        raise AttributeError(f"module 'passk' has no attribute {name!r}")
    return getattr(import_module(f"passk.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
