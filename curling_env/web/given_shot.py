"""A shot of either game, as a request or a room's message gives it."""

from curling_env.game.games import game_of
from curling_env.game.rules import Rules
from curling_env.game.shots import AnyShot, shot_from
from curling_env.support.errors import InputError
from curling_env.support.fields import Number
from curling_env.support.settings import Settings


class GivenShot(Settings):
    """A `shot` with its numbers by name. The table's `angle` and `weight` may also stand alone."""

    shot: dict[str, Number] | None = None
    angle: Number | None = None
    weight: Number | None = None

    def read(self, rules: Rules) -> AnyShot:
        """The shot, or a refusal if it is not one that a player of this game may intend."""
        alone = self.model_dump(include={"angle", "weight"}, exclude_none=True)
        numbers = alone if self.shot is None else self.shot
        names = rules.physics.shot_space.names
        if set(numbers) != set(names) or (alone and self.shot is not None):
            raise InputError(
                f"A throw {game_of(rules).place} has one 'shot', with the keys {', '.join(names)}."
            )
        shot = tuple(numbers[name] for name in names)
        rules.physics.check_shot(shot)
        return shot_from(shot)
