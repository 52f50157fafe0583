"""A small DigitalCurling server on loopback, which follows tests/samples/ice-protocol.jsonl."""

import contextlib
import copy
import json
import math
import socket
import threading
import time
from pathlib import Path

import numpy as np

import curling_env as ce

SAMPLES = Path(__file__).parents[1] / "samples"
PROTOCOL = [json.loads(line) for line in (SAMPLES / "ice-protocol.jsonl").read_text().splitlines()]
SENT = [entry["message"] for entry in PROTOCOL if entry["from"] == "server"]
NAMES = {"coral": "team0", "mint": "team1"}


class Peer:
    def __init__(self, connection):
        self.connection, self.lines, self.heard = connection, connection.makefile("rb"), []

    def send(self, message):
        self.connection.sendall(json.dumps(message).encode() + b"\n")

    def expect(self, command):
        self.heard.append(json.loads(self.lines.readline()))
        assert self.heard[-1]["cmd"] == command
        return self.heard[-1]

    def greet(self, ready=SENT[1]):
        self.send(SENT[0])
        self.expect("dc_ok")
        self.send(ready)
        self.expect("ready_ok")
        self.send(SENT[2])


@contextlib.contextmanager
def serving(script):
    """Yields the address of a server that runs `script(peer)` for one client."""
    failures = []

    def serve():
        try:
            with listener.accept()[0] as connection:
                connection.settimeout(300)
                with (peer := Peer(connection)).lines:
                    script(peer)
        except Exception as error:
            failures.append(error)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        (thread := threading.Thread(target=serve, daemon=True)).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        thread.join()
    assert not failures


def recorded(peer, updates=None):
    """Say what the real server said, whatever the client throws."""
    peer.greet()
    for message in SENT[3:][:updates]:
        peer.send(message)
        if message.get("next_team") == "team0":
            peer.expect("move")


class Referee:
    """Plays a real game in our own physics. The client is team1, against `rival(state)`."""

    def __init__(self, rival, seconds=60.0, **setting):
        self.rival, self.seconds, self.shots = rival, seconds, []
        self.ready = copy.deepcopy(SENT[1]) | {"team": "team1"}
        self.ready["game"]["setting"] |= {"max_end": 1, **setting}
        width, five = (self.ready["game"]["setting"][k] for k in ("sheet_width", "five_rock_rule"))
        rules = ce.Rules.ice(ends=1, free_guard_zone=4 + five, physics={"sheet_width": width})
        self.state = ce.GameState.new(rules)

    def _update(self, move):
        state, stones = self.state, {"team0": [], "team1": []}
        for team, x, y in state.stones:
            stones[NAMES[team]].append({"angle": 0.0, "position": {"x": x, "y": y + 38.405}})
        score = {name: state.score[team] for team, name in NAMES.items()}
        extra = state.end > 2 and state.is_over
        result = state.is_over and {"winner": NAMES[state.winner], "reason": "score"}
        return {
            "cmd": "update",
            "last_move": move and {"actual_move": move, "free_guard_zone_foul": False},
            "next_team": None if state.is_over else NAMES[state.to_throw],
            "state": {
                **{"end": state.end - 1, "shot": state.thrown, "game_result": result or None},
                "hammer": None if state.is_over else NAMES[state.hammer],
                "scores": {name: [0 if extra else points] for name, points in score.items()},
                "extra_end_score": {name: n if extra else None for name, n in score.items()},
                "stones": {name: some + [None] * (8 - len(some)) for name, some in stones.items()},
                "thinking_time_remaining": {"team0": self.seconds, "team1": self.left},
            },
        }

    def __call__(self, peer):
        peer.greet(self.ready)
        move, self.least = None, self.seconds
        while True:
            self.left = self.seconds if self.state.thrown == 0 else self.left
            peer.send(self._update(move))
            if self.state.is_over:
                return peer.send({"cmd": "game_over"})
            if self.state.to_throw == "mint":
                asked, move = time.monotonic(), peer.expect("move")["move"]
                self.left -= time.monotonic() - asked
                self.least = min(self.least, self.left)
            else:
                angle, speed, turn = self.rival(self.state)
                x, y = speed * np.sin(angle), speed * np.cos(angle)
                move = {"type": "shot", "velocity": {"x": x, "y": y}}
                move["rotation"] = "cw" if turn > 0 else "ccw"
            x, y = move["velocity"]["x"], move["velocity"]["y"]
            turn = 1 if move["rotation"] == "cw" else -1
            self.shots.append(ce.IceShot(math.atan2(x, y), math.hypot(x, y), turn))
            self.state = self.state.play(self.shots[-1])
