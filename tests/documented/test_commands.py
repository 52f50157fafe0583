"""Every command that the manual shows, every config, and every command printed as advice, works.

The lines are read from the pages, so a new one is covered by itself. Each page's lines run in order
in one folder, as its reader would run them. If a line names a file of the reader's own, add that
to `reader.py`.
"""

import contextlib
import io
import itertools
import shlex
import shutil
import sys
import urllib.request
import webbrowser
from pathlib import Path

import anyio
import pytest
import uvicorn

from curling_env.experiments import plan
from curling_env.training import monitor
from curling_env.web import server
from tests.documented import reader
from tests.documented.lines import ROOT, advice_in, command_of, documented, value_of
from tests.documented.sizes import smaller, work_of
from tests.ice.server import recorded, serving

PAGES, ONLY_READ = documented()
NUMBERS = itertools.count()
OUTPUT_FLAGS = ("--out", "--html", "--csv", "--plot", "--record")


@pytest.fixture(scope="module")
def own_files(tmp_path_factory):
    return reader.make_files(tmp_path_factory.mktemp("own"))


@pytest.fixture(scope="module")
def finished():
    """By their work, the folders of the experiments that have been run."""
    return {}


def resumed_if_known(words, finished, patches):
    """Several pages show the same long experiment. A later one resumes the first one's folder."""
    work, out = work_of(words), Path(value_of("--out", words) or f"runs/{next(NUMBERS)}")
    if work in finished and "--workers" not in words:
        shutil.copytree(finished[work], out, dirs_exist_ok=True)
        patches.setattr(plan, "write_report", lambda *_, **__: None)  # The folder has it already.
    finished[work] = out.resolve()
    return [] if "--out" in words else ["--out", str(out)]


@pytest.fixture
def pages_served(monkeypatch):
    """In place of serving until Ctrl+C, a server is asked for its page once."""
    pages = []

    async def visit(running):
        host, port = running.servers[0].sockets[0].getsockname()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with await anyio.to_thread.run_sync(direct.open, f"http://{host}:{port}/") as page:
            pages.append(page.status)

    monkeypatch.setattr(uvicorn.Server, "main_loop", visit)
    monkeypatch.setattr(webbrowser, "open", lambda url: None)
    monkeypatch.setattr(server, "_tune_process", lambda connections: None)
    return pages


@pytest.fixture
def follow(curling, own_files, finished, pages_served, tmp_path, monkeypatch):
    """Runs a line at a tiny size in a copy of the clone, and then whatever it advises."""
    monkeypatch.chdir(reader.copy_clone(tmp_path))
    # The curve takes most of a tiny run's time. Runs on workers still draw theirs.
    monkeypatch.setattr(monitor, "plot_curve", lambda *_: None)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))

    def run(words, status=0):
        written = {value_of(flag, words) for flag in OUTPUT_FLAGS if flag in words}
        reader.supply([w for w in words if w not in written or "--resume" in words], own_files)
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n" * 1000))
        given = smaller(words)
        with contextlib.ExitStack() as stack:
            if words[0] == "connect":
                given[1] = stack.enter_context(serving(recorded))
            if words[0] == "play":
                given += ["--port", "0"]
            if words[0] == "experiment" and words[1] != "list":
                given += resumed_if_known(
                    words, finished, stack.enter_context(monkeypatch.context())
                )
            outcome = curling(*given)
        assert outcome.status == status, f"curling {shlex.join(given)}\n{outcome.err}"
        assert [name for name in written if not Path(name).exists()] == []
        if words[0] == "play":
            assert pages_served.pop() == 200
        advised = advice_in(f"{outcome.out}\n{outcome.err}")
        return [words, *(line for advice in advised for line in run(advice))]

    return run


@pytest.mark.parametrize(
    "page", sorted(PAGES, key=lambda page: "--workers" not in str(PAGES[page]))
)
def test_the_commands_of_a_page_work(follow, page):
    for words in PAGES[page]:
        follow(words)


def test_a_line_that_cannot_be_run_here_names_a_real_command_and_real_flags(curling):
    """These need another machine, or stand in a sentence with a word such as NAME."""
    for words in sorted(words for words in ONLY_READ if words[0] != "COMMAND"):
        outcome = curling(*command_of(words), "--help")
        assert outcome.status == 0, words
        assert [word for word in words if word[:2] == "--" and word not in outcome.out] == []


def test_no_config_is_missed_nor_a_line_in_a_comment():
    lines = [words for page in PAGES.values() for words in page]
    configs = {file.relative_to(ROOT).as_posix() for file in ROOT.glob("configs/**/*.yaml")}
    assert configs - {word for words in lines for word in words} == set()
    assert ("train", "configs/master.yaml", "--out", "runs/master", "--workers", "2") in lines


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("configs/default.yaml --game ice", "evaluate"),
        ("--game ice --seeds 2 --out 'my runs'", "compare"),
        ("--set rules.stones_per_team=2 --set hand=easy --out ppo", "evaluate"),
    ],
)
def test_the_advice_after_training_works(follow, line, advice):
    assert [words[0] for words in follow(("train", *shlex.split(line)))] == ["train", advice]


def test_the_advice_after_a_stop_works(follow):
    Path("stop").touch()
    ran = follow(("train", "--algo", "my_ppo.py:MyPPO", "--out", "my run"), status=130)
    assert [words[:2] for words in ran[1:]] == [("train", "--resume"), ("evaluate", "./my run")]
