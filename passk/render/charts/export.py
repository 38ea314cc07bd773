"""Charts as images, drawn offline."""

import json
import subprocess
import sys
import textwrap
from functools import cache
from typing import Any

import vl_convert

from passk.model.errors import PasskError
from passk.render.charts.style import Chart, Spec
from passk.text.escape import printable

_WIDTH = 640
_NO_ROOM = "The chart renderer cannot start under this limit on memory (ulimit -v or -d)."
_CHILD = """
import json, resource, sys, vl_convert
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
name, spec, options = json.load(sys.stdin)
image = getattr(vl_convert, name)(spec, **options)
sys.stdout.buffer.write(image.encode() if isinstance(image, str) else image)
"""


def to_svg(chart: Chart, *, caption: str = "", width: int = _WIDTH) -> str:
    return _drawn("vegalite_to_svg", _standalone(chart, caption, width)).decode()


def to_png(chart: Chart, *, caption: str = "") -> bytes:
    return _drawn("vegalite_to_png", _standalone(chart, caption, _WIDTH), scale=2)


@cache
def why_unavailable() -> str | None:
    """Why no image can be drawn in this process, if none can."""
    try:
        if _memory_is_limited():
            _drawn("vegalite_to_svg", {"mark": "point"})
    except PasskError as error:
        return str(error)
    return None


def _drawn(name: str, spec: Spec, **options: Any) -> bytes:
    """The renderer reserves some 64 GB of addresses, and aborts its process if it is refused.

    So under a limit it gets a process of its own.
    """
    options["allowed_base_urls"] = []
    if not _memory_is_limited():
        image: str | bytes = getattr(vl_convert, name)(spec, **options)
        return image.encode() if isinstance(image, str) else image
    asked = json.dumps([name, spec, options]).encode()
    command = [sys.executable, "-P", "-c", _CHILD]
    done = subprocess.run(command, input=asked, capture_output=True, check=False)
    if done.returncode:
        raise PasskError(_NO_ROOM)
    return done.stdout


def _memory_is_limited() -> bool:
    if sys.platform != "linux":
        return False
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return any(limit != resource.RLIM_INFINITY for limit in limits)


def _standalone(chart: Chart, caption: str, width: int) -> Spec:
    """An image travels without its page, so it carries its own caption."""
    spec = chart.to_dict(validate=False)
    outer: Spec = {name: spec.pop(name) for name in ("$schema", "datasets") if name in spec}
    spec.pop("config", None)
    spec |= {"width": width, "height": spec["height"] - 50}
    if caption:
        lines = textwrap.wrap(printable(caption), 105)
        outer["title"] = {"text": lines, "anchor": "start", "fontWeight": "normal", "offset": 12}
    axis = {"gridColor": "#e8eaed", "titleFontWeight": "normal", "labelFontSize": 11}
    return {**outer, "vconcat": [spec], "config": {"axis": axis, "view": {"stroke": None}}}
