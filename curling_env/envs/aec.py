"""Self-play as a PettingZoo AEC environment. Importing this module loads PettingZoo."""

import copy
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from curling_env.envs.changes import RefusesSettings
from curling_env.envs.inputs import refuse_unknown
from curling_env.envs.screen import Scene
from curling_env.envs.single import TableCurlingEnv
from curling_env.game.rules import Rules
from curling_env.game.state import GameState
from curling_env.support.errors import choice

SEATS = ("coral_0", "mint_0")
_OPTIONS = (
    *("hand", "opening", "first", "reward", "rules", "positions", "position_share"),
    *("info", "randomize", "hidden", "render_mode"),
)

Wrap = Callable[[gym.Env], gym.Env]


class TableCurlingAECEnv(RefusesSettings, AECEnv):
    """Coral and Mint throw in turn. Each sees the game from its side, and rewards sum to zero."""

    metadata = {**TableCurlingEnv.metadata, "name": "table_curling_v0", "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        super().__init__()
        refuse_unknown(options.keys() - {"default_rules"}, _OPTIONS)
        self._game = env = TableCurlingEnv(self_play=True, **options)
        self._wrappers: tuple[Wrap, ...] = ()
        self.render_mode = env.render_mode
        self.metadata = {**self.metadata, **env.metadata, "name": f"{env.rules.game}_curling_v0"}
        self.possible_agents = list(SEATS)
        self.agents: list[str] = []
        self.state_space = env.observation_space
        self._play_through(env)

    def _play_through(self, env: Any) -> None:
        self._env = env
        self.observation_spaces = {seat: copy.deepcopy(env.observation_space) for seat in SEATS}
        self.action_spaces = {seat: copy.deepcopy(env.action_space) for seat in SEATS}

    def wrapped_in(self, wrap: Wrap) -> "TableCurlingAECEnv":
        """The same game with one more of our wrappers between it and both seats."""
        wrapped = copy.copy(self)
        wrapped._wrappers = (*self._wrappers, wrap)
        wrapped._play_through(wrap(self._env))
        return wrapped

    def for_one_seat(self) -> gym.Env:
        """What a policy for one seat sees: the wrappers, and no turn of the other seat's."""
        env: gym.Env = self._game.new_seat()
        env.options = env.options._replace(self_play=False)  # type: ignore[attr-defined]
        for wrap in self._wrappers:
            env = wrap(env)
        return env

    def observation_space(self, agent: str) -> spaces.Space:
        """The same as the Gymnasium environment's."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        """The same as the Gymnasium environment's."""
        return self.action_spaces[agent]

    @property
    def rules(self) -> Rules:
        """The rules of every game here, apart from what `randomize` draws."""
        return self._game.rules

    def configure(self, **options: Any) -> None:
        """Change options from the next game, as in the Gymnasium environment."""
        self._game.configure(**options)

    @property
    def game_state(self) -> GameState:
        """The current position. PettingZoo keeps the name `state` for an array."""
        return self._game.state

    def observe(self, agent: str) -> Any:
        """The game from one seat's side."""
        return self._env.observation_for(SEATS.index(choice("seat", agent, SEATS)))

    def state(self) -> np.ndarray:
        """Coral's plain observation, which holds the whole game."""
        return self._game.observation_for(0)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game, or go on from `options["position"]`."""
        _, info = self._env.reset(seed=seed, options=options)
        self.agents = list(SEATS)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(SEATS, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(SEATS, False) for _ in range(2))
        self._skip_agent_selection = None
        self._pass_on(info, 0)

    def step(self, action: Any) -> None:
        """Throw for `agent_selection`. After the finish each seat steps None once."""
        if self.agents and self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        _, _, over, _, info = self._env.step(action)
        seat = self.agent_selection
        self.rewards = dict(zip(SEATS, info["rewards"].tolist(), strict=True))
        self.terminations = dict.fromkeys(SEATS, over)
        self._cumulative_rewards[seat] = 0.0
        self._accumulate_rewards()
        self._pass_on(info, SEATS.index(seat))

    def _pass_on(self, info: dict[str, Any], thrower: int) -> None:
        """Select the next seat, and tell each what happened from its own side."""
        self.agent_selection = SEATS[info.pop("team")]
        del info["rewards"]
        own = info
        other = {key: copy.copy(value) for key, value in info.items()}
        if "delivered_shot" in info:
            del other["intended_shot"]
            other["opponent_shot"] = other.pop("delivered_shot")
        if "end_scored" in info:  # The keys are fixed.
            none = np.zeros_like(own["delivered_shot"])
            own["opponent_shot"] = none
            other |= {"intended_shot": none.copy(), "delivered_shot": none.copy()}
        if "end_points" in info:
            other["end_points"] = -own["end_points"]
        coral, mint = (other, own) if thrower else (own, other)
        if "score" in info:
            mint["score"] = mint["score"][::-1].copy()
            won = other["score"][0] > other["score"][1] and self.terminations[SEATS[0]]
            other["is_success"] = bool(won)
        self.infos = dict(zip(SEATS, (coral, mint), strict=True))
        if self._env.has_wrapper_attr("action_masks"):
            masks = self._env.get_wrapper_attr("action_masks")()
            for seat, told in self.infos.items():
                allowed = masks if seat == self.agent_selection else np.ones_like(masks)
                told["action_mask"] = _for_sampling(allowed, self.action_spaces[seat])

    def scene(self) -> Scene:
        """What there is to draw."""
        return self._game.scene()

    def render(self) -> Any:
        """A frame, a list of frames or text, by the `render_mode`."""
        return self._env.render()

    def close(self) -> None:
        """Close the window, if there is one."""
        self._env.close()


def _for_sampling(masks: np.ndarray, space: spaces.Space) -> Any:
    """Masks as `space.sample` takes them, which is how PettingZoo passes them on."""
    flags = masks.astype(np.int8)
    if isinstance(space, spaces.MultiDiscrete):
        return tuple(np.split(flags, np.cumsum(space.nvec)[:-1]))
    return flags
