"""A memo, written as HTML or Markdown."""

import base64
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import jinja2

from passk.ingest.discovery.overwriting import refuse_overwrite
from passk.model.errors import PasskError
from passk.model.notes import Note, briefly
from passk.model.output_file import write_output
from passk.render.charts.export import to_svg, why_unavailable
from passk.render.charts.style import Chart
from passk.render.memo.provenance import Provenance
from passk.render.memo.section import Part, Section, Unsaid
from passk.results.decisions.recommendation import Recommendation
from passk.text.blocks import Table, to_html, to_markdown
from passk.text.escape import markdown, printable
from passk.text.words import count

DEFINITIONS = (
    "pass^k is the chance that all k attempts at a task succeed; pass@k, that at least one does. "
    "Each is estimated per task without bias, then averaged over tasks.",
    "Model-based marks a figure beyond the trials run. It rests on a model of how uneven the "
    "tasks are.",
    "Except where the method says otherwise, the numbers assume that tasks and trials are "
    "independent, that every task matters equally, and that the grader is right.",
)
_FILES_IN_MARKDOWN = 5
_FITS_AT_10_PT = 3000
"""The characters on a Letter page, in a wide font."""


@dataclass(frozen=True, kw_only=True)
class Memo:
    title: str
    subtitle: str
    recommendation: Recommendation
    sections: Sequence[Section]
    """Those of the first page."""
    appendix: Sequence[Section]
    left_out: Sequence[str]
    """The tasks, trials and models that do not enter the figures."""
    unread_files: Table
    notes: Sequence[Note]
    provenance: Provenance

    @cached_property
    def html(self) -> str:
        """One file that opens offline: the charts are inside it, and it runs no script."""
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("passk.render.memo", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
        )
        templates.filters.update(parts=_html, image=_image, printable=printable)
        unsaid = Unsaid(self.subtitle)
        return templates.get_template("memo.html").render(
            memo=self,
            first_page=unsaid.sections(self.sections),
            appendix=unsaid.sections(self.appendix),
            notes=unsaid.parts([*self.left_out, *(note.message for note in self.notes)]),
            type_size=_type_size(self),
            no_charts=why_unavailable(),
            definitions=DEFINITIONS,
        )

    @cached_property
    def markdown(self) -> str:
        unsaid = Unsaid(self.subtitle)

        def written(sections: Iterable[Section], level: str) -> Iterable[str]:
            for one in unsaid.sections(replace(one, charts=(), details=()) for one in sections):
                yield from (f"{level} {markdown(one.heading)}", *map(_markdown, one.sentences))

        parts = [f"# {markdown(self.title)}", markdown(self.subtitle)]
        parts += [*written(self.sections, "##"), "## Appendix", *written(self.appendix, "###")]
        origin = self.provenance
        unread = [f"{name}: {reason}" for name, reason in self.unread_files.rows]
        if len(unread) > _FILES_IN_MARKDOWN:
            unread[_FILES_IN_MARKDOWN:] = [f"In all, {len(unread):,} files were left out."]
        if left_out := unsaid.parts([*self.left_out, *briefly(self.notes), *unread]):
            parts += ["### Notes on the data", _markdown(tuple(map(str, left_out)))]
        files = origin.hashes.rows
        parts += ["### Definitions and sources", to_markdown([" ".join(DEFINITIONS)])]
        if 0 < len(files) <= _FILES_IN_MARKDOWN:
            parts.append(to_markdown([Table(origin.hashes.columns, files)]))
        parts += [
            f"Made from {count(len(files), 'file')} with passk {origin.version}:",
            f"    {printable(origin.command)}",
        ]
        return "\n\n".join(parts) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write HTML or Markdown, as the file's ending says. An input is never overwritten."""
        file = Path(path)
        if file.suffix.lower() not in (".html", ".htm", ".md"):
            raise PasskError(f"{file}: a memo's name must end in .html or .md.")
        refuse_overwrite(file, self.provenance.inputs)
        write_output(file, self.markdown if file.suffix.lower() == ".md" else self.html)

    def _repr_markdown_(self) -> str:
        return self.markdown


def _type_size(memo: Memo) -> str:
    """Smaller type keeps long names and many checks on one printed page."""
    parts = [part for section in memo.sections for part in section.sentences]
    rows = (row for part in parts if isinstance(part, Table) for row in part.rows)
    lines = [*map(" ".join, rows)]
    for part in parts:
        lines += [part] if isinstance(part, str) else part if isinstance(part, tuple) else []
    # The title and the recommendation are larger, and a paragraph ends on part of a line.
    size = sum(len(line) + 60 for line in lines) + 2 * len(memo.title) + len(str(parts[0]))
    return f"{min(11, max(7, 10 * (_FITS_AT_10_PT / size) ** 0.5)):.1f}pt"


def _markdown(part: Part) -> str:
    if isinstance(part, tuple):
        return "\n".join(f"- {markdown(item)}" for item in part)
    return to_markdown([part])


def _html(parts: Iterable[Part]) -> str:
    return "\n".join(
        f"<ul>{''.join(f'<li>{to_html([item])}</li>' for item in part)}</ul>"
        if isinstance(part, tuple)
        else to_html([part])
        for part in parts
    )


def _image(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(to_svg(chart).encode()).decode()
