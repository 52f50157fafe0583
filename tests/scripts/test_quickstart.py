import pytest
import yaml
from PIL import Image

import curling_env as ce
import quickstart
from bootstrap import ROOT, Failure


@pytest.fixture
def in_process(curling, monkeypatch):
    """Runs the quickstart's commands here, where torch is loaded once, and collects them."""
    outcomes = []

    def call(command, cwd):
        extra = ["--scale", 0.25, "--speed", 8] if command[3] == "replay" else []
        outcomes.append(curling(*command[3:], *extra))
        return outcomes[-1].status

    monkeypatch.setattr(quickstart, "call", call)
    return outcomes


def test_it_trains_prints_the_table_and_names_files_that_exist(in_process, tmp_path, capsys):
    config = yaml.safe_load((ROOT / "configs" / "quickstart.yaml").read_text("utf-8"))
    config |= {"steps": 1, "evaluation": {"times": 1, "games": 2}}
    (tmp_path / "brief.yaml").write_text(yaml.safe_dump(config))
    quickstart.train_and_show(None, tmp_path / "brief.yaml", tmp_path / "run", "--games", "2")
    measured = ce.evaluate(tmp_path / "run", games=2)
    assert in_process[1].out.splitlines()[1:] == str(measured).splitlines()[1:]
    curve, film, _ = (
        line.split(":", 1)[1].strip() for line in capsys.readouterr().out.splitlines()[-3:]
    )
    with Image.open(curve) as picture, Image.open(film) as gif:
        assert picture.format == "PNG"
        assert gif.n_frames > 16


def test_it_stops_at_the_first_command_that_fails(in_process, tmp_path):
    with pytest.raises(Failure, match="curling train"):
        quickstart.train_and_show(None, tmp_path / "absent.yaml", tmp_path / "run")
    assert len(in_process) == 1


def test_each_run_gets_a_folder_of_its_own(tmp_path):
    for name in ("quickstart", "quickstart-2", "quickstart-3"):
        assert quickstart.fresh_folder(tmp_path) == tmp_path / name
        (tmp_path / name).mkdir()


def test_the_film_is_a_win_over_the_strongest_level_beaten(tmp_path):
    for name in ("hard-empty-0000-loss", "easy-empty-0001-win", "normal-random-0004-win"):
        (tmp_path / f"{name}.json").touch()
        assert quickstart.game_to_film(tmp_path).stem == name
