"""One throw in each of many games, with the same results as `engine.play_into` gives for each.

Call `add_throw` for each game and then `solve`. `play_if_plain` then plays most of the throws, and
`play_one_into` any of the others. Ice has no plain throws, so there all are played one by one.
"""

import math

import numpy as np

from curling_env.compiling.parts import part, rows_of
from curling_env.game import engine
from curling_env.game.house_rules import any_in_force, may_break
from curling_env.game.randomize import DRAWN
from curling_env.game.rules import RULES
from curling_env.physics.games import put_shot, shot_in
from curling_env.physics.table.many_sheets import MAX_SHEETS, SHEETS, set_physics, throw_on_each
from curling_env.physics.table.solver import is_hogged
from curling_env.support.jit import Struct, by_game, inline, scratch_by_game, struct, whole_vectors

_ON_TABLE = struct(sheets=SHEETS, row=("u8", MAX_SHEETS), count="i8")
_ON_ICE = struct(shots=("f8", (MAX_SHEETS, 3)), row=("u8", MAX_SHEETS), count="i8")
new_throws = scratch_by_game(table=_ON_TABLE, ice=_ON_ICE)
"""Up to `MAX_SHEETS` throws, each in the game of some row."""

FEW_THROWS = 3
"""Fewer throws than this are quicker one at a time."""


@inline
def _begin_throws(rules: Struct, throws: Struct, games: int) -> None:
    """Prepare for any number of rounds of throws in some games."""
    throws.count = 0
    for n in range(min(whole_vectors(games), MAX_SHEETS)):
        set_physics(throws.sheets, n, rules.sheet)


@inline
def _add_throw(rules: Struct, throws: Struct, row: int, shot: tuple[float, ...]) -> None:
    """Add a legal shot for an unfinished game."""
    n = np.uint64(throws.count)  # An unsigned index needs no test for counting from the end.
    throws.row[n] = row
    throws.sheets.angle[n] = shot[0]
    throws.sheets.weight[n] = shot[1]
    throws.count += 1


@part({"table": (RULES["table"], rows_of(engine.GAME), rows_of(DRAWN["table"]), _ON_TABLE)})
def solve_in_lanes(rules: Struct, games: np.ndarray, drawn: np.ndarray, throws: Struct) -> None:
    """Work out the simple throws, under each row's own physics if any is `drawn`."""
    sheets = throws.sheets
    count = throws.count
    most = 0
    for n in range(count):
        sheets.stones[n] = games[throws.row[n]].count
        most = max(most, sheets.stones[n])
    if len(drawn):
        for n in range(count):
            set_physics(sheets, n, drawn[throws.row[n]].rules.sheet)
    for n in range(count, whole_vectors(count)):
        sheets.stones[n] = 0
        sheets.angle[n] = 0.0
        sheets.weight[n] = 0.0
    for i in range(0, most, 2):
        for n in range(count):
            game = games[throws.row[n]]
            sheets.x[i, n], sheets.x[i + 1, n] = game.x[i], game.x[i + 1]
            sheets.y[i, n], sheets.y[i + 1, n] = game.y[i], game.y[i + 1]
    throw_on_each(sheets, whole_vectors(count), most)


@inline
def _solve(rules: Struct, games: np.ndarray, drawn: np.ndarray, throws: Struct) -> None:
    if throws.count >= FEW_THROWS:
        solve_in_lanes(rules, games, drawn, throws)
        return
    for n in range(throws.count):
        throws.sheets.solved[n] = 0


@inline
def _needs_no_rule(rules: Struct, game: Struct, sheets: Struct, n: int) -> bool:
    """Whether a throw is solved, and could break no house rule. Any other goes to the engine."""
    solved = sheets.solved[n] != 0
    if not any_in_force(rules, game):
        return solved
    hit = sheets.target[n] >= 0
    hogged = is_hogged(rules.sheet, hit, sheets.rest[1, n])
    return solved and not may_break(rules, game, hit, hogged)


@inline
def _play_if_plain(rules: Struct, game: Struct, throws: Struct, n: int) -> bool:
    """Play a solved throw that removes no other stone and does not finish the end, and say so.

    No branch depends on the stones, which would cost more than the rest. Any other throw writes
    only past the stones in play.
    """
    sheets = throws.sheets
    new = np.uint64(game.count)
    hit = sheets.target[n] >= 0
    x = sheets.rest[0, n]
    plain = _needs_no_rule(rules, game, sheets, n) & (game.thrown + 1 < 2 * rules.stones_per_team)
    plain &= not (hit & math.isnan(sheets.rest[2, n]))
    moved = np.uint64(game.count + (plain & hit) * (sheets.target[n] - game.count))
    game.x[moved], game.y[moved] = sheets.rest[2, n], sheets.rest[3, n]
    game.x[new], game.y[new] = x, sheets.rest[1, n]
    game.team[new] = engine.thrower(game.first, game.thrown)
    game.count += plain & (not math.isnan(x))
    game.thrown += plain
    return plain


@inline
def _play_one_into(rules: Struct, game: Struct, house: Struct, throws: Struct, n: int) -> None:
    """Play any of the throws, and fill the house."""
    sheets = throws.sheets
    new = game.count
    if not _needs_no_rule(rules, game, sheets, n):
        engine.play_into(rules, game, house, (sheets.angle[n], sheets.weight[n]))
        return
    engine.view_house(game, house)
    moved = sheets.target[n] if sheets.target[n] >= 0 else new
    engine.set_stone(house, moved, sheets.rest[2, n], sheets.rest[3, n])
    engine.set_stone(house, new, sheets.rest[0, n], sheets.rest[1, n])
    house.team[new] = engine.thrower(game.first, game.thrown)
    house.count = new + 1
    engine.move_on(rules, game, house)


@inline
def _begin_on_ice(rules: Struct, throws: Struct, games: int) -> None:
    throws.count = 0


@inline
def _add_on_ice(rules: Struct, throws: Struct, row: int, shot: tuple[float, ...]) -> None:
    throws.row[throws.count] = row
    put_shot(throws.shots, throws.count, shot)
    throws.count += 1


@inline
def _none_on_ice(rules: Struct, first: Struct, second: Struct, third: Struct) -> bool:
    return False


@inline
def _play_on_ice(rules: Struct, game: Struct, house: Struct, throws: Struct, n: int) -> None:
    engine.play_into(rules, game, house, shot_in(rules, throws.shots[n]))


begin_throws = by_game(table=_begin_throws, ice=_begin_on_ice)
add_throw = by_game(table=_add_throw, ice=_add_on_ice)
solve = by_game(table=_solve, ice=_none_on_ice)
play_if_plain = by_game(table=_play_if_plain, ice=_none_on_ice)
play_one_into = by_game(table=_play_one_into, ice=_play_on_ice)
