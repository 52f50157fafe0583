"""Claim 1: does a guard cover a stone completely? Sweeps in the real physics, without error."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section, Verdict
from curling_env.experiments.method.shown_shots import Panel, diagram
from curling_env.experiments.runner import TaskRunner
from curling_env.game.cover import cover, shadow
from curling_env.game.grids import ComputerSettings
from curling_env.game.rules import Team
from curling_env.game.state import GameState, Stone
from curling_env.physics.table.sheet import Physics
from curling_env.physics.throws import simulate_throws
from curling_env.rendering.plots import draw_sheet, draw_stones
from curling_env.reporting import plots
from curling_env.studies.guards.design import COMPUTER, SEARCH
from curling_env.studies.guards.recipe import GuardStudy

CLAIM = "1. A guard on the centre line covers a stone on the button completely."
GUIDES_GUARD = (0.0, -160.0)
STEP = 0.001
_OUT_OF_THE_WAY = (150.0, -470.0)

NOTHING, GUARD_ONLY, THROUGH_GUARD, DIRECT = range(4)
_EFFECTS = ("Touches nothing", "Moves only the guard", "Moves both", "Moves only the stone")
_COLOURS = ("#ffffff", plots.PALE, plots.BLUE, plots.CORAL)
_ASIDE = np.arange(-72.0, 73, 2)
"""The x of each place for the guard on the map of cover."""
_AHEAD = np.arange(-286.0, -115, 5)
"""The y of each place for the guard on the map of cover."""


def every_shot(physics: Physics) -> tuple[np.ndarray, np.ndarray]:
    """The legal angles by steps of `STEP`, and the legal weights by steps of 1%."""
    steps = int(physics.max_angle / STEP + 1e-9)
    angles = np.arange(-steps, steps + 1) * STEP
    weights = np.arange(round(physics.min_weight * 100), 101) / 100
    return angles, weights


def computers_shots(settings: ComputerSettings) -> tuple[np.ndarray, np.ndarray]:
    """The angles and the weights of the computer's grid."""
    angles = np.linspace(-settings.max_angle, settings.max_angle, settings.angles)
    return angles, np.linspace(settings.min_weight, settings.max_weight, settings.weights)


def grid(angles: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(angles × weights, 2): every pair, angle by angle."""
    return np.stack(np.meshgrid(angles, weights, indexing="ij"), axis=-1).reshape(-1, 2)


def sweep(
    physics: Physics, guard: tuple[float, float], angles: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """(angles, weights): what each throw does to a stone on the button and its guard."""
    stones = np.array([(0.0, 0.0), guard])
    rests = simulate_throws(stones, grid(angles, weights), physics)[:, :2]
    stone_moved, guard_moved = (rests != stones).any(axis=2).T
    effects = np.select(
        [stone_moved & guard_moved, stone_moved, guard_moved],
        [THROUGH_GUARD, DIRECT, GUARD_ONLY],
        NOTHING,
    )
    return effects.reshape(len(angles), len(weights))


def cover_maps(physics: Physics, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(ys, xs) twice: the button's cover by a guard at each place, swept and in closed form."""
    angles = np.arange(-100, 101) * STEP
    full = np.array([1.0])
    open_to = (sweep(physics, _OUT_OF_THE_WAY, angles, full) == DIRECT).sum()
    swept, exact = np.empty((2, len(ys), len(xs)))
    for row, column in np.ndindex(swept.shape):
        x, y = xs[column], ys[row]
        swept[row, column] = 1 - (sweep(physics, (x, y), angles, full) == DIRECT).sum() / open_to
        exact[row, column] = cover(physics, (0.0, x), (0.0, y), 2, 0)
    return swept, exact


def _leeway(physics: Physics, y: float) -> float:
    """How far from the centre line a guard at this depth may lie, and still cover the button."""
    from scipy import optimize

    edge = shadow(physics, 0.0, 0.0)[0]
    return float(optimize.brentq(lambda x: shadow(physics, x, y)[0] - edge, 0, 100))


def _draw_sweep(axes: Axes, physics: Physics, effects: np.ndarray) -> None:
    angles, weights = every_shot(physics)
    axes.pcolormesh(angles, weights * 100, effects.T, cmap=ListedColormap(_COLOURS), vmin=0, vmax=3)
    axes.vlines(shadow(physics, 0.0, 0.0), 42, 100, color=plots.INK, linestyle="--", linewidth=0.9)
    axes.set_xticks([-0.1, 0, 0.1])
    axes.set(xlim=(-0.15, 0.15), xlabel="Angle (rad)", ylabel="Weight (%)", title="Every throw")
    keys = [
        Patch(color=colour, label=name) for colour, name in zip(_COLOURS, _EFFECTS, strict=True)
    ]
    axes.legend(handles=keys[1:], loc="lower center", fontsize="small")
    axes.grid(visible=False)


def _draw(figure: Figure, physics: Physics, effects: np.ndarray, swept: np.ndarray) -> None:
    sheet, throws, places = figure.subplots(1, 3, width_ratios=(1, 1.45, 1.35))
    draw_sheet(sheet, physics, "full")
    for spot, colour in ((GUIDES_GUARD, plots.GREY), ((0.0, 0.0), plots.GOLD)):
        ends = np.tan(shadow(physics, *spot)) * (physics.top_edge - physics.delivery_y)
        corners = (physics.delivery_y, physics.top_edge, physics.top_edge)
        sheet.fill((0, *ends), corners, color=colour, alpha=0.4, linewidth=0)
    draw_stones(sheet, [Stone(Team.CORAL, 0.0, 0.0), Stone(Team.CORAL, *GUIDES_GUARD)])
    sheet.set_title("The two shadows")
    _draw_sweep(throws, physics, effects)
    image = places.pcolormesh(_ASIDE, _AHEAD, swept, cmap="Blues", vmin=0, vmax=1)
    leeway = np.array([_leeway(physics, y) for y in _AHEAD])
    for side in (-1, 1):
        places.plot(side * leeway, _AHEAD, color=plots.GOLD, linewidth=1.5)
    places.plot(*GUIDES_GUARD, "o", color="white", markersize=4)
    places.set(xlabel="The guard's x", ylabel="The guard's y", title="Cover, by the guard's place")
    places.grid(visible=False)
    figure.colorbar(image, ax=places, shrink=0.8, aspect=30)


def draw_throws() -> Plot | None:
    """The answer's diagram: a throw at the stone, and one that just clears its guard."""
    stones = [{"team": "mint", "x": x, "y": y} for x, y in ((0, 0), GUIDES_GUARD)]
    state = GameState.from_dict({"thrown": 4, "stones": stones})
    clear = shadow(Physics(), *GUIDES_GUARD)[1] + STEP
    return diagram(
        "cover-diagram",
        "A green stone on the button, and its guard. A throw at the stone meets the guard, and one "
        "that clears the guard misses the stone. Throws come from below, faint stones show where "
        "they lay, a cross where one left play, and gold rings which are counting.",
        [Panel("At the stone", state, (0.0, 0.485)), Panel("Past the guard", state, (clear, 0.8))],
        "Thrown without error",
    )


def direct_hits(physics: Physics, computer: ComputerSettings) -> dict[str, tuple[int, int]]:
    """For each kind of play, its throws that get past the guide's guard, and all its throws."""
    shots = {COMPUTER: computers_shots(computer), SEARCH: every_shot(physics)}
    effects = {play: sweep(physics, GUIDES_GUARD, *axes) for play, axes in shots.items()}
    return {play: (int((seen == DIRECT).sum()), seen.size) for play, seen in effects.items()}


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """The guide's own sweep at every weight, and the map of cover."""
    physics = Physics()
    effects = sweep(physics, GUIDES_GUARD, *every_shot(physics))
    swept, exact = cover_maps(physics, _ASIDE, _AHEAD)
    hits = direct_hits(physics, ComputerSettings())
    past, tried = hits[SEARCH]
    computers_past, computers_tried = hits[COMPUTER]
    counts: list[dict[str, Any]] = [
        {"Effect": name, "Throws": int((effects == i).sum())} for i, name in enumerate(_EFFECTS)
    ]
    leeway = [
        {
            "Guard's distance in front": int(-y),
            "Half its shadow (rad)": shadow(physics, 0.0, y)[1],
            "Leeway to either side": _leeway(physics, y),
        }
        for y in (-120.0, -160.0, -200.0, -240.0, -280.0)
    ]
    blocks: list[Block] = [
        Plot(
            "cover",
            "Left: the angles that touch the guard (grey) and the stone (gold). Middle: what each "
            "throw moves, with the stone's shadow dashed. Right: the swept cover for a guard "
            "anywhere, with the closed form's edge of complete cover in gold.",
            lambda figure: _draw(figure, physics, effects, swept),
            (9.0, 3.9),
        ),
        f"With a stone on the button and a guard {-GUIDES_GUARD[1]:g} in front of it, every angle "
        f"was thrown in steps of {STEP} rad at every whole weight. Of those {tried:,} "
        f"throws, {past:,} move the stone without touching the guard, and so do "
        f"{computers_past} of the computer's {computers_tried}. The guard's shadow spans "
        f"±{shadow(physics, *GUIDES_GUARD)[1]:.3f} rad and the stone's only "
        f"±{shadow(physics, 0.0, 0.0)[1]:.3f}. The counts are exact, and hold for any hand.",
        f"Over {swept.size:,} places for the guard, the swept cover and the closed form differ by "
        f"at most {np.abs(swept - exact).max():.3f}, where one step of the sweep is "
        f"{STEP / (2 * shadow(physics, 0.0, 0.0)[1]):.3f}. A guard nearer the thrower casts a "
        "wider shadow, so it may lie further off line.",
        DataTable(
            "cover-leeway", "How far off the centre line a guard still covers the button", leeway
        ),
        DataTable("cover-sweep", "What the sweep's throws do", counts, folded=True),
    ]
    found = [
        Verdict(CLAIM, play, "does not hold" if n else "holds") for play, (n, _) in hits.items()
    ]
    answer = Answer(
        CLAIM.removeprefix("1. "),
        "No." if any(n for n, _ in hits.values()) else "Yes.",
        f"Put the guard in line with the stone. At {-GUIDES_GUARD[1]:g} units in front it may be "
        f"{_leeway(physics, GUIDES_GUARD[1]):.0f} off line, where a stone is "
        f"{physics.stone_diameter:g} wide.",
        f"{past:,} of {tried:,} throws reach the stone without touching the guard.",
    )
    return Section("1. Cover", blocks, found, answer, diagram=draw_throws())
