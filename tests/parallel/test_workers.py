import http.server
import os
import pickle
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.tournament.round_robin import run_tournament
from curling_env.parallel import cluster, workers
from curling_env.parallel.workers import Workers
from curling_env.support.stops import stop_requests
from tests.evaluation.players import write_agent


@pytest.fixture(scope="module")
def two():
    with Workers(2) as pool:
        yield pool


def test_results_come_in_order_from_processes_that_are_kept(two):
    def square(n):
        time.sleep(0.2 * (n == 0))
        print("noise")
        return n * n, os.getpid(), os.environ["OPENBLAS_NUM_THREADS"]

    squares, pids, threads = zip(*two.map(square, range(100)), strict=True)
    assert squares == tuple(n * n for n in range(100))
    assert set(threads) == {"1"}
    pids = {*pids, *two.map(lambda _: os.getpid(), range(20))}
    assert len(pids) <= 2 and os.getpid() not in pids


def test_one_worker_is_this_process():
    assert Workers().map(lambda _: os.getpid(), [0]) == [os.getpid()]


def test_an_exception_arrives_and_the_workers_go_on(two):
    class Odd(Exception):
        def __init__(self, a, b):
            super().__init__(a + b)

    def odd(_):
        raise Odd("un", "loadable")

    with pytest.raises(ZeroDivisionError):
        two.map(lambda n: 1 / n, range(-3, 90))
    with pytest.raises(RuntimeError, match="unloadable"):
        two.map(odd, [0])
    with pytest.raises(ce.InputError, match="cannot be pickled"):
        two.map(str, [threading.Lock()])
    assert two.map(abs, [-1, -2]) == [1, 2]


def test_a_task_whose_worker_dies_is_run_again(two, tmp_path):
    def dies_once(n):
        if n == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(9)
        return n

    assert two.map(dies_once, range(6)) == list(range(6))
    assert (tmp_path / "died").exists()


def test_a_task_that_always_kills_its_worker_is_given_up(monkeypatch):
    monkeypatch.setattr(workers, "ATTEMPTS", 1)
    with Workers(2) as pool, pytest.raises(ce.InputError, match="exit status 9"):
        pool.map(os._exit, [9])


def test_the_cpu_time_of_tasks_is_added_up_and_their_waiting_is_not(two):
    def work(seconds):
        time.sleep(0.3)
        until = time.process_time() + seconds
        while time.process_time() < until:
            pass

    before = two.cpu_seconds
    two.map(work, [0.1, 0.2])
    assert two.cpu_seconds - before == pytest.approx(0.3, abs=0.1)
    here = Workers()
    here.map(work, [0.01])
    assert here.cpu_seconds == 0


def saver_in(folder):
    """A task that runs until it is asked to stop. Task 0 first waits for task 1, and then acts."""

    def run(task):
        number, action = task
        with stop_requests() as stop:
            (folder / str(number)).touch()
            while not (folder / "1").exists():
                time.sleep(0.01)
            action()
            while not stop.is_set():
                time.sleep(0.01)
        (folder / str(number)).write_text("saved")
        return number

    return run


@pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")
def test_sigterm_is_passed_on_and_the_tasks_results_still_come(two, tmp_path):
    def as_a_scheduler_does():
        os.kill(os.getppid(), signal.SIGTERM)
        time.sleep(0.6)
        signal.raise_signal(signal.SIGTERM)

    results = []
    tasks = [(0, as_a_scheduler_does), (1, int), (2, int)]
    with pytest.raises(KeyboardInterrupt):
        for result in two.imap_stoppable(saver_in(tmp_path), tasks):
            results.append(result)
    assert results == [0, 1, None]
    assert sorted(file.read_text() for file in tmp_path.iterdir()) == ["saved", "saved"]
    assert list(two.imap_stoppable(abs, [-1, -2])) == [1, 2]


def test_one_tasks_error_lets_the_others_save_first(two, tmp_path):
    with pytest.raises(ZeroDivisionError):
        list(two.imap_stoppable(saver_in(tmp_path), [(0, lambda: 1 / 0), (1, int)]))
    assert (tmp_path / "1").read_text() == "saved"


def test_closing_does_not_wait_for_a_running_task():
    with Workers(2) as pool:
        assert next(pool.imap(time.sleep, [0, 3600, 3600])) is None
    with pytest.raises(RuntimeError):
        pool.map(abs, [1])


def test_a_script_needs_no_main_guard_and_its_workers_end_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\nfrom curling_env.parallel.workers import Workers\n"
        "results = Workers(2).imap(time.sleep, [0, 3600, 3600])\n"
        "print(next(results), flush=True)\nos._exit(0)\n"
    )
    # The workers share its standard error, so this returns only once they have gone too.
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    assert done.stdout == "None\n"


def test_an_evaluation_is_the_same_on_workers_though_the_file_has_gone(two, tmp_path):
    file = write_agent(tmp_path / "a.py", "return ce.Shot(rng.uniform(-0.2, 0.2), 0.66)")
    player, loaded = Player.of(file), ce.make_agent(file)
    options = {"against": "easy", "games": 210, "rules": {"ends": 1, "stones_per_team": 2}}
    here = ce.evaluate(file, **options)
    file.unlink()
    assert ce.evaluate(player, workers=two, **options) == here
    assert ce.evaluate(loaded, workers=two, **options).results == here.results


def test_a_tournament_is_the_same_on_workers_even_if_an_entry_ignores_its_rng(two, tmp_path):
    file = write_agent(tmp_path / "a.py", "return ce.Shot(random.uniform(-0.3, 0.3), 0.66)")
    options = {"games": 20, "time_limit": 60, "rules": {"ends": 1, "stones_per_team": 2}}
    here, there = (run_tournament([file, "easy"], workers=pool, **options) for pool in (1, two))
    assert here.to_dict() == there.to_dict()


def test_weights_travel_as_they_were_when_they_were_read(two, tmp_path):
    shipped = Path(ce.__file__).parent / "agents" / "shipped" / "points.npz"
    (tmp_path / "best.npz").write_bytes(shipped.read_bytes())
    player = Player.of(tmp_path, settings={"budget": 200})
    (tmp_path / "best.npz").write_bytes(b"a later checkpoint")
    options = {"against": "easy", "opening": "random", "games": 4}
    here = ce.evaluate("points@budget=200", **options)
    assert ce.evaluate(player, workers=two, **options).results == here.results


def test_a_search_plays_on_workers_as_the_object_that_it_is(two):
    options = {"against": "easy", "opening": "random", "games": 4}
    agent = ce.make_agent("master", hand="easy", budget=100)
    agent.budget = 200
    here = ce.evaluate(ce.make_agent("master", hand="easy", budget=200), **options)
    assert ce.evaluate(agent, workers=two, **options) == here
    assert here.to_dict()["agent"]["settings"] == {"budget": 200, "hand": "easy"}


def test_code_finds_the_files_beside_it_where_they_exist(tmp_path):
    (tmp_path / "weight").write_text("0.7")
    top = "WEIGHT = float(open(os.path.join(os.path.dirname(__file__), 'weight')).read())"
    player = Player.of(write_agent(tmp_path / "a.py", "return ce.Shot(0, WEIGHT)", top))
    assert pickle.loads(pickle.dumps(player)).make().choose(None, None).weight == 0.7


def test_a_cluster_that_does_not_answer_is_refused():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ce.InputError, match="No Ray cluster answers"):
            Workers(ray=f"127.0.0.1:{closed.getsockname()[1]}")


def test_a_web_server_is_not_taken_for_a_cluster():
    with socketserver.TCPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(ce.InputError, match="is a web server"):
            cluster._check_address(f"127.0.0.1:{server.server_address[1]}")
