"""The benchmark protocol: an agent against each opponent from each opening."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from curling_env.agents.names.players import Player, distinct
from curling_env.agents.spending import Spending
from curling_env.agents.trained import TrainedAgent
from curling_env.evaluation.match import Fixture, Match, play_fixtures
from curling_env.evaluation.outputs import RecordFolder
from curling_env.evaluation.results import Cell, Evaluation
from curling_env.game.position_files import load_positions, stored_positions
from curling_env.game.randomize import Randomization
from curling_env.game.rules import Rules, defaults_of
from curling_env.game.shots import HandLike
from curling_env.game.state import GameState, read_state
from curling_env.parallel.workers import Workers, using
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike
from curling_env.support.progress import progress_bar

OPPONENTS = ("easy", "normal", "hard")
OPENINGS = ("empty", "random")
DEFAULT_GAMES = 2000
RECORD_GAMES = 10


def evaluate(
    agent: Any,
    against: Any = OPPONENTS,
    opening: str | Iterable[str] = OPENINGS,
    *,
    hand: HandLike = "hard",
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    game: str | None = None,
    rules: Rules | Mapping[str, Any] | None = None,
    randomize: Mapping[str, Any] | None = None,
    hidden: bool = False,
    positions: PathLike | Iterable[Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    opponent_hand: HandLike = "hard",
    record: PathLike | None = None,
    record_games: int = RECORD_GAMES,
    workers: int | Workers = 1,
    ray: str | None = None,
    progress: bool = False,
) -> Evaluation:
    """Measure an agent. The defaults are the benchmark protocol, as in `curling evaluate`.

    Args:
        agent: a name, a Stable-Baselines3 model, or anything with `choose`, such as what
            `agent_from_policy` returns.
        against: opponents, as names or agents: one, a list, or names with commas.
        opening: `empty`, `random` or `mixed`, in the same forms.
        hand, opponent_hand: what each side throws with. The three levels keep their own.
        games: in each cell, which is one opponent and one opening. It throws first in half.
        seed: two agents under one seed meet the same openings and errors of the hand.
        game: `table`, the default, or `ice` for two ends on ice with draws allowed.
        rules: a learned policy plays under other physics too, seeing the game as in its training.
        randomize: what to draw anew for each game, as in the environment: numbers of the physics,
            such as `{"deceleration": (170, 210)}`, and the agent's `hand`.
        hidden: the agent is not shown what was drawn. Its positions have the physics of `rules`,
            so it can learn of the draw only from where the stones stop.
        positions: a list, or a file such as a review writes. Games go on from them in turn, with
            the agent as Coral, and under their rules unless `game` or `rules` is given.
        settings: for a named agent, such as `{"budget": 2000}`.
        record: a folder for the records of each cell's first `record_games` games.
        workers, ray: a number of processes, or a cluster's address. Neither changes the results.
        progress: show a bar on standard error.
    """
    chosen = Rules.over(defaults_of(game), rules)
    starts: tuple[GameState, ...] = ()
    if positions is not None:
        starts = _starts(positions, chosen, insist=game is not None or rules is not None)
        chosen = starts[0].rules
    folder, recorded = recording(record, record_games)
    player = Player.of(agent, hand, settings)
    opponents = distinct([Player.of(one, opponent_hand) for one in listed("opponent", against)])
    openings = listed("opening", opening)
    drawn: dict[str, Any] = {"randomize": Randomization.parse(randomize), "hidden": hidden}
    for state in starts:
        drawn["randomize"].check_position(state)
    fixtures = [
        Fixture(player, opponent, chosen, start, games, seed, recorded, positions=starts, **drawn)
        for opponent in opponents
        for start in openings
    ]
    with using(workers, ray) as pool:
        return sum_up(fixtures, play_cells("Evaluating", fixtures, pool, folder, progress))


def _starts(positions: Any, rules: Rules, insist: bool) -> tuple[GameState, ...]:
    """Positions that games can go on from. All have the first one's rules, or these if `insist`."""
    if isinstance(positions, str | os.PathLike):
        positions = load_positions(positions, rules)
    if isinstance(positions, Mapping) or not isinstance(positions, Iterable):
        raise InputError(f"Expected a list of positions or their file, not {show(positions)}.")
    ruled = ({"rules": rules, **one} if isinstance(one, Mapping) else one for one in positions)
    states = tuple(map(read_state, ruled))
    if not states:
        raise InputError("Give at least one position.")
    shared = rules if insist else states[0].rules
    for number, state in enumerate(states, 1):
        if state.rules != shared:
            differences = "; ".join(state.rules.differences(shared))
            raise InputError(f"Position {number} has other rules than the games: {differences}.")
        if state.is_over:
            raise InputError(f"The game in position {number} is over, so it cannot go on.")
    return states


def _about_positions(fixture: Fixture) -> dict[str, Any]:
    """How many positions a fixture's games went on from, and a digest of those."""
    used = fixture.positions[: fixture.games]
    if not used:
        return {}
    text = json.dumps(stored_positions(used, fixture.rules)["positions"])
    return {"count": len(used), "sha256": hashlib.sha256(text.encode()).hexdigest()}


def recording(record: PathLike | None, record_games: int) -> tuple[RecordFolder | None, int]:
    """The folder for games' records, if any, and how many games of each cell to record."""
    count = check_count("The number of games to record", record_games)
    if record is None:
        return None, 0
    return RecordFolder(record), count


def play_cells(
    label: str, fixtures: list[Fixture], pool: Workers, folder: RecordFolder | None, progress: bool
) -> list[Match]:
    """Play fixtures under one progress bar, saving each one's records as it ends."""
    matches = []
    with progress_bar(label, sum(one.games for one in fixtures), show=progress) as advance:
        for fixture, match in zip(fixtures, play_fixtures(fixtures, pool, advance), strict=True):
            matches.append(match)
            advance(0, f"{match.tally.score:.3f} against {fixture.opponent.name[-30:]}")
            if folder:
                folder.save((fixture.opponent.name, fixture.opening), match.records, match.margins)
    return matches


def sum_up(fixtures: list[Fixture], matches: list[Match]) -> Evaluation:
    """The results of fixtures that differ only in their opponents and openings."""
    first = fixtures[0]
    opponents = list({one.opponent.name: one.opponent for one in fixtures}.values())
    return Evaluation(
        agent={**first.player.to_dict(), "hand": first.hand_name},
        rules=first.rules,
        seed=first.seed,
        results=tuple(map(Cell.of, fixtures, matches)),
        opponent_files={one.name: one.file.sha256 for one in opponents if one.file},
        _margins=np.stack([match.margins for match in matches]),
        randomize=first.randomize.to_dict(),
        trained_physics=_trained_physics([first.player, *opponents], first.rules),
        hidden=first.hidden,
        positions=_about_positions(first),
        cpu_seconds=Spending.total(match.spending for match in matches).cpu_seconds,
    )


def _trained_physics(players: list[Player], rules: Rules) -> dict[str, dict[str, float]]:
    """By name, the other physics through which learned policies saw the game."""
    agents = {player.name: player.make() for player in reversed(players)}
    policies = {name: agent for name, agent in agents.items() if isinstance(agent, TrainedAgent)}
    physics = {name: policy.trained_physics(rules) for name, policy in policies.items()}
    return {name: numbers for name, numbers in physics.items() if numbers}


def listed(what: str, given: Any) -> list[Any]:
    """One thing, several, or names with commas, as a list in which no name is repeated."""
    is_one = isinstance(given, str) or hasattr(given, "choose") or not isinstance(given, Iterable)
    items = split_names([given] if is_one else given)
    if not items:
        raise InputError(f"Name at least one {what}.")
    names = [item if _is_path(item) else item.lower() for item in items if isinstance(item, str)]
    repeated = [name for name in names if names.count(name) > 1]
    if repeated:
        raise InputError(f"The {what} {show(repeated[0])} is given twice; keep one.")
    return items


def split_names(given: Iterable[Any]) -> list[Any]:
    """Some items, with each text split at its commas unless the whole of it is a path."""
    items = []
    for item in given:
        if isinstance(item, str) and not _is_path(item):
            items += [name.strip() for name in item.split(",") if name.strip()]
        else:
            items.append(item)
    return items


def _is_path(text: str) -> bool:
    return os.path.exists(text)  # noqa: PTH110  # `Path.exists` raises for a name that is too long.
