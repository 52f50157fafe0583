import importlib.metadata
import subprocess
import sys

import curling_env as ce
from curling_env.cli import main
from curling_env.envs import stepping
from curling_env.game import engine, state
from curling_env.support import jit


def test_every_public_name_loads():
    assert [name for name in ce.__all__ if not hasattr(ce, name)] == []


def test_importing_and_playing_load_nothing_heavy():
    code = """
import sys, numpy, curling_env as ce
for name in ("hard", "ppo", "policy", "champion"):
    ce.make_agent(name).choose(ce.GameState.new(), numpy.random.default_rng(0))
print(*{"torch", "matplotlib", "fastapi", "pygame", "stable_baselines3"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_mistyped_command_gets_one_sentence(curling):
    assert "did you mean 'train'" in curling("trian").error
    assert "--nothing" in curling("evaluate", "hard", "--nothing").error


def test_the_version_is_the_installed_one(curling):
    assert curling("--version").out.split() == ["curling-env", ce.__version__]
    assert ce.__version__ == importlib.metadata.version("curling-env")


def test_a_tilde_without_its_slash_is_a_missing_file(curling):
    for command in ("analyze", "replay", "evaluate", "train"):
        assert "Cannot read ~no-such-user" in curling(command, "~no-such-user/a.npz").error


def test_a_command_says_which_parts_it_compiles_and_each_only_once(curling, monkeypatch):
    def compile_three(*_, **__):
        for kernel in (stepping.advance, engine.play, state.to_records):
            for callback in jit.on_compile:
                callback(kernel)

    monkeypatch.setattr(main, "app", compile_three)
    parts = [line.partition(" (")[0] for line in curling("train").err.splitlines()]
    assert parts == ["Compiling the environment", "Compiling the rules"]
