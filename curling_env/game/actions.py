"""Actions: a shot's numbers as a learner gives them, each from -1 to 1."""

import numpy as np
from numpy.typing import ArrayLike

from curling_env.game.description import within_one
from curling_env.game.games import DEFAULT_GAME, GAMES, action_to_shot, shot_to_action
from curling_env.game.rules import Rules, pack_rules
from curling_env.game.shots import AnyShot
from curling_env.physics.games import put_shot, shot_in
from curling_env.physics.interface import as_rows, read_shot
from curling_env.physics.solvers import AnyPhysics, read_physics
from curling_env.support.errors import InputError, show
from curling_env.support.jit import kernel

_DEFAULT_PHYSICS = {game.shot: game.physics for game in GAMES.values()}


def refuse_shots(actions: object) -> None:
    """Refuse a shot, or a list with one, given as actions: numpy would read it as numbers."""
    for action in actions if isinstance(actions, list | tuple) else [actions]:
        if isinstance(action, AnyShot):
            raise InputError(f"{show(action)} is a shot, not an action: pass it to action_for.")


@kernel
def _decode_all(rules: np.ndarray, actions: np.ndarray, shots: np.ndarray) -> None:
    sheet = rules[0].sheet
    for row in range(len(actions)):
        for i in range(actions.shape[1]):
            shots[row, i] = np.float32(within_one(actions[row, i]))
        put_shot(shots, row, action_to_shot(sheet, shot_in(sheet, shots[row])))


def actions_to_shots(rules: Rules, actions: ArrayLike) -> np.ndarray:
    """The (k, size) shots of (k, size) actions, which are read as float32."""
    refuse_shots(actions)
    rows = as_rows(actions, rules.physics.shot_space.size, "actions")
    if not np.isfinite(rows).all():
        bad = rows[~np.isfinite(rows).all(axis=1)][0]
        raise InputError(f"An action must be finite, but one is {bad.tolist()}.")
    shots = np.empty_like(rows)
    _decode_all(pack_rules(rules), rows, shots)
    return shots


def shots_to_actions(physics: AnyPhysics, shots: np.ndarray) -> np.ndarray:
    """The actions nearest to (k, size) shots."""
    space = physics.shot_space
    low, high = np.array(space.low), np.array(space.high)
    actions = (2 * shots - (low + high)) / (high - low)
    return np.minimum(np.maximum(actions, -1.0), 1.0)  # For one game, np.clip is far slower.


def action_for(shot: AnyShot, physics: AnyPhysics | None = None) -> np.ndarray:
    """The environment's action for a shot: a new float32 array of two numbers, or three on ice."""
    if physics is None:
        physics = _DEFAULT_PHYSICS.get(type(shot), DEFAULT_GAME.physics)()
    sheet = read_physics(physics)
    numbers = read_shot(sheet, shot)
    sheet.check_shot(numbers)
    return np.array(shot_to_action(sheet, numbers), np.float32)
