"""Where a benchmark ran, and the plot of its results."""

import contextlib
import os
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

from llvmlite import binding

Results = dict[str, Any]


def machine(*libraries: str) -> Results:
    """The processor and system, and the versions of Python and of some libraries."""
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    features = binding.get_host_cpu_features()
    if features.get("avx2"):  # The width of its vectors decides much of the speed.
        processor += " with AVX-512" if features.get("avx512f") else " with AVX2"
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = {name: metadata.version(name) for name in libraries}
    return {
        "processor": processor,
        "cores": cores,
        "system": platform.system(),
        "versions": {"Python": platform.python_version(), **versions},
    }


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
