"""The YAML file of a user's own question: its positions, arms and players."""

from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic
from pydantic import Field

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player, as_search
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.choosing import Effort
from curling_env.experiments.method.no_shot import why_no_shot
from curling_env.experiments.method.positions import Situation, set_out
from curling_env.experiments.method.settings import Budget, Hands, check_searches
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.game.description import Game
from curling_env.game.games import game_of
from curling_env.game.position import Position
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, show
from curling_env.support.fields import AnyCase, Number, Whole

MAX_ARMS = 8
MAX_PLAY_OUTS = 20_000_000
MAX_SOURCE_GAMES = 100_000
MAX_CHOOSING = 200_000_000


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("YAML reads yes, no, on and off as true or false, so put it in quotes")
    return str(value) if isinstance(value, int | float) else value


def _for_points(game: Game) -> str:
    """The shipped search that plays for an end's points, or the game's usual one if none does."""
    return {"table": "points"}.get(game.name, game.analyst)


def _with_a_player(question: dict[str, Any]) -> dict[str, Any]:
    """A question's keys, with a player of its own game unless it names one."""
    try:
        game = game_of(Rules.parse(question.get("rules", {})))
    except InputError:  # The field's own validation words the mistake.
        return question
    return {"player": f"{_for_points(game)}@budget=400", **question}


_Text = Annotated[str, pydantic.BeforeValidator(_as_text)]
_Name = Annotated[_Text, Field(min_length=1, max_length=40)]
_Arm = Annotated[Arm, pydantic.BeforeValidator(lambda arm: {} if arm is None else arm)]


class OwnQuestion(Recipe):
    """A comparison of kinds of shot in a position. A file with the key `arms` is one.

    Attributes:
        title: the report's heading.
        rules: any fields of `Rules`. `{game: ice}` gives the competition's game on ice.
        position: as `GameState.to_dict` gives it, or the name of its JSON file. The advised team is
            whichever is to throw.
        real_play: in place of `position`: which positions to draw from the players' own games,
            which start from the empty opening.
        arms: 2 to 8 kinds of shot, by name. The first is compared with each of the others.
        player: the agent that plays on for the advised team. On ice the default is
            `ice-master@budget=400`.
        opponent: the agent that plays on for the other team.
        hands: each is tried in turn. It is the player's, even if that is a computer level, and the
            opponent's unless that is one.
        games: with a `position`, each arm is scored on `games` × `play_outs` play-outs. With
            `real_play`, it is the games played and the most positions taken. It may be up to
            1,000,000, or 100,000 with `real_play`.
        play_outs: with `real_play`, those that score each arm in each position. `games` ×
            `play_outs` × arms may be up to 20,000,000.
        measure: `points` for the end's net points, or `match` for the whole game's match score.
        matters: the smallest difference that matters: by default 0.1 points, or 0.03 for `match`.
        search: what offers each arm's candidates: by default `points`, or `master` for `match`,
            and `ice-master` on ice.
        budget: how many throws that search may weigh.
        choosing: how much work goes into choosing among the candidates. With `real_play`, `games` ×
            `choosing.play_outs` × arms may be up to 200,000,000.
    """

    TITLE = "A question of your own"
    QUICK: ClassVar[dict[str, Any]] = {"games": 100}

    title: Annotated[_Text, Field(min_length=1, max_length=200)] = TITLE
    rules: Rules = Rules()
    position: Position | None = None
    real_play: Situation | None = None
    arms: Annotated[dict[_Name, _Arm], Field(min_length=2, max_length=MAX_ARMS)]
    player: str = "points@budget=400"
    opponent: str = "hard"
    hands: Hands = (HANDS["hard"], HANDS["normal"], HANDS["easy"])
    games: SampleSize = 500
    play_outs: Whole = Field(4, ge=1, le=1000)
    measure: Annotated[Literal["points", "match"], AnyCase] = "points"
    matters: Annotated[Number, Field(gt=0)] | None = None
    search: str | None = None
    budget: Budget = 2000
    choosing: Effort = Effort()

    @pydantic.model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if (self.position is None) == (self.real_play is None):
            raise ValueError("give either a position, or real_play with the positions to pick")
        if self.position and self.position.rules != self.rules:
            raise ValueError("the position has other rules than the question; keep one set")
        if self.position and self.start.is_over:
            raise ValueError("the position is a finished game, so it has no throw to compare")
        if self.measure == "match" and self.matters and self.matters >= 1:
            raise ValueError("matters is a fraction of the match score, so 3% is 0.03")
        if self.real_play:
            self.real_play.check(self.rules)
        if self.real_play and self.games > MAX_SOURCE_GAMES:
            raise ValueError(f"real_play takes at most {MAX_SOURCE_GAMES:,} games")
        if self.games * self.play_outs * len(self.arms) > MAX_PLAY_OUTS:
            raise ValueError(f"games × play_outs × arms is over the limit of {MAX_PLAY_OUTS:,}")
        if self.real_play and self.games * self.choosing.play_outs * len(self.arms) > MAX_CHOOSING:
            raise ValueError(
                f"games × choosing.play_outs × arms is over the limit of {MAX_CHOOSING:,}"
            )
        for name, arm in self.arms.items():
            arm.check(self.rules, name)
        return self

    @pydantic.model_validator(mode="before")
    @classmethod
    def _one_set_of_rules(cls, data: Any) -> Any:
        """Read a position's file. It may bring its rules, and else takes the question's."""
        position = data.get("position") if isinstance(data, dict) else None
        if isinstance(position, str):
            position = GameState.load(position).to_dict()
        if isinstance(position, dict):
            rules = data.get("rules", position.get("rules", {}))
            data = {**data, "rules": rules, "position": {"rules": rules, **position}}
        return _with_a_player(data) if isinstance(data, dict) else data

    @property
    def heading(self) -> str:
        """What the report is called: the question's title."""
        return self.title

    @property
    def start(self) -> GameState:
        """The one position of a question that has no `real_play`."""
        assert self.position is not None
        return GameState.from_dict(self.position.model_dump(mode="json"))

    @property
    def searcher(self) -> str:
        """The search that offers each arm's candidates, with its budget."""
        game = game_of(self.rules)
        usual = _for_points(game) if self.measure == "points" else game.analyst
        return f"{self.search or usual}@budget={self.budget}"

    def agents(self) -> list[str]:
        """Both players, the search, and any agent whose own choice is an arm."""
        own = [arm.agent for arm in self.arms.values() if arm.agent]
        return [self.player, self.opponent, self.searcher, *own]

    def check(self) -> None:
        """Refuse a player that is unknown or cannot play these rules, and an impossible arm."""
        if self.search:
            check_searches(self.search)
        for name in self.agents():
            check_rules(Player.of(name).make(), self.rules)
        search = as_search(Player.of(self.searcher, self.hands[0]).make())
        if not self.position:
            return
        for name, arm in self.arms.items():
            if arm.is_searched and not arm.has_a_shot(self.start, search):
                why = why_no_shot(arm, set_out([self.start], 1).batch)
                raise InputError(
                    f"No shot of the arm {show(name)} was found in this position. {why}"
                )
