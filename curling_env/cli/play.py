"""`curling play`: serve the browser game, or seat an agent in another server's room."""

import asyncio
import contextlib
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from curling_env.cli.options import whole
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, require_extra

app = typer.Typer(add_completion=False)

_SERVING = ("host", "port", "public_url", "coach")
_JOINING = ("name", "games", "record")


@app.command()
def play(
    context: typer.Context,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An agent to offer as an opponent. May be repeated."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets your network in.")
    ] = "127.0.0.1",
    port: Annotated[int, whole("0 picks a free one.")] = 8000,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no browser.")] = False,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The address that players use, as behind a proxy."),
    ] = None,
    coach: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The search player that coaches, in place of master."),
    ] = None,
    join: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Serve nothing, and seat --agent in this link's room."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="With --join, what the room calls the agent.")
    ] = None,
    games: Annotated[int, whole("With --join, how many games to play.")] = 1,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="With --join, save each game here.")
    ] = None,
) -> None:
    """Play in the browser: against the computer or your agents, on one device, or online."""
    require_extra("web", "The browser game")
    for option in context.command.params:
        if context.params[str(option.name)] == option.default:
            continue
        if join is not None and option.name in _SERVING:
            raise InputError(f"{option.opts[0]} is for serving, so it does not go with --join.")
        if join is None and option.name in _JOINING:
            raise InputError(f"{option.opts[0]} goes with --join.")
    if join is None:
        port = check_count("--port", port, 65535, 0)
        _serve(agent or [], coach, host, port, public_url, not no_browser)
    else:
        _join(join, agent or [], name, check_count("--games", games), record)


def _serve(
    agents: list[str],
    coach: str | None,
    host: str,
    port: int,
    public_url: str | None,
    browser: bool,
) -> None:
    from curling_env.web.addresses import check_public_url, listen
    from curling_env.web.server import serve

    def ready(own_url: str, shared_url: str | None) -> None:
        typer.echo(f"Table Curling is at {own_url} (Ctrl+C stops it)")
        if shared_url:
            typer.echo(f"Others can join at {shared_url}")
        if browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(own_url,), daemon=True).start()

    if public_url is not None:
        public_url = check_public_url(public_url)
    with listen(host, port) as listener, contextlib.suppress(KeyboardInterrupt):
        serve(listener, agents, ready, [host], public_url, coach=coach)


def _join(link: str, agents: list[str], name: str | None, games: int, record: Path | None) -> None:
    from curling_env.agents.names.players import Player
    from curling_env.evaluation.outputs import check_folder
    from curling_env.web.rooms.client import RoomClient

    if len(agents) != 1:
        raise InputError("--join seats one agent, so it needs exactly one --agent NAME.")
    player = Player.unloaded(agents[0])
    folder = None if record is None else check_folder(record)
    client = RoomClient(link, name or player.short_name, player.make(), games, typer.echo, folder)
    asyncio.run(client.play())
