"""Reports as `info`: one dict of arrays for Gymnasium, or a dict a row for Stable-Baselines3."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from curling_env.envs.batch import EnvBatch, Outputs
from curling_env.envs.layout import DELIVERED, INTENDED, REPLY, SECOND_REPLY

Info = dict[str, Any]
Columns = dict[str, tuple[np.ndarray, np.ndarray]]
"""Each key of `info`, with its values and the mask of the rows that have it."""

_OF_THE_STEP = ("intended_shot", "delivered_shot", "opponent_second_shot", "end_points", "rewards")


def columns_of(
    batch: EnvBatch,
    reports: np.ndarray,
    drawn: Mapping[str, np.ndarray],
    rows: np.ndarray | None = None,
) -> Columns:
    """What reports say of every row, or of a mask's. A key that no row has is left out.

    `drawn` holds the values that `randomize` gave the games in the reports.
    """
    options = batch.options
    columns = {}
    fixed = options.info == "fixed"
    shots = reports["shots"]
    replies = reports["replies"].copy()
    if fixed or options.self_play or drawn:
        rows = np.ones(len(reports), bool) if rows is None else rows

    def add(key: str, values: np.ndarray, has: Any = None) -> None:
        if fixed or has is None:
            columns[key] = values, rows.copy()  # type: ignore[union-attr]
        elif np.count_nonzero(has):
            columns[key] = values, has

    threw = reports["threw"].copy()
    scored = reports["scored"].copy()
    finished = reports["finished"].copy()
    add("intended_shot", shots[:, INTENDED], threw)
    add("delivered_shot", shots[:, DELIVERED], threw.copy())
    if not options.self_play:
        add("opponent_shot", shots[:, REPLY], replies > 0)
        add("opponent_second_shot", shots[:, SECOND_REPLY], replies > 1)
    add("end_points", reports["end_points"], scored)
    if fixed or np.count_nonzero(finished):
        scores = reports["score"].copy()
        opponents = reports["opponent"].astype(np.intp)
        if not fixed:
            going = np.flatnonzero(~finished)
            scores[going] = 0
            opponents[going] = -1
        add("score", scores, finished)
        add("is_success", reports["success"], finished.copy())
        if not options.self_play:
            names = np.array([*batch.opponents.names, None], object)
            add("opponent", names.take(opponents), finished.copy())
    if fixed:
        add("end_scored", scored)
        if not options.self_play:
            add("opponent_throws", replies.astype(np.int64))
    if options.self_play:
        add("team", reports["team"].astype(np.int64))
        add("rewards", both_rewards(reports))
    for key, values in drawn.items():
        add(key, values)
    return columns


def both_rewards(reports: np.ndarray) -> np.ndarray:
    """(k, 2) Coral's reward and Mint's."""
    rewards = np.empty((len(reports), 2))
    rewards[:, 0] = reports["reward"] * (1 - 2 * reports["thrower"]) + 0.0  # No negative zero.
    rewards[:, 1] = 0.0 - rewards[:, 0]
    return rewards


def vector_info(columns: Columns) -> Info:
    """A vector environment's info: arrays with `_key` masks, as in Gymnasium's own."""
    info = {}
    for key, (values, rows) in columns.items():
        info[key], info[f"_{key}"] = values, rows
    return info


def same_step_info(
    batch: EnvBatch, outputs: Outputs, finished: np.ndarray, drawn_before: Mapping[str, np.ndarray]
) -> Info:
    """A vector step's info, with the rows that finished told under `final_obs` and `final_info`."""
    columns = columns_of(batch, outputs.reports, batch.drawn_values())
    if not np.count_nonzero(finished):
        return vector_info(columns)
    played = columns_of(batch, played_reports(outputs, finished), drawn_before)
    final = {key: (values, has & finished) for key, (values, has) in played.items()}
    # A finished row keeps its step's values, under a mask that is false unless they are rewards.
    for key in columns.keys() & (("rewards",) if batch.options.info == "fixed" else _OF_THE_STEP):
        columns[key] = played[key][0].copy(), columns[key][1]
    final_obs = np.empty(len(finished), object)
    final_obs[finished] = np.fromiter(outputs.final_observations[finished], object)
    final_info = vector_info({key: pair for key, pair in final.items() if pair[1].any()})
    info = vector_info(columns) | {"final_obs": final_obs, "_final_obs": finished.copy()}
    return info | {"final_info": final_info, "_final_info": finished.copy()}


def played_reports(outputs: Outputs, finished: np.ndarray) -> np.ndarray:
    """Under `same_step`, each row's report of the game in which its step was played."""
    whole = np.dtype(
        (np.void, outputs.reports.itemsize)
    )  # numpy would copy records field by field.
    reports = outputs.reports.view(whole).copy()
    reports[finished] = outputs.final_reports.view(whole)[finished]
    return reports.view(outputs.reports.dtype)


def row_infos(columns: Columns, count: int) -> list[Info]:
    """A dict for each of `count` rows."""
    columns = dict(columns)
    usual = ("intended_shot", "delivered_shot", "opponent_shot")
    if all(key in columns for key in usual):
        # Nearly every row of a step has just these, and a dict is quickest made whole.
        (intended, _), (delivered, _), (replies, replied) = map(columns.pop, usual)
        infos: list[Info] = [
            {"intended_shot": meant, "delivered_shot": thrown, "opponent_shot": reply}
            for meant, thrown, reply in zip(intended, delivered, replies, strict=True)
        ]
        for row in np.flatnonzero(~replied).tolist():
            del infos[row]["opponent_shot"]
    else:
        infos = [{} for _ in range(count)]
    for key, (values, mask) in columns.items():
        rows = np.flatnonzero(mask)
        chosen = values[rows] if values.ndim > 1 else values[rows].tolist()
        for row, value in zip(rows.tolist(), chosen, strict=True):
            infos[row][key] = value
    return infos
