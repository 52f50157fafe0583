"""Play many online rooms at once on a one-core server, at ten times human pace.

    python scripts/benchmark_rooms.py [--rooms 200] [--games 1] [--rounds 5] [--write-docs]

It needs Linux and the [web] extra, and exits with 1 if the server is unsound under the load.
"""

import argparse
import asyncio
import contextlib
import gc
import json
import multiprocessing
import os
import random
import sys
import threading
import time
import urllib.request
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from benchmarking.report import machine
from curling_env.support.counts import parse_whole
from curling_env.support.files import write_json
from manual import pages

PACE = 10
HUMAN_SECONDS_A_THROW = 5.0
"""About half for the stones to slide, and half to aim."""
THROWS_A_GAME = 16
WARM_UP_SECONDS = 5
"""The server loads its players and its coach from the cache after it has begun to answer."""
IDLE_GAMES = 20
IDLE_GAP = 0.02
ROOM_IDLE_SECONDS = 8
"""How long an idle room lasts. It is short, so that the rooms expire within the run."""
LATENCY_TARGET = 50
"""How many times slower the load may make the slowest throws."""
GROWTH_TARGET = 0.005
"""The share by which live containers may grow a round. Resident memory would hide a small leak."""
RESULTS = pages.ROOT / "docs" / "results" / "rooms.json"


def run_server(pipe: Connection, core: int) -> None:
    """The server that `curling play` runs. The pipe gives its URL, and then its live objects."""
    os.sched_setaffinity(0, {core})
    from curling_env.web.addresses import listen
    from curling_env.web.limits import Limits
    from curling_env.web.server import serve

    def count_objects() -> None:
        with contextlib.suppress(EOFError):
            while pipe.recv():
                gc.collect()
                pipe.send(gc.get_freeze_count() + len(gc.get_objects()))
        os._exit(0)  # The benchmark has gone.

    threading.Thread(target=count_objects, daemon=True).start()
    limits = Limits(countdown=Limits.countdown / PACE, room_idle=ROOM_IDLE_SECONDS)
    serve(listen("127.0.0.1", 0), [], lambda url, _: pipe.send(url), limits=limits)


@dataclass
class ThrowLog:
    """Latencies are seconds from sending a throw until the last player in its room has it."""

    latencies: list[float] = field(default_factory=list)
    faults: int = 0


async def until(socket: ClientConnection, kind: str, event: str | None = None) -> dict[str, Any]:
    while True:
        message = json.loads(await socket.recv())
        if message["type"] == "error":
            raise ConnectionError(message["message"])
        # A throw that nobody is waiting for is a fault, so it is never passed over.
        if message["type"] == "throw" or (message["type"], message.get("event")) == (kind, event):
            return message


async def play_room(
    url: str, games: int, gap: float, rng: random.Random, log: ThrowLog
) -> list[ClientConnection]:
    """Play a 1:1 room's games, and return its connections, still open."""
    await asyncio.sleep(rng.uniform(0, 4 * gap))
    address = f"{url.replace('http', 'ws')}rooms"
    sockets: list[ClientConnection] = []
    hello = {"type": "host", "protocol": 1}
    turn = 0
    try:
        for _ in range(2):
            sockets.append(await connect(address, compression=None, ping_interval=None))
            await sockets[-1].send(json.dumps(hello))
            code = (await until(sockets[-1], "welcome"))["code"]
            hello = {"type": "join", "protocol": 1, "code": code}
        for number in range(games):
            if number > 0:
                for socket in sockets:
                    await socket.send('{"type": "rematch"}')
            heard = [await until(socket, "room", "started") for socket in sockets]
            for _ in range(THROWS_A_GAME):
                await asyncio.sleep(gap * rng.uniform(0.5, 1.5))
                shot = {"angle": rng.uniform(-0.12, 0.12), "weight": rng.uniform(0.55, 0.9)}
                thrower = sockets[heard[0]["room"]["game"]["seat"]]
                sent = time.perf_counter()
                await thrower.send(json.dumps({"type": "throw", "turn": turn, **shot}))
                heard = [await until(socket, "throw") for socket in sockets]
                log.latencies.append(time.perf_counter() - sent)
                log.faults += any((m["turn"], m["throw"]["shot"]) != (turn, shot) for m in heard)
                turn += 1
    except (ConnectionError, ConnectionClosed):
        log.faults += games * THROWS_A_GAME - turn
    return sockets


def status(url: str) -> dict[str, int]:
    with urllib.request.urlopen(f"{url}api/status", timeout=30) as response:
        return json.load(response)


def memory(pid: int) -> float:
    """A process's resident megabytes."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def play_rounds(
    url: str, pid: int, pipe: Connection, rounds: int, rooms: int, games: int, gap: float
) -> dict[str, Any]:
    """In each round, play rooms at once, and then leave them idle until the server closes them."""
    log = ThrowLog()
    loads = []
    resident = []
    for _ in range(rounds):
        began = time.monotonic()
        used = processor_seconds(pid)
        plays = [play_room(url, games, gap, random.Random(seed), log) for seed in range(rooms)]
        sockets = await asyncio.gather(*plays)
        loads.append((processor_seconds(pid) - used) / (time.monotonic() - began))
        async with asyncio.timeout(120):
            await asyncio.gather(*(socket.wait_closed() for pair in sockets for socket in pair))
            while any((await asyncio.to_thread(status, url)).values()):
                await asyncio.sleep(0.2)
        resident.append(memory(pid))
    pipe.send(True)  # Counting collects the garbage, which must not help the rounds.
    median, tail = 1000 * np.percentile(log.latencies, [50, 99])
    return {
        "throws": rounds * rooms * games * THROWS_A_GAME,
        "faults": log.faults,
        "median": median,
        "tail": tail,
        "load": np.mean(loads),
        "resident": resident,
        "objects": pipe.recv(),
    }


def failures(rooms: int, idle: dict[str, Any], full: dict[str, Any]) -> list[str]:
    """Each way in which the server was unsound, in a sentence."""
    ratio = full["tail"] / idle["tail"]
    resident = full["resident"]
    growth = (resident[-1] / resident[0] - 1) / (len(resident) - 1)
    kept = full["objects"] - idle["objects"]
    faults = full["faults"] + idle["faults"]
    failed = {
        f"{faults} throws were lost or out of order.": faults > 0,
        f"The load made the slowest throws {ratio:.0f} times slower.": ratio >= LATENCY_TARGET,
        f"Memory grew by {growth:.2%} a round.": growth >= GROWTH_TARGET,
        f"{kept:,} containers outlived their rooms.": kept >= rooms,
    }
    return [sentence for sentence, happened in failed.items() if happened]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rooms", type=parse_whole, default=200, help="from 1 to 300")
    parser.add_argument("--games", type=parse_whole, default=1, help="in each room")
    parser.add_argument("--rounds", type=parse_whole, default=5, help="of rooms, one after another")
    parser.add_argument("--write-docs", action="store_true", help="put the figures in the manual")
    options = parser.parse_args()
    if not 1 <= options.rooms <= 300 or options.games < 1 or options.rounds < 3:
        parser.error("--rooms must be from 1 to 300, --games at least 1, and --rounds at least 3")
    if sys.platform != "linux":
        parser.error("this benchmark reads /proc, so it needs Linux")

    os.environ["no_proxy"] = "127.0.0.1"
    results = {"format": 1, "machine": machine(), "rooms": options.rooms}
    *others, core = sorted(os.sched_getaffinity(0))
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    server = context.Process(target=run_server, args=(theirs, core), daemon=True)
    server.start()
    theirs.close()
    try:
        os.sched_setaffinity(0, others or [core])
        url = ours.recv()
        pid = server.pid or 0
        time.sleep(WARM_UP_SECONDS)
        gc.disable()  # The clients' own pauses would be counted against the server.
        print("One room on the idle server...", file=sys.stderr)
        asyncio.run(play_room(url, 1, IDLE_GAP, random.Random(0), ThrowLog()))
        idle = asyncio.run(play_rounds(url, pid, ours, 1, 1, IDLE_GAMES, IDLE_GAP))
        print(f"{options.rounds} rounds of {options.rooms} rooms...", file=sys.stderr)
        gap = HUMAN_SECONDS_A_THROW / PACE
        sizes = options.rounds, options.rooms, options.games
        full = asyncio.run(play_rounds(url, pid, ours, *sizes, gap))
    finally:
        server.terminate()
    results |= {"idle": idle, "full": full}
    failed = failures(options.rooms, idle, full)
    print(pages.part("results/timings.jinja", "rooms", results), *failed, sep="\n")
    if options.write_docs:
        write_json(RESULTS, results)
        pages.fill()
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
