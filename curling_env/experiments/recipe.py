"""What every experiment's recipe has in common."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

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
    """What `--quick` changes. A nested mapping changes only the keys that it names."""

    seed: Seed = 0

    @property
    def heading(self) -> str:
        """What the report is called."""
        return self.TITLE

    def preface(self) -> list[str]:
        """The paragraphs that open the report."""
        return []

    def agents(self) -> list[str]:
        """The name of every agent that plays, so that a folder can tell when one has changed."""
        return []

    def check(self) -> None:
        """Refuse, before any work is done, what the fields' own validation cannot see."""

    def quick(self) -> Self:
        """The small version, for a first look."""
        return self.parse(_merged(self.model_dump(mode="json"), self.QUICK))


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return {**base, **{key: _merged(base.get(key), value) for key, value in changes.items()}}
