"""Self-play as a PettingZoo AEC environment. Importing this module loads PettingZoo."""

import copy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from curling_env.envs.inputs import refuse_unknown
from curling_env.envs.screen import Scene
from curling_env.envs.single import TableCurlingEnv
from curling_env.game.state import GameState
from curling_env.support.errors import choice

SEATS = ("coral_0", "mint_0")
_OPTIONS = ("hand", "opening", "first", "reward", "rules", "render_mode")


class TableCurlingAECEnv(AECEnv):
    """Coral and Mint throw in turn. Each sees the game from its side, and rewards sum to zero."""

    metadata = {**TableCurlingEnv.metadata, "name": "table_curling_v0", "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        super().__init__()
        refuse_unknown(options, _OPTIONS)
        self._env = env = TableCurlingEnv(self_play=True, **options)
        self.rules, self.render_mode = env.rules, env.render_mode
        self.metadata = {**self.metadata, **env.metadata}
        self.possible_agents = list(SEATS)
        self.agents: list[str] = []
        self.observation_spaces = {seat: copy.deepcopy(env.observation_space) for seat in SEATS}
        self.action_spaces = {seat: copy.deepcopy(env.action_space) for seat in SEATS}
        self.state_space = env.observation_space

    def observation_space(self, agent: str) -> spaces.Space:
        """The same as the Gymnasium environment's."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        """The same as the Gymnasium environment's."""
        return self.action_spaces[agent]

    @property
    def game_state(self) -> GameState:
        """The current position. PettingZoo keeps the name `state` for an array."""
        return self._env.state

    def observe(self, agent: str) -> np.ndarray:
        """The game from one seat's side."""
        return self._env.observation_for(SEATS.index(choice("seat", agent, SEATS)))

    def state(self) -> np.ndarray:
        """Coral's observation, which holds the whole game."""
        return self.observe(SEATS[0])

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game, or go on from `options["position"]`."""
        self._env.reset(seed=seed, options=options)
        self.agents = list(SEATS)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(SEATS, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(SEATS, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {seat: {} for seat in SEATS}
        self._skip_agent_selection = None
        self.agent_selection = SEATS[self.game_state.to_throw.number]

    def step(self, action: Any) -> None:
        """Throw for `agent_selection`. After the finish each seat steps None once."""
        if self.agents and self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        _, reward, over, _, info = self._env.step(action)
        seat = self.agent_selection
        other = SEATS[1 - SEATS.index(seat)]
        self.infos[seat], self.infos[other] = info, {"opponent_shot": info["delivered_shot"].copy()}
        if "end_points" in info:
            self.infos[other]["end_points"] = -info["end_points"]
        if over:
            scores = info["score"], info["score"][::-1].copy()
            for each, score in zip(SEATS, scores, strict=True):
                self.infos[each] |= {"score": score, "is_success": bool(score[0] > score[1])}
        self.rewards[seat], self.rewards[other] = reward, 0.0 - reward
        self.terminations = dict.fromkeys(SEATS, over)
        self._cumulative_rewards[seat] = 0.0
        self._accumulate_rewards()
        self.agent_selection = SEATS[self.game_state.to_throw.number]

    def scene(self) -> Scene:
        """What there is to draw."""
        return self._env.scene()

    def render(self) -> Any:
        """A frame, a list of frames or text, by the `render_mode`."""
        return self._env.render()

    def close(self) -> None:
        """Close the window, if there is one."""
        self._env.close()
