"""Whether a model saw normalised observations, and whether some statistics are its own."""

import copy
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from curling_env.agents.policies.libraries import is_a
from curling_env.agents.policies.observed import could_be_ours
from curling_env.agents.policies.stamps import stamp_of
from curling_env.migrations import renames
from curling_env.support.errors import InputError

_SAVED_IN_TRAINING = re.compile(r"(best_model|_\d+_steps)\.zip$")
"""The names under which `EvalCallback` and `CheckpointCallback` save."""
_MAX_OVERRUN = 2
"""How many times a run's steps its statistics may have seen, as evaluating adds some."""


def was_normalised(model: Mapping[str, Any]) -> bool | None:
    """Whether a model saw normalised observations, or None if its attributes no longer show it.

    An on-policy model keeps the originals of its last observations only under `VecNormalize`, and
    an off-policy one always. Giving a model an environment clears the last ones but not those.
    """
    last, original = model.get("_last_obs"), model.get("_last_original_obs")
    if original is None:
        return False
    if (plain := could_be_ours(last, model["observation_space"])) is not None:
        return not plain  # If they are plain, only rewards were normalised.
    if "buffer_size" not in model:
        return True
    return None if last is None else not _same(last, original)


def normaliser_of(
    model: Mapping[str, Any], statistics: bytes | None, source: str, normalize: bool | None
) -> Any:
    """The `VecNormalize` that a model plays under, with nothing inside it yet, or None.

    Args:
        model: its attributes.
        statistics: the file from beside it.
        normalize: the user's word that it needs those, or none. It is otherwise worked out.
    """
    needed = was_normalised(model)
    if normalize is False and needed and model.get("_last_obs") is not None:
        raise InputError(f"{source} saw normalised observations, so it cannot play without.")
    if normalize is False:
        return None
    never_stepped = model.get("num_timesteps") == 0  # Its weights may have come from elsewhere.
    if not normalize and needed is False and not (never_stepped and statistics):
        return None
    if statistics is None and (normalize or needed):
        raise InputError(
            f"{source} was trained on normalised observations; save its VecNormalize beside it "
            "as vecnormalize.pkl, or load the model with that as its env."
        )
    if statistics is None:
        raise InputError(
            f"{source} does not show if it was trained under VecNormalize; save that beside its "
            ".zip as vecnormalize.pkl, or if there was none add @normalize=false to its name."
        )
    normaliser = _read(statistics, model, source)
    if not (normalize or _is_its_own(normaliser, model, source)):
        raise InputError(
            f"The VecNormalize beside {source} does not seem to be from its run; save its own as "
            "NAME_vecnormalize.pkl, or say if this is by adding @normalize=true or false."
        )
    return normaliser


def _read(statistics: bytes, model: Mapping[str, Any], source: str) -> Any:
    try:
        normaliser = renames.loads(statistics)
        fits = is_a(normaliser, "stable_baselines3:VecNormalize")
        fits &= vars(normaliser)["observation_space"] == model["observation_space"]
    except Exception:  # Whatever pickle makes of a foreign file.
        fits = False
    if not fits:
        raise InputError(f"The VecNormalize beside {source} is damaged, or is another model's.")
    return normaliser


def _is_its_own(normaliser: Any, model: Mapping[str, Any], source: str) -> bool:
    """Whether these statistics made the model's last observations, or are later in the same run."""
    last = model.get("_last_obs")
    space = model["observation_space"]
    origins = [stamp_of(each).get("origin") for each in (space, normaliser.observation_space)]
    same_origin = origins[0] is not None and origins[0] == origins[1]
    if last is None:
        return same_origin
    if not normaliser.norm_obs:
        return same_origin and could_be_ours(last, space) is None
    if any(_made(each, last, space) for each in (normaliser, _one_step_earlier(normaliser))):
        return True
    # A model that is loaded and trained anew keeps its origin, so its history must fit too.
    steps = _moments(normaliser)[0].count - normaliser.num_envs - 1
    longest = _MAX_OVERRUN * max(model["num_timesteps"], model.get("_total_timesteps") or 0)
    is_later = model["num_timesteps"] < steps <= longest
    if origins == [None, None]:
        return is_later and bool(_SAVED_IN_TRAINING.search(source))
    return is_later and same_origin and not _had_an_earlier_run(model)


def _had_an_earlier_run(model: Mapping[str, Any]) -> bool:
    """Whether a model has had more updates than the steps of its present run allow."""
    if not model.get("_n_updates"):
        return False
    if "train_freq" in model:
        steps = model["train_freq"].frequency * model["n_envs"]
        updates = steps if model["gradient_steps"] < 0 else model["gradient_steps"]
    elif "n_steps" in model:
        steps = model["n_steps"] * model["n_envs"]
        updates = model.get("n_epochs", 1)
    else:
        return False
    return model["_n_updates"] > model["num_timesteps"] // steps * updates


def _made(normaliser: Any, last: Any, space: Any) -> bool:
    """Whether undoing a normaliser turns some observations into the game's own."""
    latest = vars(normaliser).get("old_obs")
    if latest is not None and _same(normaliser.normalize_obs(latest), last):
        return True
    if isinstance(last, Mapping):
        return bool(could_be_ours(normaliser.unnormalize_obs(last), space))
    unclipped = last[(np.abs(last) < normaliser.clip_obs).all(axis=1)] if last.ndim == 2 else last
    return bool(len(unclipped) and could_be_ours(normaliser.unnormalize_obs(unclipped), space))


def _one_step_earlier(normaliser: Any) -> Any:
    """A copy without its last update, which a model that is saved by a callback has not seen."""
    earlier = object.__new__(type(normaliser))
    vars(earlier).update(vars(normaliser), obs_rms=copy.deepcopy(normaliser.obs_rms))
    latest = vars(normaliser).get("old_obs")
    if latest is None:
        return earlier
    keyed = isinstance(latest, Mapping)
    batches = [latest[key] for key in earlier.obs_rms] if keyed else [latest]
    for moments, batch in zip(_moments(earlier), batches, strict=True):
        if moments.count > len(batch) + 1:
            moments.update_from_moments(batch.mean(axis=0), batch.var(axis=0), -len(batch))
            moments.var = np.maximum(moments.var, 0)
    return earlier


def _moments(normaliser: Any) -> list[Any]:
    moments = normaliser.obs_rms
    return list(moments.values()) if isinstance(moments, Mapping) else [moments]


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, Mapping):
        return all(_same(one[key], other[key]) for key in one)
    return one.shape == other.shape and bool(np.allclose(one, other, rtol=0, atol=1e-5))
