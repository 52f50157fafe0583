"""The ordinary loop of `reset`, the policy and `step`, on one game's copy of the wrappers.

It runs in a greenlet, and sleeps whenever it needs the policy's action or the game's next turn.
"""

import copy
from typing import Any, NamedTuple, NoReturn

import gymnasium as gym
import numpy as np
from greenlet import getcurrent, greenlet

from curling_env.agents.policies.batching import first_row, repeated, stack
from curling_env.agents.policies.layers import is_vector, layers_of
from curling_env.agents.policies.snapshot import Snapshot
from curling_env.agents.policies.turns import Turn
from curling_env.support.errors import InputError, printable


class Question(NamedTuple):
    """What the loop asks the policy. The answer is an action, and the memory that follows it."""

    observation: Any
    masks: np.ndarray | None
    memory: Any


class Episode:
    """One game under a policy's wrappers.

    A greenlet cannot be copied or pass to another thread. So this keeps all that it was sent, and
    a new one is brought to the same point by being sent it again.
    """

    def __init__(self, key: int, memory: Any, with_masks: bool) -> None:
        self._arguments = key, memory, with_masks
        self._sent: list[Any] = []
        self._loop: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {"_arguments": self._arguments, "_sent": self._sent, "_loop": None}

    def is_running_here(self) -> bool:
        """Whether its loop has begun, and in this thread."""
        if self._loop is None or self._loop.dead:
            return False
        try:
            self._loop.parent = getcurrent()
        except ValueError:
            return False
        return True

    def begin(self, snapshot: Snapshot) -> None:
        """Start the loop on a new copy, and send it whatever an earlier one was sent."""
        key, memory, with_masks = self._arguments
        env, self._streams = snapshot.copy(key)
        self._shared = snapshot.generators
        self._loop = greenlet(_loop)
        self._loop.switch(env, self._streams.seed, memory, with_masks)
        for message in self._sent:
            self._switch(message)

    def send(self, message: Turn | tuple[Any, Any]) -> Any:
        """Give it a turn or an answer. It runs to its next `Question`, or to the seat's action."""
        reply = self._switch(message)
        self._sent.append(message)
        return reply

    def __len__(self) -> int:
        return len(self._sent)

    def rewind(self, length: int) -> None:
        """Forget all but the first messages, so that a turn which failed can be taken again."""
        del self._sent[length:]
        self._loop = None

    def _switch(self, message: Any) -> Any:
        self._streams.take_over(self._shared)
        try:
            return self._loop.switch(message)
        except InputError:
            raise
        except Exception as error:
            cause = printable(f"{type(error).__name__}: {error}")[:200].rstrip(".")
            raise InputError(f"The policy's wrappers fail in play ({cause}).") from error


def hand_over(value: Any) -> Any:
    """From inside a loop, pass a value out and sleep until the reply comes."""
    return getcurrent().parent.switch(value)


def _loop(env: Any, seed: int, first_memory: Any, with_masks: bool) -> NoReturn:
    layers = layers_of(env)
    layers[-1].sit(hand_over(None), hand_over)
    form = _form_of(env)
    observation = form.reset(seed)
    memory = copy.deepcopy(first_memory)
    while True:
        masks = _masks(layers) if with_masks else None
        action, memory = hand_over(Question(observation, masks, memory))
        observation, restarted = form.step(copy.copy(action))
        if restarted:
            memory = copy.deepcopy(first_memory)


def _masks(layers: list[Any]) -> np.ndarray | None:
    """The masks of the outermost wrapper that has any, or of those that the seat stands for."""
    for layer in layers:
        if hasattr(type(layer), "action_masks") or "action_masks" in vars(layer):
            masks = np.asarray(layer.action_masks())
            return masks[0] if is_vector(layer) else masks
    turn = layers[-1].turn
    return None if turn.positions.masks is None else turn.positions.masks[turn.row]


class _Single:
    """Steps one environment. Its subclasses step the first row of a batch in the same terms."""

    def __init__(self, env: Any) -> None:
        self.env = env

    def reset(self, seed: int | None = None) -> Any:
        return self.env.reset(seed=seed)[0]

    def step(self, action: Any) -> tuple[Any, bool]:
        """The next observation, and whether it is a new episode's first.

        An episode may end before the game, as under `TimeLimit`. The next then starts there.
        """
        observation, _, terminated, truncated, _ = self.env.step(action)
        return (self.reset(), True) if terminated or truncated else (observation, False)

    def _in_every_row(self, action: Any) -> Any:
        actions = stack([action])
        return actions if self.env.num_envs == 1 else repeated(actions, self.env.num_envs)


class _Vector(_Single):
    def reset(self, seed: int | None = None) -> Any:
        return first_row(super().reset(seed))

    def step(self, action: Any) -> tuple[Any, bool]:
        actions = self._in_every_row(action)
        observations, _, terminated, truncated, _ = self.env.step(actions)
        if not (terminated[0] or truncated[0]):
            return first_row(observations), False
        if self.env.unwrapped.awaits_step:
            return first_row(self.env.step(actions)[0]), True
        if self.env.unwrapped.has_restarted:
            return first_row(observations), True
        return self.reset(), True


class _VecEnv(_Single):
    def reset(self, seed: int | None = None) -> Any:
        self.env.seed(seed)
        return first_row(self.env.reset())

    def step(self, action: Any) -> tuple[Any, bool]:
        observations, _, done, _ = self.env.step(self._in_every_row(action))
        return first_row(observations), bool(done[0])


def _form_of(env: Any) -> _Single:
    if isinstance(env, gym.vector.VectorEnv):
        return _Vector(env)
    return _VecEnv(env) if is_vector(env) else _Single(env)
