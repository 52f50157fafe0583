"""`curling replay`: a game record as a GIF."""

from pathlib import Path
from typing import Annotated

import typer
from PIL import Image, ImageColor

from curling_env.evaluation.outputs import check_file, check_replaceable
from curling_env.game.records import GameRecord
from curling_env.rendering import style
from curling_env.rendering.gif import DEFAULT_SPEED, write_replay
from curling_env.support.errors import printable

app = typer.Typer(add_completion=False)


def _is_replay(file: Path) -> bool:
    """Whether a file is a GIF that opens in the very colours of our ice and scoreboard."""
    with Image.open(file, formats=["GIF"]) as gif:
        counted = gif.convert("RGB").getcolors() or []
    ours = {ImageColor.getrgb(colour) for colour in (style.ICE, style.CARD)}
    return ours <= {colour for _, colour in counted}


@app.command()
def replay(
    record: Annotated[
        Path,
        typer.Argument(help="A game's JSON, as from `evaluate --record`, or a server's .dcl2 log."),
    ],
    out: Annotated[
        Path | None, typer.Option(help="The GIF to write. By default it goes beside the record.")
    ] = None,
    speed: Annotated[float, typer.Option(help="1 is the speed of play.")] = DEFAULT_SPEED,
    scale: Annotated[float, typer.Option(help="1 is 576 by 624 pixels.")] = 1.0,
) -> None:
    """Turn a game record into a GIF."""
    game = GameRecord.load(record)
    out = out or record.with_suffix(".gif")
    check_file(out, ".gif")
    check_replaceable(out, "a replay", _is_replay)
    write_replay(game, out, scale, speed, progress=True)
    print(printable(f"Wrote {out}"))
