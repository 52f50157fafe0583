"""The agent that a function from observations to actions becomes."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from curling_env.agents.policies.asker import Asker
from curling_env.agents.policies.chain import Chain, bare_chain
from curling_env.agents.policies.live import choosing
from curling_env.agents.policies.pickling import PicklesAlone
from curling_env.agents.policies.snapshot import Snapshot
from curling_env.agents.policies.stepped import SteppedSide
from curling_env.agents.policies.views import View
from curling_env.agents.sides import OneGame, Side, ask_once
from curling_env.agents.trained import TrainedAgent
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.migrations.policies import POLICY_FORMAT, current_policy

_REBUILT = ("asker", "chain")


class PolicyAgent(PicklesAlone, TrainedAgent):
    """Shows a policy what its environment would, and throws what the environment would.

    If neither the policy nor a wrapper has a memory, many games pass through the wrappers in one
    call. Otherwise each game steps a copy of them.

    Attributes:
        chain: its wrappers, or None if it came with no environment.
    """

    name = "PolicyAgent"

    def __init__(
        self,
        act: Callable[..., Any],
        batched: bool,
        env: Any = None,
        memory: Any = None,
        source: str = "The policy",
    ) -> None:
        self.asker = Asker(act, batched, memory)
        self.chain = None if env is None else Chain(env)
        super().__init__(source, None if self.chain is None else self.chain.rules)

    def __getstate__(self) -> dict[str, Any]:
        """What is stored in a file or sent to a worker. Its environment becomes a seat."""
        return {
            "format": POLICY_FORMAT,
            "act": self.asker.act,
            "batched": self.asker.batched,
            "memory": self.asker.memory,
            "env": None if self.chain is None else self.chain.env,
            "attributes": {key: value for key, value in vars(self).items() if key not in _REBUILT},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = current_policy(state)
        PolicyAgent.__init__(self, state["act"], state["batched"], state["env"], state["memory"])
        vars(self).update(state["attributes"])

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = copy.copy(self)
        other.asker = copy.deepcopy(self.asker, memo)
        if self.chain is not None:
            env, _ = Snapshot(self.chain.env).copy()
            other.chain = Chain(env)
        return other

    @property
    def remembers(self) -> bool:
        """Whether its choice may depend on a game's earlier throws."""
        return self.asker.memory is not None or not (self.chain is None or self.chain.is_direct)

    def chain_for(self, rules: Rules) -> Chain:
        """Its wrappers, or if it has no environment a bare one under some rules."""
        return bare_chain(rules) if self.chain is None else self.chain

    def new_side(self) -> Side:
        """How whoever runs games is to ask it.

        A policy that takes one observation and declares no memory may still keep one of its own,
        so it sees each game whole and in order.
        """
        side = SteppedSide(self) if self.remembers else Side(self)
        side.one_game_at_a_time = not self.asker.batched and self.asker.memory is None
        return side

    def new_game(self) -> Any:
        """The player of one game, which is to be told of every throw by its `inform`."""
        return OneGame(self)

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots. Each position is a game that starts there."""
        return ask_once(self, games) if self.remembers else super().choose_batch(games)

    def choose_as_trained(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots, where nothing has a memory."""
        view = View([] if self.chain is None else self.chain.layers, games, games.rules)
        masks = view.masks() if self.asker.takes_masks else None
        with choosing():
            actions = self.asker.actions(view.observations, masks)
        return view.shots(actions)
