"""How long a newcomer waits, with nothing in the kernels' cache."""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarking.revisions import environment

_FIRST_STEP = """
import gymnasium, curling_env
env = gymnasium.make({!r})
env.reset(seed=0)
env.step(env.action_space.sample())
"""
_LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))

Waits = dict[str, float]
Variables = dict[str, str]


def _until_exit(name: str, *arguments: str) -> Callable[[Variables], Waits]:
    def wait(variables: Variables) -> Waits:
        began = time.perf_counter()
        command = [sys.executable, "-P", *arguments]
        subprocess.run(command, env=variables, check=True, capture_output=True)
        return {name: time.perf_counter() - began}

    return wait


def _post(url: str, **body: Any) -> Any:
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with _LOOPBACK.open(request, timeout=300) as response:
        return json.load(response)


def _play(variables: Variables) -> Waits:
    """Until the page has loaded, and until Hard has replied to a throw that is made at once."""
    began = time.perf_counter()
    command = [sys.executable, "-P", "-m", "curling_env", "play", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            url = re.findall(r"http://\S+", server.stdout.readline())[0]
            _LOOPBACK.open(url, timeout=300).close()
            page = time.perf_counter() - began
            game = f"{url}api/games/{_post(f'{url}api/games', seats=[None, 'hard'])['id']}"
            _post(f"{game}/throw", turn=0, angle=0.0, weight=0.66)
            _post(f"{game}/agent", turn=1)
            return {"page": page, "reply": time.perf_counter() - began}
        finally:
            server.kill()


_RUNS = (
    _until_exit("table", "-c", _FIRST_STEP.format("TableCurling-v0")),
    _until_exit("ice", "-c", _FIRST_STEP.format("IceCurlingAimed-v0")),
    _until_exit("master", "-m", "curling_env", "evaluate", "master", "--games", "2"),
    _play,
)


def waits_in_turns(trees: list[Path]) -> list[Waits]:
    """For the package in each folder, the seconds of each wait, each from an empty cache."""
    waits: list[Waits] = [{} for _ in trees]
    for run in _RUNS:
        for tree, found in zip(trees, waits, strict=True):
            with tempfile.TemporaryDirectory() as cache:
                seconds = run(environment(tree) | {"NUMBA_CACHE_DIR": cache})
            found |= {name: round(value, 1) for name, value in seconds.items()}
    return waits
