"""Playing a data set's games in the batched environment, and keeping every step."""

from collections.abc import Sequence

import numpy as np

from curling_env.agents.base import Agent
from curling_env.agents.sides import Side, UnawareSide, choose_by_team, side_of
from curling_env.envs.batch import EnvBatch
from curling_env.envs.options import EnvOptions
from curling_env.evaluation.datasets.dataset import PER_STEP
from curling_env.game.actions import shots_to_actions

Arrays = dict[str, np.ndarray]


def play_games(
    agent: Agent, options: EnvOptions, numbers: np.ndarray, seeds: np.ndarray
) -> tuple[Arrays, Arrays]:
    """A data set's arrays for some numbered games, and the conditions of each.

    A game is the first that an environment plays under its seed. They are played side by side,
    unless the agent or an opponent wants to see each one whole and in order.
    """
    sides = [side_of(agent), side_of(agent)]
    if options.hidden:
        sides = [UnawareSide(side) for side in sides]
    batch = EnvBatch(1, options)
    everyone = [*sides, *(mint for _, mint in batch.opponents.sides)]
    if any(side.one_game_at_a_time for side in everyone):
        groups = [slice(row, row + 1) for row in range(len(numbers))]
    else:
        groups = [slice(None)]
        batch = EnvBatch(len(numbers), options)
    if sides[0].remembers:
        batch.tell_learners(dict(enumerate(sides if options.self_play else sides[:1])))
    try:
        parts = [_play_together(batch, sides, numbers[rows], seeds[rows]) for rows in groups]
    finally:
        batch.close()
    arrays, conditions = zip(*parts, strict=True)
    return joined(arrays), joined(conditions)


def joined(parts: Sequence[Arrays]) -> Arrays:
    """The arrays of each name, end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _play_together(
    batch: EnvBatch, sides: Sequence[Side], numbers: np.ndarray, seeds: np.ndarray
) -> tuple[Arrays, Arrays]:
    """Play one game in each of a batch's environments."""
    observations = batch.reset(seeds.tolist()).observations
    live = batch.games
    conditions = {}
    if live.drawn is not None:
        conditions = batch.options.randomize.values(live.drawn.copy())
    if not batch.options.self_play:
        names = [batch.opponents.names[number] for number in batch.envs["opponent"]]
        conditions["opponent"] = np.array(names)
    finals = np.empty_like(observations)
    going = np.arange(len(numbers))
    steps = []
    while len(going):  # A finished row plays on unheeded, with actions of zero.
        games = live.copy() if len(going) == len(numbers) else live.take(going)
        before = observations[going]
        actions = np.zeros(batch.action_shape, np.float32)
        actions[going] = shots_to_actions(batch.rules.physics, choose_by_team(sides, going, games))
        reports, observations, *_ = batch.step(actions)
        rewards = reports["reward"][going]
        done = reports["finished"][going]
        steps.append((before, actions[going], rewards, done, numbers[going], games.to_throw))
        if done.any():
            finals[going[done]] = observations[going[done]]
            going = going[~done]
    columns = dict(zip(PER_STEP, map(np.concatenate, zip(*steps, strict=True)), strict=True))
    by_game = np.argsort(columns["games"], kind="stable")
    arrays = {name: column[by_game] for name, column in columns.items()}
    return arrays | {"final_observations": finals, "seeds": seeds}, conditions
