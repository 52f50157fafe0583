import json
import os
import signal
from dataclasses import dataclass

import pytest
from hypothesis import settings

from curling_env.cli.main import run

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one sentence of a refused command."""
        assert self.status != 0
        (line,) = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        assert "Traceback" not in self.err
        return line


@pytest.fixture
def curling(capsys):
    """Runs a `curling` command line in this process."""

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
