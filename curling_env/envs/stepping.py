"""The one kernel behind every form of the environment, against an opponent or in self-play.

It takes the environments a block at a time. In each round it finds the next shot of all that have
one to play, and then plays those shots side by side.
"""

import math

import numpy as np

from curling_env.agents.computer import choose_compiled, choose_from_grid
from curling_env.compiling.parts import Function
from curling_env.envs.layout import (
    ANSWERED,
    DELIVERED,
    EITHER,
    FINISHED,
    GIVEN,
    INTENDED,
    NEW,
    READY,
    REPLY,
    WAITING,
)
from curling_env.envs.options import EnvOptions
from curling_env.envs.tasks import HAMMER, WHOLE_GAME, set_task, task_result
from curling_env.game import engine
from curling_env.game.encoding import BLOCK, encode, new_views
from curling_env.game.games import action_to_shot, deliver, opening_shot
from curling_env.game.many_throws import (
    FEW_THROWS,
    add_throw,
    begin_throws,
    new_throws,
    play_if_plain,
    play_one_into,
    solve,
    solve_in_lanes,
)
from curling_env.game.randomize import draw_conditions
from curling_env.physics.games import NO_SHOT, put_shot, shot_in
from curling_env.support.draws import (
    FIRST_THROWER,
    FROM_A_POSITION,
    HAND,
    OPENING,
    WHICH_OPPONENT,
    WHICH_POSITION,
    derive,
)
from curling_env.support.jit import Struct, inline, inner, kernel, macro, prefetch, scratch, struct

_Shot = tuple[float, ...]
_new_list = scratch(struct(item=("u8", BLOCK)))


@inline
def _rules(setup: Struct, drawn: np.ndarray, row: int) -> Struct:
    """The rules by which a row's stones move. Observations and actions go by `setup.rules`."""
    return drawn[row].rules if len(drawn) else setup.rules


@inline
def _viewer(setup: Struct, game: Struct) -> int:
    """The team that is shown the game and acts next."""
    return engine.thrower(game.first, game.thrown) if setup.self_play else 0


@inner
def _begin(
    setup: Struct,
    opponents: np.ndarray,
    positions: np.ndarray,
    drawn: np.ndarray,
    row: int,
    env: Struct,
    game: Struct,
) -> None:
    key = derive(env.seed_key, env.games_begun)
    env.games_begun += 1
    env.episode_return = env.episode_length = env.opponent = env.logged = 0
    while engine.set_up_draw(key, WHICH_OPPONENT) >= opponents[env.opponent].share_up_to:
        env.opponent += 1
    env.hand[0], env.hand[1] = setup.hand[0], setup.hand[1]
    if len(drawn):
        draw_conditions(setup.ranges, key, drawn[row])
        env.hand[0], env.hand[1] = drawn[row].hand[0], drawn[row].hand[1]
    given = env.stage == GIVEN
    if not given and engine.set_up_draw(key, FROM_A_POSITION) < setup.position_share:
        given = True
        position = positions[int(engine.set_up_draw(key, WHICH_POSITION) * len(positions))]
        for i in range(position.count):
            game.x[i], game.y[i], game.team[i] = position.x[i], position.y[i], position.team[i]
        game.count, game.end, game.thrown = position.count, position.end, position.thrown
        game.score[0], game.score[1] = position.score[0], position.score[1]
        game.first = position.first
        game.over = False
    if given:
        game.key = key
        game.random_opening = engine.has_random_opening(key, setup.opening)
    else:
        first = setup.first
        if first == EITHER:
            first = int(engine.set_up_draw(key, FIRST_THROWER) < 0.5)
        engine.start_game(game, key, first, setup.opening)
        if setup.task != WHOLE_GAME:
            set_task(_rules(setup, drawn, row), game, setup.task)
    env.given_end = game.end if given else 0
    env.stage = READY


@inline
def _add_throw(rules: Struct, throws: Struct, row: int, env: Struct, shot: _Shot) -> None:
    add_throw(rules, throws, row, shot)
    if env.episode_length:
        put_shot(env.log, np.uint64(env.logged), shot)
        env.logged += 1


@inline
def _learners_shot(
    setup: Struct, rules: Struct, env: Struct, game: Struct, report: Struct, action: np.ndarray
) -> _Shot:
    shot = action_to_shot(setup.rules.sheet, shot_in(rules, action))
    put_shot(report.shots, INTENDED, shot)
    shot = deliver(rules.sheet, shot, (env.hand[0], env.hand[1]), engine.draw_key(game, HAND))
    put_shot(report.shots, DELIVERED, shot)
    report.threw = True
    report.thrower = _viewer(setup, game)
    env.logged = 0
    env.episode_length += 1
    return shot


@inline
def _learner_is_next(setup: Struct, game: Struct) -> bool:
    if setup.task == HAMMER:
        return game.thrown == 2 * setup.rules.stones_per_team - 1
    return setup.self_play or engine.thrower(game.first, game.thrown) == 0


@macro
def _opponents_shot(
    rules: Struct, opponent: Struct, env: Struct, game: Struct, report: Struct
) -> _Shot:
    if opponent.compiled:
        shot = choose_compiled(rules, game, opponent.computer)
    else:
        shot = shot_in(rules, env.answer)
        env.stage = READY
    hand = (opponent.hand[0], opponent.hand[1])
    shot = deliver(rules.sheet, shot, hand, engine.draw_key(game, HAND))
    report.replies = report.replies + 1 if env.episode_length else 1
    put_shot(report.shots, np.uint64(REPLY + report.replies - 1), shot)
    return shot


@inline
def _lead(game: Struct) -> int:
    return game.score[0] - game.score[1]


@inline
def _note_result(
    setup: Struct,
    rules: Struct,
    env: Struct,
    game: Struct,
    house: Struct,
    points: int,
    report: Struct,
) -> None:
    """Credit a throw that gave Coral some points: the learner's, or one that followed it."""
    reward = 0.0
    sign = 1 - 2 * report.thrower
    lead = sign * _lead(game)
    if game.thrown == 0:
        report.scored = True
        report.end_points = sign * points
        reward = float(report.end_points)
    if setup.task != WHOLE_GAME:
        reward, report.success = task_result(rules, house, setup.task)
    elif setup.rewards_wins:
        reward = float((lead > 0) - (lead < 0)) if game.over else 0.0
    report.reward += reward
    env.episode_return += reward
    if game.over or setup.task != WHOLE_GAME:
        env.stage = FINISHED
        report.finished = True
        report.success |= setup.task == WHOLE_GAME and lead > 0
        report.episode_return, report.episode_length = env.episode_return, env.episode_length


@inline
def _play_round(
    setup: Struct,
    envs: np.ndarray,
    games: np.ndarray,
    drawn: np.ndarray,
    reports: np.ndarray,
    throws: Struct,
) -> None:
    """Play and remove every throw. Plain ones go first, and earn nothing outside a task."""
    others = _new_list().item
    left = 0
    house = engine.new_house()
    solve(setup.rules, games, drawn, throws)
    for n in range(throws.count):
        row = throws.row[n]
        others[np.uint64(left)] = n
        whole = setup.task == WHOLE_GAME
        left += not (whole and play_if_plain(_rules(setup, drawn, row), games[row], throws, n))
    for k in range(left):
        row = throws.row[others[k]]
        rules = _rules(setup, drawn, row)
        game = games[row]
        before = _lead(game)
        play_one_into(rules, game, house, throws, others[k])
        if envs[row].episode_length:
            _note_result(setup, rules, envs[row], game, house, _lead(game) - before, reports[row])
    throws.count = 0


@macro
def _shot_for_others(
    setup: Struct, rules: Struct, opponents: np.ndarray, env: Struct, game: Struct, report: Struct
) -> _Shot:
    """The opening's or the opponent's next shot. It is NaN if there is none that can be made."""
    if env.stage == FINISHED:
        return shot_in(rules, NO_SHOT)
    if engine.opening_due(game.random_opening, game.thrown) & (game.end > env.given_end):
        return opening_shot(rules.sheet, engine.draw_key(game, OPENING))
    if _learner_is_next(setup, game):
        return shot_in(rules, NO_SHOT)
    opponent = opponents[np.uint64(env.opponent)]
    if opponent.compiled or env.stage == ANSWERED:
        return _opponents_shot(rules, opponent, env, game, report)
    env.stage = WAITING
    return shot_in(rules, NO_SHOT)


@inline
def _add_view(
    setup: Struct, views: Struct, row: int, env: Struct, game: Struct, report: Struct
) -> None:
    """Ask for a game's observation, and complete its report."""
    n = np.uint64(views.count)
    views.row[n] = row
    views.team[n] = report.team = _viewer(setup, game)
    views.count += 1
    report.score[0], report.score[1] = game.score[0], game.score[1]
    report.opponent = env.opponent


@inline
def _prefetch_ahead(envs: np.ndarray, games: np.ndarray, reports: np.ndarray, row: int) -> None:
    """Fetch the structs of the same place in the next block, while this one is played."""
    ahead = np.minimum(np.int64(row) + BLOCK, len(envs) - 1)
    prefetch(envs[ahead])
    prefetch(games[ahead])
    prefetch(reports[ahead])


@kernel
def advance(
    setups: np.ndarray,
    opponents: np.ndarray,
    positions: np.ndarray,
    envs: np.ndarray,
    games: np.ndarray,
    drawn: np.ndarray,
    actions: np.ndarray,
    reports: np.ndarray,
    observations: np.ndarray,
    final_reports: np.ndarray,
    final_observations: np.ndarray,
) -> int:
    """Carry each environment as far as it can go, and return how many are WAITING.

    With (k, size) float32 `actions` this is a step: READY ones throw and FINISHED ones start anew.
    With no actions only the other stages move. Every one that is not WAITING gets its observation.
    Under `same_step`, one that finishes leaves its report and observation in the final arrays, and
    goes on to those of a new game. `drawn` is empty unless the games have conditions of their own.
    """
    setup = setups[0]
    throws = new_throws(setups[0])
    views = new_views()
    finals = new_views()
    active = _new_list().item  # The block's rows that may have more to play.
    waiting = 0
    begin_throws(setup.rules, throws, len(envs))
    for start in range(0, len(envs), BLOCK):
        count = min(BLOCK, len(envs) - start)
        views.count = 0
        for n in range(count):
            active[n] = start + n
            row = active[n]  # Unsigned, so that numba need not test it for counting from the end.
            env = envs[row]
            rules = _rules(setup, drawn, row)
            if len(actions) and env.stage == READY:
                shot = _learners_shot(setup, rules, env, games[row], reports[row], actions[row])
                _add_throw(rules, throws, row, env, shot)
            elif len(actions):
                env.stage = NEW
        while count:
            _play_round(setup, envs, games, drawn, reports, throws)
            kept = finals.count = 0
            for n in range(count):
                row = active[np.uint64(kept)] = active[n]
                env, game, report = envs[row], games[row], reports[row]
                if env.stage == NEW or env.stage == GIVEN:
                    _begin(setup, opponents, positions, drawn, row, env, game)
                rules = _rules(setup, drawn, row)
                shot = _shot_for_others(setup, rules, opponents, env, game, report)
                if not math.isnan(shot[0]):
                    _add_throw(rules, throws, row, env, shot)
                    kept += 1
                elif env.stage == FINISHED and setup.same_step:
                    _add_view(setup, finals, row, env, game, report)
                    final_reports[row] = report
                    reports[row] = setup.blank_report
                    env.stage = NEW
                    kept += 1
                elif env.stage == WAITING:
                    waiting += 1
                else:
                    _add_view(setup, views, row, env, game, report)
                    _prefetch_ahead(envs, games, reports, row)
            count = kept
            if finals.count:
                encode(setup.rules, games, finals, final_observations)
        encode(setup.rules, games, views, observations)
    return waiting


def parts_for(options: EnvOptions, count: int, opponents: np.ndarray) -> tuple[Function, ...]:
    """The parts that `advance` calls for some environments, with the longest to compile first."""
    parts: list[Function] = []
    if not options.self_play and opponents["computer"]["picks"].any():
        parts.append(choose_from_grid)
    parts += [engine.play_into, encode]
    if count >= FEW_THROWS:
        parts.append(solve_in_lanes)
    if options.randomize:
        parts.append(draw_conditions)
    if options.task:
        parts += [set_task, task_result]
    return tuple(parts)
