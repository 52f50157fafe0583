"""The tables and curves of the comparison of learners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import ArrayLike

from curling_env.evaluation.benchmark import OPENINGS, OPPONENTS
from curling_env.evaluation.results import settings_phrases
from curling_env.experiments.blocks import DataTable, Plot, Section, Value
from curling_env.reporting import plots
from curling_env.reporting.intervals import TAIL, Estimate, Tally, worst_interval
from curling_env.training.folder import Progress
from curling_env.training.settings import TrainConfig

CELLS = [(opponent, opening) for opponent in OPPONENTS for opening in OPENINGS]
RESAMPLES = 10_000

_HEADINGS = [f"{opponent.capitalize()}, {opening}" for opponent, opening in CELLS]


@dataclass(frozen=True)
class TrainedLearner:
    """One way to train. Each list has an entry for each seed, and `scores` has the six cells."""

    name: str
    configs: Sequence[TrainConfig]
    curves: Sequence[Progress]
    scores: Sequence[Sequence[float]]


def bootstrap(values: ArrayLike) -> Estimate:
    """The mean of one value a seed, with a 95% percentile interval from resampling the seeds."""
    sample = np.asarray(values, float)
    means = np.random.default_rng(0).choice(sample, (RESAMPLES, len(sample))).mean(axis=1)
    return Estimate(float(sample.mean()), *np.quantile(means, [TAIL, 1 - TAIL]).tolist())


def _summary(arm: TrainedLearner) -> dict[str, Value]:
    scores = np.array(arm.scores)
    return {
        "Agent": arm.name,
        **dict(zip(_HEADINGS, scores.mean(axis=0).tolist(), strict=True)),
        "Mean": bootstrap(scores.mean(axis=1)),
        "Worst cell": bootstrap(scores.min(axis=1)),
    }


def _baseline(name: str, tallies: Sequence[Tally]) -> dict[str, Value]:
    scores = [tally.score for tally in tallies]
    mean = float(np.mean(scores))
    # The cells share their seed, so the interval does not treat them as independent.
    bounds = np.mean([worst_interval([tally])[1:] for tally in tallies], axis=0)
    return {
        "Agent": name,
        **dict(zip(_HEADINGS, scores, strict=True)),
        "Mean": Estimate(mean, *bounds.tolist()),
        "Worst cell": worst_interval(tallies),
    }


def _seed_rows(arm: TrainedLearner) -> list[dict[str, Value]]:
    return [
        {
            "Learner": arm.name,
            "Seed": config.seed,
            "Steps": curve.steps,
            "CPU seconds": round(curve.cpu_seconds, 1),
            **dict(zip(_HEADINGS, scores, strict=True)),
        }
        for config, curve, scores in zip(arm.configs, arm.curves, arm.scores, strict=True)
    ]


def _curve(arm: TrainedLearner) -> tuple[list[int], list[float], list[Estimate]]:
    """Steps, mean CPU seconds, and the mean of the six cells, at each evaluation."""
    stages = list(zip(*(curve.points for curve in arm.curves), strict=True))
    return (
        [stage[0].steps for stage in stages],
        [float(np.mean([point.cpu_seconds for point in stage])) for stage in stages],
        [bootstrap([point.mean for point in stage]) for stage in stages],
    )


def _curve_rows(arm: TrainedLearner) -> list[dict[str, Value]]:
    return [
        {"Learner": arm.name, "Steps": steps, "CPU seconds": round(seconds, 1), "Mean": mean}
        for steps, seconds, mean in zip(*_curve(arm), strict=True)
    ]


def _draw_curves(arms: Sequence[TrainedLearner], figure: Figure) -> None:
    panels: Any = figure.subplots(1, 2, sharey=True)
    for arm, colour in zip(arms, plots.SERIES, strict=False):
        *clocks, estimates = _curve(arm)
        for axes, clock in zip(panels, clocks, strict=True):
            plots.band(axes, clock, estimates, color=colour, label=arm.name)
    panels[0].set(xlabel="Steps", ylabel="Match score, mean of six cells", title="Against steps")
    panels[1].set(xlabel="CPU seconds of training", title="Against time")
    panels[0].xaxis.set_major_formatter(EngFormatter(sep=""))
    panels[0].set_ylim(bottom=0)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def _cell_rows(arm: TrainedLearner) -> dict[str, Value]:
    estimates = map(bootstrap, np.transpose(arm.scores))
    return {"Learner": arm.name, **dict(zip(_HEADINGS, estimates, strict=True))}


def _draw_rote(arms: Sequence[TrainedLearner], figure: Figure) -> None:
    axes = figure.subplots()
    labels = ("Trained on the mix", "Trained on Hard from the empty opening")
    for arm, side, colour, label in zip(arms, (-1, 1), plots.SERIES, labels, strict=False):
        places = np.arange(len(CELLS)) + 0.19 * side
        axes.bar(places, np.mean(arm.scores, axis=0), 0.36, color=colour, label=label)
        axes.plot(places, np.transpose(arm.scores), ".", color=plots.INK, ms=3, clip_on=False)
    axes.set_xticks(range(len(CELLS)), [heading.replace(", ", "\n") for heading in _HEADINGS])
    axes.set(title=f"{arms[0].name}, {arms[0].configs[0].steps:,} steps", ylabel="Match score")
    axes.set_ylim(0, 1.02)
    axes.grid(False, axis="x")
    figure.legend(loc="outside lower center", ncols=2)


def report(
    learners: Sequence[TrainedLearner],
    ablation: Sequence[TrainedLearner],
    trials: Sequence[tuple[str, Mapping[str, float], float]],
    baselines: Mapping[str, Sequence[Tally]],
    conditions: str,
) -> Section:
    """The section. `ablation` is a pair: trained on the mix, and then by rote."""
    everyone = [*learners, *ablation]
    drawn = [*learners, ablation[0]]
    tuning: list[dict[str, Value]] = [
        {"Learner": algo.upper(), "Settings": ", ".join(settings_phrases({**trial})), "Mean": score}
        for algo, trial, score in trials
    ]
    return Section(
        "The learners",
        [
            conditions,
            DataTable(
                "learners",
                "Match scores. A learner's intervals (95%) resample its seeds, and a baseline's "
                "come from its games.",
                [*map(_summary, everyone), *(_baseline(*item) for item in baselines.items())],
            ),
            Plot(
                "learners-curves",
                "Learning curves: the mean over seeds, with its 95% bootstrap interval.",
                partial(_draw_curves, drawn),
            ),
            Plot(
                "learners-rote",
                "What training on Hard from the empty opening alone teaches. A dot is a seed.",
                partial(_draw_rote, ablation),
                (7.0, 3.4),
            ),
            DataTable(
                "learners-cells", "Each cell's interval.", [*map(_cell_rows, everyone)], True
            ),
            DataTable(
                "learners-seeds", "Each seed.", [r for a in everyone for r in _seed_rows(a)], True
            ),
            DataTable(
                "learners-points", "The curves.", [r for a in drawn for r in _curve_rows(a)], True
            ),
            DataTable("learners-tuning", "The tuning trials.", tuning, True),
        ],
    )
