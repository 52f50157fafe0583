"""`curling compile`: fill the kernels' cache, so that no later run waits for the compiler."""

import time
from typing import Annotated

import typer

from curling_env.envs.warm_up import fill_cache
from curling_env.game.games import GAMES, game_named

app = typer.Typer(add_completion=False)


@app.command("compile")
def compile_kernels(
    game: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only table, or only ice.", show_default="both"),
    ] = None,
) -> None:
    """Compile all the code now, on every core, as for a container's image or a cluster.

    It is kept beside the package, or in NUMBA_CACHE_DIR, for processors of this kind.
    """
    began = time.monotonic()
    fill_cache(GAMES if game is None else [game_named(game).name])
    typer.echo(f"The compiled code is in the cache, after {time.monotonic() - began:.0f} s.")
