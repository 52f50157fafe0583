"""A throw that a review lists, and its sentence."""

from dataclasses import asdict, dataclass
from typing import Any

from curling_env.game.numbering import ThrowNumber
from curling_env.game.purposes import effect, purpose
from curling_env.game.shots import AnyShot
from curling_env.game.state import GameState
from curling_env.reporting.intervals import Estimate


@dataclass(frozen=True)
class Blunder:
    """One of a review's worst throws.

    Attributes:
        position: before the throw.
        thrown, better: for a bad choice, the shot that was chosen and the one to choose. For a slip
            of the hand, the shot as it was delivered and as it was meant.
        cost: the match score that `better` would have gained.
        cause: "choice" or "hand".
        game: the number of its game, from 0.
    """

    position: GameState
    thrown: AnyShot
    better: AnyShot
    cost: Estimate
    cause: str
    game: int

    @property
    def number(self) -> ThrowNumber:
        """Its end, and its place in that end."""
        return ThrowNumber.of(self.position)

    @property
    def setting(self) -> str:
        """Which throw it was, and how the game stood."""
        team = self.position.to_throw
        lead = self.position.score.lead(team)
        standing = f"{abs(lead)} {'up' if lead > 0 else 'down'}" if lead else "level"
        hammer = "with" if self.position.hammer is team else "without"
        return f"{self.number.heading}: {team.title()} is {standing}, {hammer} the hammer"

    @property
    def sentence(self) -> str:
        """What went wrong, as it would be told to the thrower."""
        thrown = effect(self.position, self.thrown)
        better = effect(self.position, self.better)
        if self.cause == "hand":
            if thrown == better:
                return f"The shot was meant to {better}, and the hand left the stones worse placed."
            return f"The shot was meant to {better}. As delivered, it was a worse one: to {thrown}."
        if thrown == better:
            return f"The idea was right, to {better}, but another line or weight does it better."
        return f"The choice was to {thrown}. It is better to {purpose(self.position, self.better)}."

    def to_dict(self) -> dict[str, Any]:
        """The throw, ready for JSON."""
        return {
            "game": self.game,
            **self.number._asdict(),
            "cause": self.cause,
            "cost": self.cost._asdict(),
            "sentence": self.sentence,
            "thrown": asdict(self.thrown),
            "better": asdict(self.better),
            "position": self.position.to_dict(),
        }
