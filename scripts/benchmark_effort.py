"""Measure what a larger budget adds to a search's throws on ice, in the same positions."""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np

import curling_env as ce
from curling_env.agents.driver import Ply, play_out
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.player import DEFAULT_BUDGET, SearchPlayer
from curling_env.evaluation.digital_curling.clock import MOST_BUDGET
from curling_env.evaluation.digital_curling.unhurried import UnhurriedSearch
from curling_env.reporting.intervals import mean_interval
from curling_env.support.files import write_json
from manual import pages

DATA = pages.ROOT / "docs" / "results" / "ice" / "effort.json"
TIMES = (4, 16)
FRESH_ERRORS = 2000
QUICK_BUDGET = 200
"""For the games that only supply the positions."""


def positions_of(player: SearchPlayer, rules: ce.Rules, games: int, seed: int) -> ce.GameBatch:
    """The position before every throw of some games against itself."""
    batch = ce.GameBatch.start(games, rules, seed=seed)
    plies: list[Ply] = []
    play_out(batch, [player.using(player.hand, QUICK_BUDGET)] * 2, watch=plies.append)
    return ce.GameBatch(rules, np.concatenate([ply.before.records for ply in plies]))


def worth(player: SearchPlayer, positions: ce.GameBatch, budget: int) -> tuple[np.ndarray, float]:
    """The match score of its choice in each position, over the hand's error, and CPU-s a choice."""
    began = time.process_time()
    shots = player.using(player.hand, budget).choose_batch(positions)
    seconds = (time.process_time() - began) / len(positions)
    spreads = SearchPlayer.forecast(player, positions, shots[:, None], side=2)[:, 0]
    return (spreads * player.payoffs(positions, tie_break=False)).sum(axis=1), seconds


def gains(player: SearchPlayer, positions: ce.GameBatch, times: tuple[int, ...]) -> dict[str, Any]:
    """What each multiple of the usual budget adds to a throw."""
    usual, seconds = worth(player, positions, DEFAULT_BUDGET)
    rows = []
    for multiple in times:
        scores, took = worth(player, positions, multiple * DEFAULT_BUDGET)
        rows.append({"times": multiple, "gain": mean_interval(scores - usual), "seconds": took})
    return {"positions": len(positions), "seconds": seconds, "budgets": rows}


def unhurried_gain(name: str, positions: ce.GameBatch, seed: int) -> dict[str, Any]:
    """What `curling connect` adds to last stones, over errors that had no part in the choice."""
    player = as_search(name)
    began = time.process_time()
    chosen = UnhurriedSearch(Player.of(name), MOST_BUDGET).choose_batch(positions)
    seconds = (time.process_time() - began) / len(positions)
    shots = np.stack([player.choose_batch(positions), chosen], axis=1)
    size = len(positions), 1, FRESH_ERRORS, 2
    errors = np.random.default_rng(seed).normal(0, player.hand.in_game("ice"), size)
    spreads = player.mean_spreads(positions, shots, errors)
    usual, better = (spreads * player.payoffs(positions, tie_break=False)[:, None]).sum(axis=2).T
    return {"gain": mean_interval(better - usual), "seconds": seconds}


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="ice-master")
    parser.add_argument("--positions", type=int, default=300, help="of each kind")
    parser.add_argument("--times", type=int, nargs="+", default=TIMES, help="multiples to try")
    parser.add_argument("--ends", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a JSON file (the manual's)")
    arguments = parser.parse_args(words)
    player = as_search(arguments.agent)
    rules = ce.Rules.ice(ends=arguments.ends)
    games = -(-arguments.positions // arguments.ends)
    every = positions_of(player, rules, games, arguments.seed)
    every = every.take(np.random.default_rng(arguments.seed).permutation(len(every)))
    results = {"format": 1, "agent": arguments.agent, "sha256": Player.of(arguments.agent).sha256}
    results |= {"games": games, "seed": arguments.seed}
    is_last = every.throws_left == 1
    for kind, rows in (("last", is_last), ("earlier", ~is_last)):
        positions = every.take(np.flatnonzero(rows)[: arguments.positions])
        results[kind] = gains(player, positions, tuple(arguments.times))
    last = every.take(np.flatnonzero(is_last)[: arguments.positions])
    results["unhurried"] = unhurried_gain(arguments.agent, last, arguments.seed)
    print(pages.part("results/ice.jinja", "effort", results))
    write_json(arguments.out.expanduser() if arguments.out else DATA, results)
    if not arguments.out:
        pages.fill(["ice"])


if __name__ == "__main__":
    main()
