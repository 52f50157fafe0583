"""Use whichever curling-env is installed, as a newcomer would. check_wheel.py and
check_oldest.py run this.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import threading
import urllib.request
from importlib import resources
from pathlib import Path

import gymnasium as gym
import numpy as np

import curling_env as ce
from curling_env.cli.main import COMMANDS


def _expect(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"Error: {fault}")


def _curling(*arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    script = Path(sysconfig.get_path("scripts"), "curling")
    command = [str(part) for part in (script, *arguments)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    _expect(done.returncode == status, f"{command} gave {done.returncode}:\n{done.stderr}")
    return done


def _beats_easy(agent: str, *options: object) -> None:
    match = ("--against", "easy", "--opening", "empty", "--games", 20, "--json")
    (cell,) = json.loads(_curling("evaluate", agent, *match, *options).stdout)["results"]
    _expect(cell["wins"] >= 14, f"{agent} won only {cell['wins']} of 20 games against Easy.")


def levels(folder: Path) -> None:
    """The environment plays a game, and Hard is measured."""
    _expect(resources.files(ce).joinpath("py.typed").is_file(), "py.typed is missing.")
    env = gym.make("TableCurling-v0", opponent="hard")
    env.reset(seed=0)
    finished = [env.step(ce.action_for(ce.Shot(0.0, 0.66)))[2] for _ in range(8)]
    _expect(finished == [False] * 7 + [True], "A game did not last eight steps.")
    _beats_easy("hard", "--record", folder)


def core(folder: Path) -> None:
    """All that needs no extra: the levels, the physics, the shipped players and a replay."""
    levels(folder)
    rest = ce.simulate_throws([(0, 0)], [(0, 0.8)])
    _expect(np.allclose(rest[0, :, 1], (135.37, -25.45), atol=0.01), f"A take-out gave {rest}.")
    _curling("replay", min(folder.glob("*.json")), "--out", folder / "game.gif", "--speed", 8)
    _expect((folder / "game.gif").read_bytes()[:6] == b"GIF89a", "The replay is not a GIF.")
    names = sorted(file.stem for file in Path(ce.__file__).parent.glob("agents/shipped/*.npz"))
    _expect("champion" in names, "The champion's weights are missing.")
    for name in names:
        _beats_easy(name, "--game", "ice" if name.startswith("ice-") else "table")


def commands(folder: Path) -> None:
    """Every command gives its help, and a missing argument or a bad number gets a sentence."""
    for name in COMMANDS:
        _expect("--help" in _curling(name, "--help").stdout, f"{name} gives no help.")
    mistakes = {"Missing argument": ["replay"], "--games": ["evaluate", "easy", "--games", "2.5"]}
    for words, command in mistakes.items():
        said = _curling(*command, status=2).stderr
        _expect(words in said and said.count("\n") == 1, f"For {command}:\n{said}")


def tournament(folder: Path) -> None:
    """Two workers play a tournament with an entry from a file, and its page is written."""
    source = "class Mine:\n    def choose(self, state, rng):\n        return Shot(0, 0.66)\n"
    (folder / "mine.py").write_text(f"from curling_env import Shot\n{source}")
    options = ("--games", "1e1", "--workers", 2, "--html", folder / "board.html", "--json")
    report = json.loads(_curling("tournament", folder / "mine.py", *options).stdout)
    _expect(not report["forfeits"], f"The entry forfeited: {report['forfeits']}")
    _expect("<table" in (folder / "board.html").read_text("utf-8"), "The page has no table.")


def libraries(folder: Path) -> None:
    """PettingZoo's registry and own test take the environment, and the window opens."""
    import pettingzoo
    from pettingzoo.test import api_test

    pettingzoo.register("aec", "table_curling-v0", ce.make_aec_env)
    api_test(pettingzoo.make("aec", "table_curling-v0"), num_cycles=20)
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    with gym.make("TableCurling-v0", render_mode="human") as env:
        env.reset(seed=0)


def no_extras(folder: Path) -> None:
    """Each feature whose extra is missing says so in a sentence."""
    needs = {
        "train": ("train", "--out", folder / "run"),
        "web": ("play", "--no-browser", "--port", 0),
        "plot": ("evaluate", "hard", "--plot", folder / "cells.png"),
    }
    for extra, command in needs.items():
        said = _curling(*command, status=2).stderr
        _expect(f"[{extra}]" in said and said.count("\n") == 1, f"Without [{extra}]:\n{said}")
    _expect(not any(folder.iterdir()), "A refused command left files behind.")


def web(folder: Path) -> None:
    """The server starts, and serves the page, what the page loads, the API and a room."""
    command = [sys.executable, "-u", "-m", "curling_env", "play", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as server:
        patience = threading.Timer(300, server.kill)
        patience.start()
        try:
            address = re.search(
                r"http://[\w.:]+", server.stdout.readline() if server.stdout else ""
            )
            if address is None:
                sys.exit("Error: The server did not say where it is.")
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            page = fetch(f"{address[0]}/").read().decode()
            files = re.findall(r'(?:src|href)="/?([\w/.-]+\.(?:js|css))"', page)
            _expect("<canvas" in page and files, "The page has no canvas or no scripts.")
            for path in (*files, "api/setup"):
                _expect(fetch(f"{address[0]}/{path}").read(), f"{path} is empty.")
            link = f"{address[0]}/?room=0000"
            said = _curling("play", "--join", link, "--agent", "easy", status=2).stderr
            _expect("no room" in said, f"Joining a room that is not there gave:\n{said}")
        finally:
            patience.cancel()
            server.kill()


def train(folder: Path) -> None:
    """A moment's training, on policy and off it, leaves a run that plays."""
    brief = ("--set", "evaluation.times=1", "--set", "evaluation.games=20")
    for algo, steps in {"ppo": 20_000, "sac": 6_000}.items():
        _curling("train", "--algo", algo, "--steps", steps, *brief, "--out", folder / algo)
        _expect((folder / algo / "curve.png").is_file(), f"The {algo} run has no learning curve.")
        _curling("evaluate", folder / algo, "--games", 2)


TRIALS = {
    trial.__name__.replace("_", "-"): trial
    for trial in (levels, core, commands, tournament, libraries, no_extras, web, train)
}

if __name__ == "__main__":
    _expect(sys.argv[1:] and set(sys.argv[1:]) <= set(TRIALS), f"Name any of {', '.join(TRIALS)}.")
    for trial in sys.argv[1:]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            TRIALS[trial](Path(scratch))
        print(f"Works: {trial}", flush=True)
