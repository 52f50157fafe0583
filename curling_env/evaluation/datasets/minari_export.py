"""Writing episodes as a local Minari data set."""

import shutil
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from curling_env.support.errors import InputError, require_extra, show
from curling_env.support.files import writing

if TYPE_CHECKING:
    from minari import MinariDataset


def _taken(dataset_id: str, folder: Path) -> InputError:
    return InputError(f"Minari already has {dataset_id}, in {folder}; choose another version.")


def check_minari_id(dataset_id: str) -> Path:
    """The folder that a new data set would take, or a refusal of a malformed or taken id."""
    require_extra("minari", "Writing a Minari data set")
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path

    try:
        parse_dataset_id(dataset_id)
        folder = get_dataset_path(dataset_id)
        taken = folder.exists()
    except (TypeError, ValueError):
        raise InputError(
            f"A Minari id is NAMESPACE/NAME-vN, as in curling/hard-v0, not {show(dataset_id)}."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot use Minari's folder: {error.strerror}.") from None
    if taken:
        raise _taken(dataset_id, folder)
    return folder


def write_minari(
    dataset_id: str, episodes: Iterable[dict[str, Any]], env: gym.Env, **metadata: Any
) -> "MinariDataset":
    """Write episodes, each the fields of an `EpisodeBuffer`. A failure leaves no data set."""
    folder = check_minari_id(dataset_id)
    import minari
    from minari.data_collector import EpisodeBuffer

    buffers: Any = (EpisodeBuffer(**episode) for episode in episodes)
    with writing(folder), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*is (set to )?None")  # Of each optional field.
        try:
            return minari.create_dataset_from_buffers(dataset_id, buffers, env, **metadata)
        except BaseException as error:
            if isinstance(error, FileExistsError) or "already exists" in str(error):
                # Another process has taken the id since it was checked, so the folder is not ours.
                raise _taken(dataset_id, folder) from None
            shutil.rmtree(folder, ignore_errors=True)
            raise
