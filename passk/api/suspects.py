"""Which tasks may be at fault themselves?"""

from dataclasses import replace

from passk.api.asking import question
from passk.api.reading import Data, dataset_for
from passk.model.settings import Settings
from passk.results.failures.suspects import Suspects, find_suspects


@question
def suspects(data: Data, settings: Settings) -> Suspects:
    """List the tasks that no model solves, and those that weak models pass more than strong ones.

    Both are leads for a person to check. `limit` shortens only the text.

    Args:
        data: Paths, a pandas frame, or what `load` returned, with at least two models.

    Returns:
        The `suspects`, each with its `task_id` and its `reason`, "unsolved" or "inverted".

    Example:
        >>> passk.suspects("data/example.csv").task_count
        100
    """
    loaded = dataset_for(data, settings)
    return replace(find_suspects(loaded.runs, settings.limit), notes=loaded.notes)
