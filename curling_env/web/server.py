"""Running the application under uvicorn."""

import contextlib
import gc
import os
import random
import socket
import sys
import threading
from collections.abc import Callable, Iterable

import uvicorn
from starlette.types import ASGIApp

from curling_env.agents.computer import choose_from_grid
from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.state import GameState
from curling_env.physics.throws import trace_throw
from curling_env.support.jit import require_compiler
from curling_env.web import addresses
from curling_env.web.app import make_app
from curling_env.web.coach import Coach
from curling_env.web.limits import Limits
from curling_env.web.roster import Roster
from curling_env.web.seated_game import SeatedGame


def make_server(app: ASGIApp, limits: Limits) -> uvicorn.Server:
    """A quiet server, to be run on a listening socket."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws_max_size=limits.message_bytes,
        # Messages are about 2 kB. Compressing them costs time, and memory for each connection.
        ws_per_message_deflate=False,
        ws_ping_interval=10,
        ws_ping_timeout=20,
        timeout_graceful_shutdown=2,
    )
    config.load()
    return uvicorn.Server(config)


def warm_up(roster: Roster, kind: str = "level") -> None:
    """Load or compile the kernels of a game against one kind of agent, so that no player waits."""
    game = SeatedGame(GameState.new(), 2, random.Random(0))
    link(game.state.rules.game, choose_from_grid, engine.play_into, meanwhile=_trace_a_throw)
    for agent in roster.agents.values():
        if agent.kind == kind:
            game.play(agent.choose_now(game.state), agent.hand)


def _trace_a_throw() -> None:
    trace_throw([], 0.0, 1.0)


def _get_ready(roster: Roster, coach: Coach, can_play: threading.Event) -> None:
    """Beside the running server: make the computer ready, then the other players and the coach."""
    try:
        warm_up(roster)
    finally:
        can_play.set()
    warm_up(roster, "shipped")
    coach.warm_up()
    # A full collection would walk numba's many objects, and stall every room while it did.
    gc.collect()
    gc.freeze()


def _tune_process(connections: int) -> None:
    """Keep a busy server quick."""
    gc.set_threshold(700)  # Small and frequent collections, whatever start-up had set.
    # An agent that computes in Python gives way to the event loop this often.
    sys.setswitchinterval(0.001)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * connections
        if hard != resource.RLIM_INFINITY:
            wanted = min(wanted, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def serve(
    listener: socket.socket,
    agents: Iterable[str],
    ready: Callable[[str, str | None], None],
    names: Iterable[str] = (),
    public_url: str | None = None,
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    coach: str | None = None,
) -> None:
    """Serve until interrupted. `ready` is given this machine's URL, and that for others if any."""
    roster = Roster(agents)
    own_url, network_url = addresses.urls(*listener.getsockname()[:2])
    if network_url:
        names = [*names, *addresses.own_names()]
    adviser = Coach(limits, coach)
    can_play = threading.Event()
    app = make_app(
        roster,
        limits,
        names=names,
        public_url=public_url,
        network_url=network_url,
        coach=adviser,
        can_play=can_play.is_set,
    )
    server = make_server(app, limits)
    _tune_process(limits.connections)
    require_compiler()
    warming = threading.Thread(target=_get_ready, args=(roster, adviser, can_play), daemon=True)
    ready(own_url, public_url or network_url)
    warming.start()
    try:
        server.run([listener])
    except KeyboardInterrupt:
        if warming.is_alive():
            os._exit(0)  # The compiler cannot be stopped, and would crash in an ordinary exit.
        raise
