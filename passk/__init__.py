"""How reliable is an AI agent? pass@k and pass^k from trial logs, with honest intervals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from passk.model.errors import InputError, PasskError

if TYPE_CHECKING:
    from passk.api.behaviours import behaviour_changes, behaviours
    from passk.api.charting import chart
    from passk.api.decisions import changed_tasks, compare, cost, rank
    from passk.api.failures import cause_changes, causes, slices, tasks
    from passk.api.gating import gate
    from passk.api.history import trend
    from passk.api.labelling import label
    from passk.api.planning import next_tasks, plan
    from passk.api.reading import error_rules, init, load, load_summary, select_tasks
    from passk.api.reliability import calculate, counts, heterogeneity, safety, users
    from passk.api.reporting import report
    from passk.api.saving import save
    from passk.api.selecting import select
    from passk.api.summarizing import summary
    from passk.api.suspects import suspects

_MODULES = {
    "behaviours": ["behaviour_changes", "behaviours"],
    "charting": ["chart"],
    "decisions": ["changed_tasks", "compare", "cost", "rank"],
    "failures": ["cause_changes", "causes", "slices", "tasks"],
    "gating": ["gate"],
    "history": ["trend"],
    "labelling": ["label"],
    "planning": ["next_tasks", "plan"],
    "reading": ["error_rules", "init", "load", "load_summary", "select_tasks"],
    "reliability": ["calculate", "counts", "heterogeneity", "safety", "users"],
    "reporting": ["report"],
    "saving": ["save"],
    "selecting": ["select"],
    "summarizing": ["summary"],
    "suspects": ["suspects"],
}
__all__ = [
    "InputError",
    "PasskError",
    "behaviour_changes",
    "behaviours",
    "calculate",
    "cause_changes",
    "causes",
    "changed_tasks",
    "chart",
    "compare",
    "cost",
    "counts",
    "error_rules",
    "gate",
    "heterogeneity",
    "init",
    "label",
    "load",
    "load_summary",
    "next_tasks",
    "plan",
    "rank",
    "report",
    "safety",
    "save",
    "select",
    "select_tasks",
    "slices",
    "summary",
    "suspects",
    "tasks",
    "trend",
    "users",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `passk --help` waits for neither SciPy nor Altair."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"passk.api.{module}"), name)
    raise AttributeError(f"module 'passk' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
