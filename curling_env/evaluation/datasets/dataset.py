"""A data set in memory, and its `.npz` file."""

import itertools
import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from curling_env.evaluation.datasets.minari_export import write_minari
from curling_env.game.encoding import observation_size
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Whole
from curling_env.support.files import PathLike, atomic, parse_json, user_path
from curling_env.support.settings import Settings, check_format

if TYPE_CHECKING:
    from minari import MinariDataset

DATASET_FORMAT = 1
MAX_DATASET_BYTES = 8_000_000_000
PER_STEP = ("observations", "actions", "rewards", "terminations", "games", "teams")
PER_GAME = ("final_observations", "seeds")
_CONDITION = "conditions/"


class DatasetHeader(Settings):
    """How a data set was made.

    Attributes:
        version: of curling-env.
        agent: its name, hand, settings that are not the default, and its file's SHA-256.
        env_id, options: `gym.make(env_id, **options)` is the environment that was played.
        opponents: what `agent` says, for each of them.
        unnamed_opponents: whether any was an object, which the options cannot make again.
    """

    format: Whole = DATASET_FORMAT
    version: str
    game_version: Whole
    agent: dict[str, Any]
    seed: Whole
    env_id: str
    options: dict[str, Any]
    opponents: tuple[dict[str, Any], ...]
    unnamed_opponents: bool

    @property
    def rules(self) -> Rules:
        """Those of the environment, which its observations and actions are measured by."""
        rules = Rules.parse(self.options.get("rules", {}))
        return rules.in_version(self.game_version, "The data set")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The n steps of k whole games, game by game, as the environment gave and took them.

    Attributes:
        header: how the data was made: the agent, the opponents, their files' SHA-256, the seed,
            and the `env_id` and `options` from which `gym.make` builds the same environment.
        observations: (n, size) float32, before each step.
        actions: (n, 2) float32, as the agent intended them, before its hand's error.
        rewards: (n,) float32, to the team that threw.
        terminations: (n,) which steps finished a game. None is ever truncated.
        games: (n,) each step's game, from 0.
        teams: (n,) who threw: 0 for Coral and 1 for Mint, who throws only in self-play.
        final_observations: (k, size) after each game's last step.
        seeds: (k,) `reset` with one of these starts that game again, and the same actions replay
            it. The replay is exact unless the opponent is a network, whose arithmetic rounds
            differently in a batch.
        conditions: (k,) arrays by name: each game's `opponent`, and whatever `randomize` drew.
    """

    header: DatasetHeader
    observations: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    terminations: np.ndarray
    games: np.ndarray
    teams: np.ndarray
    final_observations: np.ndarray
    seeds: np.ndarray
    conditions: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.games)

    def __repr__(self) -> str:
        agent = self.header.agent
        games = len(self.seeds)
        noun = "game" if games == 1 else "games"
        return (
            f"{len(self):,} steps of {games:,} {noun} by {agent['name']} "
            f"in {self.header.env_id}: {agent['hand']} hand, seed {self.header.seed}"
        )

    @property
    def next_observations(self) -> np.ndarray:
        """A new (n, size) array of the observation after each step."""
        following = np.roll(self.observations, -1, axis=0)
        following[self.terminations] = self.final_observations
        return following

    @property
    def returns(self) -> np.ndarray:
        """(k,) each game's rewards in all, which in self-play are Coral's."""
        return np.bincount(self.games, np.where(self.teams == 0, self.rewards, -self.rewards))

    def save(self, path: PathLike) -> None:
        """Write an `.npz` atomically. `numpy.load` reads it too, with `header` as JSON text."""
        arrays: dict[str, Any] = {name: getattr(self, name) for name in (*PER_STEP, *PER_GAME)}
        arrays |= {_CONDITION + name: values for name, values in self.conditions.items()}
        with atomic(path) as partial, partial.open("wb") as stream:
            np.savez(stream, header=json.dumps(self.header.model_dump(mode="json")), **arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Dataset":
        """Read a file, or refuse one that is damaged, foreign or too large. No pickle runs."""
        arrays = _read_arrays(path)
        text = arrays.pop("header", None)
        if text is None or text.dtype.kind != "U":
            raise InputError(f"{path} is not a data set of curling-env: it lacks that header.")
        fields = parse_json(str(text), f"The header of {path}")
        check_format(fields, DATASET_FORMAT, path)
        header = DatasetHeader.parse(fields, path)
        _check_arrays(arrays, header.rules, path)
        drawn = {
            n.removeprefix(_CONDITION): a for n, a in arrays.items() if n.startswith(_CONDITION)
        }
        return cls(header, **{n: arrays[n] for n in (*PER_STEP, *PER_GAME)}, conditions=drawn)

    def to_minari(self, dataset_id: str, **metadata: Any) -> "MinariDataset":
        """Write a local Minari data set, with metadata such as `author`. It needs `[minari]`.

        Its infos are `team` and the conditions. It can recover the environment, unless an opponent
        was an object and not a name.
        """
        header = self.header
        options = dict(header.options)
        if header.unnamed_opponents:
            del options["opponent"]
        env = gym.make(header.env_id, **options).unwrapped
        if header.unnamed_opponents:
            env.spec = None
        about = {"algorithm_name": header.agent["name"], "description": repr(self)}
        return write_minari(dataset_id, self._episodes(), env, **about | metadata)

    def _episodes(self) -> Iterator[dict[str, Any]]:
        edges = [0, *(np.flatnonzero(self.terminations) + 1)]
        for game, (start, stop) in enumerate(itertools.pairwise(edges)):
            steps = slice(start, stop)
            final = self.final_observations[game]
            # Minari has an info for each observation, which is one more than the steps.
            rows = [game] * (stop - start + 1)
            infos = {key: _as_minari_info(each[rows]) for key, each in self.conditions.items()}
            teams = [*self.teams[steps], -1]  # Nobody throws after the finish.
            yield {
                "seed": int(self.seeds[game]),
                "observations": np.vstack([self.observations[steps], final]),
                "actions": self.actions[steps],
                "rewards": self.rewards[steps],
                "terminations": self.terminations[steps],
                "truncations": np.zeros(stop - start, bool),
                "infos": {**infos, "team": np.array(teams)},
            }


def _as_minari_info(values: np.ndarray) -> Any:
    """Minari stores numbers from an array, and text only from a list."""
    return values.tolist() if values.dtype.kind == "U" else values


def row_types(rules: Rules) -> dict[str, np.dtype]:
    """The type and shape of one row of each array."""
    seen = observation_size(rules)
    action = rules.physics.shot_space.size
    kinds = (f"({seen},)f4", f"({action},)f4", "f4", "?", "i4", "i1", f"({seen},)f4", "i8")
    return dict(zip((*PER_STEP, *PER_GAME), map(np.dtype, kinds), strict=True))


def _read_arrays(path: PathLike) -> dict[str, np.ndarray]:
    try:
        with zipfile.ZipFile(user_path(path)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= 1.01 * MAX_DATASET_BYTES:  # The file has a header beside the arrays.
            with np.load(user_path(path)) as stored:
                return {name: np.asarray(array) for name, array in stored.items()}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or 'it is damaged'}.") from None
    except MemoryError:
        raise InputError(f"{path} is damaged, or is too large for this machine.") from None
    except Exception:  # zipfile, zlib and numpy raise a dozen kinds between them.
        raise InputError(f"{path} is damaged, or is not an .npz file.") from None
    raise InputError(f"{path} unpacks past the limit of {MAX_DATASET_BYTES:,} bytes.")


def _check_arrays(arrays: dict[str, np.ndarray], rules: Rules, path: PathLike) -> None:
    types = row_types(rules)
    if missing := types.keys() - arrays.keys():
        raise InputError(f"{path} is damaged: it has no array {min(missing)!r}.")
    steps, games = arrays["games"].size, arrays["seeds"].size
    for name, kind in types.items():
        shape = (steps if name in PER_STEP else games, *kind.shape)
        if (arrays[name].shape, arrays[name].dtype) != (shape, kind.base):
            raise InputError(f"{path} is damaged: {name!r} is not {kind.base} of shape {shape}.")
    for name, values in arrays.items():
        if name.startswith(_CONDITION) and values.shape[:1] != (games,):
            raise InputError(f"{path} is damaged: {show(name)} is not a value for each game.")
    if not np.array_equal(arrays["games"][arrays["terminations"]], np.arange(games)):
        raise InputError(f"{path} is damaged: its steps are not those of {games:,} whole games.")
