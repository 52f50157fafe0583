import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageColor

from curling_env import GameState, InputError, Shot
from curling_env.rendering import plots, style
from curling_env.reporting.plots import check_plot, figure

ON_THE_BUTTON = GameState.from_dict({"stones": [{"team": "coral", "x": 0, "y": 0}]})


def test_paths_run_from_where_stones_lay_to_where_they_stop_or_leave():
    axes = Figure().subplots()
    plots.draw_paths(axes, ON_THE_BUTTON.follow(Shot(0, 0.95)))
    struck, cross, thrown = (line.get_xydata() for line in axes.lines)
    np.testing.assert_allclose(struck[[0, -1]], [[0, 0], [0, 147]], atol=1e-6)
    np.testing.assert_allclose(cross, [[0, 147]], atol=1e-6)
    np.testing.assert_allclose(thrown[[0, -1]], [[0, -420], [0, -24.87]], atol=0.01)


def test_a_saved_figure_keeps_its_flat_colours_exactly(tmp_path):
    with figure(tmp_path / "sheet.png", 3, 4) as drawing:
        axes = drawing.subplots()
        plots.draw_sheet(axes, view="full")
        plots.draw_stones(axes, ON_THE_BUTTON.stones)
    assert axes.get_ylim() == (-500, 160)
    with Image.open(tmp_path / "sheet.png") as picture:
        colours = {colour for _, colour in picture.convert("RGB").getcolors(256)}
    assert colours >= {ImageColor.getrgb(c) for c in (style.ICE, style.CORAL, style.GOLD)}


def test_an_unknown_kind_of_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png"):
        check_plot(tmp_path / "sheet.doc")
