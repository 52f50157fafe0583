"""Collecting a data set: an agent plays the batched environment, a chunk of games to a task."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player
from curling_env.envs.options import EnvOptions
from curling_env.envs.registration import PRESETS
from curling_env.envs.specs import plain_options
from curling_env.evaluation.datasets.dataset import (
    MAX_DATASET_BYTES,
    PER_STEP,
    Dataset,
    DatasetHeader,
    row_types,
)
from curling_env.evaluation.datasets.playing import Arrays, joined, play_games
from curling_env.evaluation.match import CHUNK_GAMES, naming_faults
from curling_env.game.games import game_named
from curling_env.game.rules import Rules
from curling_env.parallel.workers import Workers, using
from curling_env.support.counts import check_count
from curling_env.support.draws import check_seed, game_keys
from curling_env.support.errors import InputError, show, suggest
from curling_env.support.progress import progress_bar
from curling_env.support.version import __version__

ENV_IDS = {"table": "TableCurlingBenchmark-v0", "ice": "IceCurlingBenchmark-v0"}
DEFAULT_GAMES = 1000


def collect(
    agent: Any,
    games: int = DEFAULT_GAMES,
    *,
    env_id: str | None = None,
    game: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | Workers = 1,
    ray: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Dataset:
    """Play an agent in an environment, and keep every step, as `curling collect` does.

    Args:
        agent: a name, or anything that `evaluate` takes. In self-play it throws for both teams.
        env_id: whose defaults to use, if not the benchmark's. Its action must be a plain shot.
        game: `table`, the default, or `ice` for two ends on ice with draws allowed.
        seed: no two seeds share a game, and none shares one with `evaluate`.
        settings: for a named agent, such as `{"budget": 2000}`.
        workers, ray: a number of processes, or a cluster's address. Neither changes the data.
        progress: show a bar on standard error.
        options: the environment's, such as `opponent`, `hand`, `rules`, `randomize` and
            `hidden`. A computer level throws with its own hand unless `hand` is given.
    """
    games = check_count("The number of games", games, 2**31)
    seed = check_seed(seed)
    plan = _Collection.of(agent, settings, environment_for(env_id, game), options, seed)
    steps = games * plan.steps_a_game
    _check_size(plan.options.rules, steps, games)
    chunks = (range(at, min(at + CHUNK_GAMES, games)) for at in range(0, games, CHUNK_GAMES))
    with using(workers, ray) as pool, progress_bar("Collecting", games, show=progress) as advance:
        parts = pool.imap(_play_chunk, ((plan, numbers) for numbers in chunks))
        arrays, conditions = _gather(parts, plan.options.rules, steps, games, advance)
    return Dataset(plan.header, **arrays, conditions=conditions)


def environment_for(env_id: str | None, game: str | None) -> str:
    """The environment that is named, or else the game's benchmark."""
    chosen = game_named(game).name
    env_id = ENV_IDS[chosen] if env_id is None else str(env_id).removeprefix("curling_env:")
    if env_id not in PRESETS:
        if "Aimed" in env_id:
            raise InputError(
                f"The action of {show(env_id)} is not an angle and a weight, as an agent's "
                f"shot is; collect from {env_id.replace('Aimed', 'Benchmark')}."
            )
        raise InputError(f"Cannot collect from {show(env_id)}; {suggest(env_id, PRESETS)}")
    own = game_named(PRESETS[env_id].get("default_rules", {}).get("game")).name
    if game is not None and own != chosen:
        raise InputError(f"{env_id} is not an environment of the {chosen} game; name only one.")
    return env_id


@dataclass(frozen=True)
class _Collection:
    """All that a worker needs. The options' opponents are `Player`s, which carry their files."""

    player: Player
    options: EnvOptions
    opponents: list[Player]
    header: DatasetHeader

    @classmethod
    def of(
        cls, agent: Any, settings: Any, env_id: str, given: dict[str, Any], seed: int
    ) -> "_Collection":
        """Check a request, and load its agents."""
        options = EnvOptions.of({**PRESETS[env_id], **given})
        player = Player.of(agent, options.hand, settings)
        check_rules(player.make(), options.rules)
        if "hand" not in given:
            options = options.replace(hand=player.hand)
        entries = [] if options.self_play else _entries(options.opponent)
        opponents = [Player.of(entry, options.opponent_hand) for entry in entries]
        hand = "drawn" if options.randomize.hands else str(options.hand)
        header = DatasetHeader(
            version=__version__,
            game_version=options.rules.version,
            agent=player.to_dict() | {"hand": hand},
            seed=seed,
            env_id=env_id,
            options=_as_json(options, opponents),
            opponents=tuple(opponent.to_dict() for opponent in opponents),
            unnamed_opponents=not all(isinstance(entry, str | os.PathLike) for entry in entries),
        )
        if opponents:
            options = options.replace(opponent=_like(options.opponent, opponents))
        return cls(player, options, opponents, header)

    @property
    def steps_a_game(self) -> int:
        """The most that a game has, but for extra ends."""
        options, rules = self.options, self.options.rules
        if options.task:
            return 1
        teams = 2 if options.self_play else 1
        return teams * rules.stones_per_team * rules.ends


def _entries(opponent: Any) -> list[Any]:
    return list(opponent) if isinstance(opponent, Mapping | list | tuple) else [opponent]


def _like(opponent: Any, entries: list[Any]) -> Any:
    """Other entries in the form of the `opponent` option, with its weights if it has them."""
    if isinstance(opponent, Mapping):
        return dict(zip(entries, map(float, opponent.values()), strict=True))
    return entries


def _as_json(options: EnvOptions, opponents: list[Player]) -> dict[str, Any]:
    plain = plain_options(options)
    del plain["opponent"]
    if not options.hidden:
        plain.pop("hidden", None)
    if opponents:
        plain["opponent"] = _like(options.opponent, [each.name for each in opponents])
    return plain


def _play_chunk(task: tuple[_Collection, range]) -> tuple[Arrays, Arrays]:
    """The arrays and the conditions of some games, by their numbers."""
    plan, numbers = task
    seeds = (game_keys(plan.header.seed, numbers) >> np.uint64(1)).astype(np.int64)
    with naming_faults(plan.player, *plan.opponents):
        return play_games(plan.player.make(), plan.options, np.array(numbers), seeds)


def _check_size(rules: Rules, steps: int, games: int) -> None:
    types = row_types(rules).items()
    size = sum(kind.itemsize * (steps if name in PER_STEP else games) for name, kind in types)
    if size > MAX_DATASET_BYTES:
        raise InputError(
            f"{games:,} games would take {size / 1e9:,.1f} GB, past the limit of "
            f"{MAX_DATASET_BYTES / 1e9:g} GB; collect at most "
            f"{games * MAX_DATASET_BYTES // size:,} at a time, with a new seed for each part."
        )


def _gather(
    parts: Iterable[tuple[Arrays, Arrays]],
    rules: Rules,
    steps: int,
    games: int,
    advance: Callable[[int], None],
) -> tuple[Arrays, Arrays]:
    """Copy chunks into arrays that are made once, as joining them would need twice the memory."""
    types = row_types(rules)
    try:
        whole = {n: np.empty(steps if n in PER_STEP else games, kind) for n, kind in types.items()}
    except MemoryError:
        raise InputError(f"This machine lacks the memory for {games:,} games.") from None
    filled = dict.fromkeys(whole, 0)
    drawn = []
    for part, conditions in parts:
        if (needed := filled["games"] + len(part["games"])) > steps:  # Extra ends were played.
            _check_size(rules, needed, games)
            steps = needed + needed // 16
            _resize_steps(whole, steps)
        for name, rows in part.items():
            whole[name][filled[name] : filled[name] + len(rows)] = rows
            filled[name] += len(rows)
        drawn.append(conditions)
        advance(len(part["seeds"]))
    _resize_steps(whole, filled["games"])
    return whole, joined(drawn)


def _resize_steps(arrays: Arrays, steps: int) -> None:
    for name in PER_STEP:
        arrays[name].resize((steps, *arrays[name].shape[1:]), refcheck=False)
