"""Files with different tags are named, checked for copies and counted as if loaded apart."""

from passk.ingest.parts import TrialSource
from passk.model.options import ReadOptions


def tag_of(source: TrialSource, options: ReadOptions) -> str | None:
    paths = (*source.file.paths, *([f"{source.file.name}/{source.sheet}"] if source.sheet else []))
    given = (
        one.recipe.tag for one in options.files[::-1] if one.recipe.tag and one.matches(*paths)
    )
    return next(given, options.recipe.tag)


def tag_ending(tag: str | None) -> str:
    """What a tag adds to a model's name."""
    return f" ({tag})" if tag else ""
