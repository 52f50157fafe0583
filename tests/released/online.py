"""The part of the program that speaks protocol 1 to a `curling play` of its own, on loopback."""

import json
import re
import subprocess
import sys

from websockets.sync.client import connect

from tests.released.forms import near

PATIENCE = 60
_BY_CHANCE_OR_CLOCK = ("code", "token", "seconds", "ready_in", "message")


def _steady(message):
    if not isinstance(message, dict):
        return message
    return {key: key in _BY_CHANCE_OR_CLOCK or _steady(value) for key, value in message.items()}


def _exchange(socket, wanted, **message):
    """Send a message, if there is one, and wait for the next of some type or event."""
    if message:
        socket.send(json.dumps(message))
    while True:
        heard = json.loads(socket.recv(PATIENCE))
        if wanted in (heard["type"], heard.get("event")):
            return heard


def _play(address):
    with connect(address) as host, connect(address) as guest:
        welcome = _exchange(host, "welcome", type="host", protocol=1, name="Ann")
        joining = {"protocol": 1, "code": welcome["code"], "name": "Bo", "hand": "exact"}
        _exchange(guest, "welcome", type="join", **joining)
        heard = {"welcome": welcome, "started": _exchange(host, "started")}
        heard["early"] = _exchange(guest, "error", type="throw", turn=0, angle=0, weight=0.9)
        heard["draw"] = _exchange(host, "throw", type="throw", turn=0, angle=0, weight=0.66)
        guest.send(json.dumps({"type": "throw", "turn": 1, "angle": 0.01, "weight": 0.9}))
        heard["hit"] = _exchange(host, "throw")
        heard["reaction"] = _exchange(guest, "reaction", type="react", reaction="Nice")
        guest.send(json.dumps({"type": "leave"}))
        heard["left"] = _exchange(host, "left")
    results = {name: near(_steady(message), 1e-9) for name, message in heard.items()}
    return {**results, "error code": heard["early"]["code"]}


def room():
    command = [sys.executable, "-m", "curling_env", "play", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[1]
            return _play(f"ws://127.0.0.1:{port}/rooms")
        finally:
            server.terminate()
