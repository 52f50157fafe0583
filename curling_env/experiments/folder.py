"""An experiment's folder, which belongs to one recipe and one set of agents."""

from pathlib import Path
from typing import Any

from curling_env.agents.names.players import Player
from curling_env.experiments.recipe import Recipe
from curling_env.game.rules import Rules
from curling_env.support.configs import differences
from curling_env.support.errors import InputError, printable, show
from curling_env.support.fields import Whole
from curling_env.support.files import read_json, write_json
from curling_env.support.settings import Settings, check_format

MANIFEST = "experiment.json"
MANIFEST_FORMAT = 1


class Manifest(Settings):
    """What a folder's numbers came from.

    Attributes:
        agents: a digest of the file of each agent that has one.
        finished: the parts that the report holds.
    """

    format: Whole = MANIFEST_FORMAT
    game_version: Whole = Rules().version
    study: str
    recipe: dict[str, Any]
    agents: dict[str, str]
    finished: tuple[str, ...] = ()

    def save(self, folder: Path) -> None:
        """Write the manifest into a folder."""
        write_json(folder / MANIFEST, self.model_dump(mode="json"))


def _digests(names: list[str]) -> dict[str, str]:
    digests = {name: Player.of(name).sha256 for name in sorted(set(names))}
    return {name: digest for name, digest in digests.items() if digest}


def _conflict(stored: Manifest, wanted: Manifest) -> str | None:
    """What a folder holds, in words, if that is not the work that is wanted."""
    if stored.study != wanted.study:
        return f"another experiment, {show(stored.study)}"
    if stored.game_version != wanted.game_version:
        return f"results for version {stored.game_version} of the game"
    if new_keys := [key for key in wanted.recipe if key not in stored.recipe]:
        why = f"an earlier version made them, without the key {show(new_keys[0])}"
        return f"results of another recipe ({why})"
    if changed := differences(stored.recipe, wanted.recipe):
        key, there, here = changed[0]
        why = f"{printable(key)} is {show(there)} there and {show(here)} here"
        return f"results of another recipe ({why})"
    for name in {**stored.agents, **wanted.agents}:
        if stored.agents.get(name) != wanted.agents.get(name):
            return f"results for another version of the agent {show(name)}"
    return None


def claim_folder(folder: Path, recipe: Recipe) -> Manifest:
    """Start in an empty folder, or reopen this recipe's own. Any other is refused, untouched."""
    wanted = Manifest(
        study=recipe.TITLE, recipe=recipe.model_dump(mode="json"), agents=_digests(recipe.agents())
    )
    try:
        names = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"Cannot use {folder} as a folder: {error.strerror}.") from None
    if not names:
        wanted.save(folder)
        return wanted
    if MANIFEST not in names:
        raise InputError(
            f"{folder} holds files that are not an experiment's; choose another --out."
        )
    data = read_json(folder / MANIFEST)
    check_format(data, MANIFEST_FORMAT, folder / MANIFEST)
    stored = Manifest.parse(data, folder / MANIFEST)
    if conflict := _conflict(stored, wanted):
        raise InputError(f"{folder} holds {conflict}; choose another --out.")
    return stored
