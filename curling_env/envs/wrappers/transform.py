"""What a wrapper does, to k environments at once and whatever their form."""

import copy
import json
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces

from curling_env.agents.policies.batching import rows_of, stack
from curling_env.agents.policies.live import note_reset
from curling_env.envs.batch import make_spaces
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError

Rows = np.ndarray | slice
ALL = slice(None)


class Transform:
    """Changes nothing. A subclass overrides the parts that it changes, and sets its spaces.

    Arrays have a row for each environment, and those passed in are never changed. One that
    restricts the actions also has `action_masks()`, which holds for what it last showed.

    Attributes:
        needs_teams: in self-play it is to be told the teams, and asked for `both_rewards`.
        changes_play: a policy that was trained under it needs it to play.
        in_play: it is a copy that serves a policy which is being scored.
        made_by, settings: the class of wrapper that made it, and that one's arguments.
        inner_spaces: the observation space and the action space that it was given.
    """

    needs_teams: ClassVar[bool] = False
    changes_play = True
    in_play = False
    made_by: type
    settings: dict[str, Any]

    def __init__(self, rules: Rules, observation_space: spaces.Space, action_space: spaces.Space):
        self.rules = rules
        self.inner_spaces = (observation_space, action_space)
        self.observation_space, self.action_space = observation_space, action_space

    def as_stamped(self) -> dict[str, Any]:
        """Its wrapper's public name and its settings, as plain data."""
        settings = json.loads(json.dumps(self.settings, default=lambda number: number.tolist()))
        return {"name": self.made_by.__name__, "settings": settings}

    def allocate(self, count: int) -> None:
        """Make room for whatever is kept about each of `count` environments."""

    def seed(self, seed: Any, rows: Rows) -> None:
        """Take the seed that `reset` was given for some rows."""
        note_reset(self)

    def begin(self, rows: Rows) -> None:
        """Note that some rows have started new games."""

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> Any:
        """What the learner sees of some rows' observations."""
        return observations

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> Any:
        """What the learner's actions are to the environment. `shape` is () for a lone action."""
        return actions

    def reward(
        self, rewards: np.ndarray, reached: np.ndarray, terminated: np.ndarray
    ) -> np.ndarray:
        """The rewards of a step, given the observations that it reached in the same games."""
        return rewards

    def note_teams(self, teams: Any, rows: Rows = ALL) -> None:
        """Note from whose side some rows' latest observations are."""

    def both_rewards(self, rewards: np.ndarray) -> np.ndarray:
        """(k, 2) Coral's and Mint's, from the rewards of the teams that threw."""
        raise NotImplementedError

    def for_play(self, count: int) -> Self:
        """A copy that has seen nothing yet, for `count` games in which a policy is scored."""
        other = copy.copy(self)
        other.in_play = True
        other.allocate(count)
        return other

    def require_own_observations(self, name: str) -> None:
        """Refuse an environment whose observations another wrapper has already changed."""
        if self.observation_space != make_spaces(self.rules)[0]:
            raise InputError(f"{name} must go inside any wrapper that changes the observation.")

    def require_own_actions(self, name: str) -> None:
        """Refuse an environment whose actions another wrapper has already changed."""
        if self.action_space != make_spaces(self.rules)[1]:
            raise InputError(f"{name} must go inside any wrapper that changes the action.")

    def after_same_step(
        self,
        observations: Any,
        rewards: np.ndarray,
        terminated: np.ndarray,
        rows: np.ndarray,
        finals: list[Any],
    ) -> tuple[Any, np.ndarray, list[Any]]:
        """The observations, rewards and final observations of a step in which `rows` restarted."""
        if not len(rows):
            rewards = self.reward(rewards, observations, terminated)
            return self.show(observations), rewards, []
        last = stack(finals)
        reached = observations
        if isinstance(observations, np.ndarray):
            reached = observations.copy()
            reached[rows] = last
        rewards = self.reward(rewards, reached, terminated)
        finals = rows_of(self.show(last, rows))
        self.begin(rows)
        return self.show(observations), rewards, finals
