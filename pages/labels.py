"""Is the grader right? A person judges some trials without seeing their grades."""

from passk.api.asking import analysis_of
from passk.ui import labelling, show
from passk.ui.view import current

view = current()

show.header("Labels", view.run)
with show.refusals():
    analysis_of(view.settings)  # It refuses typed rates that no page can use.
with show.refusals():
    labelling.desk(view)
labelling.uploader(view)
show.method(
    "The trials are drawn at random from the grader's passes and from its failures, in the numbers "
    "that narrow the interval most, and then shuffled. So you may stop at any time. Skip only what "
    "you cannot read: skipping the hard cases makes the grader look better than it is."
)
