"""That the rooms' benchmark counts and judges rightly. No test here depends on a speed."""

import asyncio
import random

import pytest

import benchmark_rooms
from tests.web.serving import Site

IDLE = {"throws": 16, "faults": 0, "median": 1, "tail": 2, "load": 0.1}
IDLE |= {"resident": [100, 100, 100], "objects": 1000}


def play(site, games):
    async def room():
        log = benchmark_rooms.ThrowLog()
        for socket in await benchmark_rooms.play_room(site.url, games, 0, random.Random(0), log):
            await socket.close()
        return log

    return asyncio.run(room())


def test_every_throw_of_a_room_is_timed_or_counted_as_lost(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site(countdown=0, rooms=1) as site:
        played, refused = play(site, 2), play(site, 1)
    assert (len(played.latencies), played.faults) == (32, 0)
    assert (len(refused.latencies), refused.faults) == (0, 16)


@pytest.mark.parametrize(
    ("change", "misses"),
    [
        ({"tail": 99, "resident": [120, 121, 121], "objects": 1199}, 0),
        ({"faults": 1}, 1),
        ({"tail": 101}, 1),
        ({"resident": [120, 121, 122]}, 1),
        ({"objects": 1200}, 1),
    ],
)
def test_each_target_can_be_missed(change, misses):
    assert len(benchmark_rooms.failures(200, IDLE, IDLE | change)) == misses
