"""Self-play's section of a config."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from curling_env.agents.search.designs import DESIGNS
from curling_env.agents.search.network import BLOCK, MAX_WIDTH
from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.game.shots import HANDS
from curling_env.support.fields import AnyCase, Number, Share, Whole, one_of
from curling_env.training.league.settings import LeagueConfig, LeagueSettings
from curling_env.training.settings import Goal

_Width = Annotated[Whole, Field(ge=BLOCK, le=MAX_WIDTH, multiple_of=BLOCK)]
_HandShares = dict[
    Annotated[str, one_of("hand", HANDS)], Annotated[Number, Field(ge=0, le=1 / len(HANDS))]
]


class SelfPlaySettings(LeagueSettings):
    """Learning a search player's value network from its own games.

    Attributes:
        objective: the match score, or each end's points.
        design: that of the shipped `champion` or `master`, or on ice of `ice-champion` or
            `ice-master`. The last plays only itself, in single ends from every scoreboard and
            under each guard rule, so its steps are ends.
        start_from: a search player whose network is the first one. It may be a smaller one.
        widths: of the two hidden layers, in multiples of 64.
        budget: of each search in training, the opponents' included.
        other_hands: shares of the games played with a hand other than the run's.
        exploration: the share of throws that are not the search's best.
        branches: how many runners-up of an end's late throws are also played out.
        trace: how much a target trusts what happened over the next search's estimate.
        targets: `own` learns a throw from the same team's next search, which suits any opponent.
            `reply` learns it from the other team's, with less noise, where that is `self`.
        calibration_games: how many of the run's last games it plays against itself at full
            strength, to fit the chances that it reports. They change none of its throws.
    """

    objective: Annotated[Literal["match", "points"], AnyCase] = "match"
    design: Annotated[str, one_of("design", DESIGNS)] = "champion"
    start_from: str | None = None
    widths: tuple[_Width, _Width] = (128, 64)
    budget: Whole = Field(300, ge=MIN_BUDGET, le=1_000_000)
    other_hands: _HandShares = Field(
        default_factory=lambda: {"exact": 0.06, "normal": 0.08, "easy": 0.08}
    )
    exploration: Share = 0.1
    branches: Whole = Field(2, ge=0, le=32)
    trace: Share = 0.5
    targets: Annotated[Literal["own", "reply"], AnyCase] = "own"
    calibration_games: Whole = Field(0, ge=0, le=100_000)

    @model_validator(mode="after")
    def _suits_single_ends(self) -> Self:
        if not DESIGNS[self.design].scoreboard:
            return self
        if [name.lower() for name in self.opponents] != ["self"] or self.objective != "match":
            raise ValueError(f"the design {self.design} plays only `self`, and for the match")
        if "targets" in self.model_fields_set and self.targets != "reply":
            raise ValueError(f"the design {self.design} needs `targets: reply`")
        vars(self)["targets"] = "reply"
        return self


class SelfPlayConfig(LeagueConfig):
    """A run of self-play."""

    RECIPES: ClassVar[dict[Any, dict[str, Any]]] = {
        "ice": {"evaluation": {"times": 4, "games": 50}}
    }

    algo: str = "self_play"
    self_play: SelfPlaySettings = SelfPlaySettings()

    def goal(self) -> Goal:
        """To win against the league, or with `objective: points` to outscore it."""
        if self.self_play.objective == "points":
            return super().goal()._replace(points=1.0, win=0.0)
        return super().goal()

    @model_validator(mode="after")
    def _calibration_fits_the_run(self) -> Self:
        games = self.self_play.calibration_games
        if games and games >= (self.steps or 0):
            raise ValueError(
                f"self_play.calibration_games are the last {games:,} of the run's games, so it "
                "needs more steps than that, and no cpu_minutes"
            )
        return self

    @model_validator(mode="after")
    def _design_suits_the_game(self) -> Self:
        settings = self.self_play
        game = self.rules.game
        suits = [name for name, design in DESIGNS.items() if design.game == game]
        if settings.design in suits:
            return self
        if "design" in settings.model_fields_set:
            raise ValueError(f"in the {game} game, self_play.design must be {' or '.join(suits)}")
        vars(self)["self_play"] = settings.replace(design=suits[0])
        return self
