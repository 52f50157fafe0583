"""Start two Ray nodes on the loopback, use them while a worker is killed, and report as JSON.

`test_ray.py` runs it as a script, because Ray reads its environment once, when it is imported.
"""

import inspect
import json
import os
import secrets
import signal
import sys
from pathlib import Path

os.environ.update(
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # On any system, this keeps Ray to the loopback.
    RAY_USAGE_STATS_ENABLED="0",
    RAY_AUTH_TOKEN=secrets.token_hex(),  # Or Ray would store one in the home folder.
    RAY_memory_monitor_refresh_ms="0",
    RAY_worker_niceness="0",  # Or they starve on a busy machine.
)
os.environ.pop("OMP_NUM_THREADS", None)

import ray
from ray._private.node import Node
from ray.cluster_utils import Cluster

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.evaluation.tournament.round_robin import run_tournament
from curling_env.parallel.workers import Workers

# Even with the dashboard and usage statistics off, this process asks clouds' metadata addresses
# which of them it is on. Tasks do not need it.
assert inspect.isfunction(Node.start_api_server)
Node.start_api_server = lambda *_, **__: None


def meet(task):
    """Wait for the other task, which with one CPU a node must be on the other node."""
    import time

    folder, me = task
    (folder / f"here-{me}").touch()
    while not (folder / f"here-{1 - me}").exists():
        time.sleep(0.02)
    return ray.get_runtime_context().get_node_id(), os.environ.get("OMP_NUM_THREADS")


def wait_for_stop(task):
    """Once two such tasks are running, send the caller SIGTERM, and return when it is passed on."""
    import time

    from curling_env.support.stops import stop_requests

    folder, me, caller = task
    meet((folder, me))
    if me == 0:
        os.kill(caller, signal.SIGTERM)
    with stop_requests() as stop:
        while not stop.is_set():
            time.sleep(0.02)
    return "saved"


def results_until_stopped(pool, folder):
    folder.mkdir()
    tasks = [(folder, me, os.getpid()) for me in range(3)]
    results = []
    try:
        for result in pool.imap_stoppable(wait_for_stop, tasks):
            results.append(result)
    except KeyboardInterrupt:
        results.append("interrupted")
    return results


def main(folder):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    cluster = Cluster()
    try:
        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
        cluster.add_node(**node, no_monitor=True, include_log_monitor=False)
        cluster.add_node(**node)
        options = {"games": 210, "rules": {"ends": 1, "stones_per_team": 2}}
        player = Player.of(folder / "killer.py")
        (folder / "killer.py").unlink()
        (folder / "helper.py").unlink()
        report = {"here": [ce.evaluate(player, "easy", **options).to_dict()]}
        report["here"].append(run_tournament(["easy", folder / "entry.py"], games=4).to_dict())
        (folder / "armed").touch()
        with Workers(ray=cluster.address) as pool:
            report["count"] = pool.count
            report["nodes"] = pool.map(meet, [(folder, 0), (folder, 1)])
            report["there"] = [
                ce.evaluate(player, "easy", workers=pool, **options).to_dict(),
                run_tournament(["easy", folder / "entry.py"], games=4, workers=pool).to_dict(),
            ]
            report["cpu_seconds"] = pool.cpu_seconds
            report["stopped"] = results_until_stopped(pool, folder / "stopped")
            try:
                pool.map(ce.make_agent, ["hrad", "easy"])
            except ce.InputError as error:
                report["error"] = str(error)
        report["left"] = not ray.is_initialized()
        (folder / "report.json").write_text(json.dumps(report))
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
