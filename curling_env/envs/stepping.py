"""The one kernel behind every environment. A lane is one environment's run of games."""

import numpy as np

from curling_env.agents.computer import COMPUTER, choose_compiled
from curling_env.envs.tasks import HAMMER, WHOLE_GAME, judge, set_task
from curling_env.game import engine
from curling_env.game.encoding import action_to_shot, encode
from curling_env.game.rules import RULES
from curling_env.game.shots import deliver, opening_shot
from curling_env.support.draws import HAND, OPENING, derive
from curling_env.support.jit import Record, inline, inner, kernel, record

FIRSTS = ("agent", "opponent", "random")
_EITHER = FIRSTS.index("random")

SETUP = record(
    rules=RULES,
    hand=("f8", 2),
    opening="i8",
    first="i8",  # An index into `FIRSTS`.
    task="i8",
    position_share="f8",  # Of new games, those that go on from one of the stored positions.
    rewards_wins="?",
    same_step="?",  # A finished lane starts its next game at once.
)

OPPONENT = record(
    computer=COMPUTER,
    hand=("f8", 2),
    share_up_to="f8",  # Of games, those against this opponent or an earlier one.
    compiled="?",
)

READY, FINISHED, NEW, GIVEN, WAITING, ANSWERED = range(6)
"""A lane's stages. Between steps it is READY or FINISHED. Python sets NEW to ask for a new game,
GIVEN for one from the position that it has put in the lane, and ANSWERED with a WAITING lane's
`answer`, which is the shot of an opponent that is not compiled."""

MAX_THROWS_A_STEP = 5
"""The learner's, the opponent's last of an end, two opening throws and the opponent's next."""

LANE = record(
    game=engine.GAME,
    root="u8",  # The key of the lane's seed.
    begun="i8",  # Games so far under that seed.
    total="f8",  # This game's rewards.
    length="i4",  # This game's steps.
    opponent="i4",
    given_end="i4",  # The end of the position that the game began from, which has no opening.
    stage="i2",
    logged="i2",
    answer=("f8", 2),
    log=("f8", (MAX_THROWS_A_STEP, 2)),  # The last step's throws as delivered, for drawing.
)

INTENDED, DELIVERED, REPLY, SECOND_REPLY, LEAD_OFF = range(5)
"""A report's shots. LEAD_OFF is the opponent's in a game begun in the step that ended the last."""

REPORT = record(
    shots=("f8", (5, 2)),
    reward="f8",
    end_points="i8",
    score=("i8", 2),  # This field and the next four are set only at the finish.
    total="f8",
    length="i4",
    opponent="i4",
    success="?",
    finished="?",
    threw="?",
    scored="?",
    led_off="?",
    replies="i1",
)
"""What happened in one lane in one step. It must begin as zeros."""


@inner
def _begin(setup: Record, opponents: np.ndarray, positions: np.ndarray, lane: Record) -> None:
    game, key = lane.game, derive(lane.root, lane.begun)
    lane.begun += 1
    lane.total = lane.length = lane.opponent = lane.logged = 0
    while engine.set_up_draw(key, 2) >= opponents[lane.opponent].share_up_to:
        lane.opponent += 1
    given = lane.stage == GIVEN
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
        first = int(engine.set_up_draw(key, 1) < 0.5) if setup.first == _EITHER else setup.first
        engine.start_game(game, key, first, setup.opening)
        if setup.task != WHOLE_GAME:
            set_task(setup.rules, game, setup.task)
    lane.given_end, lane.stage = game.end * given, READY


@inline
def _learner_is_next(setup: Record, lane: Record) -> bool:
    game = lane.game
    if setup.task == HAMMER:
        return game.thrown == 2 * setup.rules.stones_per_team - 1
    return engine.thrower(game.first, game.thrown) == 0


@inline
def _note_reply(lane: Record, report: Record, shot: tuple[float, float]) -> None:
    if report.finished:
        slot, report.led_off = LEAD_OFF, True
    else:
        report.replies = report.replies + 1 if lane.length else 1
        slot = REPLY + report.replies - 1
    report.shots[slot, 0], report.shots[slot, 1] = shot


@inline
def _note_result(setup: Record, lane: Record, house: Record, report: Record) -> None:
    """Credit the throw just played, which is the learner's or one that followed it."""
    game, reward = lane.game, 0.0
    lead = game.score[0] - game.score[1]
    if game.thrown == 0:
        report.scored, report.end_points = True, engine.house_points(setup.rules, house)
        reward = float(report.end_points)
    if setup.task != WHOLE_GAME:
        reward, report.success = judge(setup.rules, house, setup.task)
    elif setup.rewards_wins:
        reward = float((lead > 0) - (lead < 0)) if game.over else 0.0
    report.reward += reward
    lane.total += reward
    if game.over or setup.task != WHOLE_GAME:
        lane.stage, report.finished = FINISHED, True
        report.success |= setup.task == WHOLE_GAME and lead > 0
        report.score[0], report.score[1] = game.score[0], game.score[1]
        report.total, report.length, report.opponent = lane.total, lane.length, lane.opponent


@inline
def _play_on(
    setup: Record, opponent: Record, lane: Record, report: Record, learner_throws: bool
) -> None:
    """Play until the learner is next, the game finishes, or Python must ask the opponent."""
    rules, game, house = setup.rules, lane.game, engine.new_house()
    while lane.stage != FINISHED:
        if learner_throws:
            shot = (report.shots[INTENDED, 0], report.shots[INTENDED, 1])
            hand = (setup.hand[0], setup.hand[1])
            shot = deliver(rules.sheet, shot, hand, engine.draw_key(game, HAND))
            report.shots[DELIVERED, 0], report.shots[DELIVERED, 1] = shot
            learner_throws = False
        elif engine.opening_due(game.random_opening, game.thrown) and game.end > lane.given_end:
            shot = opening_shot(rules.sheet, engine.draw_key(game, OPENING))
        elif _learner_is_next(setup, lane):
            return
        else:
            if opponent.compiled:
                shot = choose_compiled(rules, game, opponent.computer)
            elif lane.stage == ANSWERED:
                shot, lane.stage = (lane.answer[0], lane.answer[1]), READY
            else:
                lane.stage = WAITING
                return
            hand = (opponent.hand[0], opponent.hand[1])
            shot = deliver(rules.sheet, shot, hand, engine.draw_key(game, HAND))
            _note_reply(lane, report, shot)
        engine.play_into(rules, game, house, shot)
        if lane.length:
            lane.log[lane.logged, 0], lane.log[lane.logged, 1] = shot
            lane.logged += 1
            _note_result(setup, lane, house, report)


@kernel
def advance(
    setups: np.ndarray,
    opponents: np.ndarray,
    positions: np.ndarray,
    lanes: np.ndarray,
    actions: np.ndarray,
    reports: np.ndarray,
    observations: np.ndarray,
    finals: np.ndarray,
) -> int:
    """Carry each lane as far as it can go, and return how many are WAITING.

    With (k, 2) float32 `actions` this is a step: READY lanes throw and FINISHED ones start anew.
    With no actions only the other stages move. Every lane that is not WAITING gets its row of
    `observations`, and under `same_step` one that finished gets its row of `finals`.
    """
    setup, waiting = setups[0], 0
    for row in range(len(lanes)):
        lane, report = lanes[row], reports[row]
        throws = len(actions) > 0 and lane.stage == READY
        if throws:
            turn, push = float(actions[row, 0]), float(actions[row, 1])
            shot = action_to_shot(setup.rules.sheet, turn, push)
            report.shots[INTENDED, 0], report.shots[INTENDED, 1] = shot
            report.threw, lane.logged = True, 0
            lane.length += 1
        elif len(actions) > 0:
            lane.stage = NEW
        while True:
            if lane.stage == NEW or lane.stage == GIVEN:
                _begin(setup, opponents, positions, lane)
            _play_on(setup, opponents[lane.opponent], lane, report, throws)
            restarts = lane.stage == FINISHED and setup.same_step
            if lane.stage == WAITING:
                waiting += 1
                break
            encode(setup.rules, lane.game, 0, finals[row] if restarts else observations[row])
            if not restarts:
                break
            lane.stage, throws = NEW, False
    return waiting
