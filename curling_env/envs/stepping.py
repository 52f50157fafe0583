"""The one kernel behind every form of the environment, against an opponent or in self-play."""

import numpy as np

from curling_env.agents.computer import COMPUTER, choose_compiled
from curling_env.envs.tasks import HAMMER, WHOLE_GAME, judge, set_task
from curling_env.game import engine
from curling_env.game.encoding import action_to_shot, encode
from curling_env.game.rules import RULES
from curling_env.game.shots import deliver, opening_shot
from curling_env.support.draws import HAND, OPENING, derive
from curling_env.support.jit import Record, inline, inner, kernel, record

EITHER = 2
"""In place of a team's number: the first thrower is drawn for each game."""

SETUP = record(
    rules=RULES,
    hand=("f8", 2),
    opening="i8",
    first="i8",  # A team, or EITHER.
    task="i8",
    position_share="f8",  # Of new games, those that go on from one of the stored positions.
    rewards_wins="?",
    self_play="?",  # The actions are both teams', and there is no opponent.
    same_step="?",  # A finished environment starts its next game at once.
)

OPPONENT = record(
    computer=COMPUTER,
    hand=("f8", 2),
    share_up_to="f8",  # Of games, those against this opponent or an earlier one.
    compiled="?",
)

READY, FINISHED, NEW, GIVEN, WAITING, ANSWERED = range(6)
"""An environment's stages. Between steps it is READY or FINISHED. Python sets NEW to ask for a new
game, and GIVEN for one from the position that it has put there. One is WAITING for an opponent
that is not compiled, until Python has put that shot in `answer` and set ANSWERED."""

MAX_THROWS_A_STEP = 5
"""The learner's, the opponent's last of an end, two opening throws and the opponent's next."""

ENV = record(
    game=engine.GAME,
    seed_key="u8",
    games_begun="i8",  # Under that seed.
    episode_return="f8",
    episode_length="i4",
    opponent="i4",
    given_end="i4",  # The end of the position that the game began from, which has no opening.
    stage="i2",
    logged="i2",
    answer=("f8", 2),
    log=("f8", (MAX_THROWS_A_STEP, 2)),  # The last step's throws as delivered, for drawing.
)
"""The state of one environment, which plays one game after another."""

INTENDED, DELIVERED, REPLY, SECOND_REPLY, LEAD_OFF = range(5)
"""A report's shots. LEAD_OFF is the opponent's in a game begun in the step that ended the last."""

REPORT = record(
    shots=("f8", (5, 2)),
    reward="f8",  # This, `end_points` and `success` are those of the team that acted.
    end_points="i8",
    score=("i8", 2),  # This field and the next four are set only at the finish.
    episode_return="f8",
    episode_length="i4",
    opponent="i4",
    success="?",
    finished="?",
    threw="?",
    scored="?",
    led_off="?",
    replies="i1",
    thrower="i1",  # The team that acted.
)
"""What happened in one environment in one step. It must begin as zeros."""


@inner
def _begin(setup: Record, opponents: np.ndarray, positions: np.ndarray, env: Record) -> None:
    game, key = env.game, derive(env.seed_key, env.games_begun)
    env.games_begun += 1
    env.episode_return = env.episode_length = env.opponent = env.logged = 0
    while engine.set_up_draw(key, 2) >= opponents[env.opponent].share_up_to:
        env.opponent += 1
    given = env.stage == GIVEN
    if not given and engine.set_up_draw(key, 3) < setup.position_share:
        given, position = True, positions[int(engine.set_up_draw(key, 4) * len(positions))]
        for i in range(position.count):
            game.x[i], game.y[i], game.team[i] = position.x[i], position.y[i], position.team[i]
        game.count, game.end, game.thrown = position.count, position.end, position.thrown
        game.score[0], game.score[1] = position.score[0], position.score[1]
        game.first, game.over = position.first, False
    if given:
        game.key, game.random_opening = key, engine.has_random_opening(key, setup.opening)
    else:
        first = int(engine.set_up_draw(key, 1) < 0.5) if setup.first == EITHER else setup.first
        engine.start_game(game, key, first, setup.opening)
        if setup.task != WHOLE_GAME:
            set_task(setup.rules, game, setup.task)
    env.given_end, env.stage = game.end * given, READY


@inline
def _learner_is_next(setup: Record, env: Record) -> bool:
    game = env.game
    if setup.task == HAMMER:
        return game.thrown == 2 * setup.rules.stones_per_team - 1
    return setup.self_play or engine.thrower(game.first, game.thrown) == 0


@inline
def _viewer(setup: Record, game: Record) -> int:
    """The team that is shown the game and acts next."""
    return engine.thrower(game.first, game.thrown) if setup.self_play else 0


@inline
def _note_reply(env: Record, report: Record, shot: tuple[float, float]) -> None:
    if report.finished:
        slot, report.led_off = LEAD_OFF, True
    else:
        report.replies = report.replies + 1 if env.episode_length else 1
        slot = REPLY + report.replies - 1
    report.shots[slot, 0], report.shots[slot, 1] = shot


@inline
def _note_result(setup: Record, env: Record, house: Record, report: Record) -> None:
    """Credit the throw just played, which is the learner's or one that followed it."""
    game, reward, sign = env.game, 0.0, 1 - 2 * report.thrower
    lead = sign * (game.score[0] - game.score[1])
    if game.thrown == 0:
        report.scored, report.end_points = True, sign * engine.house_points(setup.rules, house)
        reward = float(report.end_points)
    if setup.task != WHOLE_GAME:
        reward, report.success = judge(setup.rules, house, setup.task)
    elif setup.rewards_wins:
        reward = float((lead > 0) - (lead < 0)) if game.over else 0.0
    report.reward += reward
    env.episode_return += reward
    if game.over or setup.task != WHOLE_GAME:
        env.stage, report.finished = FINISHED, True
        report.success |= setup.task == WHOLE_GAME and lead > 0
        report.score[0], report.score[1] = game.score[0], game.score[1]
        report.episode_return, report.episode_length = env.episode_return, env.episode_length
        report.opponent = env.opponent


@inline
def _play_on(
    setup: Record, opponent: Record, env: Record, report: Record, learner_throws: bool
) -> None:
    """Play until the learner is next, the game finishes, or Python must ask the opponent."""
    rules, game, house = setup.rules, env.game, engine.new_house()
    while env.stage != FINISHED:
        if learner_throws:
            shot = (report.shots[INTENDED, 0], report.shots[INTENDED, 1])
            hand = (setup.hand[0], setup.hand[1])
            shot = deliver(rules.sheet, shot, hand, engine.draw_key(game, HAND))
            report.shots[DELIVERED, 0], report.shots[DELIVERED, 1] = shot
            learner_throws = False
        elif engine.opening_due(game.random_opening, game.thrown) and game.end > env.given_end:
            shot = opening_shot(rules.sheet, engine.draw_key(game, OPENING))
        elif _learner_is_next(setup, env):
            return
        else:
            if opponent.compiled:
                shot = choose_compiled(rules, game, opponent.computer)
            elif env.stage == ANSWERED:
                shot, env.stage = (env.answer[0], env.answer[1]), READY
            else:
                env.stage = WAITING
                return
            hand = (opponent.hand[0], opponent.hand[1])
            shot = deliver(rules.sheet, shot, hand, engine.draw_key(game, HAND))
            _note_reply(env, report, shot)
        engine.play_into(rules, game, house, shot)
        if env.episode_length:
            env.log[env.logged, 0], env.log[env.logged, 1] = shot
            env.logged += 1
            _note_result(setup, env, house, report)


@kernel
def advance(
    setups: np.ndarray,
    opponents: np.ndarray,
    positions: np.ndarray,
    envs: np.ndarray,
    actions: np.ndarray,
    reports: np.ndarray,
    observations: np.ndarray,
    finals: np.ndarray,
) -> int:
    """Carry each environment as far as it can go, and return how many are WAITING.

    With (k, 2) float32 `actions` this is a step: READY ones throw and FINISHED ones start anew.
    With no actions only the other stages move. Every one that is not WAITING gets its row of
    `observations`, and under `same_step` one that finished gets its row of `finals`.
    """
    setup, waiting = setups[0], 0
    for row in range(len(envs)):
        env, report = envs[row], reports[row]
        throws = len(actions) > 0 and env.stage == READY
        if throws:
            shot = action_to_shot(setup.rules.sheet, float(actions[row, 0]), float(actions[row, 1]))
            report.shots[INTENDED, 0], report.shots[INTENDED, 1] = shot
            report.threw, env.logged = True, 0
            report.thrower = _viewer(setup, env.game)
            env.episode_length += 1
        elif len(actions) > 0:
            env.stage = NEW
        while True:
            if env.stage == NEW or env.stage == GIVEN:
                _begin(setup, opponents, positions, env)
            _play_on(setup, opponents[env.opponent], env, report, throws)
            restarts = env.stage == FINISHED and setup.same_step
            if env.stage == WAITING:
                waiting += 1
                break
            out = finals[row] if restarts else observations[row]
            encode(setup.rules, env.game, _viewer(setup, env.game), out)
            if not restarts:
                break
            env.stage, throws = NEW, False
    return waiting
