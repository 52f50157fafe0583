"""An agent with a memory in local games, in rooms, and joined from another machine."""

import asyncio
import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import curling_env as ce
from curling_env.web.rooms.client import RoomClient
from tests.agents.witness import Witness, games_in
from tests.web.agents import Wide
from tests.web.serving import DRAW, PATIENCE, Site, start, wait_until


@pytest.fixture
def diary(tmp_path):
    return tmp_path / "diary"


def test_games_that_go_on_at_once_are_each_heard_whole(diary):
    with Site({"Witness": Witness(diary)}) as site:
        person, itself = (start(site, mint, "witness", ends=1) for mint in (None, "witness"))
        for turn in range(8):
            site.post(f"{itself}/agent", turn=turn)
            site.post("positions/ask", agent="witness", position=ce.GameState.new().to_dict())
            if turn % 2:
                site.post(f"{person}/agent", turn=turn)
            else:
                site.post(f"{person}/throw", turn=turn, **DRAW)
    games = games_in(diary)
    assert sorted(game["team"] for game in games) == ["coral", "mint", "mint"]
    assert {(game["told"], game["asked"], game["as_delivered"]) for game in games} == {(8, 4, True)}


def test_an_abandoned_games_memory_is_freed():
    players = weakref.WeakSet()

    class Fresh(Wide):
        def new_game(self):
            players.add(player := Wide())
            return player

    with Site({"Fresh": Fresh()}, games_per_address=1) as site:
        site.post(f"{start(site, 'fresh', None)}/agent", turn=0)
        assert len(players) == 1
        site.clock.now += site.limits.game_abandoned
        start(site, None, None)
        wait_until(lambda: gc.collect() >= 0 and not players)


def test_a_rooms_agent_hears_of_a_skipped_stone_and_of_the_last(diary):
    with Site({"Witness": Witness(diary)}, countdown=0) as site:
        host = site.host()
        host.send("fill", seat=1, agent="witness")
        host.until("room", event="started")
        while host.room["phase"] == "playing":
            game = host.room["game"]
            if game["turn"] == 2:
                host.send("skip", turn=2)
            elif game["seat"] == 0:
                host.throw(game["turn"])
            else:
                site.clock.now += host.room["ready_in"] + 0.01
            host.until("throw", turn=game["turn"])
        wait_until(lambda: games_in(diary))
    (game,) = games_in(diary)
    assert (game["told"], game["asked"], game["skipped"]) == (16, 8, 1)


def test_a_joined_agent_hears_each_game_of_a_rematch_whole(diary):
    said = []
    with Site(countdown=0) as site, ThreadPoolExecutor() as pool:
        first = RoomClient(f"{site.url}?host=1", "One", Witness(diary), 2, said.append)
        hosting = pool.submit(asyncio.run, first.play())
        wait_until(lambda: said)
        second = RoomClient(said[0].split()[-1], "Two", Witness(diary), 2, said.append)
        asyncio.run(asyncio.wait_for(second.play(), PATIENCE))
        hosting.result()
    games = games_in(diary)
    assert [(game["told"], game["asked"], game["skipped"]) for game in games] == [(16, 8, 0)] * 4
