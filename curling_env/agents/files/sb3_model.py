"""Playing a Stable-Baselines3 model whose environment is not at hand, such as a `.zip`.

Loading one runs pickle, and so its author's code.
"""

import io
import json
import pickle
import warnings
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.agents.files.agent_files import MAX_AGENT_BYTES, AgentFile
from curling_env.agents.files.python_file import package_of
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import RECIPE, ModelPolicy
from curling_env.agents.policies.stamps import STAMP, stamped_rules
from curling_env.agents.policies.wrapper_kinds import WrapperKind, is_a
from curling_env.agents.policies.wrapper_views import Layer
from curling_env.agents.trained import refuse_settings
from curling_env.game.encoding import GAME_FEATURES, STONE_FEATURES, observation_bounds
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.migrations.renames import moved_attributes
from curling_env.support.errors import InputError, require_extra, show

_PER_STONE, _PER_GAME = len(STONE_FEATURES), len(GAME_FEATURES)
_NEEDED = (*RECIPE, STAMP, "buffer_size", "num_timesteps", "_last_obs", "_last_original_obs")


class SB3Player(PolicyAgent):
    """A user's own model, which is held only to the rules that shape its observation."""

    act: ModelPolicy

    def check_rules(self, rules: Rules) -> None:
        """Refuse rules with another observation space, or another version if that was noted."""
        high = self.act.recipe["observation_space"].high
        if self.rules is not None and rules.game != self.rules.game:
            mismatch = f"game is {rules.game}, not {self.rules.game}"
        elif (each := round(high[-1])) != rules.stones_per_team:
            mismatch = f"stones_per_team is {rules.stones_per_team}, not {each}"
        elif (ends := round(high[-2] / each)) != rules.ends:
            mismatch = f"ends is {rules.ends}, not {ends}"
        elif not np.allclose(high, observation_bounds(self.rules_as_seen(rules))[1]):
            mismatch = "the sheet has another size"
        elif self.rules is not None and rules.version != self.rules.version:
            mismatch = f"version is {rules.version}, not {self.rules.version}"
        else:
            if self.rules is None and rules.physics.changed():
                warnings.warn(
                    f"{self.source} does not say which physics it was trained under, so it is "
                    "shown the game through these; to hide a change from it, use randomize.",
                    stacklevel=2,
                )
            return
        raise InputError(f"{self.source} was trained for other rules: here {mismatch}.")


def load_sb3_model(file: AgentFile, hand: Hand, settings: dict[str, Any]) -> PolicyAgent:
    """The player in a `.zip` saved by any algorithm on the environment's own spaces."""
    refuse_settings(file.path, settings)
    try:
        with package_of(file).visible():
            stored = _read(file)
            policy = ModelPolicy.from_parts(stored, file.path)
    except ModuleNotFoundError as error:
        module = show(error.name)
        raise InputError(f"{file.path} needs the module {module}, which is missing.") from None
    except (InputError, ImportError):
        raise
    except Exception as error:  # Whatever the policy's own class makes of its arguments.
        cause = show(f"{type(error).__name__}: {error}")
        raise InputError(
            f"The policy in {file.path} cannot be built from its class and settings ({cause}); "
            "load the model with its own algorithm and pass it to evaluate or save_agent."
        ) from error
    return bare_model_agent(policy, stored, file.path, file.statistics)


def _read(file: AgentFile) -> dict[str, Any]:
    """The attributes of a model that its play depends on, and its policy's `parameters`."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            archive.getinfo("policy.pth")
            check_unpacked_size(archive, file.path)
            # Schedules and such may be code for another Python, so they are never unpickled.
            data = archive.read("data")
            unneeded = dict.fromkeys(json.loads(data).keys() - set(_NEEDED))
        require_extra("train", "Playing a Stable-Baselines3 model")
        from stable_baselines3.common.save_util import load_from_zip_file

        with warnings.catch_warnings(action="ignore"):
            stream = io.BytesIO(file.data)
            given = unneeded | moved_attributes(data, _NEEDED)
            stored, parameters, _ = load_from_zip_file(stream, True, given, "cpu")
    except (InputError, ImportError):
        raise
    except Exception:  # Whatever zipfile, pickle and torch make of a foreign file.
        raise InputError(f"{file.path} is damaged, or is not a Stable-Baselines3 model.") from None
    for key in RECIPE[:4]:
        if key not in (stored or {}):
            raise InputError(f"{file.path} has no {key}, or one whose code has changed or gone.")
    return {**(stored or {}), "parameters": parameters["policy"]}


def check_unpacked_size(archive: zipfile.ZipFile, path: str) -> None:
    """Refuse an archive that would unpack to more than an agent may be."""
    if sum(member.file_size for member in archive.infolist()) > MAX_AGENT_BYTES:
        raise InputError(f"{path} unpacks past the limit of {MAX_AGENT_BYTES:,} bytes.")


def bare_model_agent(
    policy: ModelPolicy, model: Mapping[str, Any], source: str, statistics: bytes | None = None
) -> PolicyAgent:
    """The agent of a model that shows no sign of any wrapper but `VecNormalize`.

    Args:
        model: its attributes.
        statistics: the `VecNormalize` file from beside it.
    """
    noted = getattr(model["observation_space"], STAMP, {})
    if sign := _sign_of_wrapper(model, noted):
        raise InputError(
            f"{source} was trained on another environment or under a wrapper: {sign}; score it "
            "with ce.agent_from_policy(model, env=the_wrapped_env), which ce.save_agent can store."
        )
    normalised, layers = was_normalised(model), []
    if statistics is not None and not (normalised or model.get("num_timesteps")):
        normalised = None  # It has seen no observation, though its weights may come from elsewhere.
    if normalised or (normalised is None and statistics is not None):
        layers.append(Layer(WrapperKind.RESET, _vec_normalize(statistics, model, source)))
    if normalised is None:
        played = "with the one beside it" if layers else "without, as none is beside it"
        message = f"{source} does not show if it was trained under VecNormalize; it plays {played}."
        warnings.warn(message, stacklevel=2)
    if rules := stamped_rules(model.get(STAMP), source):
        return PolicyAgent(policy, True, layers, rules, source)
    return SB3Player(policy, True, layers, stamped_rules(noted, source), source)


def _action_size(noted: Mapping[str, Any]) -> int:
    return (stamped_rules(dict(noted), "The model") or Rules()).physics.shot_space.size


def _sign_of_wrapper(model: Mapping[str, Any], noted: Mapping[str, Any]) -> str | None:
    seen, action = model["observation_space"], model["action_space"]
    if not _is_our_observation_space(seen):
        return f"its observation space, a {type(seen).__name__} of shape {seen.shape}, is not ours"
    if not (isinstance(action, spaces.Box) and action.shape == (_action_size(noted),)):
        return f"its action is a {type(action).__name__} of shape {action.shape}"
    if (action.low != -1).any() or (action.high != 1).any():
        return f"its actions run from {action.low.tolist()} to {action.high.tolist()}, not -1 to 1"
    if "wrapper" in noted:
        return f"it saw the game through {noted['wrapper']}"
    last = model.get("_last_original_obs")
    if not _could_be_ours(model.get("_last_obs") if last is None else last, seen):
        return "the last observations that it saw are none that the game gives"
    return None


def _is_our_observation_space(space: spaces.Space) -> bool:
    """Whether the bounds are exactly those of some rules."""
    if not (isinstance(space, spaces.Box) and len(space.shape) == 1):
        return False
    each, spare = divmod(space.shape[0] - _PER_GAME, 2 * _PER_STONE)
    if spare or each < 1 or not space.is_bounded():
        return False
    (side, top), bottom, lead = space.high[1:3], space.low[2], space.high[-2]
    far = np.hypot(side, max(top, -bottom))
    low = [0, -side, bottom, 0, -1, -1] * 2 * each + [0, 0, 0, 0, -lead, -each]
    high = [1, side, top, far, 1, 1] * 2 * each + [1, 1, 1, 1, lead, each]
    whole_ends = lead >= each and lead % each == 0
    return bool(whole_ends and np.allclose([space.low, space.high], [low, high]))


def _could_be_ours(observations: np.ndarray | None, space: spaces.Box) -> bool:
    """Whether each stone is there or not, at its true distance, and the counts are whole."""
    if observations is None:
        return True
    present, x, y, distance, *_ = observations[:, :-_PER_GAME].reshape(-1, _PER_STONE).T
    lead, each = space.high[-2:]
    counts = observations[:, -_PER_GAME:] * (each, each, 1, lead / each, 1, 1)
    whole = np.allclose(counts, counts.round(), atol=1e-4)
    true_distance = np.allclose(np.hypot(x, y), distance * present, atol=1e-4)
    return bool(np.isin(present, (0, 1)).all() and true_distance and whole)


def was_normalised(model: Mapping[str, Any]) -> bool | None:
    """Whether a model may have seen normalised observations, or None if it no longer shows.

    An on-policy model keeps the originals of its last observations only under `VecNormalize`, and
    an off-policy one always. Giving a model an environment clears the last ones but not those.
    """
    last, space = model.get("_last_obs"), model["observation_space"]
    if model.get("_last_original_obs") is None:
        return False
    if last is not None and _is_our_observation_space(space):
        return not _could_be_ours(last, space)  # If they could, only rewards were normalised.
    return None if "buffer_size" in model else True


def _vec_normalize(statistics: bytes | None, model: Mapping[str, Any], source: str) -> Any:
    if statistics is None:
        raise InputError(
            f"{source} was trained on normalised observations; save its VecNormalize beside it "
            "as vecnormalize.pkl, or load the model with that as its env."
        )
    try:
        wrapper = pickle.loads(statistics)
        fits = is_a(wrapper, "stable_baselines3:VecNormalize")
        fits &= vars(wrapper)["observation_space"] == model["observation_space"]
        fits &= vars(wrapper)["norm_obs"] or model.get("_last_obs") is None
    except Exception:
        fits = False
    if not fits:
        raise InputError(f"The VecNormalize beside {source} is damaged, or is another model's.")
    return wrapper
