"""Running the application under uvicorn."""

import contextlib
import gc
import os
import socket
import sys
from collections.abc import Callable, Iterable

import uvicorn
from starlette.types import ASGIApp

from curling_env.game.games import DEFAULT_GAME
from curling_env.support.jit import require_compiler
from curling_env.web import addresses
from curling_env.web.app import make_app
from curling_env.web.coach import Coach
from curling_env.web.limits import Limits
from curling_env.web.readiness import Readiness
from curling_env.web.roster import Roster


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
    readiness = Readiness(roster, adviser)
    app = make_app(
        roster,
        limits,
        names=names,
        public_url=public_url,
        network_url=network_url,
        coach=adviser,
        can_play=readiness.can_play,
        can_coach=readiness.can_coach,
    )
    server = make_server(app, limits)
    _tune_process(limits.connections)
    require_compiler()
    ready(own_url, public_url or network_url)
    readiness.can_play(DEFAULT_GAME.name)
    try:
        server.run([listener])
    except KeyboardInterrupt:
        if readiness.busy:
            os._exit(0)  # The compiler cannot be stopped, and would crash in an ordinary exit.
        raise
