"""Counts the reference labels of a run's parts, task by task."""

from collections.abc import Mapping, Sequence

import numpy as np

from passk.ingest.parts import Part
from passk.ingest.runs.doubts import exported_numbers
from passk.model.run import LABELS, Run
from passk.stats.arrays import Ints


def label_counts(run: Run, parts: Sequence[Part], index: Mapping[str, int]) -> dict[str, Ints]:
    """Return a run's `labels`. `index` has the place in it of each spelling of a task."""
    counted = [p for p in parts if p.source.kind == "counts" and LABELS[0] in p.tally.attributes]
    labelled = [part.labels for part in parts if part.labels]
    if not (counted or labelled):
        return {}
    counts = np.zeros((len(LABELS), len(run.n)), np.int64)
    for own in labelled:
        rows = np.array([index[task] for task in own["spelling"]], np.intp)
        kinds, wrong = np.where(own["passed"], 0, 2), own["passed"] != own["label"]
        np.add.at(counts, (kinds, rows), 1)
        np.add.at(counts, (kinds + 1, rows), wrong)
    for part in counted:
        for total, name in zip(counts, LABELS, strict=True):
            np.add.at(total, [index[t] for t in part.tally.tasks], exported_numbers([part], name))
    # A table of counts may have been edited by hand.
    counts[::2] = np.minimum(counts[::2], [run.passes, run.graded - run.passes])
    counts[1::2] = np.minimum(counts[1::2], counts[::2])
    return dict(zip(LABELS, counts, strict=True)) if counts.any() else {}
