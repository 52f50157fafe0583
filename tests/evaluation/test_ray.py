import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.evaluation.players import write_agent

KILLER = """\
if state.thrown >= 2 and os.path.exists({0!r}):
    try:
        os.unlink({0!r})
        os.kill(os.getpid(), 9)
    except FileNotFoundError:
        pass
return ce.Shot(rng.uniform(-0.2, 0.2), 0.66)"""


@pytest.mark.skipif(sys.platform == "win32", reason="Ray has no local clusters on Windows")
def test_two_nodes_give_the_same_results_though_a_worker_is_killed(tmp_path):
    pytest.importorskip("ray")
    write_agent(tmp_path / "killer.py", KILLER.format(str(tmp_path / "armed")))
    write_agent(tmp_path / "entry.py", "assert state.first == 'coral' or state.end == 2")
    script = Path(__file__).with_name("ray_scenario.py")
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as temporary:
        process = subprocess.Popen(
            [sys.executable, script, tmp_path], env={**os.environ, "RAY_TMPDIR": temporary}
        )
        try:
            assert process.wait(600) == 0
        finally:
            process.terminate()
            process.wait()
    report = json.loads((tmp_path / "report.json").read_text())
    assert not (tmp_path / "armed").exists(), "no worker was killed"
    assert report["there"] == report["here"]
    assert report["there"][1]["forfeits"][0]["games"] == 4
    (first, threads), (second, _) = report["nodes"]
    assert (report["count"], threads) == (2, "1") and first != second
    assert "did you mean 'hard'" in report["error"]
    assert report["left"]
