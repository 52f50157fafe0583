"""Playing an `.onnx` file, which comes from any framework and holds none of its author's code."""

import functools
import tempfile
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.registered import (
    ModelAgent,
    check_settings,
    forms_of,
    is_aimed,
    our_ids,
    read_id,
)
from curling_env.game.encoding import observation_size
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError, printable, require_extra

MASKS = "action_masks"
MAX_NUMBERS = 1_000_000
"""The most numbers in one game's row of any input."""
_TYPES = {
    "tensor(float)": np.float32,
    "tensor(double)": np.float64,
    "tensor(float16)": np.float16,
    "tensor(bool)": np.bool_,
    "tensor(int64)": np.int64,
}


class OnnxPolicy:
    """A network's actions for k observations.

    Its first input is the observation, and its first output the action. An input called
    `action_masks` gets the masks. Any other is a part of its memory, which begins as zeros and is
    then taken from the last outputs, in the same order.

    Attributes:
        size, mask_size: the numbers in one observation, and in its masks if it takes any.
        action_space: by which scores, one for each choice, are turned into the best choice.
        memory: one game's as it begins, or None.
    """

    action_space: gym.Space | None = None

    def __init__(self, model: bytes, weights: dict[str, bytes], source: str) -> None:
        self._made_from = model, weights, source
        self.source = source
        self._session = _session(model, weights, source)
        inputs = self._session.get_inputs()
        if not inputs or any(each.type not in _TYPES for each in inputs):
            raise InputError(f"{source} must take an observation, and nothing but arrays.")
        self._seen = inputs[0]
        self._masks = next((each for each in inputs[1:] if each.name == MASKS), None)
        self._parts = [each for each in inputs[1:] if each.name != MASKS]
        shape = self._seen.shape
        if len(shape) not in (1, 2) or not isinstance(shape[-1], int):
            raise InputError(f"{source} must take observations as (games, size), not as {shape}.")
        self.size = shape[-1]
        self.takes_masks = self._masks is not None
        self.mask_size: Any = 0 if self._masks is None else [None, *self._masks.shape][-1]
        if not isinstance(self.mask_size, int) or max(self.size, self.mask_size) > MAX_NUMBERS:
            raise InputError(
                f"Each input of {source} must have a fixed size, up to {MAX_NUMBERS:,}."
            )
        self.memory = tuple(map(self._blank, self._parts)) or None
        if len(self._session.get_outputs()) <= len(self._parts):
            raise InputError(f"{source} must give an action, and then each part of its memory.")

    def __reduce__(self) -> Any:
        return OnnxPolicy, self._made_from, {"action_space": self.action_space}

    @property
    def metadata(self) -> dict[str, str]:
        """What its author noted in the file."""
        return self._session.get_modelmeta().custom_metadata_map

    @functools.cached_property
    def output_size(self) -> int:
        """The numbers that it gives for one observation."""
        memory = [part[None] for part in self.memory or ()]
        masks = None if self._masks is None else np.ones((1, self.mask_size))
        return self._run(np.zeros((1, self.size)), memory, masks)[0].size

    def _blank(self, part: Any) -> np.ndarray:
        shape = part.shape[len(self._seen.shape) - 1 :]
        if (
            not all(isinstance(side, int) for side in shape)
            or np.prod(shape, dtype=float) > MAX_NUMBERS
        ):
            raise InputError(
                f"The input {printable(part.name)} of {self.source} is taken for a memory, with "
                f"a row of up to {MAX_NUMBERS:,} numbers a game, but its shape is {part.shape}."
            )
        return np.zeros(shape, _TYPES[part.type])

    def __call__(
        self, observations: np.ndarray, memory: Any = None, action_masks: np.ndarray | None = None
    ) -> Any:
        """The actions. Given the k games' memories, it returns the next ones too."""
        actions, *memory_after = self._run(observations, memory or (), action_masks)
        actions = _chosen(actions.reshape(len(observations), -1), self.action_space)
        return actions if memory is None else (actions, tuple(memory_after))

    def _run(self, observations: np.ndarray, memory: Any, masks: Any) -> list[np.ndarray]:
        """The first output and those of the memory, each with a row for each game."""
        given = [(self._seen, observations), *zip(self._parts, memory, strict=True)]
        if self._masks is not None and masks is None:
            raise InputError(f"{self.source} takes {MASKS}, which its environment does not have.")
        if self._masks is not None:
            given.append((self._masks, masks))
        feed: dict[str, np.ndarray] = {
            each.name: array.astype(_TYPES[each.type]) for each, array in given
        }
        if len(self._seen.shape) == 2 and self._seen.shape[0] != 1:
            return self._outputs(feed)
        has_rows = len(self._seen.shape) == 2  # It was exported for one game at a time.
        rows = [slice(row, row + 1) if has_rows else row for row in range(len(observations))]
        each = [self._outputs({name: array[row] for name, array in feed.items()}) for row in rows]
        join = np.concatenate if has_rows else np.stack
        return [join(outputs) for outputs in zip(*each, strict=True)]

    def _outputs(self, feed: dict[str, np.ndarray]) -> list[np.ndarray]:
        try:
            outputs = self._session.run(None, feed)
        except Exception as error:  # onnxruntime's errors have no common class.
            raise InputError(f"{self.source} fails when it is run ({_cause(error)}).") from None
        memory = outputs[len(outputs) - len(self._parts) :]
        return [np.atleast_1d(outputs[0]), *memory]


class OnnxAgent(ModelAgent):
    """Without an id, it plays the plain observation and action under any rules of their sizes."""

    def check_rules(self, rules: Rules) -> None:
        """Refuse rules that it does not fit."""
        super().check_rules(rules)
        if self.rules is not None:
            return
        policy: Any = self.asker.act
        if policy.size != (seen := observation_size(rules)):
            raise InputError(
                f"{self.source} takes {policy.size} numbers, and under these rules an observation "
                f"has {seen}."
            )
        if policy.output_size != (thrown := rules.physics.shot_space.size):
            raise InputError(
                f"{self.source} gives {policy.output_size} numbers, but an action has {thrown}."
            )


def load_onnx_model(file: AgentFile, hand: Hand, settings: dict[str, Any]) -> PolicyAgent:
    """The player in an `.onnx` file, on the id that `env` names or else that its sizes fit."""
    check_settings(file.path, settings, ("env",))
    weights = {name: data for _, name, data in file.neighbours}
    policy = OnnxPolicy(file.data, weights, file.path)
    named = settings.get("env", policy.metadata.get("env"))
    ids = [each for each in our_ids() if is_aimed(each)] if named is None else [read_id(named)]
    forms = [env for each in ids for env in forms_of(each)]
    sized = [env for env in forms if env.observation_space.shape == (policy.size,)]
    env = next((each for each in sized if _fits(policy, each)), None)
    if env is None and (named is not None or sized):
        name = ids[0] if named is not None else sized[0].spec.id  # type: ignore[union-attr]
        raise InputError(
            f"{file.path} does not fit {name}: it must take observations of shape "
            f"{(sized or forms)[0].observation_space.shape}, and give actions in "
            f"{(sized or forms)[0].action_space}."
        )
    policy.action_space = None if env is None else env.action_space
    return OnnxAgent(policy, True, env, policy.memory, file.path)


def _fits(policy: OnnxPolicy, env: gym.Env) -> bool:
    """Whether a network's output is an environment's action, or a score for each choice."""
    space = env.action_space
    choices = sum(_choices(space))
    sizes = (int(np.prod(space.shape or ())), choices)
    return policy.mask_size in (0, choices) and policy.output_size in sizes


def _choices(space: gym.Space | None) -> list[int]:
    """The number of choices in each part of a discrete action."""
    if isinstance(space, gym.spaces.MultiDiscrete):
        return space.nvec.tolist()
    return [int(space.n)] if isinstance(space, gym.spaces.Discrete) else []


def _chosen(outputs: np.ndarray, space: gym.Space | None) -> np.ndarray:
    """The actions of (k, n) outputs, which for a discrete action may be logits or values."""
    if not (choices := _choices(space)):
        return outputs
    if outputs.shape[1] == sum(choices):
        parts = np.split(outputs, np.cumsum(choices)[:-1], axis=1)
        outputs = np.stack([part.argmax(axis=1) for part in parts], axis=1)
    return outputs[:, 0] if isinstance(space, gym.spaces.Discrete) else outputs


def _session(model: bytes, weights: dict[str, bytes], source: str) -> Any:
    """A session on one thread. It can read no file but the `weights` from beside the model."""
    require_extra("onnx", "Playing an .onnx file")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "model.onnx")
        path.write_bytes(model)
        for name, data in weights.items():
            path.with_name(name).write_bytes(data)
        try:
            return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:
            if "external" in str(error).lower() or ".data" in str(error):
                raise InputError(
                    f"{source} keeps its weights in another file; leave both as they were named, "
                    "or export it with external_data=False."
                ) from None
            cause = _cause(error).replace(str(path), "it")
            raise InputError(f"{source} is damaged, or is not an ONNX model ({cause}).") from None


def _cause(error: Exception) -> str:
    return printable(" ".join(str(error).split(" : ")[-1].split()))[:300].rstrip(".")
