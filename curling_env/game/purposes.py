"""What a shot is for, in a player's words. It starts from the shot's kind."""

import math

import numpy as np

from curling_env.game import shot_kinds
from curling_env.game.batch import GameBatch
from curling_env.game.cover import MOSTLY, counts, hidden_by, is_guard
from curling_env.game.shot_names import CENTRE_GUARD
from curling_env.game.shots import AnyShot
from curling_env.game.state import GameState, Stone, Throw

_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight")


def _foreseen(state: GameState, shot: AnyShot) -> np.void:
    return shot_kinds.foresee(GameBatch.of([state]), np.array([[tuple(shot)]]))[0, 0]


def leaves_play(state: GameState, shot: AnyShot) -> bool:
    """Whether the thrown stone would be lost, if the shot were thrown exactly."""
    return math.isnan(_foreseen(state, shot)["thrown"]["x"])


def effect(state: GameState, shot: AnyShot) -> str:
    """What a shot does if thrown exactly, such as "take out Mint's best stone, to lie 2"."""
    outcome = _foreseen(state, shot)
    throw = state.follow(shot)
    words = _Words(throw)
    thrown = Stone(state.to_throw, float(outcome["thrown"]["x"]), float(outcome["thrown"]["y"]))
    match shot_kinds.KINDS[outcome["kind"]]:
        case "take-out":
            aim = words.take_out()
        case "raise":
            aim = words.raise_()
        case "freeze":
            aim = words.freeze(thrown)
        case "draw":
            aim = words.draw(thrown, covered=outcome["thrown"]["cover"] >= MOSTLY)
        case "guard":
            aim = words.guard(thrown, central=outcome["name"] == CENTRE_GUARD)
        case _ if throw.rule_broken:
            rule = throw.rule_broken.removesuffix("_rule").replace("_", " ")
            aim = f"lose the stone to the {rule} rule"
        case _:
            aim = "throw the stone away" if math.isnan(thrown.x) else "stop clear of the house"
    return aim + _gain(throw, int(outcome["lies"]))


def purpose(state: GameState, shot: AnyShot) -> str:
    """A shot's `effect` as advice, in which a stone is never given up without a reason."""
    words = effect(state, shot)
    if _foreseen(state, shot)["kind"] != shot_kinds.THROW_AWAY:
        return words
    return words + _reason_to_pass(state.follow(shot))


def _reason_to_pass(throw: Throw) -> str:
    """Why a stone is best thrown to no effect, unless what it gains has said so."""
    team = throw.before.to_throw
    if throw.after.is_over and throw.after.winner is team.other:
        return ", as the game is lost"
    if throw.points is not None:
        given_up = throw.after.score[team.other] > throw.before.score[team.other]
        return " rather than risk more" if given_up and not throw.after.is_over else ""
    lying = sum(stone.team is team for stone in throw.before.scoring)
    if lying:
        return f", so as not to disturb the {lying} that you lie"
    if throw.before.stones:
        return f", so that {team.other.title()} has no more stones to use"
    return f", so that {team.other.title()} has nothing to hit or hide behind"


def _gain(throw: Throw, lies: int) -> str:
    """What the thrower has to show for it. `lies` is negative for the other team's points."""
    team = throw.before.to_throw
    if throw.after.winner is team:
        return ", to win the game"
    if throw.after.is_over and not throw.after.winner:
        return ", to finish level"
    if throw.points is None:
        lay_before = sum(stone.team is team for stone in throw.before.scoring)
        return f", to lie {lies}" if lies > lay_before else ""
    if lies < 0:
        return f", and give up {-lies}"
    return f", to score {lies}" if lies else ", to blank the end"


class _Words:
    """Names the stones and the places of one throw, as its thrower would."""

    def __init__(self, throw: Throw) -> None:
        assert throw.trajectory is not None
        self._sheet = throw.before.rules.physics
        self._team = throw.before.to_throw
        self._stones = throw.before.stones
        rests = throw.trajectory.rest.tolist()
        self._moved = {
            stone: Stone(stone.team, *rest)
            for stone, rest in zip(self._stones, rests, strict=False)
            if not math.dist(stone[1:], rest) <= self._sheet.stone_diameter  # NaN is out of play.
        }

    def take_out(self) -> str:
        other = self._team.other
        hit = [stone for stone in self._moved if stone.team is other]
        gone = [stone for stone in hit if self._is_removed(stone)]
        if len(gone) > 1:
            return f"take out {_NUMBERS[len(gone) - 2]} of {other.title()}'s stones"
        target = min(gone or hit, key=lambda stone: stone.distance)
        counting = [s for s in self._stones if s.team is other and self._counts(s)]
        best = target == min(counting, key=lambda stone: stone.distance, default=None)
        name = f"{other.title()}'s best stone" if best else self._name(target)
        if gone:
            return f"take out {name}"
        if not self._counts(self._moved[target]):
            return f"knock {name} aside"
        return f"knock back {name}" if self._counts(target) else f"drive {name} into the house"

    def raise_(self) -> str:
        stone, rest = min(
            self._moved.items(), key=lambda move: np.nan_to_num(move[1].distance, nan=math.inf)
        )
        name = self._name(stone)
        if not self._counts(rest):
            return f"knock {name} out of the way"
        if not self._counts(stone) or self._place(stone) != self._place(rest):
            return f"raise {name} to {self._place(rest)}"
        if rest.distance < stone.distance:
            return f"raise {name} nearer to the button"
        return f"tap {name} further from the button"

    def freeze(self, thrown: Stone) -> str:
        lying = {stone: self._moved.get(stone, stone) for stone in self._stones}
        behind = [
            stone for stone in lying if lying[stone].y > thrown.y - self._sheet.stone_diameter
        ]
        nearest = min(behind, key=lambda stone: math.dist(lying[stone][1:], thrown[1:]))
        return f"freeze to {self._name(nearest)}"

    def draw(self, thrown: Stone, covered: bool) -> str:
        if shielded := self._shielded_by(thrown):
            return f"draw in front of {self._name(shielded)}"
        words = f"draw to {self._place(thrown)}"
        return f"{words}, behind cover" if covered else words

    def guard(self, thrown: Stone, central: bool) -> str:
        if shielded := self._shielded_by(thrown):
            return f"guard {self._name(shielded)}"
        if central:
            return "put up a centre guard"
        return f"put up a guard on the {'left' if thrown.x < 0 else 'right'}"

    def _counts(self, stone: Stone) -> bool:
        return counts(self._sheet, stone.x, stone.y)

    def _is_removed(self, stone: Stone) -> bool:
        """Whether a stone that moved left play, or left the house."""
        rest = self._moved[stone]
        return math.isnan(rest.x) or (self._counts(stone) and not self._counts(rest))

    def _shielded_by(self, thrown: Stone) -> Stone | None:
        """The thrower's best stone in the house that the thrown one mostly hides."""
        own = [s for s in self._stones if s.team is self._team and self._counts(s)]
        for stone in sorted(own, key=lambda stone: stone.distance):
            if hidden_by(self._sheet, stone[1:], [thrown[1:]]) >= MOSTLY:
                return stone
        return None

    def _place(self, stone: Stone) -> str:
        """The part of the house in which a stone lies, in words."""
        if stone.distance <= self._sheet.stone_diameter:
            return "the button"
        if abs(stone.x) > abs(stone.y):
            return f"the {'left' if stone.x < 0 else 'right'} of the house"
        return f"the {'front' if stone.y < 0 else 'back'} of the house"

    def _name(self, stone: Stone) -> str:
        whose = "your" if stone.team is self._team else f"{stone.team.title()}'s"
        if not self._counts(stone):
            guards = is_guard(self._sheet, stone.x, stone.y)
            return f"{whose} guard" if guards else f"{whose} stone outside the house"
        place = self._place(stone)
        return f"{whose} stone {'on' if place == 'the button' else 'at'} {place}"
