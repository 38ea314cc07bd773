"""The chart renderer aborts its process under a limit on addresses."""

import subprocess
import sys

import pytest

from tests.support import write_counts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
SCRIPT = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]) * 1024,) * 2)
import passk
from passk.render.charts.export import to_png
memo = passk.report("runs.csv", target=0.5)
memo.save("memo.html")
try:
    print(to_png(memo.appendix[-1].charts[0][1])[1:4].decode())
except passk.PasskError as error:
    print(error)
"""


@pytest.mark.parametrize(("kilobytes", "draws"), [(6_000_000, False), (10**9, True)])
def test_under_a_limit_charts_are_drawn_or_said_to_be_missing(tmp_path, kilobytes, draws):
    write_counts(tmp_path / "runs.csv", a=(4, [4] * 40 + [2] * 10))
    command = [sys.executable, "-c", SCRIPT, str(kilobytes)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    memo = (tmp_path / "memo.html").read_text("utf-8")
    assert "Ship. a meets" in memo
    assert ("<img" in memo, "This memo has no charts" not in memo) == (draws, draws)
    assert ("PNG" if draws else "ulimit -v") in done.stdout
    assert not done.stderr
