"""Calling a policy in the way that it takes: batched or not, with masks, with a memory."""

import contextlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import gymnasium as gym
import numpy as np

from curling_env.agents.policies.batching import rows_of, stack, tuple_like
from curling_env.agents.policies.episode import Question
from curling_env.agents.policies.libraries import is_a
from curling_env.game.actions import refuse_shots
from curling_env.support.errors import InputError, show


def takes_masks(function: Callable[..., Any]) -> bool:
    """Whether a function has a parameter called `action_masks`, as MaskablePPO's `predict` has."""
    with contextlib.suppress(TypeError, ValueError):
        return "action_masks" in inspect.signature(function).parameters
    return False


class Asker:
    """A policy, and how it is called.

    Attributes:
        batched: `act` takes k observations at once.
        memory: what it remembers as a game begins, or None if it has no memory.
        takes_masks: it is given `action_masks`. It may decline by an attribute of this name.
    """

    def __init__(self, act: Callable[..., Any], batched: bool, memory: Any = None) -> None:
        self.act = act
        self.batched = batched
        self.memory = memory
        self.takes_masks = getattr(act, "takes_masks", None) is not False and takes_masks(act)

    def actions(self, observations: Any, masks: np.ndarray | None) -> np.ndarray:
        """The actions of a policy without a memory, for a batch of observations."""
        if self.batched:
            return _as_array(self._call(observations, masks, None)[0])
        rows = rows_of(observations)
        pairs = zip(rows, [None] * len(rows) if masks is None else masks, strict=True)
        return stacked_actions(self._call(row, mask, None)[0] for row, mask in pairs)

    def answers(self, questions: list[Question], space: gym.Space) -> list[tuple[Any, Any]]:
        """For each question, an action in a space and the memory that follows it."""
        as_tensors = is_a(questions[0].observation, "torch:Tensor")
        if not self.batched:
            answers = [self._call(*question) for question in questions]
            return [(_read(action, space, as_tensors), memory) for action, memory in answers]
        columns = zip(*questions, strict=True)
        actions, memories = self._call(*(None if c[0] is None else stack(c) for c in columns))
        actions = _each("action", _read(actions, space, as_tensors), len(questions))
        if self.memory is None:
            return [(action, None) for action in actions]
        rows = _each("memory", memories, len(questions))
        copies = rows_of(stack(rows))  # The policy may reuse its array.
        return list(zip(actions, copies, strict=True))

    def _call(self, observation: Any, masks: np.ndarray | None, memory: Any) -> tuple[Any, Any]:
        options = {} if masks is None else {"action_masks": masks}
        if self.memory is None:
            return self.act(observation, **options), None
        answer = self.act(observation, memory, **options)
        if not (isinstance(answer, tuple) and len(answer) == 2):
            raise InputError(
                f"A policy with a memory must return (action, memory), not {show(answer)}."
            )
        action, memory = answer
        return action, _detached(memory)


def stacked_actions(actions: Iterable[Any]) -> np.ndarray:
    """One action for each game, as one array. Each is copied before the next is asked for."""
    arrays = [_as_array(action) for action in actions]
    if len({array.shape for array in arrays}) > 1:
        raise InputError("The policy returned actions of different shapes.")
    return np.array(arrays)


def _each(what: str, batch: Any, count: int) -> list[Any]:
    with contextlib.suppress(TypeError, ValueError):
        if len(rows := rows_of(batch)) == count:
            return rows
    raise InputError(f"A batched policy must return one {what} for each of its {count} games.")


def _detached(memory: Any) -> Any:
    """A memory that holds on to no gradients."""
    if isinstance(memory, tuple):
        return tuple_like(memory, map(_detached, memory))
    if type(memory) is dict:
        return {key: _detached(part) for key, part in memory.items()}
    return memory.detach() if is_a(memory, "torch:Tensor") else memory


def _read(action: Any, space: gym.Space, as_tensors: bool) -> Any:
    """An action, or a batch of them, as an environment with some action space takes it."""
    if isinstance(space, gym.spaces.Dict) and isinstance(action, Mapping):
        return {key: _read(action[key], part, as_tensors) for key, part in space.items()}
    if isinstance(space, gym.spaces.Tuple) and isinstance(action, tuple | list):
        return tuple(_read(*pair, as_tensors) for pair in zip(action, space, strict=True))
    if as_tensors and is_a(action, "torch:Tensor"):
        return action.detach()
    return _as_array(action)[()]


def _as_array(action: Any) -> np.ndarray:
    refuse_shots(action)
    if hasattr(action, "detach"):  # A torch tensor, perhaps with a gradient or on a GPU.
        action = action.detach().cpu()
    try:
        array = np.array(None if isinstance(action, Mapping) else np.asarray(action))
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiu":
        hint = "; with model.predict, take [0] of its result" if isinstance(action, tuple) else ""
        raise InputError(f"The policy must return an action, not {show(action)}{hint}.")
    return array
