import json
import os
import shutil
import subprocess
import sys
import tempfile
import types
from pathlib import Path

import pytest

import curling_env
from curling_env.parallel.cluster import explain_failure
from curling_env.parallel.workers import Workers
from curling_env.support import fingerprint
from curling_env.support.errors import InputError
from tests.evaluation.players import write_agent

KILLER = """\
if state.thrown >= 2 and os.path.exists({0!r}):
    try:
        os.unlink({0!r})
        os.kill(os.getpid(), 9)
    except FileNotFoundError:
        pass
from helper import WEIGHT
return ce.Shot(rng.uniform(-0.2, 0.2), WEIGHT)"""


@pytest.mark.skipif(sys.platform == "win32", reason="Ray has no local clusters on Windows")
def test_two_nodes_give_the_same_results_though_a_worker_is_killed(tmp_path):
    pytest.importorskip("ray")
    write_agent(tmp_path / "killer.py", KILLER.format(str(tmp_path / "armed")))
    (tmp_path / "helper.py").write_text("WEIGHT = 0.66")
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
    assert report["cpu_seconds"] > 0
    assert report["stopped"] == ["saved", "saved", None, "interrupted"]
    assert report["left"]


def test_a_task_that_ray_gave_up_is_reported_by_its_true_cause():
    errors = pytest.importorskip("ray.exceptions")
    missing = "Traceback:\nModuleNotFoundError: No module named 'curling_env'"
    causes = {
        "ran out of memory": errors.OutOfMemoryError("Task was killed.\nSet RAY_memory_usage..."),
        "worker died": errors.WorkerCrashedError(),
        "NodeDiedError: The node was preempted)": errors.NodeDiedError("The node was preempted."),
        "install": errors.RayTaskError("task", missing, RuntimeError(missing)),
    }
    for words, error in causes.items():
        said = explain_failure(error)
        assert [one for one in causes if one in said] == [words] and "\n" not in said


def test_a_task_killed_for_memory_is_started_four_times_and_not_for_ever(monkeypatch):
    ray = pytest.importorskip("ray")
    started = []

    def remote(max_retries, **_):
        assert max_retries == 0, "Ray would retry it without end"
        return lambda run: types.SimpleNamespace(remote=lambda *given: lambda: run(*given))

    def get(run):
        started.append(run)
        if len(started) != 4:
            raise ray.exceptions.OutOfMemoryError("Task was killed.")
        return run()

    fakes = {"remote": remote, "get": get, "is_initialized": lambda: True}
    for name, fake in {**fakes, "cluster_resources": dict}.items():
        monkeypatch.setattr(ray, name, fake)
    with Workers(ray="auto") as pool:
        assert pool.map(abs, [-1]) == [1]
        with pytest.raises(InputError, match="ran out of memory"):
            pool.map(abs, [-1])
    assert len(started) == 8


def test_a_node_with_other_code_under_the_same_version_is_refused(tmp_path, monkeypatch):
    ray = pytest.importorskip("ray")
    node = tmp_path / "curling_env"
    compiled = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(curling_env.__file__).parent, node, ignore=compiled)

    def on_the_node(run):
        with monkeypatch.context() as patch:
            patch.setattr(fingerprint, "_PACKAGE", node)
            fingerprint.package_digest.cache_clear()
            reply = run()
        fingerprint.package_digest.cache_clear()
        return reply

    def remote(**_):
        return lambda run: types.SimpleNamespace(remote=lambda *given: lambda: run(*given))

    fakes = {"remote": remote, "get": on_the_node, "is_initialized": lambda: True}
    for name, fake in {**fakes, "cluster_resources": dict}.items():
        monkeypatch.setattr(ray, name, fake)
    source = node / "game" / "rules.py"
    with Workers(ray="auto") as pool:
        source.write_bytes(source.read_text("utf-8").replace("\n", "\r\n").encode())
        assert pool.map(abs, [-1]) == [1]
        source.write_bytes(source.read_bytes() + b"MAX_ENDS = 1")
        with pytest.raises(InputError, match="install the same code on every node"):
            pool.map(abs, [-1])
