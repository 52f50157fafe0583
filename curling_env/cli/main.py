"""The `curling` command. Each subcommand's module has an `app`, imported only when it is used."""

import gc
import importlib
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from curling_env.support.errors import InputError, MissingExtraError, printable, suggest
from curling_env.support.files import full_disk
from curling_env.support.version import __version__

COMMANDS = {
    "train": "Train an agent, and keep everything about the run in one folder.",
    "evaluate": "Measure an agent against Easy, Normal and Hard, or mark a class.",
    "review": "Find out why an agent loses, or what the throws of recorded games cost.",
    "compare": "Set runs, groups of seeds and agents side by side, in a table and curves.",
    "tournament": "Play a round robin and rate the entries.",
    "collect": "Play an agent, and keep its games as a data set.",
    "experiment": "Run the guard study, the comparison of learners, or your own question.",
    "guards": "Does my agent guard? Its kinds of throw, and what forbidding guards costs.",
    "replay": "Turn a game record into a GIF.",
    "analyze": "Find the best throws in a position.",
    "connect": "Play a game of ice curling on a DigitalCurling 3 server.",
    "dice": "Dice Curling: exact odds, play, simulation and a printable sheet.",
    "play": "Play in the browser.",
    "compile": "Compile all the code now, so that no later run waits for it.",
}

_COMPILED_PARTS = {
    "physics.checks": "the check of a position",
    "physics.table.trajectory": "the stones' paths",
    "physics.ice.trajectory": "the stones' paths",
    "physics": "the physics",
    "game.batch": "batches of games",
    "game.encoding": "observations and actions",
    "game.actions": "observations and actions",
    "game.shot_kinds": "the kinds of shot",
    "game.cover": "cover",
    "game": "the rules",
    "features.anchors": "the networks' inputs",
    "features.fine_anchors": "the networks' inputs",
    "features.stones": "the networks' inputs",
    "features": "the wrappers",
    "dice": "Dice Curling",
    "agents.computer": "the computer levels",
    "agents.search": "the search",
    "envs": "the environment",
}
"""What to call the kernels of a module or package. The first match counts."""


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return TyperCommand(cmd_name, help=COMMANDS[cmd_name])  # Enough for the list in --help.

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, *rest = args
        if name not in COMMANDS:
            raise InputError(f"Unknown command {name!r}; {suggest(name, COMMANDS)}")
        module = importlib.import_module(f"curling_env.cli.{name}")
        return name, typer.main.get_command(module.app), rest


app = typer.Typer(
    cls=_LazyGroup, add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"curling-env {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, help="Show the version and exit.")


@app.callback()
def _root(version: Annotated[bool, _VERSION] = False) -> None:
    """Train, measure and play Table Curling agents."""


def _say(text: object) -> None:
    """Print one line on standard error."""
    print(printable(" ".join(str(text).split("\n"))), file=sys.stderr)


def _part_of(module: str) -> str:
    """What to call a module's kernels when they compile."""
    name = module.removeprefix("curling_env.")
    for package, part in _COMPILED_PARTS.items():
        if name.startswith(package):
            return part
    return name


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status. A mistake prints one sentence."""
    from curling_env.support import jit  # After `main` has calmed the garbage collector.

    said: set[str] = set()

    def say_compiling(kernel: Callable[..., Any]) -> None:
        if (part := _part_of(kernel.__module__)) not in said:
            said.add(part)
            _say(f"Compiling {part} (later runs load this from the cache).")

    jit.on_compile[:] = [say_compiling]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"Warning: {message}")
            status = app(list(arguments) or ["--help"], "curling", standalone_mode=False)
        sys.stdout.flush()
    except (InputError, MissingExtraError) as error:
        _say(f"Error: {error}")
        return 2
    except (typer.Abort, KeyboardInterrupt):
        return 130
    except Exception as error:
        if cause := full_disk(error):
            _say(f"Error: Cannot write {cause.filename or 'the output'}: {cause.strerror}.")
            return 2
        # Typer does not export the class of its usage errors.
        if not hasattr(error, "format_message"):
            raise
        _say(f"Error: {error.format_message()}")
        return 2
    finally:
        jit.on_compile.clear()
    return status if isinstance(status, int) else 0


def main() -> None:
    """The console script."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # A legacy code page lacks some of our symbols.
    # Importing numba makes many objects and no garbage. Walking them again and again, and once
    # more on the way out, is a good part of a short command's time.
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # `run` has reported it, and Python would do so again as it exits.
        sys.stdout = sys.stderr
    gc.freeze()
    sys.exit(status)
