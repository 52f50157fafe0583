"""Playing a Stable-Baselines3 `.zip`. Loading one runs pickle, and so its author's code."""

import io
import pickle
import warnings
import zipfile
from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.agents.loading.agent_files import AgentFile
from curling_env.agents.trained import TrainedAgent, refuse_settings
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import (
    GAME_FEATURES,
    STONE_FEATURES,
    actions_to_shots,
    observation_bounds,
)
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError, require_extra, show

MAX_MODEL_BYTES = 1_000_000_000
"""Unpacked."""

_STAMP = "curling_env"
_PER_STONE, _PER_GAME = len(STONE_FEATURES), len(GAME_FEATURES)


def stamp(model: Any, rules: Rules) -> None:
    """Have a model's `.zip` say which game it was trained for."""
    setattr(model, _STAMP, {"game_version": rules.version, "rules": rules.to_dict()})


class SB3Player(TrainedAgent):
    """A model's mean action, on observations that are normalised if it was trained so."""

    def __init__(self, path: str, policy: Any, statistics: Any, rules: Rules | None) -> None:
        super().__init__(path, rules)
        self._policy, self._statistics = policy, statistics

    def check_rules(self, rules: Rules) -> None:
        """Refuse other rules. An unstamped model's observation space shows some of its own."""
        if self.rules is not None:
            return super().check_rules(rules)
        high = self._policy.observation_space.high
        each = (len(high) - _PER_GAME) // (2 * _PER_STONE)
        if each != rules.stones_per_team:
            mismatch = f"stones_per_team is {rules.stones_per_team}, not {each}"
        elif high[0] != 1 or np.allclose(high, observation_bounds(rules)[1]):
            return None  # With other bounds than ours, a wrapper has hidden the rest.
        elif (ends := round(high[-2] / each)) != rules.ends:
            mismatch = f"ends is {rules.ends}, not {ends}"
        else:
            mismatch = "the sheet has another size"
        raise InputError(f"{self.source} was trained for other rules: here {mismatch}.")

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, 2) intended angles and weights."""
        games = self.as_trained(games)
        observations = games.observations()
        if self._statistics is not None:
            observations = self._statistics.normalize_obs(observations)
        actions, _ = self._policy.predict(observations, deterministic=True)
        return actions_to_shots(games.rules, actions)


def _read(path: str, data: bytes) -> tuple[dict[str, Any], Any]:
    """A model's attributes and its policy, whichever algorithm made it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.getinfo("policy.pth")
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise InputError(f"{path} unpacks past the limit of {MAX_MODEL_BYTES:,} bytes.")
        require_extra("train", "Playing a Stable-Baselines3 model")
        import torch
        from stable_baselines3.common.save_util import load_from_zip_file

        # Building a policy draws its first weights, which must not disturb a learner's stream.
        with warnings.catch_warnings(), torch.random.fork_rng(devices=[]):
            warnings.simplefilter("ignore")  # About schedules and such, which play no part here.
            stored: Any
            stored, parameters, _ = load_from_zip_file(io.BytesIO(data), device="cpu")
            options = {"use_sde": True} if stored.get("use_sde") else {}
            policy = stored["policy_class"](
                stored["observation_space"],
                stored["action_space"],
                lambda _: 0.0,
                **{**options, **stored["policy_kwargs"]},
            )
        policy.load_state_dict(parameters["policy"])
    except ModuleNotFoundError as error:
        raise InputError(f"{path} needs the module {show(error.name)}, which is missing.") from None
    except (InputError, ImportError):
        raise
    except Exception:  # Whatever zipfile, pickle and torch make of a foreign file.
        raise InputError(f"{path} is damaged, or is not a Stable-Baselines3 model.") from None
    return stored, policy


def _check_spaces(path: str, seen: spaces.Space, action: spaces.Space) -> None:
    flat = isinstance(seen, spaces.Box) and len(seen.shape) == 1 and seen.shape[0] > _PER_GAME
    if not flat or (seen.shape[0] - _PER_GAME) % (2 * _PER_STONE):  # type: ignore[index]
        part = f"observation is a {type(seen).__name__} of shape {seen.shape}"
    elif not isinstance(action, spaces.Box) or action.shape != (2,):
        part = f"action is a {type(action).__name__} of shape {action.shape}"
    else:
        return
    raise InputError(
        f"{path} was trained on another environment or under a wrapper: its {part}; "
        "score a wrapped policy from Python, with agent_from_policy."
    )


def _statistics(file: AgentFile, stored: dict[str, Any]) -> Any:
    """The `VecNormalize` that a model saw its observations through, or None."""
    if stored.get("_last_original_obs") is None:
        return None
    if np.isin(stored["_last_obs"][:, :-_PER_GAME:_PER_STONE], (0, 1)).all():
        return None  # The flags are as they were, so only rewards were normalised.
    if file.statistics is None:
        raise InputError(
            f"{file.path} was trained on normalised observations; save its VecNormalize beside it "
            "as vecnormalize.pkl."
        )
    try:
        statistics = pickle.loads(file.statistics)
        fits = statistics.obs_rms.mean.shape == stored["observation_space"].shape
    except Exception:
        fits = False
    if not fits:
        raise InputError(f"The VecNormalize beside {file.path} is damaged, or is another model's.")
    return statistics


def load_sb3_model(file: AgentFile, hand: Hand, settings: dict[str, Any]) -> SB3Player:
    """The player in a `.zip` saved by any algorithm on the environment's own spaces."""
    refuse_settings(path := file.path, settings)
    stored, policy = _read(path, file.data)
    _check_spaces(path, policy.observation_space, policy.action_space)
    rules = None
    if (made_for := stored.get(_STAMP)) is not None:
        rules = Rules.parse(made_for["rules"], path).in_version(made_for["game_version"], path)
    return SB3Player(path, policy, _statistics(file, stored), rules)
