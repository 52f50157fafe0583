"""Both seats, as a PettingZoo AEC environment. Importing this module loads PettingZoo."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from curling_env.envs.batch import make_spaces
from curling_env.envs.inputs import read_actions, read_reset_options, refuse_unknown
from curling_env.envs.options import read_position
from curling_env.envs.screen import FPS, RENDER_MODES, Scene, Screen
from curling_env.envs.single import GameOver
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import actions_to_shots, observe_records
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandLike, Shot, check_opening
from curling_env.game.state import GameState, Throw
from curling_env.support.draws import check_seed
from curling_env.support.errors import choice

SEATS = ("coral_0", "mint_0")
_OPTIONS = ("hand", "opening", "first", "reward", "rules", "render_mode")


class TableCurlingAECEnv(AECEnv):
    """Coral and Mint throw in turn. Each sees the game from its side, and rewards sum to zero."""

    metadata = {  # noqa: RUF012
        "name": "table_curling_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        hand: HandLike = "exact",
        opening: str = "empty",
        first: str = "random",
        reward: str = "points",
        rules: Rules | Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        super().__init__()
        refuse_unknown(unknown, _OPTIONS)
        self.rules = Rules.parse({} if rules is None else rules)
        self._hand, self._opening = Hand.parse(hand), check_opening(opening, self.rules)
        self._first = choice("first thrower", first, ("random", "coral", "mint"))
        self._rewards_wins = choice("reward", reward, ("points", "win")) == "win"
        self._screen = Screen(render_mode)
        self.render_mode = self._screen.mode
        self.metadata = {**self.metadata, "render_fps": self._screen.fps}
        self.possible_agents = list(SEATS)
        self.agents: list[str] = []
        self.observation_spaces, self.action_spaces = {}, {}
        for seat in SEATS:
            self.observation_spaces[seat], self.action_spaces[seat] = make_spaces(self.rules)
        self.state_space = make_spaces(self.rules)[0]
        self._seed, self._begun = int(np.random.default_rng().integers(2**63)), 0
        self._games: GameBatch | None = None
        self._throws: list[Throw] = []

    def observation_space(self, agent: str) -> spaces.Box:
        """The same as the Gymnasium environment's."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Box:
        """The same as the Gymnasium environment's."""
        return self.action_spaces[agent]

    @property
    def _game(self) -> GameBatch:
        if self._games is None:
            raise GameOver("No game has started: call reset() first.")
        return self._games

    @property
    def game_state(self) -> GameState:
        """The current position. PettingZoo keeps the name `state` for an array."""
        return self._game.state(0)

    def observe(self, agent: str) -> np.ndarray:
        """The game from one seat's side."""
        seat = SEATS.index(choice("seat", agent, SEATS))
        return observe_records(self.rules, self._game.records, seat)[0]

    def state(self) -> np.ndarray:
        """Coral's observation, which holds the whole game."""
        return self.observe(SEATS[0])

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game, or go on from `options["position"]`."""
        position = read_reset_options(options).get("position")
        start = None if position is None else read_position(position, self.rules)
        if seed is not None:
            self._seed, self._begun = check_seed(seed), 0
        games = GameBatch.new(self.rules, self._seed, [self._begun], 0, self._opening)
        self._begun += 1
        keys, random_opening = games.records["key"], games.records["random_opening"]
        if start is None:
            drawn = engine.set_up_draw(keys, 1) < 0.5  # type: ignore[arg-type]
            games.records["first"] = drawn if self._first == "random" else self._first == "mint"
        else:
            games = GameBatch.of([start], keys)
        # The end of a given position has no opening, so the flag waits for the next.
        self._games, self._random_opening = games, bool(random_opening[0])
        self.agents = list(SEATS)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(SEATS, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(SEATS, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {seat: {} for seat in SEATS}
        self._skip_agent_selection = None
        self._open_and_pass_on()
        self._throws = []
        self._screen.follow(self.scene, new_game=True)

    def step(self, action: Any) -> None:
        """Throw for `agent_selection`. After the finish each seat steps None once."""
        games = self._game
        if not self.agents:
            raise GameOver("The game is over: call reset() before step().")
        seat = self.agent_selection
        if self.terminations[seat]:
            self._was_dead_step(action)
            return
        intended = actions_to_shots(self.rules, read_actions(action, (2,))[None])
        lead, end = int(games.lead[0]), games.records["end"][0]
        self._throws = []
        delivered = self._throw(intended)
        scored, over = games.records["end"][0] != end, bool(games.over[0])
        points, lead = int(games.lead[0]) - lead, int(games.lead[0])
        reward = (over * np.sign(lead)) if self._rewards_wins else points
        self._cumulative_rewards[seat] = 0.0
        for each, sign in zip(SEATS, (1, -1), strict=True):
            self.rewards[each], self.terminations[each] = float(sign * reward), over
            info: dict[str, Any] = {"opponent_shot": delivered.copy()}
            if each == seat:
                info = {"intended_shot": intended[0], "delivered_shot": delivered}
            if scored:
                info["end_points"] = sign * points
            if over:
                info["score"] = games.records["score"][0, ::sign].copy()
                info["is_success"] = sign * lead > 0
            self.infos[each] = info
        self._accumulate_rewards()
        if scored:
            games.records["random_opening"] = self._random_opening
        self._open_and_pass_on()
        self._screen.follow(self.scene)

    def _throw(self, shots: np.ndarray | None) -> np.ndarray:
        before = self.game_state if self.render_mode else None
        delivered = self._game.throw([0], shots, self._hand)[0]
        if before:
            self._throws.append(before.follow(Shot(*delivered)))
        return delivered

    def _open_and_pass_on(self) -> None:
        while self._game.opening_due[0]:
            self._throw(None)
        self.agent_selection = SEATS[self._game.to_throw[0]]

    def scene(self) -> Scene:
        """What there is to draw."""
        return Scene(self.game_state, self._throws, ("Coral", "Mint"))

    def render(self) -> Any:
        """A frame, a list of frames or text, by the `render_mode`."""
        return self._screen.render(self.scene)

    def close(self) -> None:
        """Close the window, if there is one."""
        self._screen.close()
