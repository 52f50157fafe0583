"""No process that we start outlives its parent, whatever it is doing and however the parent ends.

Every process here inherits or opens a connection to the test, which closes only when it has gone.
"""

import os
import signal
import socket
import subprocess
import sys

import pytest

from curling_env.evaluation.tournament.round_robin import run_tournament
from curling_env.parallel.workers import Workers
from tests.evaluation.players import write_agent

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")

PATIENCE = 120
STUCK = """\
import socket, subprocess
held = socket.create_connection(("127.0.0.1", {port}))
own = subprocess.Popen(["sleep", "600"], pass_fds=[held.fileno()])
held.sendall(f"{{os.getpid()}} {{own.pid}}".encode())
sum(range(10**13))"""


@pytest.fixture
def stuck(tmp_path):
    """An entry that starts a process and then holds the GIL, and a check that both have gone."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        file = write_agent(tmp_path / "stuck.py", STUCK.format(port=listener.getsockname()[1]))

        def gone_after(action):
            with listener.accept()[0] as held:
                pids = [int(pid) for pid in held.recv(100).split()]
                action()
                held.settimeout(30)
                try:
                    return held.recv(1) == b""
                except TimeoutError:
                    for pid in pids:
                        os.kill(pid, signal.SIGKILL)
                    return False

        yield file, gone_after


@pytest.mark.parametrize(
    ("name", "workers", "whole_group"),
    [("SIGTERM", 1, False), ("SIGHUP", 1, True), ("SIGKILL", 2, False), ("SIGINT", 2, True)],
)
def test_a_stuck_entry_and_its_own_process_end_with_the_tournament(
    stuck, name, workers, whole_group
):
    file, gone_after = stuck
    options = ["--games", "2", "--time-limit", "600", "--workers", str(workers)]
    command = [sys.executable, "-m", "curling_env", "tournament", file, *options]
    number = getattr(signal, name)
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in (1, 2)],  # As under nohup.
    ) as parent:
        try:
            assert gone_after(lambda: (os.killpg if whole_group else os.kill)(parent.pid, number))
            # The workers share its standard error, so this returns only once they have gone too.
            assert b"Traceback" not in parent.communicate(timeout=PATIENCE)[1]
        finally:
            parent.kill()
    assert parent.returncode == (130 if name == "SIGINT" else -number)


def test_a_stuck_worker_ends_though_a_fork_of_its_parent_lives_on(stuck):
    file, gone_after = stuck
    program = f"""\
import os, sys, curling_env as ce
from curling_env.parallel.workers import Workers
def task(stick):
    return stick and ce.make_agent({str(file)!r}).choose(None, None)
results = Workers(2).imap(task, [False, True])
next(results)
if os.fork():
    print(flush=True)
sys.stdin.read()
os._exit(0)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        parent.stdout.readline()
        assert gone_after(parent.kill)


def test_an_entry_past_its_time_takes_its_own_process_with_it(stuck):
    file, gone_after = stuck
    short = {"rules": {"ends": 1, "stones_per_team": 1}, "opening": "empty"}
    standings = run_tournament([file], games=1, time_limit=2, **short)
    assert [problem.cause for _, problem in standings.unrated] == ["time"]
    assert gone_after(lambda: None)


def test_a_workers_death_is_noticed_though_its_fork_lives_on(tmp_path):
    def dies_once(_):
        if (tmp_path / "died").exists():
            return "again"
        (tmp_path / "died").touch()
        if not os.fork():
            signal.pause()
        os._exit(9)

    with Workers(2) as pool:
        assert pool.map(dies_once, [0]) == ["again"]
