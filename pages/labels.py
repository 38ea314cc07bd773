"""Is the grader right? A person judges some trials without seeing their grades."""

import passk
from passk.results.labelled import advice
from passk.ui import labelling, show
from passk.ui.view import current

view = current()

show.header("Labels", view.run)
with show.refusals():
    (result,) = passk.summary(view.selected, settings=view.settings, all_snapshots=True).runs
    if result.grader:
        show.say(result.grader.sentence(), advice(result.helps_most))
with show.refusals():
    labelling.desk(view)
labelling.uploader(view)
show.method(
    "The trials are drawn at random from the grader's passes and from its failures, in the numbers "
    "that narrow the interval most, and then shuffled. So you may stop at any time. Skip only what "
    "you cannot read: skipping the hard cases makes the grader look better than it is."
)
