"""What every experiment's recipe has in common."""

import warnings
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field

from curling_env.game.rules import Rules
from curling_env.support.fields import Count, Whole
from curling_env.support.settings import Settings

RECIPE_FORMAT = 1

Seed = Annotated[Whole, Field(ge=0, lt=2**60)]
SampleSize = Annotated[Count, Field(ge=2)]


def _of_the_table(rules: Rules) -> Rules:
    if rules.game != "table":
        raise ValueError("guards and kinds of shot are defined for the table game only")
    return rules


TableRules = Annotated[Rules, AfterValidator(_of_the_table)]


class Recipe(Settings):
    """Everything that an experiment's numbers depend on. The defaults are the published run."""

    TITLE: ClassVar[str] = "Experiment"
    """The report's title. Experiments that share a recipe may share a folder and a report."""

    QUICK: ClassVar[dict[str, Any]] = {}
    """The defaults under `--quick`. For a section, only the keys that it names change."""

    seed: Seed = 0

    @property
    def heading(self) -> str:
        """What the report is called."""
        return self.TITLE

    def preface(self) -> list[str]:
        """The paragraphs that open the report."""
        return []

    def method(self) -> list[str]:
        """The paragraphs that close it."""
        return []

    def agents(self) -> list[str]:
        """The name of every agent that plays, so that a folder can tell when one has changed."""
        return []

    def check(self) -> None:
        """Refuse, before any work is done, what the fields' own validation cannot see."""

    @classmethod
    def quick_defaults(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """`QUICK`, unless it must depend on which keys are given."""
        return cls.QUICK

    @classmethod
    def read(cls, given: Mapping[str, Any], source: object, quick: bool = False) -> Self:
        """Validate a user's keys. With `quick` the others have smaller defaults."""
        if not quick:
            return cls.parse(given, source)
        data, kept = _under(given, cls.quick_defaults(given), cls)
        recipe = cls.parse(data, source)
        if kept:
            warnings.warn(f"--quick keeps what the recipe sets: {', '.join(kept)}.", stacklevel=2)
        return recipe


def _under(
    given: Mapping[str, Any], defaults: Mapping[str, Any], model: type[Settings]
) -> tuple[dict[str, Any], list[str]]:
    """The given keys over some defaults, section by section, and the keys that both have."""
    data, kept = {**defaults, **given}, []
    for key in (key for key in defaults if key in given):
        section = getattr(model.model_fields.get(key), "default", None)
        if isinstance(section, Settings) and isinstance(given[key], Mapping):
            data[key], inner = _under(given[key], defaults[key], type(section))
            kept += [f"{key}.{name}" for name in inner]
        else:
            kept.append(key)
    return data, kept
