"""A real server on loopback with a clock that tests move, and clients for its rooms."""

import contextlib
import json
import threading
import time

import httpx
from websockets.sync.client import connect

from curling_env import Rules
from curling_env.web.addresses import listen
from curling_env.web.app import make_app
from curling_env.web.coach import Coach
from curling_env.web.limits import Limits
from curling_env.web.readiness import warm_up
from curling_env.web.roster import Roster
from curling_env.web.server import make_server

PATIENCE = 60
"""Seconds to wait for what should come at once. Only a failing test waits them out."""
DRAW = {"angle": 0.0, "weight": 0.6655}
ICE_DRAW = {"angle": -0.05484, "speed": 2.4033, "turn": 1}
AWAY = {"angle": 0.65, "weight": 1.0}


class Clock:
    def __init__(self):
        self.now = 1000.0

    def __call__(self):
        return self.now


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


class Site:
    def __init__(self, agents=None, port=0, public_url=None, names=(), coach=None, **limits):
        self.clock, self.limits, self.roster = Clock(), Limits(**limits), Roster()
        for name, agent in (agents or {}).items():
            self.roster.add(name, agent)
        warm_up(self.roster, Rules())
        self.can_play = threading.Event()
        self.can_play.set()
        listener = listen("127.0.0.1", port)
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        app = make_app(
            self.roster,
            self.limits,
            self.clock,
            names,
            public_url,
            coach=Coach(self.limits, coach),
            can_play=lambda game: self.can_play.is_set(),
        )
        self._server = make_server(app, self.limits)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        self._open = contextlib.ExitStack()
        client = httpx.Client(
            base_url=f"{self.url}api/", timeout=PATIENCE, trust_env=False, verify=False
        )
        self.http = self._open.enter_context(client)
        wait_until(lambda: self._server.started)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._open.close()
        self._server.should_exit = True
        self._thread.join(PATIENCE)

    @contextlib.contextmanager
    def not_ready(self):
        """As on a first run, while the kernels compile."""
        self.can_play.clear()
        try:
            yield
        finally:
            self.can_play.set()

    def post(self, route, **body):
        response = self.http.post(route, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def status(self):
        return self.http.get("status").json()

    def client(self, **options):
        url = f"ws://127.0.0.1:{self.port}/rooms"
        socket = connect(url, proxy=None, max_queue=None, open_timeout=PATIENCE, **options)
        return Client(self._open.enter_context(socket))

    def host(self, size=1, **more):
        return self.client().hello("host", size=size, **more)

    def join(self, code, **more):
        return self.client().hello("join", code=code, **more)

    def full_room(self, size=1):
        """The clients of a room whose game has started."""
        clients = [self.host(size)]
        clients += [self.join(clients[0].code) for _ in range(2 * size - 1)]
        self.clock.now += 3
        for client in clients:
            client.until("room", event="started")
        return clients


def start(site, *seats, **rules):
    """The route of a new local game."""
    return f"games/{site.post('games', seats=seats, rules=rules)['id']}"


def play_out(site, game, shots):
    return [site.post(f"{game}/throw", turn=turn, **shot) for turn, shot in enumerate(shots)]


class Client:
    def __init__(self, socket):
        self.socket, self.heard, self.room = socket, [], None

    def send(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))

    def next(self):
        message = json.loads(self.socket.recv(PATIENCE))
        self.heard.append(message)
        self.room = message.get("room", self.room)
        return message

    def until(self, type, **fields):
        while True:
            message = self.next()
            if message["type"] == type and fields.items() <= message.items():
                return message
            assert message["type"] != "error", message

    def hello(self, type, protocol=1, **fields):
        self.send(type, protocol=protocol, **fields)
        self.welcome = welcome = self.until("welcome")
        self.code, self.seat, self.token = welcome["code"], welcome["seat"], welcome["token"]
        self.until("room")
        return self

    def refused(self, type, **fields):
        self.send(type, **fields)
        return self.until("error")

    def throw(self, turn, angle=0.0, weight=0.66):
        self.send("throw", turn=turn, angle=angle, weight=weight)
