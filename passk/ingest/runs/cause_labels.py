"""Gives each pattern of a cause a short label, which is the same in every run of a load."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from passk.ingest.parts import Part
from passk.model.grouping import group_by
from passk.store.cause_patterns import MAX_CAUSE_LENGTH, MAX_LABEL_LENGTH, PLACEHOLDER
from passk.text.status_codes import CODE, status_code

_WRAPPING = re.compile(r"""\{.*?["']message["']: ?["']""")
_SENTENCE = re.compile(r""".{24,}?(?=\. [A-Z]|\.?["'][,}])""")
_HALF = MAX_LABEL_LENGTH // 2 - 2
_COMPARED = MAX_CAUSE_LENGTH - 20


def cause_labels(parts: Iterable[Part]) -> dict[str, str]:
    """Label each cause pattern by its one text, or by the pattern where the texts differ."""
    texts: dict[str, str] = {}
    saved: set[str] = set()
    for causes in (part.tally.causes for part in parts if part.tally.causes is not None):
        for pattern, text in set(zip(causes.patterns, causes.texts, strict=True)):
            texts[pattern] = text if texts.get(pattern, text) == text else pattern
        saved.update(causes.patterns[causes.patterns == causes.examples])
    heirs = _heirs(saved, texts) if saved else {}
    short = _short_labels({text for pattern, text in texts.items() if pattern not in heirs})
    own = {pattern: short.get(text, text) for pattern, text in texts.items()}
    return own | {old: own[new] for old, new in heirs.items()}


def _heirs(saved: Iterable[str], patterns: Iterable[str]) -> dict[str, str]:
    """Earlier releases saved a long cause with no status code. Pair it if just one code fits."""
    coded = defaultdict(list)
    for pattern in filter(re.compile(CODE).search, patterns):
        if (start := re.sub(CODE, PLACEHOLDER, pattern)[:_COMPARED]) != pattern[:_COMPARED]:
            coded[start].append(pattern)
    return {old: new[0] for old in saved if len(new := coded[old[:_COMPARED]]) == 1}


def _short_labels(texts: Collection[str]) -> dict[str, str]:
    """Shorten the long texts. Those that start alike also show where they part."""
    alike = group_by((text for text in texts if len(text) > MAX_LABEL_LENGTH), _gist)
    owners = defaultdict(list)
    for gist, own in alike.items():
        shared = os.path.commonprefix(own).rfind(" ") + 1  # noqa: RUF071
        for text in own:
            apart = f"{_cut(gist, _HALF)} {_cut(text[shared:], _HALF)}"
            owners[apart if own[1:] else gist].append(text)
    return {own[0]: label for label, own in owners.items() if not own[1:] and label not in texts}


def _gist(text: str) -> str:
    """The first sentence, out of any JSON around it, and with the text's status code."""
    said = _WRAPPING.sub("", text, count=1)
    said = first[0] + PLACEHOLDER if (first := _SENTENCE.match(said)) else said
    gist, code = _cut(said, MAX_LABEL_LENGTH), status_code(text)
    return gist if code in gist else f"{_cut(said, MAX_LABEL_LENGTH - 6)} ({code})"


def _cut(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    end = text.rfind(" ", length // 2, length)
    return text[: end if end > 0 else length - 1].rstrip(f" ,.:;{PLACEHOLDER}") + PLACEHOLDER
