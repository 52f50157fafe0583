"""Fingerprints of the user's files that a run depends on, so that resuming notices a change."""

import hashlib
import importlib.util
import inspect
import json
import sysconfig
from pathlib import Path

from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.names.players import Player
from curling_env.game.position_files import MAX_POSITIONS_BYTES
from curling_env.support.files import read_bytes, user_path
from curling_env.training.references import load_reference
from curling_env.training.settings import TrainConfig


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _code_fingerprint(reference: str) -> str | None:
    """A hash of the code that a reference names. An installed library has none."""
    home = reference.strip().rpartition(":")[0]
    if home.lower().endswith(".py"):
        return AgentFile.read(user_path(home)).sha256
    if home == "__main__":  # The rest of that script may well change, if only to ask for resuming.
        try:
            return _digest(inspect.getsource(load_reference(reference)).encode())
        except (OSError, TypeError):
            return None
    package = home.split(".")[0]
    spec = importlib.util.find_spec(package)
    if spec is None or package == "curling_env":
        return None
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    libraries = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")]
    if any(places[0].is_relative_to(library) for library in libraries):
        return None
    if not spec.submodule_search_locations:
        return AgentFile.read(places[0]).sha256 if places[0].is_file() else None
    return _digest(*(file.read_bytes() for place in places for file in sorted(place.rglob("*.py"))))


def source_fingerprints(config: TrainConfig) -> dict[str, str]:
    """A hash for each agent, reference and data file of the user's that a config names."""
    players = {name: Player.unloaded(name) for name in config.agent_names()}
    found = {name: player.sha256 for name, player in players.items() if player.file}
    found |= {reference: _code_fingerprint(reference) for reference in config.code_names()}
    found |= {name: _digest(read_bytes(name, MAX_POSITIONS_BYTES)) for name in config.data_names()}
    return {name: fingerprint for name, fingerprint in found.items() if fingerprint}


def config_identity(config: TrainConfig) -> str:
    """A hash of a config and of the user's files that it names, for keeping its run to reuse."""
    resolved = config.resolved()
    starts = [part.get("start_from") for part in resolved.values() if isinstance(part, dict)]
    first_weights = [Player.unloaded(name).fingerprint for name in starts if name]
    return _digest(json.dumps([resolved, source_fingerprints(config), first_weights]).encode())
