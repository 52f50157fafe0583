"""A DigitalCurling server's log means what the server meant."""

import json
import math

import numpy as np
import pytest
from PIL import Image

import curling_env as ce
from curling_env.rendering.captions import forfeit_of
from tests.ice.server import SAMPLES, SENT

LOG = SAMPLES / "ice-game.dcl2"
TEE = 38.405
CONCEDE = {"type": "concede"}


def move(speed, angle=0.0):
    velocity = {"x": speed * math.sin(angle), "y": speed * math.cos(angle)}
    return {"type": "shot", "rotation": "cw", "velocity": velocity}


def stones(team0=(), team1=()):
    """The server's form of stones on the centre line, from each one's y."""
    placed = {"team0": team0, "team1": team1}
    return {name: [{"position": {"x": 0, "y": TEE + y}} for y in ys] for name, ys in placed.items()}


def update(end, shot, last=None, hammer="team1", score=(0, 0), lying=None, over=None, **more):
    state = {"end": end, "shot": shot, "stones": lying or stones(), "hammer": hammer}
    state["scores"] = {"team0": [score[0], None], "team1": [score[1], None]}
    if over:
        state |= {"hammer": None, "game_result": {"winner": over[0], "reason": over[1]}}
    return {"cmd": "update", "state": state, "last_move": last and {"actual_move": last, **more}}


def ready(*players):
    return {"cmd": "is_ready", "game": {"players": {"team0": players, "team1": [{}] * 4}}}


@pytest.fixture
def load(tmp_path):
    """Reads messages as a log, and checks that its record can be stored."""

    def call(*messages):
        lines = [json.dumps({"log": message}) for message in messages]
        (tmp_path / "game.dcl2").write_text("\n".join(lines))
        record = ce.GameRecord.load(tmp_path / "game.dcl2")
        assert ce.GameRecord.from_dict(json.loads(json.dumps(record.to_dict()))) == record
        return record

    return call


def one_throw(asked, delivered):
    conceded = update(0, 2, CONCEDE, over=("team0", "concede"))
    return update(0, 0), {"cmd": "move", "move": asked}, update(0, 1, delivered), conceded


@pytest.mark.parametrize(
    ("asked", "delivered", "action"),
    [
        ((4.3, 0.06), (4.01, 0.06), [0.5, 1, 1]),
        ((0.5, 0.0), (0.49, 0.0), [0, -1, 1]),
        ((3.0, -1.0), (3.0, -1.001), [-1, 0, 1]),
    ],
)
def test_any_shot_has_an_action_that_plays_like_it(load, asked, delivered, action):
    record = load(*one_throw(move(*asked), move(*delivered)))
    (throw,) = record.throws
    assert (throw.shot.speed, throw.shot.angle) == pytest.approx(delivered)
    assert ce.action_for(throw.intended) == pytest.approx(action)
    assert record.start.play(throw.intended) == throw.after


@pytest.mark.parametrize(("speed", "limit"), [(3.0, 4.0), (5.5, 5.5), (9.0, 6.0)])
def test_an_identical_player_has_no_speed_limit(load, speed, limit):
    record = load(ready(*[{"type": "identical"}] * 4), *one_throw(move(speed), move(speed)))
    (throw,) = record.replay()
    physics = record.start.rules.physics
    assert (throw.shot.speed, physics.max_speed) == (speed, limit)
    assert record.throws[0].intended.speed == min(speed, limit)
    assert ce.action_for(record.throws[0].intended, physics)[1] == (0 if speed == 3 else 1)


def test_hands_and_speed_limits_follow_the_teams_order(load):
    players = {}, {"type": "identical"}, {"max_speed": 3.0, "stddev_angle": 0.003}, {}
    order = {"cmd": "ready_ok", "team": "team0", "player_order": [2, 1, 0, 3]}
    record = load(ready(*players), order, *one_throw(move(3.5), move(3.01)))
    assert record.throws[0].intended.speed == 3.0
    assert record.about["coral"]["hands"] == ["0.003,0.0076", "exact", "hard", "hard"]
    positions = [ce.GameState.from_dict({"rules": {"game": "ice"}, "thrown": n}) for n in (2, 3, 4)]
    assert [str(record.server_hand(state)) for state in positions] == [
        "0.003,0.0076",
        "hard",
        "exact",
    ]
    with pytest.raises(ce.InputError, match="each of 0 to 3 once"):
        load({**order, "player_order": [0, 1, 2, 9]})


def test_a_late_shot_is_not_thrown(load):
    late = update(1, 1, move(2.4), over=("team0", "time_limit"))
    record = load(update(1, 0, hammer="team0"), {"cmd": "move", "move": move(2.4)}, late)
    assert (record.throws, record.states()[-1].hammer, forfeit_of(record)) == ((), "coral", "mint")


@pytest.mark.parametrize(("last", "reason"), [(CONCEDE, "concede"), (move(2.4), "time_limit")])
@pytest.mark.parametrize("end", [0, 1])
def test_an_end_given_up_at_its_last_stone_is_scored_and_still_lost(load, last, reason, end):
    given_up = update(end + 1, 0, last, score=(0, 1), over=("team0", reason))
    record = load(update(end, 15, lying=stones(team1=[0.5])), given_up)
    (throw,) = record.replay()
    assert (throw.shot, throw.points, throw.stones) == (None, -1, record.start.stones)
    assert (throw.after.hammer, forfeit_of(record)) == ("coral", "mint")


def test_a_foul_is_the_servers(load):
    guard = stones(team0=[-3.0])
    over = update(0, 3, CONCEDE, over=("team1", "concede"))
    missed = update(0, 2, move(3.5, 0.1), lying=guard, free_guard_zone_foul=True)
    (throw,) = load(update(0, 1, lying=guard), missed, over).replay()
    assert throw.rule_broken == "free_guard_zone"
    angle, speed, _ = ce.IcePhysics().aim_at(0, -3, speed=3.5)
    ticked = update(0, 2, move(speed, angle), lying=stones(team0=[1.9]))
    (throw,) = load(update(0, 1, lying=guard), ticked, over).replay()
    assert throw.rule_broken is None
    assert throw.before.follow(throw.shot).rule_broken == "free_guard_zone"


def test_an_ends_last_house_is_the_one_that_was_scored(load, tmp_path):
    angle, speed, _ = ce.IcePhysics().aim_at(0, -1.975)  # For us it stops 1 mm short of the house.
    shot = move(speed, angle)
    trajectory = {"finish": stones(team1=[-1.973])}
    ending = {"score": (0, 1), "over": ("team1", "score")}
    start = {"cmd": "dc", "game_id": "ours"}, update(1, 15)
    messages = *start, update(2, 0, shot, **ending)
    sent = load(*start, update(2, 0, shot, **ending, trajectory=trajectory))
    (throw,) = sent.replay()
    assert throw.stones == (("mint", 0, pytest.approx(-1.973)),)
    file = tmp_path / "shot_e001s15.json"
    beside = {"game_id": "ours", "actual_move": shot, "trajectory": trajectory}
    file.write_text(json.dumps({"log": beside}))
    assert load(*messages) == sent == ce.GameRecord.load(SAMPLES / "ice-record-2.json")
    for other_game in ({"game_id": "theirs"}, {"actual_move": move(2.4)}):
        file.write_text(json.dumps({"log": beside | other_game}))
        with pytest.warns(UserWarning, match="differs from the one that was scored"):
            list(load(*messages).replay())
    file.write_text("{")
    with pytest.warns(UserWarning, match="shot_e001s15.json is not valid JSON"):
        assert load(*messages).states() == sent.states()


def places(state):
    return [stone[1:] for stone in state.stones]


def test_a_log_gives_its_own_positions_which_our_solver_nearly_reaches(tmp_path):
    record = ce.GameRecord.load(LOG)
    states, throws = record.states(), list(record.replay())
    assert (record.coral, record.mint, states[-1].winner) == ("first", "second", "mint")
    assert states[0].rules == ce.Rules.ice(ends=2)
    assert states[1].stones[0][1:] == (-0.35870301723480225, 34.726016998291016 - 38.405)
    assert record.throws[0].intended.speed == pytest.approx(np.hypot(0.09997, 2.29783))
    assert [throw.after for throw in throws] == states[1:]
    fouls = [message["last_move"]["free_guard_zone_foul"] for message in SENT[4:-1]]
    assert [throw.rule_broken == "free_guard_zone" for throw in throws] == fouls
    errors = []
    for before, throw, after in zip(states, record.throws, states[1:], strict=False):
        ours = before.play(throw.shot)
        assert ours.score == after.score
        if len(ours.stones) == len(
            after.stones
        ):  # One stops 5 mm from a side for us, and not there.
            errors.append(max(map(math.dist, places(ours), places(after)), default=0))
    assert len(errors) == 31 and 0 < np.median(errors) < 0.01
    record.save(tmp_path / "game.json")
    assert ce.GameRecord.load(tmp_path / "game.json") == record


def test_a_logs_rules_are_the_servers_own_whatever_the_clients_were_told(tmp_path):
    entries = [json.loads(line) for line in LOG.read_text().splitlines()]
    for message in (entry["log"] for entry in entries):
        if message["cmd"] == "is_ready":
            del message["game"]["setting"]
        elif "config" in message:
            message["config"]["game"]["setting"]["five_rock_rule"] = False
    (log := tmp_path / "game.dcl2").write_text("\n".join(map(json.dumps, entries)))
    assert ce.GameRecord.load(log).start.rules == ce.Rules.ice(ends=2, free_guard_zone=4)


def test_a_conceded_game_ends_where_it_stood(curling, tmp_path):
    lines = LOG.read_text().splitlines()[:12]
    last = json.loads(lines[-1])
    last["log"]["last_move"]["actual_move"] = {"type": "concede"}
    last["log"]["state"] |= {
        "hammer": None,
        "game_result": {"winner": "team0", "reason": "concede"},
    }
    frames = {}
    for name, more in (("cut", []), ("conceded", [json.dumps(last)])):
        (log := tmp_path / f"{name}.dcl2").write_text("\n".join(lines + more))
        assert curling("replay", log, "--scale", 0.25, "--speed", 8).status == 0
        frames[name] = Image.open(log.with_suffix(".gif")).n_frames
    record = ce.GameRecord.load(log)
    assert (len(record.throws), record.about["forfeit"]) == (1, "mint")
    assert frames["conceded"] == frames["cut"] + 1


def test_a_cut_off_log_gives_the_throws_that_it_has(curling, tmp_path):
    lines, cut = LOG.read_text().splitlines(keepends=True), tmp_path / "game.dcl2"
    cut.write_text("".join(lines[:14]) + lines[14][:90])
    with pytest.warns(UserWarning, match="cut off after 2 throws"):
        assert ce.GameRecord.load(cut).states() == ce.GameRecord.load(LOG).states()[:3]
    shown = curling("replay", cut, "--scale", 0.25, "--speed", 8)
    assert shown.status == 0 and "cut off" in shown.err
    for text, words in [
        ("".join(lines[:5]), "holds no game"),
        ("".join(lines[:11] + lines[13:]), "cannot follow"),
        ("".join([*lines[:11], "oops\n", *lines[11:]]), "line 12 is not valid JSON"),
        (json.dumps({"stones": []}), "not a DigitalCurling log"),
    ]:
        cut.write_text(text)
        assert words in curling("replay", cut).error
