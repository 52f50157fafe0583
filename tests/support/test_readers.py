"""Every reader of users' files answers damage with an InputError and nothing else."""

import contextlib
import io
import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.weights import Weights
from curling_env.support.files import atomic, parse_json, read_json, write_text
from curling_env.support.yaml_files import parse_yaml, read_yaml
from curling_env.training.config import load_config

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"
SHIPPED = Path(ce.__file__).parent / "agents" / "shipped"
ODD = [
    None,
    True,
    -1,
    0,
    1.5,
    1e308,
    10**30,
    float("nan"),
    "",
    "x",
    "\x1b[2J",
    [],
    [[]],
    {},
    {"a": 1},
]
SCRAPS = [
    b"{",
    b"]",
    b'"',
    b":",
    b"-",
    b"\n",
    b"\t",
    b"\xff",
    b"\0",
    b"*a",
    b"&a ",
    b"!!",
    b"9" * 30,
]


def play_weights(path):
    ce.make_agent(path).choose(ce.GameState.new(), np.random.default_rng(0))


READERS = {
    "position": (SAMPLES / "position-1.json", ce.GameState.load),
    "record": (SAMPLES / "record-1.json", ce.GameRecord.load),
    "config": (ROOT / "configs" / "champion.yaml", load_config),
    "ppo config": (ROOT / "configs" / "ppo.yaml", load_config),
    "weights": (SAMPLES / "search-1.npz", play_weights),
}


def damage_bytes(data, rng):
    at = rng.randrange(len(data))
    middle = rng.choice([rng.choice(SCRAPS), rng.randbytes(1), data[at : at + 40] * 2, b""])
    return data[:at] + (middle + data[at + rng.randrange(4) :] if rng.random() < 0.85 else b"")


def damage_value(value, rng):
    if not (isinstance(value, dict | list) and value and rng.random() < 0.9):
        return rng.choice(ODD)
    copy = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = damage_value(value[key], rng)
    if rng.random() < 0.1:
        del copy[key]
    return copy


def count_refusals(read, path, versions):
    refused = 0
    for data in versions:
        path.write_bytes(data)
        try:
            read(path)
        except ce.InputError as error:
            assert str(error).isprintable()
            assert len(str(error)) < 700
            refused += 1
    return refused


@pytest.mark.parametrize("kind", READERS)
def test_damaged_bytes(tmp_path, kind):
    (sample, read), rng = READERS[kind], random.Random(0)
    versions = (damage_bytes(sample.read_bytes(), rng) for _ in range(200))
    assert count_refusals(read, tmp_path / sample.name, versions) > 40


@pytest.mark.parametrize("kind", [kind for kind in READERS if kind != "weights"])
def test_damaged_values(tmp_path, kind):
    (sample, read), rng = READERS[kind], random.Random(0)
    clean = load_config(sample).resolved() if "config" in kind else read_json(sample)
    versions = (json.dumps(damage_value(clean, rng)).encode() for _ in range(200))
    assert count_refusals(read, tmp_path / sample.name, versions) > 100


@pytest.mark.parametrize("name", ["champion", "policy", "ppo"])
def test_damaged_headers_and_arrays(tmp_path, name):
    weights, rng = Weights.load(SHIPPED / f"{name}.npz"), random.Random(0)

    def version():
        header, arrays = (
            weights.header.model_dump(mode="json", exclude={"about"}),
            dict(weights.arrays),
        )
        if rng.random() < 0.5:
            header = damage_value(header, rng)
        else:
            key = rng.choice(list(arrays))
            arrays[key] = rng.choice(
                [arrays[key][:-1], arrays[key][None], np.zeros(0), -arrays[key]]
            )
        stream = io.BytesIO()
        np.savez(stream, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
        return stream.getvalue()

    assert count_refusals(play_weights, tmp_path / "w.npz", (version() for _ in range(60))) > 30


@pytest.mark.parametrize(
    ("read", "data", "words"),
    [
        (read_json, b" " * 1_000_001, "larger than the limit"),
        (read_json, b"[" * 100_000 + b"]" * 100_000, "nested deeper"),
        (read_json, b'{"end": 1, "end": 2}', "'end' is given twice"),
        (read_json, b"9" * 10_000, "too many digits"),
        (read_json, b"", "is empty"),
        (read_json, b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (read_yaml, b"a: \x81\x8d\x90", "not a text file"),
        (read_yaml, b"#" * 100_001, "larger than the limit"),
        (read_yaml, b"[" * 200, "nested deeper"),
        (read_yaml, b"a: &a [*a, *a]", "expands past"),
        (read_yaml, b"a:\n\tb: 1", "a tab"),
        (read_yaml, b"a: !!python/name:os.getcwd", "not valid YAML"),
        (Weights.load, b"PK\x03\x04 and no more", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits_and_foreign_files(tmp_path, read, data, words):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(ce.InputError, match=words):
        read(tmp_path / "file")


def test_weights_that_unpack_too_far_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "w.npz", "w") as archive:
        for number in range(501):
            archive.writestr(f"{number}.npy", b"")
    with pytest.raises(ce.InputError, match="unpacks past"):
        Weights.load(tmp_path / "w.npz")


def test_yaml_numbers_are_read_as_people_mean_them():
    found = parse_yaml("[3e-4, 1e6, 1_000_000, 010, .5, 1:30, 2026-01-01, off]", "text")
    assert found == [0.0003, 1e6, 1_000_000, 10, 0.5, "1:30", "2026-01-01", False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "file").write_bytes("name: Zoë – €5\r\nends: 2\r\n".encode(encoding))
    assert read_yaml(tmp_path / "file") == {"name": "Zoë – €5", "ends": 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("words", ["Åsa è", "™ José Zoë", "±", "° € ½"])
def test_a_few_signs_are_not_taken_for_another_encoding(tmp_path, encoding, words):
    (tmp_path / "file").write_bytes(f"a: {words}".encode(encoding))
    assert read_yaml(tmp_path / "file") == {"a": words}


def test_json_may_be_nested_as_deep_as_the_limit_and_no_deeper():
    assert parse_json("[" * 31 + '{"a": "[[["}' + "]" * 31, "text")
    with pytest.raises(ce.InputError, match="limit of 32 levels"):
        parse_json("[" * 32 + "{}" + "]" * 32, "text")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(tmp_path / "kept.txt", "old")
    with contextlib.suppress(KeyboardInterrupt), atomic(tmp_path / "kept.txt") as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.txt", "old")]
