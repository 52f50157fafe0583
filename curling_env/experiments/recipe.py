"""What every experiment's recipe has in common."""

import warnings
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from curling_env.support.configs import differences, merge
from curling_env.support.fields import Count, Whole
from curling_env.support.settings import Settings

RECIPE_FORMAT = 1

Seed = Annotated[Whole, Field(ge=0, lt=2**60)]
SampleSize = Annotated[Count, Field(ge=2)]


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
        """The paragraphs that close the report."""
        return []

    def full_run_adds(self) -> str:
        """What leaving out `--quick` would give, to follow the word "for"."""
        return "figures to rely on"

    def agents(self) -> list[str]:
        """The name of every agent that plays, so that a folder can tell when one has changed."""
        return []

    def check(self) -> None:
        """Refuse, before any work is done, what the fields' own validation cannot see."""

    @classmethod
    def quick_defaults(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults under `--quick`. Override it if they depend on which keys are given."""
        return cls.QUICK

    @classmethod
    def read(cls, given: Mapping[str, Any], source: object, quick: bool = False) -> Self:
        """Validate a user's keys. With `quick` the others have smaller defaults."""
        if not quick:
            return cls.parse(given, source)
        # A section is merged key by key. A plain mapping, such as games by budget, is one value.
        defaults = cls.quick_defaults(given)
        sections = {key: keys for key, keys in defaults.items() if cls._is_section(key)}
        data = merge(defaults, merge(sections, given), depth=1)
        recipe = cls.parse(data, source)
        kept = [key for key in defaults if key not in sections and data[key] != defaults[key]]
        kept += [one.key for one in differences(sections, data) if one.first is not None]
        if kept:
            warnings.warn(f"--quick keeps what the recipe sets: {', '.join(kept)}.", stacklevel=2)
        return recipe

    @classmethod
    def _is_section(cls, key: str) -> bool:
        return isinstance(cls.model_fields[key].default, Settings)
