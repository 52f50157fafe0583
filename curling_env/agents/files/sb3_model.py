"""Reading a Stable-Baselines3 `.zip`. Loading one runs pickle, and so its author's code."""

import io
import json
import warnings
import zipfile
from importlib.util import find_spec
from typing import Any

from curling_env.agents.files.agent_files import MAX_AGENT_BYTES, AgentFile
from curling_env.agents.files.python_file import package_of
from curling_env.agents.policies.bare_model import bare_model_agent
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.registered import check_settings, read_id
from curling_env.agents.policies.sb3_policy import RECIPE, ModelPolicy
from curling_env.agents.policies.stamps import STAMP
from curling_env.game.shots import Hand
from curling_env.migrations.renames import moved_attributes
from curling_env.support.errors import InputError, require_extra, show

_NEEDED = (
    *RECIPE,
    STAMP,
    "buffer_size",
    "num_timesteps",
    "_total_timesteps",
    *("_n_updates", "n_envs", "n_steps", "n_epochs", "train_freq", "gradient_steps"),
    "_last_obs",
    "_last_original_obs",
)


def load_sb3_model(file: AgentFile, hand: Hand, settings: dict[str, Any]) -> PolicyAgent:
    """The player in a `.zip` that any algorithm saved.

    Its settings are `env`, the id that it was trained on, and `normalize`, whether it needs the
    statistics beside it. Each is needed only where the file does not show it.
    """
    check_settings(file.path, settings, ("env", "normalize"))
    env_id = read_id(settings["env"]) if "env" in settings else None
    normalize = settings.get("normalize")
    if not isinstance(normalize, bool | None):
        raise InputError(f"normalize must be true or false, not {show(normalize)}.")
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
    return bare_model_agent(policy, stored, file.path, file.statistics, env_id, normalize)


def _read(file: AgentFile) -> dict[str, Any]:
    """The attributes of a model that its play depends on, and its policy's `parameters`."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            archive.getinfo("policy.pth")
            check_unpacked_size(archive, file.path)
            # Schedules and such may be code for another Python, so they are never unpickled.
            data = archive.read("data")
            unneeded = dict.fromkeys(json.loads(data).keys() - set(_NEEDED))
        if not find_spec("stable_baselines3"):  # Playing needs no more of the extra than this.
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
