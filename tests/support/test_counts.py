import importlib
import typing

import numpy as np
import pytest
import typer

import curling_env as ce
from curling_env.cli.main import COMMANDS
from curling_env.support.counts import check_count, parse_whole


def test_a_whole_number_is_read_however_it_is_written():
    for text in ("1000", "1_000", "1e3", "1E+3", "0.1e4", "1000.0", " +1000 ", "01000", "0x3e8"):
        assert parse_whole(text) == 1000
    assert parse_whole("1e23") == 10**23 and parse_whole("9007199254740993") == 2**53 + 1


@pytest.mark.parametrize("text", ["2.5", "1e-3", "1,000", "nan", "inf", "1e999999999", "", "ten"])
def test_other_text_is_refused(text):
    with pytest.raises(ce.InputError, match="whole number"):
        parse_whole(text)


def test_a_count_in_python_may_be_any_whole_number():
    for count in (1000, 1e3, np.int16(1000), np.float32(1000)):
        assert type(check_count("n", count, 1000)) is int and check_count("n", count, 1000) == 1000
    assert check_count("n", 10**30) == 10**30
    for count in (0, 1001, 2.5, True, "3", None, float("nan"), float("inf"), 10**400):
        with pytest.raises(ce.InputError, match="n must be a whole number from 1 to 1,000"):
            check_count("n", count, 1000)


def whole_number_options():
    for name in COMMANDS:
        root = typer.main.get_command(importlib.import_module(f"curling_env.cli.{name}").app)
        for word, command in {None: root, **getattr(root, "commands", {})}.items():
            hints = typing.get_type_hints(command.callback) if command.callback else {}
            for option in command.params:
                if hints.get(option.name) in (int, int | None):
                    yield [name, *([word] if word else []), option.opts[0]]


def test_every_command_reads_whole_numbers_the_one_way(curling):
    found = list(whole_number_options())
    assert ["train", "--steps"] in found and ["dice", "simulate", "--games"] in found
    for arguments in found:
        error = curling(*arguments, "2.5").error
        assert arguments[-1] in error and "such as 1000, 1_000 or 1e3" in error


def test_commands_and_functions_agree(curling):
    match = {"against": "easy", "opening": "empty", "seed": 10}
    expected = ce.evaluate("easy", games=20, **match).to_dict()
    assert (
        ce.evaluate("easy", games=2e1, workers=1.0, record_games=1e0, **match).to_dict() == expected
    )
    flags = ["--against", "easy", "--opening", "empty", "--seed", "1e1", "--json"]
    printed = curling("evaluate", "easy", "--games", "2e1", *flags).json
    del printed["times"]
    assert printed == expected
