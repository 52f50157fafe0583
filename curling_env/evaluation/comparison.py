"""The difference between two evaluations of the same games."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from curling_env.evaluation.results import Evaluation
from curling_env.reporting import pages
from curling_env.reporting.intervals import Estimate, crossed_interval
from curling_env.reporting.tables import Table
from curling_env.support.configs import differences
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike, read_json

MAX_RESULTS_BYTES = 200_000_000


@dataclass(frozen=True, repr=False)
class Comparison(Mapping[tuple[str, str], Estimate]):
    """What `compare` returns: the first agent's match score less the second's.

    Print it for the table, or index it as `gain["hard", "random"]`. Each difference has `value`,
    and `low` and `high` for its 95% interval.

    Attributes:
        mean: the difference in the mean of the cells.
    """

    title: str
    cells: dict[tuple[str, str], Estimate]
    mean: Estimate

    def __getitem__(self, cell: tuple[str, str]) -> Estimate:
        return self.cells[cell]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def _table(self) -> Table:
        rows = [(*cell, gain) for cell, gain in self.items()]
        if len(rows) > 1:
            rows.append(("Mean", "", self.mean))
        return Table(("Opponent", "Opening", "Difference [95%]"), rows, self.title, 2)

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return pages.render("notebook_tables.html", tables=[self._table()])


def _read(results: object) -> Evaluation:
    if isinstance(results, Evaluation):
        return results
    if isinstance(results, str | os.PathLike) and os.fspath(results).lower().endswith(".json"):
        return Evaluation.from_dict(read_json(results, MAX_RESULTS_BYTES), results)
    if isinstance(results, Mapping):
        return Evaluation.from_dict(dict(results))
    raise InputError(f"compare takes what evaluate returns, or its JSON file, not {show(results)}.")


def _protocol(results: Evaluation) -> dict[str, Any]:
    """All that decides which games are played, but for the rules and the agent itself."""
    cells = {(cell.opponent, cell.opening): cell for cell in results}
    protocol: dict[str, Any] = {
        "seed": results.seed,
        "number of games a cell": results[0].games,
        "list of opponents": sorted({opponent for opponent, _ in cells}),
        "list of openings": sorted({opening for _, opening in cells}),
        "SHA-256 of the positions": results.positions.get("sha256"),
        "drawn physics": {key: ends for key, ends in results.randomize.items() if key != "hand"},
    }
    for (name, _), cell in cells.items():
        protocol[f"hand of {name}"] = cell.opponent_hand
        protocol[f"choice of settings for {name}"] = cell.opponent_settings
        protocol[f"SHA-256 of {name}"] = results.opponent_files.get(name)
    return protocol


def _check_same_games(one: Evaluation, other: Evaluation) -> None:
    """Refuse two evaluations that did not play the same games."""
    found = list(one.rules.differences(other.rules))
    for key, first, second in differences(_protocol(one), _protocol(other)):
        found.append(f"the {key} is {show(first)} in one and {show(second)} in the other")
    if found:
        raise InputError(f"These evaluations did not share their games: {found[0]}.")


def compare(
    first: Evaluation | Mapping[str, Any] | PathLike,
    second: Evaluation | Mapping[str, Any] | PathLike,
) -> Comparison:
    """How much better the first agent scored than the second, paired game by game.

    Each is what `evaluate` returned, its `to_dict()`, or a file from `curling evaluate --json`.
    They must share the rules, seed, cells and number of games. The agents' own hands may differ.
    """
    one, other = _read(first), _read(second)
    ours, theirs = one.scores, other.scores
    _check_same_games(one, other)
    cells = [(cell.opponent, cell.opening) for cell in one]
    rows = {(cell.opponent, cell.opening): row for row, cell in enumerate(other)}
    # Each is (seeds of training, cells, games), with one seed, and with the cells in one order.
    ours = ours[None]
    theirs = theirs[None, [rows[cell] for cell in cells]]
    return Comparison(
        f"{one.agent['name']} less {other.agent['name']}: match score over "
        f"{one[0].games:,} shared games a cell, seed {one.seed}",
        {cell: crossed_interval(ours[:, [i]], theirs[:, [i]]) for i, cell in enumerate(cells)},
        crossed_interval(ours, theirs),
    )
