"""The benchmark's results as Markdown tables and a plot."""

from pathlib import Path
from typing import Any

from benchmarking.timing import Spread

START, STOP = "<!-- benchmark: start -->", "<!-- benchmark: stop -->"

Results = dict[str, Any]

_WORKS = {
    "throws": "`simulate_throws`, throws",
    "pymunk": "The same throws in pymunk at 1/120 s",
    "random": "4,096 environments against `random`",
    "randomized": "The same under `randomize`",
    "self_play": "4,096 environments in self-play, throws",
    "hard": "256 environments against Hard",
    "threads": "The same on two threads",
    "single": "One environment against `random`",
    "cartpole": "One `CartPole-v1`",
    "batch": "`GameBatch`, positions played and observed",
    "loop": "The same through `GameState.play`",
    "decision": "`champion`, decisions",
}
_COMPARED = _WORKS | {
    "hard": "256 environments against Hard, mixed opening",
    "normal": "256 environments against Normal, mixed opening",
}
UNITS = {
    "throws": ("pymunk", "pymunk"),
    "randomized": ("random", "without"),
    "self_play": ("random", "the steps against `random`"),
    "threads": ("hard", "one thread"),
    "single": ("cartpole", "CartPole"),
    "batch": ("loop", "`GameState.play`"),
}
"""For some works, the one that each is compared with, and what to call that."""


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:#.3g}"


def _ranged(figure: Spread, unit: str = "") -> str:
    low, high = _number(figure["low"]), _number(figure["high"])
    return f"{_number(figure['median'])}{unit} ({low}–{high})"


def _table(*rows: tuple[str, ...]) -> str:
    lines = (rows[0], ("---",) * len(rows[0]), *rows[1:])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _speeds(results: Results) -> str:
    ratios = {key: _ranged(r, f" × {UNITS[key][1]}") for key, r in results["ratios"].items()}
    rows = [(work, _ranged(results["rates"][k]), ratios.get(k, "")) for k, work in _WORKS.items()]
    return _table(("Work", "A second", "That is"), *rows)


def _against(other: Results) -> str:
    rows = [
        (
            _COMPARED[key],
            *(_number(other[side][key]["median"]) for side in ("theirs", "ours")),
            _ranged(ratio, " ×"),
        )
        for key, ratio in other["ratios"].items()
    ]
    return _table(("Work, a second", f"At {other['commit']}", "Now", "Now over then"), *rows)


def _default_runs(runs: dict[str, Results]) -> str:
    marks = list(next(iter(runs.values()))["seconds_to"])
    rows = [
        (
            name,
            *(f"{seconds} s" if seconds else "never" for seconds in run["seconds_to"].values()),
            f"{run['seconds']} s",
            "{:.3f} [{:.3f}, {:.3f}]".format(*run["worst_cell"]),
        )
        for name, run in runs.items()
    ]
    heads = (f"To a worst cell of {float(mark):.2f}" for mark in marks)
    return _table(("`curling train`", *heads, "Whole run", "Its worst cell"), *rows)


def _footprint(results: Results) -> str:
    start, memory = results["start_up"], results["memory"]
    cold, each, growth = start["cold_seconds"], memory["bytes_an_environment"], memory["growth"]
    return _table(
        ("Cost", "Measured"),
        ("Import, make, reset and first step", _ranged(start["seconds"], " s")),
        (
            "The same, over importing gymnasium and numba and loading one cached kernel",
            _ranged(start["over_floor"], " ×"),
        ),
        ("The same with an empty cache, once", f"{cold:.0f} s" if cold else "not run"),
        ("Peak memory an environment", f"{each:,} bytes"),
        (f"Growth of memory over {memory['steps']:,} steps", f"{round(growth / 1000):,} kB"),
    )


def _errors(results: Results) -> str:
    rows = [
        (
            f"{step} s",
            *(_number(error[key]) for key in ("median", "p95", "max")),
            f"{error['disputed']} of {results['effort']['error_throws']:,}",
        )
        for step, error in results["pymunk_error"].items()
    ]
    heads = ("Median error", "95th percentile", "Worst", "Throws with the wrong stones in play")
    return _table(("pymunk's step", *heads), *rows)


def markdown(results: Results) -> str:
    """The tables, under a line that says where they were measured."""
    machine = results["machine"]
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    where = (
        f"Measured on {machine['processor']} ({machine['cores']} cores, {machine['system']}), with "
        f"{versions}. Each figure is a median, with the range of its repeats in brackets."
    )
    tables, runs = [_speeds(results)], {"Now": results.get("default_run")}
    if other := results.get("against"):
        tables.append(_against(other))
        runs[f"At {other['commit']}"] = other["default_run"]
    if all(runs.values()):
        tables.insert(0, _default_runs(runs))  # type: ignore[arg-type]
    return "\n\n".join([where, *tables, _footprint(results), _errors(results)])


def with_tables(page: str, tables: str) -> str:
    """A page with whatever lay between the markers replaced."""
    before, started, rest = page.partition(START)
    _, stopped, after = rest.partition(STOP)
    if not (started and stopped):
        raise ValueError(f"The page needs the lines {START} and {STOP}, in that order.")
    return f"{before}{START}\n{tables}\n{STOP}{after}"


def plot(results: Results, path: Path) -> None:
    """Draw the rate of learner steps against the number of environments, and of stones."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    figure = Figure(figsize=(9, 3.7), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    titles = {"environments": "Environments in the batch", "stones": "Stones a team"}
    series = {
        "random": ("Against random", "#2b6cb0", "o"),
        "hard": ("Against Hard", "#d63f2c", "s"),
    }
    for axes, (varied, title) in zip(panels, titles.items(), strict=True):
        for opponent, (label, colour, marker) in series.items():
            points = results["growth"][varied][opponent]
            sizes = [int(size) for size in points]
            median, low, high = ([p[k] for p in points.values()] for k in ("median", "low", "high"))
            axes.plot(sizes, median, color=colour, marker=marker, markersize=4, label=label)
            axes.fill_between(sizes, low, high, color=colour, alpha=0.15, linewidth=0)
        unit = results["rates"]["cartpole"]["median"]
        axes.axhline(unit, color="#59636f", linestyle="--", linewidth=1, label="One CartPole")
        ticks = [int(size) for size in results["growth"][varied]["random"]]
        axes.set(xlabel=title, yscale="log", xscale="log" if varied == "environments" else "linear")
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks], fontsize=7)
        axes.set_xticks([], minor=True)
        axes.yaxis.set_major_formatter(EngFormatter())
        axes.grid(color="#e4e9f0")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Learner steps a second, on one core")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    figure.savefig(path, dpi=100)
