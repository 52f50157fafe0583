"""A file of many positions, such as a review writes, for games to go on from."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from curling_env.game.rules import Rules
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Whole
from curling_env.support.files import PathLike, read_json
from curling_env.support.settings import Settings, check_format

POSITIONS_FORMAT = 1
MAX_POSITIONS = 20_000
MAX_POSITIONS_BYTES = 50_000_000


class _StoredPositions(Settings):
    format: Whole = POSITIONS_FORMAT
    rules: Rules | None = None
    positions: list[Any] = Field(max_length=MAX_POSITIONS)


def stored_positions(states: Sequence[GameState], rules: Rules) -> dict[str, Any]:
    """Positions, ready for JSON. Only one with other rules than the file's states its own."""
    positions = []
    for state in states[:MAX_POSITIONS]:
        position = state.to_dict()
        del position["format"]
        if state.rules == rules:
            del position["rules"]
        positions.append(position)
    return {"format": POSITIONS_FORMAT, "rules": rules.to_dict(), "positions": positions}


def load_positions(path: PathLike, rules: Rules | None = None) -> tuple[GameState, ...]:
    """Read a file of positions, a plain list of them, or one. `rules` serve where it has none."""
    data = read_json(path, MAX_POSITIONS_BYTES)
    if isinstance(data, list):
        data = {"positions": data}
    check_format(data, POSITIONS_FORMAT, path)
    if "stones" in data:
        data = {"positions": [data]}
    if "positions" not in data:
        raise InputError(f"{path} is not a file of positions, such as a review's positions.json.")
    stored = _StoredPositions.parse(data, path)
    if not stored.positions:
        raise InputError(f"{path} holds no positions.")
    shared = stored.rules or rules or Rules()
    states = []
    for number, position in enumerate(stored.positions, 1):
        source = f"{path}: position {number}"
        if not isinstance(position, Mapping):
            raise InputError(f"{source} should be a mapping of keys, but is {show(position)}.")
        states.append(GameState.from_dict({"rules": shared, **position}, source))
    return tuple(states)
