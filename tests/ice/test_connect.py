"""`curling connect`, against our own server on loopback, and the real server's log."""

import contextlib
import copy
import signal
import socket

import pytest

import curling_env as ce
from curling_env.evaluation.digital_curling.clock import MOST_BUDGET
from curling_env.evaluation.digital_curling.link import MAX_LINE_BYTES
from tests.agents.witness import games_in, write_witness
from tests.disks import full_disk
from tests.ice.server import SAMPLES, SENT, Peer, Referee, recorded, serving

LOG = SAMPLES / "ice-game.dcl2"
FAULTY = """
import os, time
import curling_env as ce

class Faulty:
    def __init__(self, hand):
        self.hand = hand

    def choose(self, state, rng):
        assert (state.rules.free_guard_zone, state.rules.physics.sheet_width) == (4, 5.0)
        assert self.hand == (0.002, 0.01)
        if (state.end, state.thrown) == (1, 11):
            raise RuntimeError("a bug")
        if (state.end, state.thrown) == (1, 13):
            return ce.Shot(0, 0.6)
        return ce.IceShot(0, 2.0, 1) if state.end == 1 else state.rules.physics.aim_at(0, 0)
"""
LAZY = """
import curling_env as ce

class Lazy:
    loaded = False

    def choose(self, state, rng):
        if state.stones and not self.loaded:
            self.loaded = True
            with open("loads", "a") as file:
                file.write("x")
        return ce.IceShot(0, 2.0, 1)
"""


@pytest.fixture
def connect(curling, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(script, agent="normal"):
        with serving(script) as address:
            return curling("connect", address, "--agent", agent)

    return call


def test_it_follows_the_real_servers_messages_and_saves_the_game_of_its_log(connect):
    peers = []
    outcome = connect(lambda peer: (peers.append(peer), recorded(peer)))
    assert outcome.out == "first lost against second, 0 to 2.\n"
    hello, ready, *moves = peers[0].heard
    assert (hello["name"], ready["player_order"], len(moves)) == ("Normal", [0, 1, 2, 3], 16)
    assert all(move["move"].keys() == {"type", "velocity", "rotation"} for move in moves)
    record = ce.GameRecord.load("ice-game-1.json")
    assert record.states() == ce.GameRecord.load(LOG).states()
    assert record.about["agent"]["hand"] == ["hard"] * 4 and record.about["faults"] == 0


def test_hard_throws_for_an_agent_that_fails(connect, tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    referee = Referee(lambda state: (0.0, 2.0, 1), five_rock_rule=False, sheet_width=5.0)
    for player in referee.ready["game"]["players"]["team1"]:
        player |= {"stddev_angle": 0.002, "stddev_speed": 0.01}
    outcome = connect(referee, "faulty.py:Faulty")
    assert outcome.out.startswith("second won against first")
    assert "end 1, throw 12 (line 13: RuntimeError: a bug), so Hard threw" in outcome.err
    record = ce.GameRecord.load("ice-game-1.json")
    assert not any(state.stones for state in record.states()[:12])
    assert record.states()[12].scoring and record.about["faults"] == 2
    assert record.states()[-1].score == referee.state.score


def test_an_agent_meets_stones_before_the_clock_starts_and_plays_extra_ends(connect, tmp_path):
    (tmp_path / "lazy.py").write_text(LAZY)
    referee = Referee(lambda state: ce.IcePhysics().aim_at(0, 0) if state.end > 2 else (0, 2.0, 1))
    when_ready = []

    def greet(peer, ready):
        Peer.greet(peer, ready)
        when_ready.append((tmp_path / "loads").read_text())

    def script(peer):
        peer.greet = lambda ready: greet(peer, ready)
        referee(peer)

    assert connect(script, "lazy.py").status == 0
    assert when_ready == ["xx"] == [(tmp_path / "loads").read_text()]
    assert referee.state.end == 4


@pytest.mark.parametrize(
    ("agent", "grows"), [("ice-master", True), ("ice-master@budget=300", False)]
)
def test_a_search_gets_more_budget_unless_it_was_given_one(connect, agent, grows):
    def script(peer):
        peer.greet()
        for message in copy.deepcopy(SENT[3:7]):
            message["state"]["thinking_time_remaining"]["team0"] = 1e6
            peer.send(message)
            if message["next_team"] == "team0":
                peer.expect("move")

    assert "hung up" in connect(script, agent).error
    budgets = ce.GameRecord.load("ice-game-1.json").about.get("budgets")
    assert budgets == ([1500, MOST_BUDGET] if grows else None)


def test_one_hang_costs_one_stone_and_the_spare_hears_the_whole_game(connect, tmp_path):
    once = "(state.end, state.thrown) == (1, 3) and time.sleep(600)"
    slow = write_witness(tmp_path / "slow.py", tmp_path / "diary", once)
    outcome = connect(Referee(lambda state: (0.0, 2.0, 1), seconds=20.0), slow)
    assert "end 1, throw 4 (no answer within" in outcome.err
    record = ce.GameRecord.load("ice-game-1.json")
    assert record.about["faults"] == 1
    (game,) = games_in(tmp_path / "diary")
    assert (game["start"], game["told"]) == ([1, 0], len(record.throws))


def other_version(peer):
    peer.send(SENT[0] | {"version": {"major": 2, "minor": 0}})


def other_simulator(peer):
    ready = copy.deepcopy(SENT[1])
    ready["game"]["simulator"]["type"] = "fcv9"
    peer.send(SENT[0])
    peer.expect("dc_ok")
    peer.send(ready)


def overlong(peer):
    with contextlib.suppress(OSError):
        peer.connection.sendall(b" " * (MAX_LINE_BYTES + 10))


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (other_version, "we speak version 1"),
        (other_simulator, "its simulator is 'fcv9'"),
        (overlong, "a line past the limit"),
        (lambda peer: peer.connection.sendall(b"hello\n"), "is not valid JSON"),
        (lambda peer: peer.send(SENT[2]), "'new_game' where 'dc' was due"),
        (lambda peer: None, "hung up"),
    ],
)
def test_a_server_that_cannot_be_played_gets_one_sentence(connect, tmp_path, script, words):
    assert words in connect(script).error
    assert not list(tmp_path.iterdir())


def test_a_hang_up_in_play_keeps_the_game_so_far(connect):
    assert "hung up" in connect(lambda peer: recorded(peer, updates=6)).error
    assert len(ce.GameRecord.load("ice-game-1.json").throws) == 5


def test_a_full_disk_does_not_hide_the_result(connect, tmp_path):
    with full_disk():
        outcome = connect(recorded, "random")
    assert outcome.out == "first lost against second, 0 to 2.\n"
    assert "Cannot write ice-game-1.json" in outcome.error
    assert not list(tmp_path.iterdir())


def test_a_stop_waits_for_the_record(connect, monkeypatch):
    save = ce.GameRecord.save

    def stopped(record, path):
        signal.raise_signal(signal.SIGINT)
        save(record, path)

    monkeypatch.setattr(ce.GameRecord, "save", stopped)
    assert connect(recorded, "random").status == 130
    assert ce.GameRecord.load("ice-game-1.json").states()[-1].is_over


def test_a_refused_connection_and_bad_arguments_get_one_sentence(curling):
    with socket.socket() as ours:  # Bound, so that it is nobody else's, but not listening.
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "Cannot connect" in curling("connect", address, "--agent", "easy").error
        assert "game is ice, not table" in curling("connect", address, "--agent", "ppo").error
        taken = SAMPLES / "record-1.json"
        assert "already exists" in curling("connect", address, "--out", taken).error
    assert "Expected HOST:PORT" in curling("connect", "127.0.0.1").error
