"""What a draft recipe gives for one group of files."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace

from passk.ingest import Dataset
from passk.model.errors import QuestionError
from passk.model.options import ReadOptions
from passk.model.reading import Doubt, Reading, Totals
from passk.model.recipe import Names, Recipe
from passk.model.run import Run
from passk.text.message import plain
from passk.ui import data_sources
from passk.ui.caching import remembered
from passk.ui.data_sources import Source
from passk.ui.recipes.entries import OwnRecipe, entry_for
from passk.ui.recipes.groups import Group, groups_of


@dataclass(frozen=True)
class Preview:
    readings: Sequence[Reading]
    """Usually one. Under a draft, the files may turn out to have several layouts."""
    problems: Names = ()

    @property
    def doubts(self) -> list[Doubt]:
        return [doubt for reading in self.readings for doubt in reading.doubts]

    @property
    def totals(self) -> list[Totals]:
        return [reading.totals for reading in self.readings if reading.totals]


def preview(source: Source, data: Dataset, group: Group, draft: Recipe, *, slot: str) -> Preview:
    """Read only the group's files. The last answer is kept under `slot`, and its data are not."""
    key = weakref.ref(data.load), group.names, draft
    return remembered(slot, key, lambda: _read(source, _options(data, group, draft), group))


def _options(data: Dataset, group: Group, draft: Recipe) -> ReadOptions:
    skip, own = Recipe(skip=True), set(group.reading.files)
    others = OwnRecipe(tuple(file.name for file in data.files if file.name not in own), skip)
    sheets = [entry_for(g, skip) for g in groups_of(data) if g.sheets and g.names != group.names]
    return replace(
        data.options,
        errors="fail",
        benchmark=None,
        rename=(),
        task_info=None,
        labels=None,
        files=(others, *sheets, entry_for(group, draft)),
    )


def _read(source: Source, options: ReadOptions, group: Group) -> Preview:
    data = data_sources.read(replace(source, options=options, lost_files=True))
    data.close()
    own = set(group.reading.files)
    files = [file for file in data.files if file.name in own]
    readings = [one.reading for one in groups_of(data) if not own.isdisjoint(one.reading.files)]
    if readings and not readings[0].columns:
        runs = [run for run in data.load.runs if not own.isdisjoint(run.files)]
        readings[0] = replace(readings[0], totals=_totals(runs))
    errors = (file.error for file in files if not isinstance(file.error, QuestionError))
    problems = [*data.load.problems, *map(str, filter(None, errors))]
    if not (problems or readings):
        problems = [f"{file.name} is skipped: {plain(file.reason)}." for file in files[:1]]
    return Preview(readings, tuple(dict.fromkeys(problems)))


def _totals(runs: Sequence[Run]) -> Totals | None:
    """A harness's logs have no reading that counts them."""
    if not runs:
        return None
    return Totals(
        models=len({run.model for run in runs}),
        tasks=len({(run.benchmark, task) for run in runs for task in run.task_ids}),
        fewest=min(int(run.n.min()) for run in runs),
        most=max(int(run.n.max()) for run in runs),
        trials=sum(int(run.n.sum()) for run in runs),
        passes=sum(int(run.passes.sum()) for run in runs),
        errors=sum(int(run.errors.sum()) for run in runs),
    )
